"""A comparison as one HTML file."""

from pathlib import Path

from aia_shared.comparison import wording
from aia_shared.comparison.model import Change, Comparison
from aia_shared.reports.pages import render

_TEMPLATE = Path(__file__).with_name("templates") / "comparison.html"


def comparison_page(comparison: Comparison) -> str:
    return render(_TEMPLATE, comparison=comparison, words=wording, reach=_reach)


def _reach(changes: list[Change]) -> float:
    """Half the width of a scale around zero that holds every interval of a table."""
    ends = [abs(end) for c in changes if c.interval for end in (c.interval.low, c.interval.high)]
    return max(ends, default=1.0)
