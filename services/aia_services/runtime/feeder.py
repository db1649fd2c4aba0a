"""Moves items from the store to the bus: a bounded number per audit, each audit in turn.

Any number of feeders may run, since the store gives each item to one of them.
"""

import asyncio
import math
import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress

from aia_services.runtime.lifecycle import note_problem
from aia_services.runtime.worker import publish
from aia_shared.bus import Bus
from aia_shared.events import PromptIssued
from aia_shared.store import Store, Ticket

# The lease of an item that is released and not yet on the bus, where its feeder may die.
_HANDOVER_SECONDS = 15

WindowOf = Callable[[str], Awaitable[int]]


class Feeder:
    def __init__(
        self,
        store: Store,
        bus: Bus,
        *,
        window: int | WindowOf,
        lease: float,
        interval: float = 0.25,
    ) -> None:
        """At most `window` items of an audit are out. After `lease` seconds one is overdue."""
        self._store = store
        self._bus = bus
        self._window = window
        self._lease = lease
        self._first_lease = lease if math.isinf(lease) else min(lease, _HANDOVER_SECONDS)
        self._interval = interval
        self._room = asyncio.Event()
        self._closed = 0
        self._refill_after = 1.0
        self._unreported_since: dict[str, float] = {}
        self._done_when_parked: dict[str, int] = {}
        self._monitors: set[str] = set()

    def item_closed(self) -> None:
        """Lets a feeder in the reporter's process refill without waiting for its interval."""
        self._closed += 1
        if self._closed >= self._refill_after:
            self._room.set()

    async def feed(self, stop: asyncio.Event) -> None:
        while not stop.is_set():
            self._closed = 0
            self._room.clear()
            windows = {
                id: self._window if isinstance(self._window, int) else await self._window(id)
                for id in await self._store.list_audits("running")
            }
            self._refill_after = min(windows.values(), default=8) / 8
            for audit_id, window in windows.items():
                due = time.time() + self._first_lease
                await self._issue(await self._store.release(audit_id, window, due))
            with suppress(TimeoutError):
                await asyncio.wait_for(self._room.wait(), self._interval)

    async def sweep(self, now: float) -> None:
        """Issue parked and overdue items again. They pass the steps that they have finished."""
        store, unreported, stalled = self._store, {}, {}
        for audit_id, state in (await store.list_audits("running")).items():
            if not await store.has_pending(audit_id) and await self._has_an_end(audit_id):
                unreported[audit_id] = self._unreported_since.get(audit_id, now)
                if now > unreported[audit_id] + self._lease:
                    await self._ask_for_report(audit_id)
                    unreported[audit_id] = now
                continue
            if state.problem:
                # In an outage too, none is parked while all are being tried again.
                progress = await store.progress(audit_id)
                before = self._done_when_parked.get(audit_id, progress.done)
                if progress.parked or (progress.pending and progress.done == before):
                    stalled[audit_id] = progress.done
                else:
                    await note_problem(store, audit_id, None)
            await self._issue(await store.reclaim(audit_id, now, time.time() + self._first_lease))
        self._unreported_since, self._done_when_parked = unreported, stalled

    async def keep_sweeping(self, stop: asyncio.Event, interval: float = 1) -> None:
        while not stop.is_set():
            await self.sweep(time.time())
            with suppress(TimeoutError):
                await asyncio.wait_for(stop.wait(), interval)

    async def _ask_for_report(self, audit_id: str) -> None:
        """All items have ended and no report came. Any item's last event leads to one."""
        async for case in self._store.cases(audit_id, text=False):
            await self._issue([Ticket(case.item, case.attempt)])
            break

    async def _has_an_end(self, audit_id: str) -> bool:
        if audit_id in self._monitors:
            return False
        audit = await self._store.get_audit(audit_id)
        if audit and audit.planned is None:
            self._monitors.add(audit_id)
        return audit is not None and audit.planned is not None

    async def _issue(self, tickets: Sequence[Ticket]) -> None:
        events = [
            PromptIssued(
                audit_id=item.audit_id,
                item_id=item.id,
                attempt=attempt,
                context=item.context,
                sensitivity=item.sensitivity,
            )
            for item, attempt in tickets
        ]
        await asyncio.gather(*(publish(self._bus, event) for event in events))
        if events and self._first_lease < self._lease:
            await self._store.renew([event.item_id for event in events], time.time() + self._lease)
