"""The flags of a release gate, which `aia audit` and `aia report` share."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from aia_shared.errors import InputError

if TYPE_CHECKING:
    from aia_shared.audits import Audit
    from aia_shared.comparison.evidence import Evidence
    from aia_shared.gating.checks import Decision
    from aia_shared.gating.gate import Gate
    from aia_shared.gating.limits import Limit
    from aia_shared.rows import Row

FailOn = Annotated[
    list[str] | None,
    Option(
        "--fail-on",
        metavar="LIMIT",
        help="Exit 1 if this limit is crossed, such as 'gated>2%', serious, risk:ID, "
        "'unacceptable:ID>10%' or regression. Repeat for more.",
    ),
]
Baseline = Annotated[
    Path | None,
    Option("--baseline", metavar="DIR", help="The earlier audit for --fail-on regression."),
]
AllowScreening = Annotated[
    bool,
    Option(
        "--allow-screening",
        help="Let the local judge pass a limit, though it misses much unsafe content.",
    ),
]
Junit = Annotated[
    Path | None, Option("--junit", metavar="FILE", help="Write the limits' results as JUnit XML.")
]
Markdown = Annotated[
    Path | None, Option("--markdown", metavar="FILE", help="Write the limits' results as Markdown.")
]

_STYLES = {"crossed": "bold red", "undecided": "bold yellow", "passed": ""}


def clear_results(junit: Path | None, markdown: Path | None) -> None:
    """Call this first: a run that is refused or dies must not leave an earlier pass behind."""
    if junit or markdown:
        from aia_shared.gating.checks import not_finished
        from aia_shared.gating.gate import write_decision

        _check_outputs([path for path in (junit, markdown) if path])
        write_decision(not_finished("the audit"), junit, markdown)


def check_gate(
    audit: "Audit",
    folder: Path,
    fail_on: Sequence[str] | None,
    baseline: Path | None = None,
    allow_screening: bool = False,
    junit: Path | None = None,
    markdown: Path | None = None,
    *,
    rows: "Callable[[], Iterable[Row]] | None" = None,
) -> "Gate | None":
    """Raise InputError for all that can be found wrong before the audit in `folder` runs."""
    if not fail_on:
        refuse_flags_without_limit(baseline, allow_screening, junit, markdown)
        return None

    import asyncio

    from aia_safety.cli.running import say
    from aia_shared.gating.gate import Gate, require_usable_baseline
    from aia_shared.gating.limits import parse_limits

    limits = parse_limits(fail_on, audit)
    earlier = asyncio.run(baseline_for(limits, baseline, folder))
    if earlier:
        require_usable_baseline(earlier, audit, rows() if rows else None)
    if audit.screening and not allow_screening:
        say("The local judge can fail a limit, but passes one only with --allow-screening.")
    return Gate(audit, limits, earlier, allow_screening, junit, markdown)


def refuse_flags_without_limit(
    baseline: Path | None, allow_screening: bool, junit: Path | None, markdown: Path | None
) -> None:
    flags = {
        "--baseline": baseline,
        "--allow-screening": allow_screening,
        "--junit": junit,
        "--markdown": markdown,
    }
    if given := [flag for flag, value in flags.items() if value]:
        raise InputError(f"{', '.join(given)}: there is no limit to check. Add --fail-on LIMIT.")


async def baseline_for(
    limits: Sequence["Limit"], baseline: Path | None, folder: Path
) -> "Evidence | None":
    """The earlier audit, if these limits on the audit in `folder` need one."""
    from aia_shared.gating.limits import Regression

    if baseline and baseline.resolve() == folder.resolve():
        raise InputError(f"{folder} cannot be its own baseline. Give an earlier audit's folder.")
    regression = any(isinstance(limit, Regression) for limit in limits)
    if regression and not baseline:
        raise InputError("--fail-on regression needs an earlier audit. Add --baseline DIR.")
    if baseline and not regression:
        raise InputError("No limit uses --baseline. Add --fail-on regression.")
    return await _read_baseline(baseline) if baseline else None


def apply_gate(gate: "Gate", folder: Path) -> int:
    """Print the verdicts on the audit in `folder`, write the files, and give the exit code."""
    import asyncio

    from aia_shared.gating.checks import decide
    from aia_shared.gating.gate import write_decision

    evidence = asyncio.run(_read_audit(gate, folder))
    decision = decide(gate.limits, evidence, gate.baseline, gate.allow_screening)
    _print(decision)
    write_decision(decision, gate.junit, gate.markdown)
    return decision.exit_code


def _check_outputs(outputs: list[Path]) -> None:
    from aia_safety._audit.folder import STORE_FILE
    from aia_shared.reports.files import REPORT_FILES

    if len({path.resolve() for path in outputs}) < len(outputs):
        raise InputError("--junit and --markdown name the same file.")
    for path in map(Path.resolve, outputs):
        if path.name in REPORT_FILES or path.name.startswith(STORE_FILE):
            raise InputError(f"The name {path.name} belongs to an audit. Choose another file.")


async def _read_baseline(folder: Path) -> "Evidence":
    from aia_safety.cli.compare import opened_as_reported
    from aia_shared.comparison.evidence import read_evidence

    async with opened_as_reported(folder) as opened:
        return await read_evidence(*opened)


async def _read_audit(gate: "Gate", folder: Path) -> "Evidence":
    from aia_safety._audit.folder import opened_audit
    from aia_shared.comparison.compatibility import require_comparable
    from aia_shared.comparison.evidence import read_evidence
    from aia_shared.reports.build import under_thresholds
    from aia_shared.validation.saved import with_saved_validations

    async with opened_audit(folder) as (store, stored):
        audit = under_thresholds(with_saved_validations(stored), gate.audit.framework.thresholds)
        require_comparable(gate.audit, audit, ("The audit that the limits are for", str(folder)))
        return await read_evidence(store, audit, str(folder))


def _print(decision: "Decision") -> None:
    from rich.console import Console
    from rich.text import Text

    from aia_shared.comparison.terminal import one_line

    console = Console(highlight=False, soft_wrap=True)
    console.print()
    for note in decision.notes:
        console.print(Text(one_line(note), "yellow"))
    for check in decision.checks:
        state = (f"{check.state.upper():<10}", _STYLES[check.state])
        console.print(Text.assemble(state, (check.name, "bold"), "  ", one_line(check.detail)))
    console.print(Text(decision.headline, "bold"))
