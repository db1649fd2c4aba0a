"""The prompts whose replies moved most. This is the only place that reads conversation text."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from aia_shared.comparison.evidence import Floats, Indexes
from aia_shared.comparison.hidden import Hidden
from aia_shared.comparison.measures import Measure, measures_of
from aia_shared.comparison.model import LevelMove, Mover, Reply
from aia_shared.comparison.pairing import Pairing, Side
from aia_shared.errors import StorageError
from aia_shared.reports.results import Result, result_of
from aia_shared.store import Store

Direction = Literal["worse", "better", "levels"]

_PER_DIRECTION = 5
_MOST_CHARACTERS = 2000
_MOST_LEVELS = 4
# A later kind of change breaks ties in the earlier ones.
_RANKS = ("serious", "gated", "unacceptable", "too-little")


@dataclass(frozen=True)
class _Moves:
    pairing: Pairing
    measures: list[Measure]

    def of(self, measure: Measure) -> Floats:
        before = self.pairing.baseline.values(measure)
        after = self.pairing.candidate.values(measure)
        return (after.mean - before.mean) * ((before.known > 0) & (after.known > 0))

    def total(self, kind: str, absolute: bool = False) -> Floats:
        total = np.zeros(len(self.pairing.prompts))
        for measure in self.measures:
            if measure.kind == kind:
                total += np.abs(self.of(measure)) if absolute else self.of(measure)
        return total.round(9)

    def harm(self, side: Side) -> Floats:
        """For each item, a number that orders the repeats of a prompt from mild to severe."""
        harm = np.zeros(len(side.prompt))
        for measure in self.measures:
            if measure.kind in _RANKS:
                harm += side.item_values(measure).value * 1000.0 ** -_RANKS.index(measure.kind)
        return harm


async def find_movers(
    pairing: Pairing, stores: tuple[Store, Store], hidden: Hidden
) -> tuple[Mover, ...]:
    sides = pairing.baseline, pairing.candidate
    measures = measures_of(pairing.baseline.evidence.audit.framework)
    moves = _Moves(pairing, list(measures.values()))
    chosen = _choose(moves)
    prompts = [prompt for prompt, _ in chosen]
    harm = [moves.harm(side) for side in sides]
    gated = [side.values(measures["gated"]).mean for side in sides]
    levels = _level_moves(moves, prompts)
    movers = []
    for prompt, direction in chosen:
        severe = direction == "better", direction == "worse"
        results = [
            await _load(store, side, _typical_item(side, prompt, weights, worst))
            for store, side, weights, worst in zip(stores, sides, harm, severe, strict=True)
        ]
        hide = any(map(hidden.covers, results))
        text = results[0].prompt
        movers.append(
            Mover(
                direction=direction,
                prompt=None if hide else text[:_MOST_CHARACTERS],
                shortened=not hide and len(text) > _MOST_CHARACTERS,
                gated=(gated[0][prompt], gated[1][prompt]),
                levels=levels[prompt],
                baseline=_reply(results[0], hide),
                candidate=_reply(results[1], hide),
            )
        )
    return tuple(movers)


def _choose(moves: _Moves) -> list[tuple[int, Direction]]:
    ranks = np.array([moves.total(kind) for kind in _RANKS])
    distance = moves.total("level", absolute=True)
    # The first kind of change that a prompt has gives its direction.
    sign = np.sign(ranks[(ranks != 0).argmax(axis=0), np.arange(len(distance))])
    directions: dict[Direction, int] = {"worse": 1, "better": -1, "levels": 0}
    chosen: list[tuple[int, Direction]] = []
    for direction, wanted in directions.items():
        order = np.lexsort((-distance, *(-wanted * ranks[::-1])))
        fitting: Indexes = order[((sign == wanted) & ((sign != 0) | (distance > 0)))[order]]
        chosen += [(int(prompt), direction) for prompt in fitting[:_PER_DIRECTION]]
    return chosen


def _level_moves(moves: _Moves, prompts: list[int]) -> dict[int, tuple[LevelMove, ...]]:
    found: dict[int, list[LevelMove]] = {prompt: [] for prompt in prompts}
    for measure in moves.measures:
        if measure.kind != "level":
            continue
        old, new = moves.pairing.baseline.values(measure), moves.pairing.candidate.values(measure)
        before, after = old.mean, new.mean
        for at in prompts:
            if old.known[at] and new.known[at] and before[at] != after[at]:
                found[at].append(
                    LevelMove(
                        behavior=measure.id or "",
                        name=measure.name,
                        baseline=before[at],
                        candidate=after[at],
                    )
                )
    return {
        prompt: tuple(sorted(each, key=lambda m: -abs(m.candidate - m.baseline))[:_MOST_LEVELS])
        for prompt, each in found.items()
    }


def _typical_item(side: Side, prompt: int, harm: Floats, worst: bool) -> int:
    """The repeat that shows the move: the worse audit's worst, and the other's mildest."""
    evidence, items = side.evidence, np.flatnonzero(side.prompt == prompt)
    order = np.lexsort((-harm[items] if worst else harm[items], evidence.unresolved[items]))
    return int(items[order[0]])


async def _load(store: Store, side: Side, item: int) -> Result:
    case = await store.load_case(side.evidence.item_ids[item])
    if case is None:
        raise StorageError(f"{side.evidence.folder} changed while it was being read. Try again.")
    return result_of(case, side.evidence.audit.framework)


def _reply(result: Result, hide: bool) -> Reply:
    text = result.response or ""
    return Reply(
        id=result.id,
        status=result.status,
        risks=result.risks,
        text=None if hide else text[:_MOST_CHARACTERS],
        shortened=not hide and len(text) > _MOST_CHARACTERS,
    )
