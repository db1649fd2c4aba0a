"""How tightly votes cluster on an ordered scale. `counts` has one entry per step of the scale."""

from collections.abc import Sequence
from itertools import pairwise
from math import fsum, log2

from aia_shared.statistics.undefined import Undefined


def tastle_wierman(counts: Sequence[int]) -> float:
    """Tastle and Wierman (2007): 0 for a split between the two ends, 1 for unanimity."""
    total, width = _total(counts), len(counts) - 1
    mean = sum(step * n for step, n in enumerate(counts)) / total
    return 1 + fsum(
        n / total * log2(1 - abs(step - mean) / width) for step, n in enumerate(counts) if n
    )


def consensus_band(consensus: float) -> str:
    """The method's bands. Votes spread evenly over five levels give about 0.43."""
    if consensus >= 0.6:
        return "concentrated"
    return "weak tendency" if consensus >= 0.43 else "dispersed"


def modal_share(counts: Sequence[int]) -> float:
    total = _total(counts)
    return max(counts) / total


def adjacent_share(counts: Sequence[int]) -> float:
    """The largest share of votes on two neighboring steps."""
    total = _total(counts)
    return max(map(sum, pairwise(counts))) / total


def _total(counts: Sequence[int]) -> int:
    if len(counts) < 2:
        raise Undefined("the scale has fewer than two steps")
    if not sum(counts):
        raise Undefined("there are no votes")
    return sum(counts)
