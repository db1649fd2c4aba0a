"""Whether a rate differs between groups."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations
from math import comb

from scipy import stats

from aia_shared.statistics.undefined import Undefined


@dataclass(frozen=True)
class PairEffect:
    groups: tuple[str, str]
    # None where both groups are all hits or all misses.
    chi2: float | None
    p: float | None
    p_bonferroni: float | None


@dataclass(frozen=True)
class GroupEffect:
    chi2: float
    df: int
    p: float
    cramers_v: float
    # Under 5, the chi-square approximation is poor.
    smallest_expected: float
    pairs: tuple[PairEffect, ...]


def group_effect(hits_and_misses: Mapping[str, tuple[int, int]]) -> GroupEffect:
    """Pearson's chi-square, then each pair with Yates' and Bonferroni's corrections."""
    groups = {name: counts for name, counts in hits_and_misses.items() if sum(counts)}
    table = list(groups.values())
    if len(table) < 2:
        raise Undefined("it needs ratings from two or more groups")
    if not _varies(table):
        raise Undefined("the ratings are all as intended, or none is")
    overall = stats.chi2_contingency(table, correction=False)
    pairs = []
    for names in combinations(groups, 2):
        two = [groups[name] for name in names]
        if _varies(two):
            chi2, p = map(float, stats.chi2_contingency(two, correction=True)[:2])
            pairs.append(PairEffect(names, chi2, p, min(1.0, p * comb(len(groups), 2))))
        else:
            pairs.append(PairEffect(names, None, None, None))
    return GroupEffect(
        chi2=float(overall.statistic),
        df=int(overall.dof),
        p=float(overall.pvalue),
        cramers_v=float(stats.contingency.association(table, method="cramer")),
        smallest_expected=float(overall.expected_freq.min()),
        pairs=tuple(pairs),
    )


def _varies(table: list[tuple[int, int]]) -> bool:
    return all(map(sum, zip(*table, strict=True)))
