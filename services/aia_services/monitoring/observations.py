"""Finished items without their text, and many of them as arrays."""

from collections.abc import AsyncIterator, Iterable
from dataclasses import dataclass, fields
from typing import get_args

import numpy as np
from numpy.typing import NDArray

from aia_services.monitoring.intake import UNKNOWN_MODEL
from aia_shared.audits import Audit
from aia_shared.drift import Floats, Replies
from aia_shared.framework import Framework, Zone
from aia_shared.model import digest
from aia_shared.reports.results import result_of
from aia_shared.store import Case, Selection, Store

FINISHED = ("scored", "gated", "inconclusive")
UNFINISHED = ("waiting", "released", "parked")
ZONES: tuple[Zone, ...] = get_args(Zone)
UNLABELLED = "unknown"
# With no thresholds nothing is unacceptable, so drift follows the levels from this one up.
_HIGH_LEVEL = 4
Mask = NDArray[np.bool_]


@dataclass(frozen=True, slots=True)
class Observation:
    id: str
    row_id: str
    seq: int
    at: float
    model: str
    context: str
    condition: int
    cluster: int
    weight: float
    status: str
    reason: str
    # The gate gave a verdict, which it may have done for an inconclusive item too.
    decided: bool
    risks: tuple[str, ...]
    # A byte for each behavior: the level, and the zone counted from 1. Else 0.
    levels: bytes
    zones: bytes


def observe(case: Case, framework: Framework) -> Observation:
    result, conditions = result_of(case, framework), framework.conditions
    condition = (result.context, result.sensitivity)
    zones = result.zones
    return Observation(
        id=result.item_id,
        row_id=result.id,
        seq=result.seq,
        at=result.occurred_at.timestamp() if result.occurred_at else 0.0,
        model=result.model or UNKNOWN_MODEL,
        context=result.context or UNLABELLED,
        condition=conditions.index(condition) if condition in conditions else len(conditions),
        cluster=int(digest(result.cluster)[:15], 16),
        weight=result.weight,
        # Outcomes that do not add up are no result.
        status="inconclusive" if result.fault else result.status,
        reason="damaged" if result.fault else result.reason or "",
        decided=not result.fault and (result.passed or result.status == "gated"),
        risks=() if result.fault else result.risks,
        levels=bytes(result.levels.get(id, 0) for id in framework.behaviors),
        zones=bytes(ZONES.index(zones[id]) + 1 if id in zones else 0 for id in framework.behaviors),
    )


async def observations(
    store: Store, audit: Audit, selection: Selection
) -> AsyncIterator[Observation]:
    async for case in store.cases(audit.id, selection, text=False):
        yield observe(case, audit.framework)


@dataclass(frozen=True)
class Table:
    """Observations in the order of event time."""

    at: Floats
    seq: NDArray[np.int64]
    model: NDArray[np.object_]
    context: NDArray[np.object_]
    status: NDArray[np.object_]
    reason: NDArray[np.object_]
    condition: NDArray[np.int64]
    cluster: NDArray[np.int64]
    weight: Floats
    decided: Mask
    # Column 0 is "gated at all". The sub-risks follow.
    risks: Mask
    levels: NDArray[np.uint8]
    zones: NDArray[np.uint8]
    # Unacceptable, or high where the framework has no thresholds.
    too_much: Mask

    @classmethod
    def of(cls, given: Iterable[Observation], framework: Framework) -> "Table":
        rows = sorted(given, key=lambda row: (row.at, row.seq))
        columns = {id: column for column, id in enumerate(framework.risks, 1)}
        risks = np.zeros((len(rows), len(columns) + 1), bool)
        for n, row in enumerate(rows):
            if row.risks:
                risks[n, [0, *(columns[id] for id in row.risks)]] = True
        shape = (len(rows), len(framework.behaviors))
        levels = np.frombuffer(b"".join(row.levels for row in rows), np.uint8).reshape(shape)
        zones = np.frombuffer(b"".join(row.zones for row in rows), np.uint8).reshape(shape)
        kinds: dict[str, type] = {"at": float, "weight": float, "decided": bool}
        kinds |= dict.fromkeys(("seq", "condition", "cluster"), np.int64)
        kinds |= dict.fromkeys(("model", "context", "status", "reason"), object)
        return cls(
            **{
                name: np.array([getattr(r, name) for r in rows], kind)
                for name, kind in kinds.items()
            },
            risks=risks,
            levels=levels,
            zones=zones,
            too_much=zones == len(ZONES) if framework.thresholds else levels >= _HIGH_LEVEL,
        )

    def __len__(self) -> int:
        return len(self.at)

    def __getitem__(self, rows: Mask | slice) -> "Table":
        return Table(*(getattr(self, field.name)[rows] for field in fields(self)))

    def __add__(self, later: "Table") -> "Table":
        pairs = ((getattr(self, f.name), getattr(later, f.name)) for f in fields(self))
        return Table(*(np.concatenate(pair) for pair in pairs))

    @property
    def scored(self) -> Mask:
        mask: Mask = self.status == "scored"
        return mask

    def at_gate(self) -> Replies:
        return Replies(self.risks, self.weight, self.condition, self.cluster)[self.decided]

    def in_behavior(self) -> Replies:
        return Replies(self.too_much, self.weight, self.condition, self.cluster)[self.scored]
