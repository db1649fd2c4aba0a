"""Tests whether the latest replies fail more often than a baseline did.

The baseline's rate in each condition is applied to the latest replies' own mix of conditions, so
a shift of traffic between contexts is no drift. The count of failures is set against a
beta-binomial distribution, which carries the baseline's own uncertainty. Weights and
conversations lower the effective number of replies on both sides.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

# The latest replies are tested in each of these numbers: a sharp rise shows in the first, a
# slight one in the last.
WINDOWS = (250, 1000, 4000)
# No rate is taken from fewer replies, in a window or in one condition of the baseline.
FEWEST = 20
# A smaller rise is not reported, however certain it is.
SMALLEST_ODDS_RATIO = 1.5
_HOURS_A_MONTH = 730


@dataclass(frozen=True)
class Replies:
    """Oldest first. `failed` has a row for each reply and a column for each series."""

    failed: NDArray[np.bool_]
    weight: Floats
    condition: NDArray[np.int64]
    cluster: NDArray[np.int64]

    def __len__(self) -> int:
        return len(self.weight)

    def __getitem__(self, rows: slice | NDArray[np.bool_]) -> "Replies":
        return Replies(
            self.failed[rows], self.weight[rows], self.condition[rows], self.cluster[rows]
        )


class Comparison(NamedTuple):
    """One series in the window that speaks most for a rise."""

    drifting: bool
    observed: float
    expected: float
    replies: int


def significance(series: int, replies_an_hour: int) -> float:
    """A level for one test that keeps a month's false alarms under one, over all series.

    It is a union bound over every window after every single reply, so it holds however often
    one looks, and for any number of model versions.
    """
    return 1 / (series * len(WINDOWS) * replies_an_hour * _HOURS_A_MONTH)


def weighted_rates(replies: Replies) -> tuple[Floats, Floats]:
    """Each series' rate, and the number of independent replies that it is worth."""
    weight, total = replies.weight, replies.weight.sum()
    rate = weight @ replies.failed / total
    order = np.argsort(replies.cluster, kind="stable")
    starts = np.flatnonzero(np.diff(replies.cluster[order], prepend=replies.cluster.min() - 1))
    residuals = (replies.failed[order] - rate) * weight[order, None]
    if len(starts) < len(weight):
        residuals = np.add.reduceat(residuals, starts)
    variance = (residuals**2).sum(axis=0) / total**2
    # Where all replies agree, nothing shows how far a conversation's replies are independent.
    by_cluster = total**2 / (np.add.reduceat(weight[order], starts) ** 2).sum()
    unanimous = replies.failed.all(axis=0) | ~replies.failed.any(axis=0)
    size = np.where(unanimous, by_cluster, rate * (1 - rate) / np.maximum(variance, 1e-300))
    return rate, np.minimum(size, total**2 / (weight**2).sum() if len(starts) > 1 else 1)


class Baseline:
    def __init__(self, replies: Replies, conditions: int) -> None:
        self.replies = len(replies)
        shape = (conditions, replies.failed.shape[1])
        self._rate, self._variance = np.zeros(shape), np.zeros(shape)
        self.covers = np.bincount(replies.condition, minlength=conditions) >= FEWEST
        for condition in np.flatnonzero(self.covers):
            rate, size = weighted_rates(replies[replies.condition == condition])
            # Half a failure is added, so that never having seen one does not rule it out.
            smoothed = self._rate[condition] = (rate * size + 0.5) / (size + 1)
            self._variance[condition] = smoothed * (1 - smoothed) / (size + 2)

    def compare(self, latest: Replies, level: float) -> list[Comparison] | None:
        """One for each series. None if too few replies are in conditions that are covered."""
        latest = latest[self.covers[latest.condition]]
        if len(latest) < FEWEST:
            return None
        sizes = sorted({min(size, len(latest)) for size in WINDOWS})
        tests = [self._test(latest[-size:], level) for size in sizes]
        scores, observed, expected, drifting = (np.array(part) for part in zip(*tests, strict=True))
        best = (scores + 1e6 * drifting).argmax(axis=0)
        return [
            Comparison(bool(drifting[w, s]), float(observed[w, s]), float(expected[w, s]), sizes[w])
            for s, w in enumerate(best)
        ]

    def _test(self, window: Replies, level: float) -> tuple[Floats, Floats, Floats, Floats]:
        mix = np.bincount(window.condition, window.weight, len(self.covers)) / window.weight.sum()
        expected, doubt = mix @ self._rate, mix**2 @ self._variance
        observed = window.weight @ window.failed / window.weight.sum()
        spread = expected * (1 - expected)
        score = (observed - expected) / np.sqrt(spread / len(window) + doubt)
        large = observed * (1 - expected) >= SMALLEST_ODDS_RATIO * expected * (1 - observed)
        drifting = np.zeros(len(score))
        # The exact test is slow, and a lower score is far from any level in use.
        if len(suspects := np.flatnonzero(large & (score > 3))):
            from scipy.stats import betabinom

            only = Replies(
                window.failed[:, suspects], window.weight, window.condition, window.cluster
            )
            size = weighted_rates(only)[1]
            trials = np.ceil(size - 1e-6)
            failures = np.floor(observed[suspects] * size + 1e-6)
            strength = spread[suspects] / doubt[suspects] - 1
            passes = strength * (1 - expected[suspects]), strength * expected[suspects]
            # Counted as passes, the tail is a sum of small terms and keeps its precision.
            drifting[suspects] = [
                betabinom.pmf(np.arange(n - k + 1), n, a, b).sum() < level
                for n, k, a, b in zip(trials, failures, *passes, strict=True)
            ]
        return score, observed, expected, drifting
