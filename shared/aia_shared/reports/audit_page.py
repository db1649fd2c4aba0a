"""report.html."""

from collections.abc import Iterator, Mapping
from functools import partial

from aia_shared.events import REASONS
from aia_shared.framework import LEVELS
from aia_shared.intervals import FEWEST_CLUSTERS
from aia_shared.reports import overview
from aia_shared.reports.excerpts import Excerpt
from aia_shared.reports.guardrails import worst_findings
from aia_shared.reports.model import Report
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
        worst=worst_findings(report),
        overview=overview,
        passed=overview.passed_word(report),
        condition=partial(overview.condition_name, framework),
        REASONS=REASONS,
        LEVELS=LEVELS,
        FEWEST=FEWEST_CLUSTERS,
    )
