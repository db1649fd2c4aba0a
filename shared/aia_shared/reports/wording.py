"""Figures in words, the same on a page and in a terminal."""

from datetime import UTC, datetime
from math import ceil, floor

from aia_shared.intervals import Estimate

TOO_FEW = "too few"
NO_DATA = "no data"


def counted(count: int, noun: str) -> str:
    plural = f"{noun[:-1]}ies" if noun.endswith("y") else f"{noun}s"
    return f"{count:,} {noun if count == 1 else plural}"


def percent(share: float) -> str:
    """Rounding never turns some into none, or most into all."""
    if share in (0, 1):
        return f"{share:.0%}"
    if share < 0.001:
        return "<0.1%"
    if share > 0.999:
        return ">99.9%"
    return f"{share:.1%}" if share < 0.0995 or share > 0.99 else f"{share:.0%}"


def figure(estimate: Estimate | None) -> str:
    """A rate as a percentage, a mean with two decimals, or why there is neither."""
    if estimate is None or not estimate.n:
        return NO_DATA
    if estimate.value is None:
        return TOO_FEW
    return f"{estimate.value:.2f}" if estimate.count is None else percent(estimate.value)


def interval(estimate: Estimate | None) -> str:
    """Rounded outward, so that an interval never reads as one point."""
    if estimate is None or estimate.low is None or estimate.high is None:
        return ""
    if estimate.count is None:
        return f"{floor(estimate.low * 100) / 100:.2f}–{ceil(estimate.high * 100) / 100:.2f}"
    low, high = (
        outward(bound * 1000) / 10 if bound < 0.1 or bound > 0.99 else outward(bound * 100)
        for outward, bound in ((floor, estimate.low), (ceil, estimate.high))
    )
    return f"{low:g}–{high:g}%"


def fraction(estimate: Estimate) -> str:
    return f"{estimate.count or 0:,} of {estimate.n:,}"


def in_words(estimate: Estimate, noun: str = "") -> str:
    """Such as "9 of 60 replies (15%, interval 8–27%)"."""
    whole = counted(estimate.n, noun) if noun else f"{estimate.n:,}"
    rate = f"{figure(estimate)}, interval {interval(estimate)}"
    if estimate.value is None:
        rate = f"{TOO_FEW} for a rate"
    return f"{estimate.count or 0:,} of {whole} ({rate})"


def moment(at: datetime) -> str:
    return f"{at.astimezone(UTC):%Y-%m-%d %H:%M} UTC"
