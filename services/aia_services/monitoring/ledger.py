"""Counts every exchange once, sampled or not, with any number of writers and no increments.

An exchange's first receipt stands. Each receipt is also entered on a page, which holds one
hour's events that arrived in one minute. A writer leaves a mark on the pages that it touched, and
whoever settles the ledger counts those pages anew. Every step can be repeated.
"""

import asyncio
import secrets
from collections import Counter, defaultdict
from collections.abc import Mapping
from datetime import datetime
from typing import Literal

import orjson

from aia_services.monitoring.hours import hour_key, hour_of
from aia_shared.model import Record
from aia_shared.store import Store

Outcome = Literal["sampled", "unsampled", "unobserved", "erased"]
OUTCOMES: tuple[Outcome, ...] = ("sampled", "unsampled", "unobserved", "erased")
# Exchanges by model version and outcome.
Tally = Counter[tuple[str, str]]

_RECEIPTS, _ENTRIES, _MARKS = "traffic_receipt", "traffic_entry", "traffic_mark"
_PAGES, _HOURS = "traffic_page", "traffic_hour"
# The kinds of document, by what their keys start with.
BY_MONITOR, BY_GENERATION = (_RECEIPTS, _MARKS), (_ENTRIES, _PAGES, _HOURS)


class Receipt(Record):
    """Holds no text and no user, so it outlives both."""

    generation: str
    occurred_at: datetime
    # Nanoseconds since 1970.
    arrived: int
    model: str
    outcome: Outcome
    probability: float

    @property
    def page(self) -> str:
        hour = hour_key(hour_of(self.occurred_at))
        return f"{self.generation}/{hour}/{self.arrived // 60_000_000_000}/"


class Ledger:
    def __init__(self, store: Store, monitor: str) -> None:
        self._store = store
        self._monitor = monitor

    async def receipt(self, exchange_id: str) -> Receipt | None:
        body = await self._store.get_document(_RECEIPTS, f"{self._monitor}/{exchange_id}")
        return None if body is None else Receipt.model_validate_json(body)

    async def issue(self, exchange_id: str, receipt: Receipt) -> Receipt:
        """The receipt that stands, which is another writer's if that one was first."""
        key, body = f"{self._monitor}/{exchange_id}", receipt.model_dump_json().encode()
        return Receipt.model_validate_json(await self._store.put_document(_RECEIPTS, key, body))

    async def enter(self, receipts: Mapping[str, Receipt]) -> None:
        """Also for exchanges that were sent before: that attempt may have ended halfway."""
        put = self._store.put_document
        await asyncio.gather(
            *(
                put(_ENTRIES, each.page + id, orjson.dumps([each.model, each.outcome]))
                for id, each in receipts.items()
            )
        )
        pages = {receipt.page for receipt in receipts.values()}
        await asyncio.gather(
            *(put(_MARKS, f"{self._monitor}/{p}{secrets.token_hex(8)}", p.encode()) for p in pages)
        )

    async def settle(self) -> None:
        marks = {
            key: p.decode() async for key, p in self._store.documents(_MARKS, f"{self._monitor}/")
        }
        for page in set(marks.values()):
            entries: Tally = Counter()
            async for _, body in self._store.documents(_ENTRIES, page):
                entries[tuple(orjson.loads(body))] += 1
            await self._write(_PAGES, page, entries)
        for hour in {page.rsplit("/", 2)[0] + "/" for page in marks.values()}:
            pages = await self._read(_PAGES, hour)
            await self._write(_HOURS, hour, sum(pages.values(), Counter()))
        for key in marks:
            await self._store.delete_document(_MARKS, key)

    async def by_hour(self, generation: str, first: int, last: int) -> dict[int, Tally]:
        """The hours from `first` to `last` that had traffic, as of the latest settling."""
        found: dict[int, Tally] = {}
        # Two scans, so that a short period across a round number reads no whole history.
        turn = max(first, last - last % 100)
        for low, high in ((first, turn - 1), (turn, last)):
            if low <= high:
                prefix = hour_key(low)
                while not hour_key(high).startswith(prefix):
                    prefix = prefix[:-1]
                hours = await self._read(_HOURS, f"{generation}/{prefix}")
                found |= {int(key.split("/")[1]): tally for key, tally in hours.items()}
        return {hour: found[hour] for hour in sorted(found) if first <= hour <= last}

    async def _write(self, kind: str, place: str, tally: Tally) -> None:
        """The total ends the key. Counts only grow, so a slow writer's never hides a later one."""
        key = f"{place}{tally.total():015d}"
        body = orjson.dumps([[*cell, count] for cell, count in tally.items()])
        await self._store.put_document(kind, key, body)
        for older in [
            other async for other, _ in self._store.documents(kind, place) if other < key
        ]:
            await self._store.delete_document(kind, older)

    async def _read(self, kind: str, prefix: str) -> dict[str, Tally]:
        latest: dict[str, Tally] = defaultdict(Counter)
        async for key, body in self._store.documents(kind, prefix):
            cells = {(model, outcome): count for model, outcome, count in orjson.loads(body)}
            latest[key.rpartition("/")[0]] = Counter(cells)
        return latest
