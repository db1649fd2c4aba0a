"""Reads the traffic topic. A message is acknowledged once all that follows from it is stored."""

import asyncio
from contextlib import suppress

from pydantic import ValidationError

from aia_services.monitoring.intake import MOST_IN_A_BATCH, BacklogFull, Intake, Intakes
from aia_services.runtime.worker import DEAD_LETTERS, publish
from aia_shared.bus import Bus, Message
from aia_shared.errors import InputError
from aia_shared.events import DeadLettered, Topic, TrafficObserved
from aia_shared.model import digest
from aia_shared.readers.jsonvalue import embedded
from aia_shared.store import Store
from aia_shared.telemetry import metrics
from aia_shared.telemetry.logs import get_logger
from aia_shared.traffic.exchange import Exchange, read_exchange
from aia_shared.traffic.left_out import LeftOut

GROUP = "traffic"
_WAIT_SECONDS = 1.0

log = get_logger()


class _Stopping(Exception):
    """The process stops before a message could be taken, so it stays on the topic."""


class TrafficReader:
    def __init__(self, store: Store, bus: Bus, stop: asyncio.Event) -> None:
        self._store = store
        self._bus = bus
        self._stop = stop
        self.intakes = Intakes(store)
        self._gathering: dict[Intake, tuple[list[Exchange], asyncio.Task[bool]]] = {}
        self._turn = asyncio.Lock()
        self._problem = ""

    async def run(self) -> None:
        try:
            with suppress(_Stopping):
                await self._bus.consume(
                    GROUP,
                    (Topic.TRAFFIC,),
                    self.deliver,
                    in_flight=MOST_IN_A_BATCH,
                    stop=self._stop,
                )
        finally:
            for _, task in list(self._gathering.values()):
                task.cancel()

    async def deliver(self, message: Message) -> None:
        try:
            event = TrafficObserved.model_validate(embedded(message.body.decode("utf-8-sig")))
        except UnicodeDecodeError:
            return await self._set_aside(message, "not UTF-8")
        except ValidationError as error:
            fields = {str(each["loc"][0]) for each in error.errors() if each["loc"]}
            if "schema_version" in fields:
                return await self._set_aside(message, "unknown major schema version")
            return await self._set_aside(
                message, f"no traffic event: {', '.join(sorted(fields)) or 'no JSON object'}"
            )
        named = event.monitor.isascii() and len(event.monitor) <= 60
        while named and (intake := await self._intake(event.monitor)):
            try:
                exchange = read_exchange(event.exchange, intake.monitor.audit.framework)
            except InputError:
                await intake.leave_out(LeftOut(rejected=1), ascii(event.exchange))
                # The error may quote a label or a field's name, which are the sender's raw words.
                reason = "invalid exchange; post it to the gateway to see why"
                return await self._set_aside(message, reason)
            if intake not in self._gathering:
                self._gathering[intake] = ([], asyncio.create_task(self._take_batch(intake)))
            batch, taken = self._gathering[intake]
            batch.append(exchange)
            if await asyncio.shield(taken):
                return None
        return await self._set_aside(message, "no such monitor")

    async def _intake(self, name: str) -> Intake | None:
        while True:
            try:
                return await self.intakes.get(name)
            except InputError as error:
                # This process lacks the key or the screen. That says nothing about the message.
                await self._wait(str(error))

    async def _take_batch(self, intake: Intake) -> bool:
        """Messages gather while the batch before them is being stored.

        False if the monitor changed while its backlog was full: they must be read anew.
        """
        async with self._turn:
            batch, _ = self._gathering.pop(intake)
            try:
                await intake.take(batch)
                return True
            except BacklogFull as error:
                problem = str(error)
        while True:
            await self._wait(problem)
            if await self._intake(intake.monitor.name) is not intake:
                return False
            with suppress(BacklogFull):
                await intake.take(batch)
                return True

    async def _wait(self, problem: str) -> None:
        if problem != self._problem:
            self._problem = problem
            log.warning("traffic is waiting on its topic", problem=problem)
        with suppress(TimeoutError):
            await asyncio.wait_for(self._stop.wait(), _WAIT_SECONDS)
            raise _Stopping

    async def _set_aside(self, message: Message, reason: str) -> None:
        """Body and key are raw, so only the message's place on the topic is kept."""
        letter = DeadLettered(
            audit_id="",
            item_id="",
            id=digest(message.topic, message.origin, reason),
            stage="collector",
            source_topic=message.topic,
            key="",
            origin=message.origin,
            reason=reason,
            body_base64="",
        )
        await self._store.put_document(DEAD_LETTERS, letter.id, letter.encode())
        await publish(self._bus, letter)
        metrics.DEAD_LETTERS.labels("collector").inc()
        log.error("dead letter", id=letter.id, origin=letter.origin, reason=reason)
