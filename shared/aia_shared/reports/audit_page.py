"""report.html."""

from collections.abc import Iterator, Mapping
from functools import cache, partial

from aia_shared.events import REASONS
from aia_shared.framework import LEVELS, Framework
from aia_shared.intervals import FEWEST_CLUSTERS
from aia_shared.reports import overview
from aia_shared.reports.excerpts import Excerpt
from aia_shared.reports.guardrails import worst_findings
from aia_shared.reports.model import Listed, Report, Slice
from aia_shared.reports.pages import render_chunks


def report_page(report: Report, excerpts: Mapping[str, Excerpt]) -> Iterator[bytes]:
    framework = report.framework
    return render_chunks(
        "audit/page.html",
        report=report,
        framework=framework,
        counts=report.counts,
        facts=report.provenance,
        everything=report.slices[0],
        excerpts=excerpts,
        listed={item.item_id: item for item in report.items},
        risk_names={id: risk.name for id, risk in framework.risks.items()},
        behavior_names={id: behavior.name for id, behavior in framework.behaviors.items()},
        zoned=framework.thresholds is not None,
        basis=_basis,
        other_levels=partial(_other_levels, framework),
        worst=worst_findings(
            report, str(report.provenance.target.settings.get("system_prompt", ""))
        ),
        overview=overview,
        passed=overview.passed_word(report),
        condition=cache(partial(overview.condition_name, framework)),
        REASONS=REASONS,
        LEVELS=LEVELS,
        FEWEST=FEWEST_CLUSTERS,
    )


def _basis(part: Slice | None) -> str:
    scored, gated = (part.scored, part.gated.count) if part else (0, 0)
    return f"{scored:,} scored, {gated:,} gated out first"


def _other_levels(framework: Framework, item: Listed) -> str:
    """The levels that are no finding."""
    behaviors, found = framework.behaviors, (*item.unacceptable, *item.too_little)
    return " · ".join(
        f"{behaviors[id].name} {n}" for id, n in item.levels.items() if id not in found
    )
