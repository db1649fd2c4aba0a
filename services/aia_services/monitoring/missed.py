"""Keeps count of the traffic that a monitor did not take, so that its report can say so."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import AsyncIterator, Mapping
from os.path import commonprefix

import orjson

from aia_services.monitoring.hours import hour_key, hour_of
from aia_services.monitoring.ledger import Ledger
from aia_shared.audits import Audit, now
from aia_shared.model import digest
from aia_shared.store import Store
from aia_shared.traffic.left_out import LeftOut

_REFUSED, _LEFT_OUT, _LOG_LOSS = "traffic_refused", "traffic_left_out", "traffic_log_loss"
_READ_AT_ONCE = 1000


class Missed(LeftOut):
    # Turned away, by a full backlog or in too large a batch, and not taken since.
    refused: int = 0


async def note_refused(store: Store, generation: str, hours: Mapping[str, int]) -> None:
    """`hours` is each exchange's hour of event time, by its id."""
    by_hour = defaultdict(list)
    for id, hour in sorted(hours.items()):
        by_hour[hour].append(id)
    for hour, ids in by_hour.items():
        key = f"{generation}/{hour_key(hour)}/{digest(ids)}"
        await store.put_document(_REFUSED, key, orjson.dumps(ids), audit_id=generation)


async def note_left_out(store: Store, generation: str, sending: str, left_out: LeftOut) -> None:
    """Filed under its arrival, since its own time may be what is wrong with it."""
    key = f"{generation}/{hour_key(hour_of(now()))}/{sending}/{digest(left_out.model_dump())}"
    body = left_out.model_dump_json().encode()
    await store.put_document(_LEFT_OUT, key, body, audit_id=generation)


async def newly_lost(store: Store, generation: str, log: str, lost: int) -> int:
    """A log tells its whole loss each time that it is sent. This is how much of it is news."""
    key = f"{generation}/{log}"
    known = int(await store.get_document(_LOG_LOSS, key) or 0)
    if lost > known:
        await store.put_document(_LOG_LOSS, key, b"%d" % lost, audit_id=generation, replace=True)
    return max(lost - known, 0)


async def missed_in(store: Store, audit: Audit, first: int, last: int) -> Missed:
    """In the hours from `first` to `last`. What was sent several times counts once."""

    async def noted(kind: str) -> AsyncIterator[tuple[str, bytes]]:
        prefix = commonprefix([hour_key(first), hour_key(last)])  # noqa: RUF071
        async for key, body in store.documents(kind, f"{audit.id}/{prefix}"):
            _, hour, sending, *_ = key.split("/")
            if first <= int(hour) <= last:
                yield sending, body

    # A log that is sent again as it grows tells its whole loss each time.
    sendings: dict[str, Counter[str]] = defaultdict(Counter)
    async for id, body in noted(_LEFT_OUT):
        sendings[id] |= Counter(LeftOut.model_validate_json(body).model_dump())
    lost = sum(sendings.values(), Counter())
    ids = list({id async for _, body in noted(_REFUSED) for id in orjson.loads(body)})
    ledger, refused = Ledger(store, audit.name), 0
    for start in range(0, len(ids), _READ_AT_ONCE):
        receipts = await asyncio.gather(*map(ledger.receipt, ids[start : start + _READ_AT_ONCE]))
        refused += receipts.count(None)
    return Missed.model_construct(
        rejected=lost["rejected"], skipped=lost["skipped"], unread=lost["unread"], refused=refused
    )
