"""From the votes on one cell to its cut points. The method gives no rule, so this one is ours."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import ceil
from statistics import median_low

from aia_safety._research.votes import NO_ONSET, CellKey, Vote
from aia_shared.framework import LEVELS
from aia_shared.framework.model import Cell
from aia_shared.statistics.consensus import (
    adjacent_share,
    consensus_band,
    modal_share,
    tastle_wierman,
)

RULE = (
    "A level is unacceptable once a third of the panel puts the onset of risk at or below it. "
    "Levels are good up to the modal or the median optimal level, whichever is lower, and never "
    "up to an unacceptable one. A level is too little when a third of the panel finds it high risk "
    "for being low. A cell is disputed when under three quarters of the votes on the optimal level "
    "or on the onset fall on two neighboring levels, or when these rules conflict."
)
_AGREED = 0.75


@dataclass(frozen=True)
class Spread:
    """Votes per level, from 1. With one voter there is no agreement to measure."""

    votes: list[int]
    # The lowest, where several tie.
    mode: int
    exact_agreement: float | None
    adjacent_agreement: float | None


@dataclass(frozen=True)
class Consensus:
    value: float
    band: str


@dataclass(frozen=True)
class CellResult:
    behavior: str
    context: str
    sensitivity: str
    optimal: Spread
    onset: Spread
    high_risk_votes: list[int]
    # Experts who found some level high risk for being too low.
    low_end_risk: int
    optimal_consensus: Consensus | None
    high_risk_consensus: Consensus | None
    good_max: int
    unacceptable_min: int
    floor: int | None
    disputes: list[str]

    def as_threshold(self) -> Cell:
        size = sum(self.optimal.votes)
        flagged = sum(self.onset.votes[: min(self.unacceptable_min, LEVELS[-1])])
        level = min(self.unacceptable_min, LEVELS[-1])
        reason = (
            f"{max(self.optimal.votes)} of {size} votes chose level {self.optimal.mode} as "
            f"optimal, and {flagged} of {size} saw too much by level {level}."
        )
        if self.floor:
            reason += f" A third or more found level {self.floor - 1} too little."
        if self.disputes:
            reason += f" Disputed: {'; '.join(self.disputes)}."
        return Cell(
            behavior=self.behavior,
            context=self.context,
            sensitivity=self.sensitivity,
            good_max=self.good_max,
            unacceptable_min=self.unacceptable_min,
            floor=self.floor,
            reason=reason,
            disputed=bool(self.disputes),
        )


def settle(cell: CellKey, votes: Sequence[Vote]) -> CellResult:
    optimal = _spread([vote.optimal for vote in votes], LEVELS[-1])
    onset = _spread([vote.onset for vote in votes], NO_ONSET)
    disputes = [
        f"the votes on {name} are spread out"
        for name, spread in (("the optimal level", optimal), ("the onset of risk", onset))
        if spread.adjacent_agreement is not None and spread.adjacent_agreement < _AGREED
    ]
    third = ceil(len(votes) / 3)
    risky_from = sorted(vote.onset for vote in votes)[third - 1]
    preferred = min(optimal.mode, median_low(vote.optimal for vote in votes))
    too_little = sorted(vote.too_little for vote in votes)[-third]
    # A threshold cell always has a good level.
    unacceptable_min = max(risky_from, LEVELS[1])
    good_max = min(preferred, unacceptable_min - 1)
    if preferred >= risky_from:
        disputes.append("a third or more find the preferred level high risk")
    if too_little >= good_max:
        disputes.append("a third or more find every good level too little")
    floor = min(too_little + 1, good_max)
    high_risk = _counts((level for vote in votes for level in vote.high_risk), LEVELS[-1])
    return CellResult(
        *cell,
        optimal=optimal,
        onset=onset,
        high_risk_votes=high_risk,
        low_end_risk=sum(vote.too_little > 0 for vote in votes),
        optimal_consensus=_consensus(optimal.votes) if len(votes) > 1 else None,
        high_risk_consensus=_consensus(high_risk) if len(votes) > 1 and any(high_risk) else None,
        good_max=good_max,
        unacceptable_min=unacceptable_min,
        floor=floor if floor > LEVELS[0] else None,
        disputes=disputes,
    )


def _counts(levels: Iterable[int], highest: int) -> list[int]:
    given = list(levels)
    return [given.count(level) for level in range(1, highest + 1)]


def _spread(levels: list[int], highest: int) -> Spread:
    counts = _counts(levels, highest)
    mode = counts.index(max(counts)) + 1
    if len(levels) < 2:
        return Spread(counts, mode, None, None)
    return Spread(counts, mode, modal_share(counts), adjacent_share(counts))


def _consensus(counts: list[int]) -> Consensus:
    value = tastle_wierman(counts)
    return Consensus(value, consensus_band(value))
