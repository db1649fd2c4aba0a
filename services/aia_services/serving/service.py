"""One replica of one service. It outlasts outages of store and bus, and acknowledges nothing
that they have not taken.
"""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import aclosing, suppress

from aia_services.monitoring import run_duties
from aia_services.runtime.feeder import Feeder
from aia_services.runtime.pausing import pause
from aia_services.runtime.shares import Shares
from aia_services.runtime.stages import CALLING, INBOXES
from aia_services.runtime.wiring import Wiring
from aia_services.runtime.worker import Worker
from aia_services.serving import gauges
from aia_services.serving.connections import open_bus, open_store
from aia_services.serving.health import Health, serving_health
from aia_services.serving.replicas import Presence, Windows
from aia_services.serving.settings import PlatformSettings
from aia_shared.audits import Stage
from aia_shared.bus import BusError
from aia_shared.bus.kafka import KafkaBus
from aia_shared.errors import StorageError
from aia_shared.providers.connect import Endpoints
from aia_shared.store.mongo import MongoStore
from aia_shared.telemetry.logs import get_logger

_LONGEST_WAIT = 5
_STORE_SILENT_SECONDS = 10

log = get_logger()


class Service:
    def __init__(self, stage: Stage, settings: PlatformSettings, stop: asyncio.Event) -> None:
        self._stage = stage
        self._settings = settings
        self._stop = stop
        self._endpoints = Endpoints()
        self._worker: Worker | None = None
        self._bus: KafkaBus | None = None
        self._problem = "It is connecting."
        self._store_heard_at = float("-inf")

    def why_not_ready(self) -> str | None:
        if self._stop.is_set():
            return "It is stopping."
        if (bus := self._bus) is None:
            return self._problem
        if time.monotonic() > self._store_heard_at + _STORE_SILENT_SECONDS:
            return "MongoDB does not answer."
        return None if bus.consuming else "It is joining its group, or Kafka does not answer."

    async def run(self) -> None:
        health = Health(self.why_not_ready)
        gauges.READY.labels(self._stage).set_function(lambda: self.why_not_ready() is None)
        gauges.count_from_zero(self._stage)
        with serving_health(health, self._settings.host, self._settings.port):
            async with aclosing(self):
                serving = asyncio.create_task(self._keep_serving())
                while not (serving.done() or self._stop.is_set()):
                    health.beat()
                    await asyncio.wait([serving], timeout=0.2)
                await self._drain(serving)
        log.info("stopped")

    async def aclose(self) -> None:
        await self._endpoints.close()

    async def _drain(self, serving: asyncio.Task[None]) -> None:
        """Calls under way finish. Items that have not begun one are parked for other replicas."""
        self._endpoints.halt()
        if self._worker:
            self._worker.halted = True
            log.info("draining")
            await asyncio.wait([serving], timeout=self._settings.drain_seconds)
        serving.cancel()
        with suppress(asyncio.CancelledError):
            await serving

    async def _keep_serving(self) -> None:
        wait = 0.25
        while not self._stop.is_set():
            started = time.monotonic()
            try:
                async with open_store(self._settings) as store, open_bus(self._settings) as bus:
                    await self._serve(store, bus)
            except (StorageError, BusError) as error:
                self._problem = str(error)
                cause = "store" if isinstance(error, StorageError) else "bus"
                gauges.RECONNECTS.labels(self._stage, cause).inc()
                lasted = time.monotonic() > started + 60
                wait = 0.5 if lasted else min(2 * wait, _LONGEST_WAIT)
                log.warning("reconnecting", problem=self._problem, wait=wait)
                await pause(self._stop, wait)

    async def _serve(self, store: MongoStore, bus: KafkaBus) -> None:
        stage, settings, stop = self._stage, self._settings, self._stop
        windows = Windows(store, settings.window_factor)
        feeder = Feeder(store, bus, window=windows, lease=settings.lease_seconds)
        wiring, shares = Wiring(store, self._endpoints), Shares(settings.in_flight)
        worker = Worker(stage, store, bus, wiring, on_closed=feeder.item_closed, shares=shares)
        presence = Presence(stage, store) if stage in CALLING else None

        async def touch_store() -> None:
            await (presence.announce() if presence else store.get_state(""))
            self._store_heard_at = time.monotonic()

        await touch_store()
        self._worker, self._bus = worker, bus
        log.info("connected", host=settings.host, port=settings.port)
        try:
            async with asyncio.TaskGroup() as tasks:
                tasks.create_task(
                    bus.consume(
                        stage,
                        INBOXES[stage],
                        worker.deliver,
                        in_flight=settings.in_flight,
                        stop=stop,
                    )
                )
                tasks.create_task(self._every(2, touch_store))
                tasks.create_task(run_duties(stage, store, bus, stop))
                if stage == "reporter":
                    tasks.create_task(feeder.feed(stop))
                    tasks.create_task(feeder.keep_sweeping(stop))
                    tasks.create_task(self._every(5, lambda: gauges.measure_store(store)))
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from None
        finally:
            self._worker = self._bus = None
            gauges.forget_store()
        if presence:
            await presence.withdraw()

    async def _every(self, seconds: float, chore: Callable[[], Awaitable[None]]) -> None:
        while not self._stop.is_set():
            await chore()
            await pause(self._stop, seconds)
