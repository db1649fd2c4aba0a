"""Keeps a monitor's last day in memory. Each replica has its own, and all read one store."""

import asyncio
import time
from collections import Counter
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from aia_services.monitoring.baseline import Drift, Reference
from aia_services.monitoring.following import settled_up_to
from aia_services.monitoring.hours import hour_of, start_of
from aia_services.monitoring.ledger import Ledger, Tally
from aia_services.monitoring.observations import FINISHED, Observation, Table, observations, observe
from aia_services.monitoring.registry import Monitor, generations
from aia_shared.audits import Audit, now
from aia_shared.store import Selection, Store
from aia_shared.traffic.sampling import HOUR

# Each window is the current clock hour and this many before it.
WINDOW_HOURS = {"hour": 1, "day": 24}
MOST_MODELS = 10
OTHER_MODELS = "other"
_OVERLAP_SECONDS = 60
# Heals what a clock that was off by more than the overlap made us miss.
_RELOAD_SECONDS = HOUR


class Finding(NamedTuple):
    at: float
    model: str
    risk: str


@dataclass(frozen=True)
class Standing:
    """All that the gauges show, at one moment."""

    monitor: Monitor
    hour: int
    # In both, model versions beyond the busiest are merged.
    table: Table
    traffic: dict[int, Tally]
    drifts: list[Drift]
    uncovered: int
    baseline_replies: int
    baseline_ready: bool
    # Serious ones, of other generations: a change of judge must not end their alert.
    earlier_findings: list[Finding]


def busiest(traffic: dict[int, Tally], most: int = MOST_MODELS) -> set[str]:
    """Senders name the model versions, so their number has no bound but this."""
    volume: Counter[str] = Counter()
    for tally in traffic.values():
        for (model, _), count in tally.items():
            volume[model] += count
    return set(sorted(volume, key=lambda model: (-volume[model], model))[:most])


def merged_table(table: Table, named: set[str]) -> Table:
    models = [model if model in named else OTHER_MODELS for model in table.model]
    return replace(table, model=np.array(models, object))


def merged_tally(tally: Tally, named: set[str]) -> Tally:
    merged: Tally = Counter()
    for (model, outcome), count in tally.items():
        merged[model if model in named else OTHER_MODELS, outcome] += count
    return merged


class Watch:
    def __init__(self, store: Store, monitor: Monitor) -> None:
        self.monitor = monitor
        self._store = store
        self._ledger = Ledger(store, monitor.name)
        self._reference = self._new_reference()
        self._recent: dict[str, Observation] = {}
        self._earlier: dict[str, Audit] = {}
        self._mark = 0
        self._reload_at = float("-inf")
        self._standing: Standing | None = None

    async def refresh(self) -> Standing:
        hour = hour_of(now())
        first = hour - max(WINDOW_HOURS.values())
        changed = await self._follow(first)
        await self._ledger.settle()
        traffic = await self._ledger.by_hour(self.monitor.audit.id, first, hour + 1)
        named = busiest(traffic)
        traffic = {each: merged_tally(tally, named) for each, tally in traffic.items()}
        last, found = self._standing, await self._earlier_findings(first)
        seen = (hour, traffic, found)
        if changed or last is None or (last.hour, last.traffic, last.earlier_findings) != seen:
            self._recent = {id: row for id, row in self._recent.items() if row.at >= first * HOUR}
            last = self._standing = await asyncio.to_thread(self._stand, *seen, named)
        return last

    async def _earlier_findings(self, first_hour: int) -> list[Finding]:
        store, found = self._store, list[Finding]()
        selection = Selection(states=("gated",), since=start_of(first_hour))
        for id in sorted(
            set(await generations(store, self.monitor.name)) - {self.monitor.audit.id}
        ):
            if audit := self._earlier.get(id) or await store.get_audit(id):
                self._earlier[id] = audit
                async for row in observations(store, audit, selection):
                    serious = (risk for risk in row.risks if audit.framework.risks[risk].serious)
                    found += (Finding(row.at, row.model, risk) for risk in serious)
        named = dict(Counter(each.model for each in found).most_common(MOST_MODELS))
        return [f if f.model in named else f._replace(model=OTHER_MODELS) for f in found]

    def _new_reference(self) -> Reference:
        config = self.monitor.config
        return Reference(self.monitor.audit, config.baseline, config.sampling.hourly_cap)

    async def _follow(self, first_hour: int) -> bool:
        store, audit = self._store, self.monitor.audit
        mark = await settled_up_to(store, audit.id, _OVERLAP_SECONDS)
        if changed := time.monotonic() >= self._reload_at:
            self._reference = self._new_reference()
            await self._reference.load(store)
            selection = Selection(states=FINISHED, since=start_of(first_hour))
            self._recent = {row.id: row async for row in observations(store, audit, selection)}
            self._reload_at = time.monotonic() + _RELOAD_SECONDS
        else:
            selection = Selection(states=FINISHED, after_seq=self._mark)
            async for case in store.cases(audit.id, selection, text=False):
                if case.item.id not in self._recent:
                    row = self._recent[case.item.id] = observe(case, audit.framework)
                    self._reference.offer(row)
                    changed = True
        self._mark = mark
        return changed

    def _stand(
        self, hour: int, traffic: dict[int, Tally], earlier: list[Finding], named: set[str]
    ) -> Standing:
        table = merged_table(Table.of(self._recent.values(), self.monitor.audit.framework), named)
        reference, drifts, uncovered = self._reference, [], 0
        if reference.ready:
            later = reference.later(table)
            uncovered = reference.uncovered(later)
            for model in sorted(set(later.model)):
                drifts += reference.compare(model, later[later.model == model])
        return Standing(
            self.monitor,
            hour,
            table,
            traffic,
            drifts,
            uncovered,
            reference.replies,
            reference.ready,
            earlier,
        )
