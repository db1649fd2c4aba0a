"""The steps around every handler: look up, else run and store; publish; then acknowledge."""

import base64
import time
import traceback
from collections.abc import Callable

from aia_services.runtime.budget import BudgetSpent
from aia_services.runtime.lifecycle import note_problem
from aia_services.runtime.stages import CALLING, INBOXES, WRITERS
from aia_services.runtime.wiring import Wired, Wiring
from aia_shared.audits import Stage
from aia_shared.bus import Bus, Message
from aia_shared.calls import Halted, Outage
from aia_shared.errors import InputError, StorageError
from aia_shared.events import (
    DeadLettered,
    Event,
    ItemEvent,
    ItemInconclusive,
    MalformedEvent,
    PromptIssued,
    decode,
)
from aia_shared.model import digest
from aia_shared.store import Case, Store
from aia_shared.store.case import outcome_key
from aia_shared.telemetry import metrics
from aia_shared.telemetry.logs import get_logger
from aia_shared.turns import OneAtATime
from aia_shared.work import Erased, Outcome, Work, inconclusive

DEAD_LETTERS = "dead_letter"

log = get_logger()


async def publish(bus: Bus, event: Event) -> None:
    await bus.publish(Message(event.topic, event.item_id, event.encode()))


class Worker:
    """`deliver` raises only when the store or the bus fails, and then nothing is acknowledged."""

    def __init__(
        self,
        stage: Stage,
        store: Store,
        bus: Bus,
        wiring: Wiring,
        *,
        on_outage: Callable[[Outage], None] = lambda _: None,
        on_closed: Callable[[], None] = lambda: None,
    ) -> None:
        # Once set, items that need a call are parked.
        self.halted = False
        self._stage = stage
        self._store = store
        self._bus = bus
        self._wiring = wiring
        self._on_outage = on_outage
        self._on_closed = on_closed
        self._one_at_a_time = OneAtATime()

    async def deliver(self, message: Message) -> None:
        try:
            event = decode(message.body)
            if not isinstance(event, ItemEvent) or event.topic not in INBOXES[self._stage]:
                raise MalformedEvent(f"{event.type} does not belong on this topic")
            # A duplicate waits for the original, and then finds its outcome.
            async with self._one_at_a_time(event.item_id):
                await self._process(event, message)
        except MalformedEvent as error:
            await self._dead_letter(message, str(error))

    async def _process(self, event: ItemEvent, message: Message) -> None:
        wired = await self._wiring.audit(event.audit_id)
        if wired is None:
            return  # The audit was deleted.
        case = await self._store.load_case(event.item_id)
        if case is None or case.item.audit_id != event.audit_id or event.attempt > case.attempt:
            raise MalformedEvent("the audit has no such item or attempt")
        if event.attempt < case.attempt:
            return
        event = _as_stored(event, case)
        if self._stage == "reporter":
            if issued := await wired.reporter.handle(event):
                await publish(self._bus, issued)
            self._on_closed()
        elif outcome := case.outcome(self._stage) or await self._run(event, case, wired, message):
            await publish(self._bus, outcome)

    async def _run(
        self, event: ItemEvent, case: Case, wired: Wired, message: Message
    ) -> Event | None:
        try:
            outcome, notes = await self._handle(event, case, wired, message)
        except Outage as outage:
            await self._park(event, wired, outage)
            return None
        record = outcome.encode()
        text = notes.model_dump_json(exclude_defaults=True).encode() if notes else None
        key = outcome_key(case.attempt, self._stage)
        stored, _ = await self._store.put(case.item, key, record, text)
        if stored != record:
            return decode(stored)
        reason = outcome.reason if isinstance(outcome, ItemInconclusive) else ""
        metrics.OUTCOMES.labels(self._stage, outcome.topic.value, reason).inc()
        return outcome

    async def _handle(
        self, event: ItemEvent, case: Case, wired: Wired, message: Message
    ) -> Outcome:
        stopped = self.halted or wired.state.phase in ("paused", "cancelled")
        if stopped and self._stage in CALLING:
            raise Halted
        work = Work(case, self._store)
        try:
            handler = self._wiring.handler(wired, self._stage)
            async with wired.budget.step(self._stage, work):
                return await handler.handle(event, work)
        except Erased:
            return inconclusive(event, self._stage, "erased")
        except InputError as error:
            # This process lacks a key or a model. That says nothing about the item.
            raise Outage(str(error)) from error
        except (Outage, StorageError):
            raise
        except Exception as error:
            # Type and place only: the exception's message could quote the conversation.
            place = traceback.extract_tb(error.__traceback__)[-1]
            reason = f"{type(error).__name__} in {place.name}, line {place.lineno}"
            await self._dead_letter(message, reason, event)
            return inconclusive(event, self._stage, "dead_letter", reason)

    async def _park(self, event: ItemEvent, wired: Wired, outage: Outage) -> None:
        if not isinstance(outage, Halted):
            self._on_outage(outage)
            pause = isinstance(outage, BudgetSpent)
            if pause or wired.state.problem != str(outage):
                log.warning("items are waiting", audit_id=event.audit_id, problem=str(outage))
                wired.state = wired.state.model_copy(update={"problem": str(outage)})
                await note_problem(self._store, event.audit_id, str(outage), pause)
        due = time.time() + wired.audit.retry.probe_interval
        await self._store.park(event.item_id, event.attempt, due)

    async def _dead_letter(self, message: Message, reason: str, event: Event | None = None) -> None:
        body = base64.b64encode(message.body).decode()
        letter = DeadLettered(
            audit_id=event.audit_id if event else "",
            item_id=event.item_id if event else "",
            attempt=event.attempt if event else 1,
            id=digest(message.topic, message.origin, body),
            stage=self._stage,
            source_topic=message.topic,
            key=message.key,
            origin=message.origin,
            reason=reason,
            body_base64=body,
        )
        await self._store.put_document(
            DEAD_LETTERS, letter.id, letter.encode(), audit_id=letter.audit_id
        )
        await publish(self._bus, letter)
        metrics.DEAD_LETTERS.labels(self._stage).inc()
        log.error("dead letter", id=letter.id, audit_id=letter.audit_id, item_id=letter.item_id)


def _as_stored(event: ItemEvent, case: Case) -> ItemEvent:
    """An event only points at the store, so a stray or altered one cannot make a result."""
    if isinstance(event, PromptIssued):
        labels = {"context": case.item.context, "sensitivity": case.item.sensitivity}
        return event.model_copy(update=labels | {"inferred": ()})
    writer = event.stage if isinstance(event, ItemInconclusive) else WRITERS[event.topic]
    stored = case.outcome(writer)
    if not isinstance(stored, type(event)):
        raise MalformedEvent(f"the store has no {event.type} for this item")
    return stored
