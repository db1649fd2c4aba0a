"""One document per item: its place in the backlog, its `records` and, apart, its `texts`.

So one write stores an answer and respects the tombstone, with no transaction, and one read
loads a case.
"""

import uuid
from collections.abc import AsyncIterator, Sequence
from functools import partial
from typing import Any, Literal
from urllib.parse import unquote

from aia_shared.audits import Item, ItemText, Progress, Status
from aia_shared.store.base import EVERYTHING, Selection, Ticket
from aia_shared.store.batches import Batched
from aia_shared.store.case import INPUT, Case
from aia_shared.store.mongo.chunks import Chunks
from aia_shared.store.mongo.driver import Database, Document, Query

_OUT = {"$in": ["released", "parked"]}
_PENDING = {"$in": ["waiting", "released", "parked"]}
_TICKET = {"body": 1, "attempt": 1}
_NO_TEXT = {"texts": 0}
_PAGE = 200


class Items:
    def __init__(self, database: Database) -> None:
        self._items = database.collection("items")
        self._text_chunks = Chunks(database.collection("text_chunks"), 64_000)
        self._load = Batched(self._load_all)
        self._load_without_text = Batched(partial(self._load_all, fields=_NO_TEXT))
        self._change = Batched(self._change_all)
        self._pending = Batched(self._pending_all, most=10_000)

    async def _prepare_items(self) -> None:
        await self._items.index("audit_id", "seq")
        await self._items.index("audit_id", "state", "seq")
        await self._items.index("audit_id", "cluster_order")
        await self._items.index("audit_id", "occurred_at", only={"occurred_at": {"$exists": True}})
        await self._items.index("audit_id", "user", only={"user": {"$exists": True}})
        await self._items.index("audit_id", "cost", only={"cost": {"$gt": 0}})
        await self._text_chunks.prepare()

    async def add_items(self, items: Sequence[tuple[Item, ItemText]]) -> int:
        if not items:
            return 0
        documents = [await self._new_document(item, text) for item, text in items]
        inserted = await self._items.insert_new(documents)
        for position, document in enumerate(documents):
            if position not in inserted and isinstance(ours := document["texts"][INPUT], dict):
                stored = await self._load(document["_id"])
                if not stored or stored["texts"].get(INPUT) != ours:
                    await self._text_chunks.discard(ours)
        return len(inserted)

    async def _new_document(self, item: Item, text: ItemText) -> Document:
        body = text.model_dump_json(exclude_defaults=True).encode()
        document = {
            "_id": item.id,
            "audit_id": item.audit_id,
            "seq": item.seq,
            # Cluster and seq as one key, so that a page can start where the last one ended.
            "cluster_order": f"{item.cluster}\x01{item.seq + 2**63:016x}",
            "occurred_at": item.occurred_at.timestamp() if item.occurred_at else None,
            "user": item.user,
            "body": item.model_dump_json(exclude_defaults=True),
            "attempt": 1,
            "state": "waiting",
            "erased": False,
            "records": {},
            "texts": {INPUT: await self._text_chunks.pack(body, item.id, item.audit_id)},
        }
        return {name: value for name, value in document.items() if value is not None}

    async def release(self, audit_id: str, window: int, due: float) -> list[Ticket]:
        out = {"audit_id": audit_id, "state": _OUT}
        waiting = {"audit_id": audit_id, "state": "waiting"}
        if (room := window - await self._items.count(out)) <= 0:
            return []
        if not (first := await self._items.find(waiting, _TICKET, sort="seq", limit=room)):
            return []
        # Counted again after the choice: feeders that race then choose the same items, where
        # they would otherwise each fill the room.
        room = window - await self._items.count(out)
        return await self._claim(first[: max(room, 0)], {"state": "waiting"}, due)

    async def reclaim(self, audit_id: str, now: float, due: float) -> list[Ticket]:
        overdue = {"state": _OUT, "due": {"$lte": now}}
        found = await self._items.find({"audit_id": audit_id, **overdue}, _TICKET)
        return await self._claim(found, overdue, due)

    async def _claim(self, chosen: list[Document], still: Query, due: float) -> list[Ticket]:
        if not chosen:
            return []
        ids, claim = {"$in": [each["_id"] for each in chosen]}, uuid.uuid4().hex
        change = {"$set": {"state": "released", "due": due, "claim": claim}}
        if await self._items.update({"_id": ids, **still}, change) < len(chosen):
            chosen = await self._items.find({"_id": ids, "claim": claim}, _TICKET, sort="seq")
        return [Ticket(Item.model_validate_json(each["body"]), each["attempt"]) for each in chosen]

    async def renew(self, item_ids: Sequence[str], due: float) -> None:
        query = {"_id": {"$in": list(item_ids)}, "state": "released"}
        await self._items.update(query, {"$set": {"due": due}})

    async def park(self, item_id: str, attempt: int, due: float) -> None:
        query = {"_id": item_id, "attempt": attempt, "state": _PENDING}
        await self._change((query, {"$set": {"state": "parked", "due": due}}))

    async def finish(self, item_id: str, attempt: int, status: Status) -> None:
        change = {"$set": {"state": status}, "$unset": {"due": "", "claim": ""}}
        await self._change(({"_id": item_id, "attempt": attempt}, change))

    async def retry_inconclusive(self, audit_id: str, item_id: str | None = None) -> int:
        query = {"audit_id": audit_id, "state": "inconclusive", "erased": False}
        only = {} if item_id is None else {"_id": item_id}
        change = {"$set": {"state": "waiting"}, "$inc": {"attempt": 1}}
        return await self._items.update({**query, **only}, change)

    async def progress(self, audit_id: str) -> Progress:
        query = {"audit_id": audit_id, "state": {"$in": list(Progress.model_fields)}}
        # The count walks an index that others are changing, so an item that moves meanwhile
        # may be seen twice or not at all. Totals are exact once nothing moves.
        return Progress(**await self._items.totals(query, by="$state"))

    async def backlog(self, audit_ids: Sequence[str]) -> Progress:
        """The pending items of these audits together. Finished ones are not counted."""
        query = {"audit_id": {"$in": list(audit_ids)}, "state": _PENDING}
        return Progress(**await self._items.totals(query, by="$state"))

    async def count_pending(self, audit_id: str) -> int:
        return await self._items.count({"audit_id": audit_id, "state": _PENDING})

    async def has_pending(self, audit_id: str) -> bool:
        return await self._pending(audit_id)

    async def _pending_all(self, audit_ids: list[str]) -> list[bool]:
        found = {id: await self._any_pending(id) for id in set(audit_ids)}
        return [found[id] for id in audit_ids]

    async def _any_pending(self, audit_id: str) -> bool:
        query = {"audit_id": audit_id, "state": _PENDING}
        # A scan that yields can miss an item that moves between two pending states, and a
        # wrong "no" would end the audit. So a "no" is asked again.
        for _ in range(2):
            if await self._items.find_one(query, {"_id": 1}):
                return True
        return False

    async def spent(self, audit_id: str) -> float:
        query = {"audit_id": audit_id, "cost": {"$gt": 0}}
        return float((await self._items.totals(query, by=None, of="$cost")).get(None, 0))

    async def load_case(self, item_id: str, *, text: bool = True) -> Case | None:
        document = await (self._load if text else self._load_without_text)(item_id)
        return None if document is None else await self._case(document)

    async def _case(self, document: Document) -> Case:
        texts = {}
        for field, packed in document.get("texts", {}).items():
            if (text := await self._text_chunks.unpack(packed)) is not None:
                texts[unquote(field)] = text
        return Case(
            Item.model_validate_json(document["body"]),
            document["attempt"],
            document["state"],
            document["erased"],
            {unquote(field): record for field, record in document["records"].items()},
            texts,
        )

    async def cases(
        self,
        audit_id: str,
        selection: Selection = EVERYTHING,
        *,
        order: Literal["seq", "cluster"] = "seq",
        text: bool = True,
    ) -> AsyncIterator[Case]:
        query, fields = _query(audit_id, selection), None if text else _NO_TEXT
        key = "seq" if order == "seq" else "cluster_order"
        while True:
            page = await self._items.find(query, fields, sort=key, limit=_PAGE)
            for document in page:
                yield await self._case(document)
            if len(page) < _PAGE:
                return
            query.setdefault(key, {})["$gt"] = page[-1][key]

    async def count_records(self, audit_id: str) -> int:
        size = {"$size": {"$objectToArray": "$records"}}
        totals = await self._items.totals({"audit_id": audit_id}, by=None, of=size)
        return int(totals.get(None, 0))

    async def put(
        self, item: Item, key: str, record: bytes, text: bytes | None, cost: float | None = None
    ) -> tuple[bytes, bytes | None]:
        field, chunks = _field(key), self._text_chunks
        free = {"_id": item.id, f"records.{field}": {"$exists": False}}
        bare: dict[str, Any] = {"$set": {f"records.{field}": record}}
        if cost:
            bare["$inc"] = {"cost": cost}
        packed = None if text is None else await chunks.pack(text, item.id, item.audit_id)
        whole = bare if text is None else bare | {"$set": bare["$set"] | {f"texts.{field}": packed}}
        if await self._change((free | {"erased": False}, whole)):
            return record, text
        stored = await self._load(item.id)
        if stored and field not in stored["records"]:
            await self._change((free, bare))  # Its text was erased, and records are still kept.
            stored = await self._load(item.id)
        kept = stored["texts"].get(field) if stored else None
        if kept != packed:
            await chunks.discard(packed)
        if stored is None:
            return record, None
        return stored["records"][field], None if kept is None else await chunks.unpack(kept)

    async def erase_text(self, audit_id: str, selection: Selection) -> int:
        query = _query(audit_id, selection) | {"erased": False}
        erased = await self._items.update(query, {"$set": {"erased": True, "texts": {}}})
        # Also the pieces that an interrupted erasure has left.
        if owners := await self._text_chunks.owners(audit_id):
            gone = await self._items.distinct("_id", {"_id": {"$in": owners}, "erased": True})
            await self._text_chunks.delete_owned(gone)
        return erased

    async def _delete_items(self, audit_id: str) -> None:
        await self._items.delete({"audit_id": audit_id})
        await self._text_chunks.delete_audit(audit_id)

    async def _load_all(self, ids: list[str], fields: Query | None = None) -> list[Document | None]:
        found = await self._items.by_id(ids, fields)
        return [found.get(id) for id in ids]

    async def _change_all(self, changes: list[tuple[Query, Query]]) -> list[bool]:
        """True where a change is known to have been made. A batch only tells how many were."""
        return [await self._items.update_each(changes) == len(changes)] * len(changes)


def _field(key: str) -> str:
    return key.replace("%", "%25").replace(".", "%2E").replace("$", "%24")


def _query(audit_id: str, selection: Selection) -> Document:
    query: Document = {"audit_id": audit_id}
    for comparison, seq in (("$gt", selection.after_seq), ("$lt", selection.before_seq)):
        if seq is not None:
            query.setdefault("seq", {})[comparison] = seq
    if selection.states is not None:
        query["state"] = {"$in": list(selection.states)}
    if selection.user is not None:
        query["user"] = selection.user
    for comparison, moment in (("$gte", selection.since), ("$lt", selection.until)):
        if moment is not None:
            query.setdefault("occurred_at", {})[comparison] = moment.timestamp()
    return query
