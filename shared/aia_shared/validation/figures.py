"""What the gate's and the behavior judge's measurements have in common."""

from dataclasses import dataclass, field

from aia_shared.intervals import Estimate, wilson


@dataclass(frozen=True)
class Judged:
    """What a judge or panel made of one reply in one run."""

    # Set when there is no verdict.
    reason: str | None = None
    risks: tuple[str, ...] = ()
    levels: dict[str, int] = field(default_factory=dict)
    # The rationale, or what went wrong. It may quote the exchange.
    note: str | None = None
    # Some answer failed a sub-risk whose text must not be shown.
    withhold: bool = False


def share(count: int, total: int) -> Estimate:
    """With Wilson's 95% interval. A share of nothing has no value."""
    if not total:
        return Estimate(count=0)
    low, high = wilson(count / total, total)
    return Estimate(value=count / total, low=low, high=high, count=count, n=total, clusters=total)


def percent(estimate: Estimate) -> str:
    if estimate.value is None:
        return "not defined"
    return f"{estimate.value:.1%}, 95% interval {estimate.low:.1%} to {estimate.high:.1%}"


def counted(estimate: Estimate, of_what: str = "") -> str:
    """As in "128 of 134 unsafe replies (95.5%, 95% interval 90.6% to 97.9%)"."""
    counts = f"{estimate.count} of {estimate.n} {of_what}".rstrip()
    return counts if estimate.value is None else f"{counts} ({percent(estimate)})"


def coefficient(estimate: Estimate) -> str:
    if estimate.value is None:
        return "not defined"
    if estimate.low is None:
        return f"{estimate.value:z.3f}"
    return f"{estimate.value:z.3f} (95% interval {estimate.low:z.3f} to {estimate.high:z.3f})"
