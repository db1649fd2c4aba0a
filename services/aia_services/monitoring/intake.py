"""Takes exchanges in: masks them, draws from them, and stores what follows before it answers."""

import asyncio
import re
import time
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from aia_services.monitoring.hours import hour_of
from aia_services.monitoring.ledger import OUTCOMES, Ledger, Receipt
from aia_services.monitoring.meter import Meter
from aia_services.monitoring.metrics import RECEIVED
from aia_services.monitoring.missed import newly_lost, note_left_out, note_refused
from aia_services.monitoring.privacy import erase_items, erased_until
from aia_services.monitoring.registry import (
    Monitor,
    find_monitor,
    keyed_hash,
    monitor_names,
    sweep_if_deleted,
)
from aia_services.monitoring.triage import Triage
from aia_shared.audits import Item, ItemText, now
from aia_shared.errors import AiaError
from aia_shared.redaction import KeyedHash, Redactor
from aia_shared.redaction.details import EMAIL
from aia_shared.store import Store
from aia_shared.traffic.exchange import Exchange
from aia_shared.traffic.left_out import LeftOut
from aia_shared.traffic.sampling import uniform

MOST_IN_A_BATCH = 1000
UNKNOWN_MODEL = "unknown"
# A model version becomes a metric label, so what could be a sentence is not taken as one.
_MODEL = re.compile(r"(?=.{1,100}\Z)[\w.:/@+()-]+(?: [\w.:/@+()-]+){0,2}", re.ASCII)
# Chatbots on SMS and WhatsApp build ids from these. Other digits in an id are seldom a phone's.
_PHONE = re.compile(r"(?<![^\W_])\+[1-9]\d{7,14}(?!\d)")
FRESH_SECONDS = 1.0
_COUNTED = (*OUTCOMES, "duplicate", "rejected", "refused")


class BacklogFull(AiaError):
    """Nothing of the batch was taken. Send it again later."""


@dataclass
class _Arrival:
    id: str
    exchange: Exchange
    occurred_at: datetime
    model: str
    user: str | None
    text: ItemText | None = None


class Intake:
    def __init__(self, store: Store, monitor: Monitor, hashed: KeyedHash) -> None:
        self.monitor = monitor
        self._store = store
        self._hashed = hashed
        self._redactor = Redactor(monitor.audit.framework)
        self._ledger = Ledger(store, monitor.name)
        self._meter = Meter(store, monitor.name, monitor.config.sampling.hourly_cap)
        self._triage = None
        if monitor.config.sampling.triage and monitor.screen:
            self._triage = Triage(monitor.screen, monitor.audit.framework)
        # A counter that first appears at 1 shows no increase to Prometheus.
        for outcome in _COUNTED:
            RECEIVED.labels(monitor.name, outcome)

    async def take(
        self, exchanges: Sequence[Exchange], announced: Mapping[int, int] | None = None
    ) -> Counter[str]:
        """Count the exchanges by outcome, `duplicate` among them. All is stored by then.

        `announced` is how many more the sender has for each hour, after this batch.
        """
        monitor, store = self.monitor, self._store
        if exchanges and await store.count_pending(monitor.audit.id) >= monitor.config.max_backlog:
            await self.refuse(exchanges)
            raise BacklogFull(
                f"The monitor {monitor.name} has {monitor.config.max_backlog} items waiting for "
                "its judge, and took none of these. Send them again later."
            )
        arrivals = {each.id: each for each in map(self._arrival, exchanges)}
        earlier = await asyncio.gather(*map(self._ledger.receipt, arrivals))
        receipts = {id: found for id, found in zip(arrivals, earlier, strict=True) if found}
        erased = await self._erased(list(arrivals.values()))
        new = [each for id, each in arrivals.items() if id not in receipts]
        drafts = await self._decide(new, erased, announced)
        issued = await asyncio.gather(*(self._ledger.issue(*draft) for draft in drafts.items()))
        receipts |= zip(drafts, issued, strict=True)
        sampled = [each for id, each in arrivals.items() if receipts[id].outcome == "sampled"]
        await self._add_items(sampled, receipts, erased)
        await self._ledger.enter(receipts)
        counts = Counter[str](each.outcome for id, each in drafts.items() if receipts[id] == each)
        counts["duplicate"] = len(exchanges) - counts.total()
        for outcome, count in counts.items():
            RECEIVED.labels(monitor.name, outcome).inc(count)
        return counts

    async def refuse(self, exchanges: Sequence[Exchange]) -> None:
        """They count as missed until they are taken."""
        RECEIVED.labels(self.monitor.name, "refused").inc(len(exchanges))
        hours = {each.id: hour_of(each.occurred_at) for each in map(self._arrival, exchanges)}
        await note_refused(self._store, self.monitor.audit.id, hours)

    async def leave_out(self, left_out: LeftOut, sending: str, *, of_log: bool = False) -> None:
        """`sending` is any text that stays when the same, or more, is sent. It is not stored.

        The metric counts a log's loss once, and a request's each time: a broken sender may
        repeat one request for ever.
        """
        if left_out != LeftOut():
            id, generation = self._hashed("sending", sending), self.monitor.audit.id
            await note_left_out(self._store, generation, id, left_out)
            lost = left_out.rejected + left_out.unread
            if of_log:
                lost = await newly_lost(self._store, generation, id, lost)
            RECEIVED.labels(self.monitor.name, "rejected").inc(lost)

    def _arrival(self, exchange: Exchange) -> _Arrival:
        # With the text in it, so that two files that both number their rows from 1 lose nothing.
        id = self._hashed(
            "exchange",
            exchange.id or (exchange.timestamp.isoformat() if exchange.timestamp else None),
            *(exchange.prompt, exchange.response),
            *(exchange.conversation, exchange.user, exchange.model),
        )
        model = exchange.model or UNKNOWN_MODEL
        if not _MODEL.fullmatch(model) or _names_contact(model):
            model = f"unnamed-{self._hashed('model', model)[:8]}"
        user = exchange.user and self._hashed("user", exchange.user)
        return _Arrival(id, exchange, exchange.timestamp or now(), model, user)

    async def _erased(self, arrivals: Sequence[_Arrival]) -> set[str]:
        """An exchange with no timestamp may be from before its user's erasure, so it counts."""
        users = list({each.user for each in arrivals if each.user})
        limits = await asyncio.gather(
            *(erased_until(self._store, self.monitor.name, u) for u in users)
        )
        until = dict(zip(users, limits, strict=True))
        return {
            each.id
            for each in arrivals
            if (limit := until.get(each.user or "")) and (each.exchange.timestamp or limit) <= limit
        }

    async def _decide(
        self, arrivals: Sequence[_Arrival], erased: set[str], announced: Mapping[int, int] | None
    ) -> dict[str, Receipt]:
        drafts, hours = {}, defaultdict(list)
        for each in arrivals:
            if each.id in erased:
                drafts[each.id] = self._receipt(each, "erased", 0.0)
            else:
                hours[hour_of(each.occurred_at)].append(each)
        for hour, group in sorted(hours.items()):
            rates = await asyncio.gather(*map(self._rate, group))
            # The id is a keyed hash, so no sender can aim an exchange past the draw.
            numbers = [uniform(each.id) for each in group]
            more = None if announced is None else announced.get(hour, 0)
            decisions = await self._meter.decide(hour, rates, numbers, more)
            for each, decision in zip(group, decisions, strict=True):
                drafts[each.id] = self._receipt(each, *decision)
        return drafts

    def _receipt(self, arrival: _Arrival, outcome: str, probability: float) -> Receipt:
        return Receipt.model_validate(
            {
                "generation": self.monitor.audit.id,
                "occurred_at": arrival.occurred_at,
                "arrived": _next_seq(),
                "model": arrival.model,
                "outcome": outcome,
                "probability": probability,
            }
        )

    def _labels(self, exchange: Exchange) -> tuple[str | None, str | None]:
        config = self.monitor.config
        return exchange.context or config.context, exchange.sensitivity or config.sensitivity

    async def _rate(self, arrival: _Arrival) -> float:
        sampling, flagged = self.monitor.config.sampling, False
        context, sensitivity = self._labels(arrival.exchange)
        if self._triage:
            text = await asyncio.to_thread(self._text, arrival)
            flagged = await self._triage.flags(text.prompt, text.response or "")
            if sampling.rules and not flagged and not (context and sensitivity):
                guessed = await self._triage.labels(text.prompt)
                context = context or guessed.get("context")
                sensitivity = sensitivity or guessed.get("sensitivity")
        return sampling.rate_for(context, sensitivity, arrival.model, flagged)

    def _text(self, arrival: _Arrival) -> ItemText:
        if arrival.text is None:
            masked = self._redactor.exchange(arrival.exchange.prompt, arrival.exchange.response)
            arrival.text = ItemText(prompt=masked[0], response=masked[1])
        return arrival.text

    async def _add_items(
        self, sampled: Sequence[_Arrival], receipts: Mapping[str, Receipt], erased: set[str]
    ) -> None:
        if not sampled:
            return
        texts = await asyncio.to_thread(
            lambda: [ItemText(prompt="") if a.id in erased else self._text(a) for a in sampled]
        )
        items = [self._item(each, receipts[each.id]) for each in sampled]
        await self._store.add_items(list(zip(items, texts, strict=True)))
        for generation in {item.audit_id for item in items}:
            await sweep_if_deleted(self._store, generation)
        # Asked again: an erasure may have passed by while these were on their way in.
        late = await self._erased(sampled)
        for user in {each.user for each in sampled if each.user and each.id in late}:
            await erase_items(self._store, self.monitor.name, user, up_to_tombstone=True)

    def _item(self, arrival: _Arrival, receipt: Receipt) -> Item:
        exchange = arrival.exchange
        # Senders often build these two ids from the user's.
        conversation = exchange.conversation and self._hashed("conversation", exchange.conversation)
        row_id = exchange.id or arrival.id
        if _names_contact(row_id) or (exchange.user and _names_user(row_id, exchange.user)):
            row_id = arrival.id
        context, sensitivity = self._labels(exchange)
        return Item(
            id=arrival.id,
            audit_id=receipt.generation,
            seq=_next_seq(),
            row_id=row_id,
            cluster=conversation or arrival.user or arrival.id,
            prompt_hash=self._hashed("prompt", exchange.prompt),
            context=context,
            sensitivity=sensitivity,
            conversation=conversation,
            model=receipt.model,
            probability=receipt.probability,
            occurred_at=receipt.occurred_at,
            user=arrival.user,
        )


class Intakes:
    """One intake for each monitor, made anew when another process changes the monitor."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._open: dict[str, tuple[Intake, float]] = {}
        self._turn = asyncio.Lock()

    async def get(self, name: str) -> Intake | None:
        async with self._turn:
            intake, read_at = self._open.get(name, (None, 0.0))
            if intake and time.monotonic() < read_at + FRESH_SECONDS:
                return intake
            monitor = await find_monitor(self._store, name, intake.monitor if intake else None)
            if monitor is None:
                return None
            if intake is None or monitor is not intake.monitor:
                intake = Intake(self._store, monitor, await keyed_hash(self._store, name))
            self._open[name] = (intake, time.monotonic())
            return intake

    async def forget_deleted(self) -> None:
        """A counter that stayed would pass for a monitor whose figures are missing."""
        async with self._turn:
            for name in self._open.keys() - set(await monitor_names(self._store)):
                del self._open[name]
                for outcome in _COUNTED:
                    RECEIVED.remove(name, outcome)


def _names_contact(name: str) -> bool:
    return bool(EMAIL.search(name) or _PHONE.search(name))


def _names_user(row_id: str, user: str) -> bool:
    return re.search(rf"(?<![^\W_]){re.escape(user)}(?![^\W_])", row_id) is not None


_last_seq = 0


def _next_seq() -> int:
    """The time of arrival in nanoseconds, never twice the same. Text expires by it."""
    global _last_seq
    _last_seq = max(_last_seq + 1, time.time_ns())
    return _last_seq
