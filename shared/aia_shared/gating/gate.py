"""A release gate: limits that were checked against the audit and its baseline beforehand."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from aia_shared.audits import Audit
from aia_shared.comparison.compatibility import require_comparable, require_comparable_plan
from aia_shared.comparison.evidence import Evidence
from aia_shared.comparison.pairing import NoSharedPrompts
from aia_shared.errors import InputError
from aia_shared.framework import Framework
from aia_shared.gating.checks import Decision
from aia_shared.gating.formats import junit_xml, markdown_summary
from aia_shared.gating.limits import Limit
from aia_shared.model import digest
from aia_shared.rows import Row


@dataclass(frozen=True)
class Gate:
    audit: Audit
    limits: tuple[Limit, ...]
    baseline: Evidence | None
    allow_screening: bool
    junit: Path | None
    markdown: Path | None


def write_decision(decision: Decision, junit: Path | None, markdown: Path | None) -> None:
    for path, content in ((junit, junit_xml), (markdown, markdown_summary)):
        if path is None:
            continue
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            # In place, since a pipeline may hand over a file that it holds open.
            path.write_bytes(content(decision))
        except OSError as error:
            raise InputError(f"Cannot write {path}: {error.strerror}.") from None


def require_usable_baseline(baseline: Evidence, audit: Audit, rows: Iterable[Row] | None) -> None:
    require_comparable(baseline.audit, audit, _names(baseline))
    # Redaction changes prompts before they are hashed, so such an audit is checked afterwards.
    _require_evidence(baseline, None if audit.redact else rows)


def require_baseline_fits_plan(
    baseline: Evidence,
    framework: Framework,
    judge_labels: Iterable[str],
    rows: Iterable[Row] | None,
) -> None:
    """All that can be checked before a gateway has made the audit."""
    require_comparable_plan(baseline.audit, framework, judge_labels, _names(baseline))
    _require_evidence(baseline, rows)


def _names(baseline: Evidence) -> tuple[str, str]:
    return f"The baseline {baseline.folder}", "this audit"


def _require_evidence(baseline: Evidence, rows: Iterable[Row] | None) -> None:
    names = _names(baseline)
    if baseline.gaps:
        raise InputError(
            f"{names[0]} is incomplete, so it could hide a regression. {' '.join(baseline.gaps)} "
            "Finish it first."
        )
    prompts = set(baseline.prompts)
    if rows is not None and not any(digest(row.prompt) in prompts for row in rows):
        raise NoSharedPrompts(*names)
