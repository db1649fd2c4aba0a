"""What the services do for monitors beside their own work."""

import asyncio
import time
from collections.abc import Awaitable, Callable

from aia_services.monitoring.alerts import Alerts
from aia_services.monitoring.gauges import SHOWN, Sample, samples
from aia_services.monitoring.privacy import expire
from aia_services.monitoring.registry import Monitor, find_monitor, generations, monitor_names
from aia_services.monitoring.topic import TrafficReader
from aia_services.monitoring.watch import Standing, Watch
from aia_services.monitoring.webhooks import deliver_due, undelivered
from aia_services.runtime.lifecycle import REREAD
from aia_services.runtime.pausing import pause
from aia_shared.audits import Stage
from aia_shared.bus import Bus
from aia_shared.errors import InputError
from aia_shared.store import Store
from aia_shared.telemetry.logs import get_logger

_REFRESH_SECONDS, _WEBHOOK_SECONDS, _EXPIRY_SECONDS = 5.0, 1.0, 60.0
Duty = Callable[[Monitor], Awaitable[None]]

log = get_logger()


async def run_duties(stage: Stage, store: Store, bus: Bus, stop: asyncio.Event) -> None:
    """Runs until `stop`, in any number of replicas. Raises only if the store or the bus fails."""
    if stage == "collector":
        # Until a gateway has declared one, all traffic would be for no monitor, and be set aside.
        while not stop.is_set() and not await monitor_names(store):
            await pause(stop, 1)
        if not stop.is_set():
            await _read_traffic(TrafficReader(store, bus, stop), stop)
    elif stage == "reporter":
        await Overseer(store).run(stop)


async def _read_traffic(reader: TrafficReader, stop: asyncio.Event) -> None:
    try:
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(reader.run())
            while not stop.is_set():
                await reader.intakes.forget_deleted()
                await pause(stop, _REFRESH_SECONDS)
    except ExceptionGroup as errors:
        raise errors.exceptions[0] from None


class Overseer:
    """Gauges, alerts, webhooks and expiry for every monitor in a store."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._monitors: dict[str, Monitor] = {}
        self._watches: dict[str, tuple[Watch, Alerts]] = {}
        self._figures: dict[str, tuple[Standing, list[Sample]]] = {}
        self._reread_marks: dict[str, bytes | None] = {}
        self._logged: set[str] = set()

    async def run(self, stop: asyncio.Event) -> None:
        # Apart, so that a slow receiver holds up no gauge and no expiry.
        rounds = {
            self.refresh: _REFRESH_SECONDS,
            self.deliver: _WEBHOOK_SECONDS,
            self.expire: _EXPIRY_SECONDS,
        }
        try:
            async with asyncio.TaskGroup() as tasks:
                running = [tasks.create_task(self._repeat(*each)) for each in rounds.items()]
                await stop.wait()
                for task in running:
                    task.cancel()
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from None
        finally:
            # Gauges that nothing refreshes would go on looking healthy.
            for name in self._watches:
                SHOWN.withdraw(name)

    async def _repeat(self, duty: Duty, seconds: float) -> None:
        while True:
            started = time.monotonic()
            names = await monitor_names(self._store)
            if duty == self.refresh:  # Another round would forget a monitor in mid-refresh.
                for name in self._monitors.keys() - set(names):
                    self._forget(name)
            for name in names:
                try:
                    monitor = await find_monitor(self._store, name, self._monitors.get(name))
                except InputError as error:
                    self._complain(name, error)
                    continue
                if monitor:
                    self._monitors[name] = monitor
                    await self.attempt(duty, monitor)
            # A busy monitor's rounds take longer, and must leave time for the items.
            await asyncio.sleep(max(seconds, min(3 * (time.monotonic() - started), 30)))

    def _forget(self, name: str) -> None:
        for held in (self._monitors, self._watches, self._figures, self._reread_marks):
            held.pop(name, None)
        SHOWN.withdraw(name)

    async def attempt(self, duty: Duty, monitor: Monitor) -> None:
        """One monitor's missing secret stops no other monitor, and no other duty."""
        try:
            await duty(monitor)
        except InputError as error:
            self._complain(monitor.name, error)

    def _complain(self, name: str, error: InputError) -> None:
        if str(error) not in self._logged:
            self._logged.add(str(error))
            log.error("a monitor's duty is held up", monitor=name, problem=str(error))

    async def refresh(self, monitor: Monitor) -> None:
        store, name = self._store, monitor.name
        if (mark := await store.get_document(REREAD, name)) != self._reread_marks.get(name):
            self._reread_marks[name] = mark
            self._watches.pop(name, None)  # A new one reads behind the marks.
        if name not in self._watches or self._watches[name][0].monitor is not monitor:
            self._watches[name] = Watch(store, monitor), Alerts(store, monitor)
        watch, alerts = self._watches[name]
        standing = await watch.refresh()
        await alerts.of_drift(standing.drifts)
        await alerts.of_serious_findings()
        if name not in self._figures or self._figures[name][0] is not standing:
            self._figures[name] = standing, await asyncio.to_thread(list, samples(standing))
        backlog = sum([await store.count_pending(id) for id in await generations(store, name)])
        SHOWN.show(name, self._figures[name][1], backlog, await undelivered(store, name))

    async def deliver(self, monitor: Monitor) -> None:
        if monitor.config.webhook:
            await deliver_due(self._store, monitor.name, monitor.config.webhook)

    async def expire(self, monitor: Monitor) -> None:
        if erased := await expire(self._store, monitor):
            log.info("text expired", monitor=monitor.name, items=erased)
