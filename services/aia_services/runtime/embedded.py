"""Runs the five services in this process."""

import asyncio
import math
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from aia_services.runtime.feeder import Feeder
from aia_services.runtime.stages import CALLING, INBOXES
from aia_services.runtime.wiring import Wiring
from aia_services.runtime.worker import Worker
from aia_shared.audits import Audit, Progress
from aia_shared.bus.memory import MemoryBus
from aia_shared.calls import Outage
from aia_shared.providers.connect import Endpoints
from aia_shared.store import Store

# How long calls that are being paid for may take to finish when a run stops early.
GRACE_SECONDS = 8


class Embedded:
    """The store's only process: items that an earlier one left out are issued again at once."""

    def __init__(
        self, store: Store, wiring: Wiring, endpoints: Endpoints, concurrency: int
    ) -> None:
        self.outage: Outage | None = None
        self._store = store
        self._endpoints = endpoints
        # Room for each calling service to be full, with as many again lined up.
        self._window = 2 * len(CALLING) * concurrency
        self._bus = MemoryBus(dict(INBOXES.items()), capacity=2 * self._window)
        self._feeder = Feeder(store, self._bus, window=self._window, lease=math.inf)
        self._changed = asyncio.Event()
        self._workers = {
            stage: Worker(
                stage, store, self._bus, wiring, on_outage=self._went_down, on_closed=self._closed
            )
            for stage in INBOXES
        }

    def _went_down(self, outage: Outage) -> None:
        self.outage = self.outage or outage
        self._changed.set()

    def _closed(self) -> None:
        self._feeder.item_closed()
        self._changed.set()

    @asynccontextmanager
    async def running(self, *, wait_out_outages: bool) -> AsyncIterator[None]:
        """Serve the store's running audits. If a service fails, the block ends with its error."""
        stop_feeding, stop = asyncio.Event(), asyncio.Event()
        try:
            async with asyncio.TaskGroup() as tasks:
                services = [
                    tasks.create_task(
                        self._bus.consume(
                            stage, INBOXES[stage], worker.deliver, in_flight=self._window, stop=stop
                        )
                    )
                    for stage, worker in self._workers.items()
                ]
                await self._feeder.sweep(now=math.inf)
                services.append(tasks.create_task(self._feeder.feed(stop_feeding)))
                if wait_out_outages:
                    services.append(tasks.create_task(self._feeder.keep_sweeping(stop_feeding)))
                try:
                    yield
                finally:
                    stop_feeding.set()
                    if not any(service.done() for service in services):
                        await self._drain()
                    for service in services:
                        service.cancel()
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from None

    async def _drain(self) -> None:
        self._endpoints.halt()
        for worker in self._workers.values():
            worker.halted = True
        give_up_at = time.monotonic() + GRACE_SECONDS
        # A spent budget pauses an audit, which may still have a cheaper call under way.
        audits = await self._store.list_audits()
        for audit_id in [
            id for id, state in audits.items() if state.phase in ("running", "paused")
        ]:
            while (await self._store.progress(audit_id)).released and time.monotonic() < give_up_at:
                await asyncio.sleep(0.05)

    async def finish(self, audit: Audit, on_progress: Callable[[Progress], None] | None) -> None:
        """Run one audit until it is finished, or until an outage."""
        show_at = 0.0
        async with self.running(wait_out_outages=False):
            while self.outage is None:
                self._changed.clear()
                state = await self._store.get_state(audit.id)
                if on_progress and (started := time.monotonic()) >= show_at:
                    on_progress(await self._store.progress(audit.id))
                    # Counting takes longer as an audit grows, so it is done less often.
                    show_at = started + max(0.2, 100 * (time.monotonic() - started))
                if state is None or state.phase != "running":
                    break
                await self._changed.wait()
                await asyncio.sleep(0.02)
        if on_progress:
            on_progress(await self._store.progress(audit.id))
