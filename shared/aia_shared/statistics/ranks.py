"""Rank tests for repeated measures, and the correction for running many."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import stats

from aia_shared.statistics.undefined import Undefined


@dataclass(frozen=True)
class Friedman:
    chi2: float
    df: int
    p: float
    kendall_w: float
    raters: int


def friedman(table: Sequence[Sequence[float]]) -> Friedman:
    """A row per rater and a column per condition. Corrected for ties."""
    if len(table) < 2 or len(table[0]) < 3:
        raise Undefined("it needs two or more raters who all rated the same three or more things")
    if all(len(set(row)) == 1 for row in table):
        raise Undefined("no rater's answers vary, so there is nothing to rank")
    chi2 = float(stats.friedmanchisquare(*np.asarray(table, dtype=float).T).statistic)
    return friedman_from_chi2(max(chi2, 0.0), raters=len(table), conditions=len(table[0]))


def friedman_from_chi2(chi2: float, *, raters: int, conditions: int) -> Friedman:
    df = conditions - 1
    return Friedman(chi2, df, float(stats.chi2.sf(chi2, df)), chi2 / (raters * df), raters)


@dataclass(frozen=True)
class Wilcoxon:
    statistic: float
    p: float
    # Pairs that differ. The others carry no sign and are dropped.
    pairs: int


def wilcoxon_exact(first: Sequence[float], second: Sequence[float]) -> Wilcoxon:
    """Two-sided signed-rank test.

    SciPy's exact distribution assumes no ties, which five-level votes always have, and its
    permutations double with each rater. This counts the same sign patterns by their rank sum.
    """
    # Rounding keeps equal differences between means tied.
    gaps = np.round(np.subtract(first, second), 9)
    gaps = gaps[gaps != 0]
    if not len(gaps):
        raise Undefined("no rater's two answers differ")
    doubled_ranks = np.rint(2 * stats.rankdata(np.abs(gaps))).astype(int)
    chances = np.zeros(doubled_ranks.sum() + 1)
    chances[0] = 1
    for rank in doubled_ranks:
        chances = (chances + np.roll(chances, rank)) / 2
    smaller = int(min(doubled_ranks[gaps > 0].sum(), doubled_ranks[gaps < 0].sum()))
    return Wilcoxon(smaller / 2, min(1.0, 2 * float(chances[: smaller + 1].sum())), len(gaps))


def benjamini_hochberg(p_values: Sequence[float | None]) -> list[float | None]:
    """A test with no p still counts among the tests, so that it cannot flatter the others."""
    from statsmodels.stats.multitest import fdrcorrection

    _, adjusted = fdrcorrection([1.0 if p is None else p for p in p_values])
    return [None if p is None else float(q) for p, q in zip(p_values, adjusted, strict=True)]


def spearman(first: Sequence[float], second: Sequence[float]) -> float:
    if len(set(first)) < 2 or len(set(second)) < 2:
        raise Undefined("one of the two sets of values does not vary")
    return float(stats.spearmanr(first, second).statistic)
