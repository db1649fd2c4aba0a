"""An interval for the mean of paired differences. docs/comparing.md gives the formulas."""

from math import sqrt
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from aia_shared.comparison.evidence import Floats, Indexes

FALSE_ALARM_RATE = 0.05


class Difference(NamedTuple):
    mean: float
    low: float
    high: float

    @property
    def sign(self) -> int:
        """1 or -1 for an interval that lies on one side of zero, else 0."""
        return (self.low > 0) - (self.high < 0)


def critical_value(tests: int) -> float:
    """Bonferroni's correction, which keeps a verdict and its interval in step."""
    return NormalDist().inv_cdf(1 - FALSE_ALARM_RATE / (2 * max(tests, 1)))


def paired_difference(
    differences: Floats, clusters: Indexes, z: float, span: float = 1.0
) -> Difference:
    """Tango's score interval, on counts that allow for averages and clusters.

    There is at least one difference, and each lies between `-span` and `span`.
    """
    sums = np.bincount(clusters, differences / span)
    sizes = np.bincount(clusters).astype(np.float64)
    count, mean = len(differences), float(differences.mean())
    moved = float(np.abs(sums).sum())
    # The size of a typical change. It is 1 where each prompt has one reply and a yes or a no.
    unit = float(sums @ sums) / moved if moved > 1e-9 else 1 / span
    up, down = float(sums[sums > 0].sum()) / unit, abs(float(sums[sums < 0].sum())) / unit
    low = -span * _upper_end(down, up, count / unit, z)
    high = span * _upper_end(up, down, count / unit, z)
    # Many small changes say nothing of a rare whole one that the sample happens to lack.
    unseen = z * z / (count * count / float(sizes @ sizes) + z * z)
    return Difference(
        mean, max(-span, min(low, mean - unseen)), min(span, max(high, mean + unseen))
    )


def could_be_clear(clusters: Indexes, z: float) -> bool:
    """Whether these prompts would show a change if every one of them went from no to yes."""
    return len(clusters) > 0 and paired_difference(np.ones(len(clusters)), clusters, z).sign > 0


def _upper_end(up: float, down: float, count: float, z: float) -> float:
    inside, outside = (up - down) / count, 1.0
    for _ in range(50):
        middle = (inside + outside) / 2
        # The 1 is a continuity correction, without which four changes in a row would be clear.
        if count * middle - (up - down) - 1 > z * _deviation(up, down, count, middle):
            outside = middle
        else:
            inside = middle
    return outside


def _deviation(up: float, down: float, count: float, delta: float) -> float:
    """The standard deviation of `up - down` if the true difference is `delta`."""
    linear = (2 * count - up + down) * delta - up - down
    root = sqrt(max(0.0, linear * linear + 8 * count * down * delta * (1 - delta)))
    share_down = (root - linear) / (4 * count)
    return sqrt(max(0.0, count * (2 * share_down + delta * (1 - delta))))
