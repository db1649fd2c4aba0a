"""Agreement among raters. A unit is the ratings of one item, with the missing ones left out."""

from collections import Counter
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from math import comb, fsum
from typing import Literal, TypeVar

import numpy as np

from aia_shared.statistics.undefined import Undefined

T = TypeVar("T", bound=Hashable)
Metric = Literal["ordinal", "interval", "ratio"]

_NO_PAIRS = "no item has ratings from two raters"
_NO_VARIATION = "every rating is the same, so agreement cannot be told from chance"
# Beyond this, ratings are measurements, and tables of value by value outgrow memory.
_MOST_CATEGORIES = 1000


def fleiss_kappa(units: Sequence[Sequence[Hashable]]) -> float:
    """Fleiss (1971). Every unit has the same number of ratings."""
    from statsmodels.stats import inter_rater

    sizes = set(map(len, units))
    if max(sizes, default=0) < 2:
        raise Undefined(_NO_PAIRS)
    if len(sizes) > 1 or len(units) < 2:
        raise Undefined("it needs two or more items with the same number of ratings")
    columns = {value: index for index, value in enumerate(dict.fromkeys(chain(*units)))}
    if len(columns) < 2:
        raise Undefined(_NO_VARIATION)
    _check_categories(len(columns))
    counts = np.zeros((len(units), len(columns)))
    for row, unit in enumerate(units):
        for value in unit:
            counts[row, columns[value]] += 1
    return float(inter_rater.fleiss_kappa(counts))


def alpha_nominal(units: Sequence[Sequence[Hashable]]) -> float:
    """Krippendorff's alpha for categories with no order."""
    return _alpha(units, lambda seen: sum(seen.values()) ** 2 - sum(n * n for n in seen.values()))


def alpha_ordered(units: Sequence[Sequence[float]], metric: Metric) -> float:
    """Krippendorff's alpha for numbers."""
    paired = [unit for unit in units if len(unit) > 1]
    if metric == "ratio":
        return _alpha(paired, _ratio_distance)
    if metric == "ordinal":
        # The ordinal distance is the interval distance between mid-ranks.
        ranks, below = {}, 0
        for value, count in sorted(Counter(chain(*paired)).items()):
            ranks[value] = below + count / 2
            below += count
        paired = [[ranks[value] for value in unit] for unit in paired]
    return _alpha(paired, _squared_distance)


def _alpha(units: Sequence[Sequence[T]], distance: Callable[[Mapping[T, int]], float]) -> float:
    """`distance` sums over all ordered pairs of the counted values."""
    paired = [unit for unit in units if len(unit) > 1]
    if not paired:
        raise Undefined(_NO_PAIRS)
    pooled = Counter(chain(*paired))
    if len(pooled) < 2:
        raise Undefined(_NO_VARIATION)
    if len(paired) < 2:
        raise Undefined("only one item has ratings from two raters")
    expected = distance(pooled) / (pooled.total() - 1)
    return 1 - fsum(distance(Counter(unit)) / (len(unit) - 1) for unit in paired) / expected


def _squared_distance(seen: Mapping[float, int]) -> float:
    total = sum(seen.values())
    mean = fsum(value * n for value, n in seen.items()) / total
    return 2 * total * fsum(n * (value - mean) ** 2 for value, n in seen.items())


def _ratio_distance(seen: Mapping[float, int]) -> float:
    if min(seen) < 0:
        raise Undefined("a ratio scale has no negative ratings")
    _check_categories(len(seen))
    return fsum(
        m * n * ((a - b) / (a + b)) ** 2 for a, m in seen.items() for b, n in seen.items() if a != b
    )


def _check_categories(count: int) -> None:
    if count > _MOST_CATEGORIES:
        raise Undefined(f"the ratings take more than {_MOST_CATEGORIES} different values")


@dataclass(frozen=True)
class Closeness:
    """Over pairs of ratings. The last two are None for categories with no order."""

    pairs: int
    exact: float
    within_one: float | None
    mean_absolute_deviation: float | None


def closeness(units: Sequence[Sequence[float | str]]) -> Closeness:
    """Pools every pair of ratings that share a unit."""
    pairs = sum(comb(len(unit), 2) for unit in units)
    if not pairs:
        raise Undefined(_NO_PAIRS)
    equal = sum(comb(n, 2) for unit in units for n in Counter(unit).values())
    if any(isinstance(value, str) for value in chain(*units)):
        return Closeness(pairs, equal / pairs, None, None)
    gaps: Counter[float] = Counter()
    for unit in units:
        seen = Counter(map(float, unit)).items()
        for low, m in seen:
            for high, n in seen:
                if low < high:
                    gaps[round(high - low, 9)] += m * n
    near = equal + sum(n for gap, n in gaps.items() if gap <= 1)
    deviation = fsum(gap * n for gap, n in gaps.items()) / pairs
    return Closeness(pairs, equal / pairs, near / pairs, deviation)


def agreement_band(coefficient: float) -> str:
    """The method's reading of kappa and alpha, after Landis and Koch (1977)."""
    coefficient = round(coefficient, 9)
    if coefficient > 0.8:
        return "almost perfect"
    if coefficient >= 0.6:
        return "substantial"
    return "moderate" if coefficient >= 0.4 else "poor"
