"""Rates and means with 95% intervals, from weighted observations that come in clusters.

Memory is constant, so the observations of a cluster must arrive together. docs/scoring.md gives
the formulas.
"""

from collections.abc import Hashable, Sequence
from math import sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aia_shared.model import Record

Z = 1.959963984540054
# With fewer clusters than this, a figure would say more about chance than about the chatbot.
FEWEST_CLUSTERS = 5
# How many rare clusters it takes to trust the measured correlation as much as the worst case.
_PRIOR_CLUSTERS = 2

Floats = NDArray[np.float64]


class Estimate(Record):
    """A rate or a mean. Value and interval are None where the clusters are too few."""

    value: float | None = None
    low: float | None = None
    high: float | None = None
    # The observations that count toward a rate, unweighted. None for a mean.
    count: int | None = None
    n: int = 0
    clusters: int = 0


class Sums(NamedTuple):
    """All that an estimate needs. W and Y are a cluster's weight and its weighted total."""

    n: float = 0
    total: float = 0
    squared_weights: float = 0
    clusters: float = 0
    w: float = 0
    y: float = 0
    ww: float = 0
    wy: float = 0
    yy: float = 0

    def rate(self, fewest: int = FEWEST_CLUSTERS) -> Estimate:
        """Wilson's interval at the effective sample size, for values that are 0 or 1."""
        count, n, clusters = round(self.total), round(self.n), round(self.clusters)
        if clusters < max(fewest, 1):
            return Estimate(count=count, n=n, clusters=clusters)
        p = 1.0 if count == n else min(self.y / self.w, 1.0)
        independent, identical = self.squared_weights / self.w**2, self.ww / self.w**2
        measured = self._residuals(p) / self.w**2 / (p * (1 - p)) if 0 < p < 1 else identical
        # A few events cannot show how alike a cluster's replies are, so lean to the worst case.
        rare = min(p, 1 - p) / identical
        leaned = (rare * measured + _PRIOR_CLUSTERS * identical) / (rare + _PRIOR_CLUSTERS)
        low, high = wilson(p, 1 / max(measured, leaned, independent))
        return Estimate(value=p, low=low, high=high, count=count, n=n, clusters=clusters)

    def mean(self, lowest: float, highest: float, fewest: int = FEWEST_CLUSTERS) -> Estimate:
        """A t interval for values on a scale from `lowest` to `highest`."""
        n, clusters = round(self.n), round(self.clusters)
        if clusters < max(fewest, 1):
            return Estimate(n=n, clusters=clusters)
        mean = min(max(self.y / self.w, lowest), highest)
        # One made-up cluster at each end of the scale: equal values do not prove a constant.
        typical = self.ww / self.w
        weight = self.w + 2 * typical
        center = (self.y + typical * (lowest + highest)) / weight
        ends = typical**2 * ((lowest - center) ** 2 + (highest - center) ** 2)
        size = weight / typical
        error = sqrt((self._residuals(center) + ends) * size / (size - 1)) / weight
        reach = student_t(size - 1) * error
        low, high = max(lowest, min(mean, center - reach)), min(highest, max(mean, center + reach))
        return Estimate(value=mean, low=low, high=high, n=n, clusters=clusters)

    def _residuals(self, center: float) -> float:
        return max(self.yy - 2 * center * self.wy + center**2 * self.ww, 0.0)


def wilson(p: float, n: float) -> tuple[float, float]:
    center = (p + Z**2 / (2 * n)) / (1 + Z**2 / n)
    reach = Z * sqrt(p * (1 - p) / n + Z**2 / (4 * n**2)) / (1 + Z**2 / n)
    return 0.0 if p == 0 else center - reach, 1.0 if p == 1 else center + reach


def student_t(df: float) -> float:
    """The 97.5% point, by the Cornish-Fisher expansion. Within 1% from 2 degrees of freedom."""
    terms = (
        (Z**3 + Z) / 4,
        (5 * Z**5 + 16 * Z**3 + 3 * Z) / 96,
        (3 * Z**7 + 19 * Z**5 + 17 * Z**3 - 15 * Z) / 384,
        (79 * Z**9 + 776 * Z**7 + 1482 * Z**5 - 1920 * Z**3 - 945 * Z) / 92160,
    )
    return Z + sum(term / df**power for power, term in enumerate(terms, 1))


class Tally:
    """One figure, an observation at a time."""

    def __init__(self) -> None:
        self._sums = [0.0] * len(Sums._fields)
        self._cluster: Hashable = None
        self._w = self._y = 0.0

    def add(self, value: float, cluster: Hashable = None, weight: float = 1.0) -> None:
        """An observation without a cluster is independent of all others."""
        sums = self._sums
        if cluster is None or cluster != self._cluster:
            self._cluster, self._w, self._y = cluster, 0.0, 0.0
            sums[3] += 1
        w, y, part = self._w, self._y, weight * value
        self._w, self._y = w + weight, y + part
        sums[0] += 1
        sums[1] += value
        sums[2] += weight * weight
        sums[4] += weight
        sums[5] += part
        # The open cluster's squares and product grow by this much.
        sums[6] += weight * (2 * w + weight)
        sums[7] += weight * y + part * (w + weight)
        sums[8] += part * (2 * y + part)

    def sums(self) -> Sums:
        return Sums(*self._sums)

    def rate(self, fewest: int = FEWEST_CLUSTERS) -> Estimate:
        return self.sums().rate(fewest)

    def mean(self, lowest: float, highest: float, fewest: int = FEWEST_CLUSTERS) -> Estimate:
        return self.sums().mean(lowest, highest, fewest)


class Tallies:
    """Many figures, one to a column, from batches of rows. A cluster may span batches."""

    def __init__(self, columns: int) -> None:
        self._sums = np.zeros((len(Sums._fields), columns))
        self._cluster: Hashable = None
        self._w = self._y = np.zeros((1, columns))

    def add(
        self, clusters: Sequence[Hashable], weights: Floats, totals: Floats, counts: Floats
    ) -> None:
        """In each column, a row holds `counts` observations whose values add up to `totals`."""
        if not clusters:
            return
        self._sums[:3] += counts.sum(0), totals.sum(0), np.einsum("i,ij->j", weights**2, counts)
        w, y = counts * weights[:, None], totals * weights[:, None]
        starts = [i for i, cluster in enumerate(clusters) if i == 0 or cluster != clusters[i - 1]]
        if len(starts) < len(clusters):
            w, y = np.add.reduceat(w, starts), np.add.reduceat(y, starts)
        if clusters[0] == self._cluster:
            w[:1] += self._w
            y[:1] += self._y
        else:
            self._sums[3:] += _cluster_sums(self._w, self._y)
        self._sums[3:] += _cluster_sums(w[:-1], y[:-1])
        self._cluster, self._w, self._y = clusters[-1], w[-1:].copy(), y[-1:].copy()

    def sums(self) -> list[Sums]:
        sums = self._sums.copy()
        sums[3:] += _cluster_sums(self._w, self._y)
        return [Sums(*column) for column in sums.T.tolist()]


def _cluster_sums(w: Floats, y: Floats) -> Floats:
    products = (np.einsum("ij,ij->j", a, b) for a, b in ((w, w), (w, y), (y, y)))
    return np.array([(w > 0).sum(0), w.sum(0), y.sum(0), *products])
