"""Moves items from the store to the bus: a bounded number per audit, each audit in turn."""

import asyncio
import time
from collections.abc import Iterable
from contextlib import suppress

from aia_services.runtime.lifecycle import note_problem
from aia_services.runtime.worker import publish
from aia_shared.bus import Bus
from aia_shared.events import PromptIssued
from aia_shared.store import Store, Ticket


class Feeder:
    def __init__(
        self, store: Store, bus: Bus, *, window: int, lease: float, interval: float = 0.25
    ) -> None:
        """At most `window` items of an audit are out. After `lease` seconds one is overdue."""
        self._store = store
        self._bus = bus
        self._window = window
        self._lease = lease
        self._interval = interval
        self._room = asyncio.Event()
        self._closed = 0

    def item_closed(self) -> None:
        """Lets a feeder in the reporter's process refill without waiting for its interval."""
        self._closed += 1
        if self._closed >= self._window / 8:
            self._room.set()

    async def feed(self, stop: asyncio.Event) -> None:
        while not stop.is_set():
            self._closed = 0
            self._room.clear()
            for audit_id in await self._store.list_audits("running"):
                due = time.time() + self._lease
                await self._issue(await self._store.release(audit_id, self._window, due))
            with suppress(TimeoutError):
                await asyncio.wait_for(self._room.wait(), self._interval)

    async def sweep(self, now: float) -> None:
        """Issue parked and overdue items again. They pass the steps that they have finished."""
        for audit_id, state in (await self._store.list_audits("running")).items():
            if state.problem and not (await self._store.progress(audit_id)).parked:
                await note_problem(self._store, audit_id, None)
            await self._issue(await self._store.reclaim(audit_id, now, time.time() + self._lease))

    async def keep_sweeping(self, stop: asyncio.Event, interval: float = 1) -> None:
        while not stop.is_set():
            await self.sweep(time.time())
            with suppress(TimeoutError):
                await asyncio.wait_for(stop.wait(), interval)

    async def _issue(self, tickets: Iterable[Ticket]) -> None:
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
