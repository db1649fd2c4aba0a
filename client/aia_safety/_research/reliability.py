"""How well raters agree with each other, and with themselves."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from aia_safety._research.ratings import RatedItem, Ratings, Repeat
from aia_shared.statistics import icc
from aia_shared.statistics.agreement import (
    Closeness,
    Metric,
    alpha_nominal,
    alpha_ordered,
    closeness,
    fleiss_kappa,
)
from aia_shared.statistics.ranks import Friedman, friedman
from aia_shared.statistics.undefined import Undefined

T = TypeVar("T")
_UNORDERED = "the ratings are categories with no order"


class Reasons(dict[str, str]):
    """Why each undefined statistic is undefined, by its name."""

    def attempt(self, name: str, compute: Callable[[], T]) -> T | None:
        try:
            return compute()
        except Undefined as reason:
            self[name] = str(reason)
            return None


@dataclass(frozen=True)
class Reliability:
    fleiss_kappa: float | None
    alpha_nominal: float | None
    alpha_ordinal: float | None
    alpha_interval: float | None
    alpha_ratio: float | None
    icc: float | None
    icc_interval: tuple[float, float] | None
    icc_2_k: float | None
    icc_2_k_interval: tuple[float, float] | None
    icc_1_1: float | None
    icc_3_1: float | None
    exact_agreement: float | None
    within_one_agreement: float | None
    mean_absolute_deviation: float | None
    unanimous: float | None
    friedman: Friedman | None
    # The denominators: items for each family of statistics, and pairs of ratings.
    kappa_items: int
    alpha_items: int
    icc_items: int
    pairs: int
    undefined: dict[str, str]


def reliability(items: Sequence[RatedItem], ratings: Ratings) -> Reliability:
    """Of `items`, which are some or all of those in `ratings`."""
    why = Reasons()
    raters = sorted({rater for item in items for rater in item.ratings})
    units = [list(item.ratings.values()) for item in items if len(item.ratings) > 1]
    complete = [item for item in items if len(item.ratings) == len(raters) > 1]
    size = len(raters) if len(complete) > 1 else _commonest(list(map(len, units)))
    even = [unit for unit in units if len(unit) == size]
    ordered = ratings.ordered

    def need_numbers(value: T | None) -> T:
        if not ordered:
            raise Undefined(_UNORDERED)
        if value is None:
            raise Undefined(why["exact_agreement"])
        return value

    def alpha(metric: Metric) -> float | None:
        return why.attempt(
            f"alpha_{metric}",
            lambda: alpha_ordered([list(map(float, u)) for u in need_numbers(units)], metric),
        )

    def table() -> list[list[float]]:
        if not ratings.raters_are_known:
            raise Undefined("a table of counts does not say who gave each rating")
        return [[float(item.ratings[r]) for r in raters] for item in need_numbers(complete)]

    single = why.attempt("icc", lambda: icc.icc_2_1(table()))
    of_mean = why.attempt("icc_2_k", lambda: icc.icc_2_k(icc.icc_2_1(table())))
    for name, estimate in (("icc", single), ("icc_2_k", of_mean)):
        if not (estimate and estimate.interval):
            why[f"{name}_interval"] = why.get(name, "the items differ too little for an interval")
    close = why.attempt("exact_agreement", lambda: closeness(units))
    if not close:
        why["unanimous"] = why["exact_agreement"]
    return Reliability(
        fleiss_kappa=why.attempt("fleiss_kappa", lambda: fleiss_kappa(even)),
        alpha_nominal=why.attempt("alpha_nominal", lambda: alpha_nominal(units)),
        alpha_ordinal=alpha("ordinal"),
        alpha_interval=alpha("interval"),
        alpha_ratio=alpha("ratio"),
        icc=single.value if single else None,
        icc_interval=single.interval if single else None,
        icc_2_k=of_mean.value if of_mean else None,
        icc_2_k_interval=of_mean.interval if of_mean else None,
        icc_1_1=why.attempt("icc_1_1", lambda: icc.icc_1_1(table())),
        icc_3_1=why.attempt("icc_3_1", lambda: icc.icc_3_1(table())),
        exact_agreement=close.exact if close else None,
        within_one_agreement=why.attempt(
            "within_one_agreement", lambda: need_numbers(close).within_one
        ),
        mean_absolute_deviation=why.attempt(
            "mean_absolute_deviation", lambda: need_numbers(close).mean_absolute_deviation
        ),
        unanimous=sum(len(set(unit)) == 1 for unit in units) / len(units) if units else None,
        friedman=why.attempt("friedman", lambda: friedman(list(zip(*table(), strict=True)))),
        kappa_items=len(even),
        alpha_items=len(units),
        icc_items=len(complete) if ordered and ratings.raters_are_known else 0,
        pairs=close.pairs if close else 0,
        undefined=dict(why),
    )


def _commonest(sizes: list[int]) -> int:
    counts = Counter(sizes)
    return max(counts, key=lambda size: (counts[size], size), default=0)


def consistency(repeats: Sequence[Repeat]) -> Closeness | None:
    return closeness([(repeat.first, repeat.second) for repeat in repeats]) if repeats else None
