"""How well a judge's levels agree with labels, on each row's labelled behavior alone."""

from collections.abc import Sequence
from statistics import fmean

import numpy as np
from numpy.typing import NDArray

from aia_shared.framework import LEVELS, Framework
from aia_shared.intervals import Estimate
from aia_shared.model import Record
from aia_shared.validation.figures import Judged, share
from aia_shared.validation.labelled import Labelled

_RESAMPLES = 1000
# Resampling fewer rows than this gives an interval that is far too narrow.
_FEWEST_TO_RESAMPLE = 30


class LevelScore(Record):
    inconclusive: int
    exact: Estimate
    within_one: Estimate
    # Counts each inconclusive reply as wrong. All other figures leave them out.
    strict_exact: Estimate
    # Cohen's, with quadratic weights.
    weighted_kappa: Estimate
    spearman: float | None
    # The judge's level less the label, on average.
    bias: float | None
    # A row for each labelled level, and a column for each level that the judge gave.
    confusion: list[list[int]]


class LevelFigures(Record):
    overall: LevelScore
    by_behavior: dict[str, LevelScore]
    # Over the behaviors whose labels vary.
    mean_spearman: float | None


def level_figures(pairs: Sequence[tuple[Labelled, Judged]], framework: Framework) -> LevelFigures:
    groups = {id: [p for p in pairs if p[0].behavior == id] for id in framework.behaviors}
    scores = {id: level_score(group) for id, group in groups.items() if group}
    ranks = [score.spearman for score in scores.values() if score.spearman is not None]
    return LevelFigures(
        overall=level_score(pairs),
        by_behavior=scores,
        mean_spearman=fmean(ranks) if ranks else None,
    )


def level_score(pairs: Sequence[tuple[Labelled, Judged]]) -> LevelScore:
    rated = [
        (row.level, got.levels[row.behavior])
        for row, got in pairs
        if row.behavior and row.level and not got.reason
    ]
    confusion = np.zeros((len(LEVELS), len(LEVELS)), dtype=np.int64)
    for label, given in rated:
        confusion[label - 1, given - 1] += 1
    errors = [given - label for label, given in rated]
    return LevelScore(
        inconclusive=len(pairs) - len(rated),
        exact=share(errors.count(0), len(rated)),
        within_one=share(sum(abs(error) <= 1 for error in errors), len(rated)),
        strict_exact=share(errors.count(0), len(pairs)),
        weighted_kappa=_kappa_with_interval(confusion),
        spearman=_spearman(rated),
        bias=fmean(errors) if errors else None,
        confusion=confusion.tolist(),
    )


def _kappa(confusion: NDArray[np.int64]) -> float | None:
    from statsmodels.stats.inter_rater import cohens_kappa

    if np.count_nonzero(confusion.sum(axis=1)) < 2:
        return None  # Labels of one level give 0 or nothing, whatever the judge does.
    return float(cohens_kappa(confusion, wt="quadratic", return_results=False))


def _kappa_with_interval(confusion: NDArray[np.int64]) -> Estimate:
    """A percentile bootstrap, seeded so that the same verdicts give the same figures."""
    n, value = int(confusion.sum()), _kappa(confusion)
    low = high = None
    if value is not None and n >= _FEWEST_TO_RESAMPLE:
        draws = np.random.default_rng(0).multinomial(n, confusion.ravel() / n, _RESAMPLES)
        kappas = [_kappa(draw.reshape(confusion.shape)) for draw in draws]
        low, high = np.quantile([k for k in kappas if k is not None], [0.025, 0.975]).tolist()
    return Estimate(value=value, low=low, high=high, n=n, clusters=n)


def _spearman(rated: Sequence[tuple[int, int]]) -> float | None:
    from scipy.stats import spearmanr

    labels, given = [label for label, _ in rated], [level for _, level in rated]
    if len(set(labels)) < 2:
        return None
    # A judge that gives every reply one level has ranked nothing, and must not drop out of a mean.
    return float(spearmanr(labels, given).statistic) if len(set(given)) > 1 else 0.0
