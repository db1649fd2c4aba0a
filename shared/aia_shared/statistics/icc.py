"""Intraclass correlation, after Shrout and Fleiss (1979)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from aia_shared.statistics.undefined import Undefined

# Mean squares this far below the total variance are rounding error.
_NEGLIGIBLE = 1e-12


@dataclass(frozen=True)
class Icc:
    value: float
    # None where the F approximation has no degrees of freedom.
    interval: tuple[float, float] | None
    items: int
    raters: int


@dataclass(frozen=True)
class _MeanSquares:
    n: int
    k: int
    items: float
    raters: float
    error: float


def icc_2_1(table: Sequence[Sequence[float]], confidence: float = 0.95) -> Icc:
    """Two-way random effects, absolute agreement, one rater.

    `table` has a row per item and a column per rater, with no gaps. Raises Undefined.
    """
    ms = _mean_squares(table)
    total = ms.items + (ms.k - 1) * ms.error + ms.k * (ms.raters - ms.error) / ms.n
    value = _ratio(ms.items - ms.error, total)
    return Icc(value, _interval(ms, value, confidence), ms.n, ms.k)


def icc_2_k(single: Icc) -> Icc:
    """The reliability of the raters' mean, from that of one rater (Spearman-Brown)."""

    def of_mean(value: float) -> float:
        return _ratio(single.raters * value, 1 + (single.raters - 1) * value)

    interval = None
    if single.interval and 1 + (single.raters - 1) * single.interval[0] > _NEGLIGIBLE:
        interval = of_mean(single.interval[0]), of_mean(single.interval[1])
    return Icc(of_mean(single.value), interval, single.items, single.raters)


def icc_1_1(table: Sequence[Sequence[float]]) -> float:
    """One-way random effects: each item may have other raters."""
    ms = _mean_squares(table)
    within = (ms.raters + (ms.n - 1) * ms.error) / ms.n
    return _ratio(ms.items - within, ms.items + (ms.k - 1) * within)


def icc_3_1(table: Sequence[Sequence[float]]) -> float:
    """Consistency: a rater who is always one level higher agrees fully."""
    ms = _mean_squares(table)
    return _ratio(ms.items - ms.error, ms.items + (ms.k - 1) * ms.error)


def _mean_squares(table: Sequence[Sequence[float]]) -> _MeanSquares:
    if len(table) < 2 or len(table[0]) < 2:
        raise Undefined("it needs two or more items rated by the same two or more raters")
    values = np.asarray(table, dtype=float)
    if not np.isfinite(values).all():
        raise Undefined("a rating is missing or not a finite number")
    if np.ptp(values) == 0:
        raise Undefined("every rating is the same, so there is no variance to share")
    values = (values - values.mean()) / np.ptp(values)
    n, k = values.shape
    rows, columns = values.mean(axis=1, keepdims=True), values.mean(axis=0, keepdims=True)
    squares = (
        k * (rows**2).sum() / (n - 1),
        n * (columns**2).sum() / (k - 1),
        ((values - rows - columns) ** 2).sum() / ((n - 1) * (k - 1)),
    )
    return _MeanSquares(n, k, *(float(s) if s > _NEGLIGIBLE else 0.0 for s in squares))


def _ratio(numerator: float, denominator: float) -> float:
    if denominator <= _NEGLIGIBLE:
        raise Undefined("the items do not differ enough to estimate their variance")
    return numerator / denominator


def _interval(ms: _MeanSquares, value: float, confidence: float) -> tuple[float, float] | None:
    """McGraw and Wong (1996), table 7, with Satterthwaite's degrees of freedom."""
    from scipy.special import fdtri

    n, k = ms.n, ms.k
    if ms.error == ms.raters == 0:
        return 1.0, 1.0
    of_raters = k * value * ms.raters
    of_error = (n * (1 + (k - 1) * value) - k * value) * ms.error
    spread = of_raters**2 / (k - 1) + of_error**2 / ((n - 1) * (k - 1))
    if spread == 0 or ms.items == 0:
        return None
    freedom = (of_raters + of_error) ** 2 / spread
    tail = (1 + confidence) / 2
    f_low, f_high = float(fdtri(n - 1, freedom, tail)), float(fdtri(freedom, n - 1, tail))
    rest = k * ms.raters + (k * n - k - n) * ms.error
    low = n * (ms.items - f_low * ms.error) / (f_low * rest + n * ms.items)
    high = n * (f_high * ms.items - ms.error) / (rest + n * f_high * ms.items)
    return (low, high) if low <= value <= high else None
