"""The steps around every handler: look up, else run and store; publish; then acknowledge."""

import asyncio
import base64
import time
import traceback
from collections.abc import Callable
from contextlib import nullcontext
from functools import cache, partial

from structlog.contextvars import bind_contextvars, reset_contextvars

from aia_services.runtime.budget import BudgetSpent
from aia_services.runtime.lifecycle import note_problem, pause_revision
from aia_services.runtime.shares import Crowded, Shares
from aia_services.runtime.stages import CALLING, INBOXES, WRITERS
from aia_services.runtime.wiring import Wired, Wiring
from aia_shared.audits import Stage
from aia_shared.bus import Bus, BusError, Message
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
# A larger body may not fit a broker's message once encoded. The stored letter always has it.
_LARGEST_PUBLISHED_BODY = 500_000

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
        shares: Shares | None = None,
    ) -> None:
        """`shares` is given to a service, where no audit may hold up or stop the others."""
        # Once set, items that need a call are parked.
        self.halted = False
        self._stage = stage
        self._store = store
        self._bus = bus
        self._wiring = wiring
        self._on_outage = on_outage
        self._on_closed = on_closed
        self._shares = shares
        self._one_at_a_time = OneAtATime()
        self._loading = asyncio.Lock()
        self._outcomes = cache(partial(metrics.OUTCOMES.labels, stage))
        self._running: set[tuple[str, int]] = set()

    async def deliver(self, message: Message) -> None:
        try:
            event = decode(message.body)
            if not isinstance(event, ItemEvent) or event.topic not in INBOXES[self._stage]:
                raise MalformedEvent(f"{event.type} does not belong on this topic")
        except MalformedEvent as error:
            await self._set_aside(message, str(error), message.key)
            return
        if (event.item_id, event.attempt) in self._running:
            return  # The original is not acknowledged yet, so this copy need not hold a place.
        logged = bind_contextvars(audit_id=event.audit_id, item_id=event.item_id)
        try:
            # A duplicate waits for the original, and then finds its outcome.
            async with self._one_at_a_time(event.item_id):
                await self._process(event, message)
        except MalformedEvent as error:
            await self._set_aside(message, str(error), event.item_id)
        except (StorageError, BusError):
            raise
        except Exception as error:
            if self._shares is None:
                raise
            # The lease brings the work back, so a fault that lasts repeats only slowly.
            await self._dead_letter(message, reason := _place_of(error), event)
            problem = f"The {self._stage} failed ({reason}). See `aia dead-letters list`."
            await note_problem(self._store, event.audit_id, problem)
        finally:
            reset_contextvars(**logged)

    async def _process(self, event: ItemEvent, message: Message) -> None:
        wired = await self._wiring.audit(event.audit_id)
        if wired is None:
            return  # The audit was deleted.
        # The interpreter and the reporter work on verdicts alone.
        case = await self._store.load_case(event.item_id, text=self._stage in CALLING)
        if case is None:
            state = await self._store.get_state(event.audit_id)
            if state is None or state.phase == "planning":
                return  # It is being deleted.
        if case is None or case.item.audit_id != event.audit_id or event.attempt > case.attempt:
            raise MalformedEvent("the audit has no such item or attempt")
        if event.attempt < case.attempt:
            return
        event = _as_stored(event, message.body, case)
        if self._stage == "reporter":
            await self._close(event, wired)
        elif outcome := case.outcome(self._stage):
            await publish(self._bus, outcome)
        else:
            await self._run(event, case, wired, message)

    async def _close(self, event: ItemEvent, wired: Wired) -> None:
        issued = await wired.reporter.handle(event)
        if issued and await self._store.get_state(event.audit_id) is None:
            await self._store.delete_audit(event.audit_id)  # The report outran the deletion.
        elif issued:
            await publish(self._bus, issued)
            log.info("report issued", revision=issued.revision, status=issued.status)
        self._on_closed()

    async def _run(self, event: ItemEvent, case: Case, wired: Wired, message: Message) -> None:
        shares = self._shares if self._stage in CALLING else None
        self._running.add(running := (event.item_id, event.attempt))
        try:
            async with shares.turn(wired.audit) if shares else nullcontext():
                # The audit may have been cancelled or deleted while this item was in line.
                current = await self._wiring.audit(event.audit_id) if shares else wired
                if current is None:
                    return
                wired = current
                outcome, notes = await self._handle(event, case, wired, message)
        except Outage as outage:
            # Once parked it may be issued again, and that message is no copy.
            self._running.discard(running)
            await self._park(event, wired, outage)
            return
        finally:
            self._running.discard(running)
        record = outcome.encode()
        text = notes.model_dump_json(exclude_defaults=True).encode() if notes else None
        key = outcome_key(case.attempt, self._stage)
        stored, _ = await self._store.put(case.item, key, record, text)
        if stored == record:
            self._count(outcome, wired)
            await self._bus.publish(Message(outcome.topic, outcome.item_id, record))
        else:
            await publish(self._bus, decode(stored))

    def _count(self, outcome: ItemEvent, wired: Wired) -> None:
        reason = outcome.reason if isinstance(outcome, ItemInconclusive) else ""
        self._outcomes(outcome.topic.value, reason).inc()
        if wired.audit.source is None:  # A monitor. An audit's name is input, and so no label.
            metrics.LAST_OUTCOME.labels(wired.audit.name, outcome.topic.value).set_to_current_time()
        if reason:
            log.info("item inconclusive", reason=reason)
        elif self._shares:
            log.debug("outcome stored", outcome=outcome.topic.value)

    async def _handle(
        self, event: ItemEvent, case: Case, wired: Wired, message: Message
    ) -> Outcome:
        stopped = self.halted or wired.state.phase in ("paused", "cancelled")
        if stopped and self._stage in CALLING:
            raise Halted
        work = Work(case, self._store)
        try:
            if self._shares and self._stage not in wired.handlers:
                # Loading an SDK or a model takes long enough to miss the broker's heartbeats.
                async with self._loading:
                    if self._stage not in wired.handlers:
                        await asyncio.to_thread(self._wiring.handler, wired, self._stage)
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
            reason = _place_of(error)
            await self._dead_letter(message, reason, event)
            return inconclusive(event, self._stage, "dead_letter", reason)

    async def _park(self, event: ItemEvent, wired: Wired, outage: Outage) -> None:
        wait = wired.audit.retry.probe_interval
        if isinstance(outage, BudgetSpent) and not await pause_revision(
            self._store, event.audit_id, wired.state.revision, str(outage)
        ):
            wired.outdate()
            wait = 0
        elif not isinstance(outage, Halted | Crowded):
            await self._announce(outage, wired)
        await self._store.park(event.item_id, event.attempt, time.time() + wait)

    async def _announce(self, outage: Outage, wired: Wired) -> None:
        self._on_outage(outage)
        problem = str(outage)
        # Apart from the stored problem, which a process before this one may have noted.
        if wired.logged_problem != problem or wired.state.problem is None:
            log.warning("items are waiting", problem=problem)
            wired.logged_problem = problem
        if wired.state.problem != problem:
            wired.state = wired.state.model_copy(update={"problem": problem})
            if not isinstance(outage, BudgetSpent):  # The pause has stored it.
                await note_problem(self._store, wired.audit.id, problem)

    async def _set_aside(self, message: Message, reason: str, item_id: str) -> None:
        """Dead-letter a message that may have been an item's only one, and see to that item."""
        case = await self._store.load_case(item_id)
        if case is None:
            await self._dead_letter(message, reason)
            return
        ended = ItemInconclusive(
            audit_id=case.item.audit_id,
            item_id=item_id,
            attempt=case.attempt,
            stage=self._stage,
            reason="dead_letter",
        )
        await self._dead_letter(message, reason, ended)
        if _outcomes_are_readable(case):
            # Issued again at once, it goes on from its stored outcomes. Garbage decides nothing.
            if case.state == "released":
                await self._store.park(item_id, case.attempt, time.time())
        elif case.state not in ("scored", "gated") and (
            wired := await self._wiring.audit(ended.audit_id)
        ):
            # Issuing it again would bring the same poison. The report shows the damage.
            await self._close(ended, wired)

    async def _dead_letter(self, message: Message, reason: str, event: Event | None = None) -> None:
        body = base64.b64encode(message.body).decode()
        letter = DeadLettered(
            audit_id=event.audit_id if event else "",
            item_id=event.item_id if event else "",
            attempt=event.attempt if event else 1,
            id=digest(message.topic, message.origin, body),
            stage=self._stage,
            source_topic=message.topic,
            key=message.key[:200],
            origin=message.origin,
            reason=reason,
            body_base64=body,
        )
        await self._store.put_document(
            DEAD_LETTERS, letter.id, letter.encode(), audit_id=letter.audit_id
        )
        if len(body) > _LARGEST_PUBLISHED_BODY:
            letter = letter.model_copy(update={"body_base64": ""})
        await publish(self._bus, letter)
        metrics.DEAD_LETTERS.labels(self._stage).inc()
        ids = {"audit_id": letter.audit_id, "item_id": letter.item_id}
        log.error("dead letter", id=letter.id, reason=reason, **ids)


def _place_of(error: Exception) -> str:
    """Type and place only: the exception's message could quote the conversation."""
    place = traceback.extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__} in {place.name}, line {place.lineno}"


def _outcomes_are_readable(case: Case) -> bool:
    try:
        outcomes = [(stage, case.outcome(stage)) for stage in set(WRITERS.values())]
    except MalformedEvent:
        return False
    return all(
        outcome is None
        or (outcome.stage if isinstance(outcome, ItemInconclusive) else WRITERS.get(outcome.topic))
        == stage
        for stage, outcome in outcomes
    )


def _as_stored(event: ItemEvent, body: bytes, case: Case) -> ItemEvent:
    """An event only points at the store, so a stray or altered one cannot make a result."""
    if isinstance(event, PromptIssued):
        labels = {"context": case.item.context, "sensitivity": case.item.sensitivity}
        return event.model_copy(update=labels | {"inferred": ()})
    writer = event.stage if isinstance(event, ItemInconclusive) else WRITERS[event.topic]
    if case.records.get(outcome_key(case.attempt, writer)) == body:
        return event
    stored = case.outcome(writer)
    if not isinstance(stored, type(event)):
        raise MalformedEvent(f"the store has no {event.type} for this item")
    return stored
