"""The embedded store."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal

from aia_shared.audits import Audit, AuditState, Item, ItemText, Progress, Status
from aia_shared.store.base import EVERYTHING, FORMAT, Selection, Ticket
from aia_shared.store.case import INPUT, Case
from aia_shared.store.sqlite_file import SqliteFile

_SCHEMA = """
CREATE TABLE IF NOT EXISTS audits (
    id TEXT PRIMARY KEY, phase TEXT NOT NULL, revision INTEGER NOT NULL, problem TEXT,
    body TEXT NOT NULL
);
CREATE TABLE IF NOT EXISTS items (
    id TEXT PRIMARY KEY, audit_id TEXT NOT NULL, seq INTEGER NOT NULL, cluster TEXT NOT NULL,
    occurred_at REAL, user TEXT, body TEXT NOT NULL, attempt INTEGER NOT NULL DEFAULT 1,
    state TEXT NOT NULL DEFAULT 'waiting', due REAL, erased INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX IF NOT EXISTS items_by_seq ON items (audit_id, seq);
CREATE INDEX IF NOT EXISTS items_by_state ON items (audit_id, state, seq);
CREATE INDEX IF NOT EXISTS items_by_cluster ON items (audit_id, cluster, seq);
CREATE INDEX IF NOT EXISTS items_by_time ON items (audit_id, occurred_at)
    WHERE occurred_at IS NOT NULL;
CREATE TABLE IF NOT EXISTS records (
    item_id TEXT NOT NULL, key TEXT NOT NULL, audit_id TEXT NOT NULL, cost REAL,
    body BLOB NOT NULL, UNIQUE (item_id, key)
);
CREATE INDEX IF NOT EXISTS records_by_audit ON records (audit_id, cost);
CREATE TABLE IF NOT EXISTS texts (
    item_id TEXT NOT NULL, key TEXT NOT NULL, body BLOB NOT NULL, UNIQUE (item_id, key)
);
CREATE TABLE IF NOT EXISTS documents (
    kind TEXT NOT NULL, key TEXT NOT NULL, audit_id TEXT NOT NULL, body BLOB NOT NULL,
    UNIQUE (kind, key)
);
"""
_CASE = "SELECT id, body, attempt, state, erased, cluster, seq FROM items"
_OUT = "audit_id = ? AND state IN ('released', 'parked')"
_PENDING = "audit_id = ? AND state IN ('waiting', 'released', 'parked')"
_RECORDS = "SELECT key, CAST(body AS BLOB) FROM records WHERE item_id = ?"
_TEXTS = "SELECT key, CAST(body AS BLOB) FROM texts WHERE item_id = ?"
_PAGE = 200

# An item never changes, and each of the five services reads it.
_item = lru_cache(maxsize=2048)(Item.model_validate_json)


class SqliteStore:
    def __init__(self, path: Path) -> None:
        self._db = SqliteFile(path, _SCHEMA, FORMAT)

    async def _change(self, sql: str, *values: object) -> int:
        changed = self._db.write(sql, values)
        await self._db.committed()
        return changed

    def _value(self, sql: str, *values: object) -> Any:
        rows = self._db.read(sql, values)
        return rows[0][0] if rows else None

    async def create_audit(self, audit: Audit) -> Audit:
        sql = "INSERT OR IGNORE INTO audits VALUES (?, 'planning', 1, NULL, ?)"
        await self._change(sql, audit.id, audit.model_dump_json())
        return await self.get_audit(audit.id) or audit

    async def replace_audit(self, audit: Audit) -> None:
        sql = "UPDATE audits SET body = ? WHERE id = ?"
        await self._change(sql, audit.model_dump_json(), audit.id)

    async def get_audit(self, audit_id: str) -> Audit | None:
        body = self._value("SELECT body FROM audits WHERE id = ?", audit_id)
        return None if body is None else Audit.model_validate_json(body)

    async def get_state(self, audit_id: str) -> AuditState | None:
        return self._states("id = ?", audit_id).get(audit_id)

    async def list_audits(self, phase: str | None = None) -> dict[str, AuditState]:
        return self._states("phase = coalesce(?, phase)", phase)

    def _states(self, where: str, value: str | None) -> dict[str, AuditState]:
        sql = f"SELECT id, phase, revision, problem FROM audits WHERE {where} ORDER BY rowid"
        return {
            id: AuditState(phase=phase, revision=revision, problem=problem)
            for id, phase, revision, problem in self._db.read(sql, (value,))
        }

    async def swap_state(self, audit_id: str, old: AuditState, new: AuditState) -> bool:
        changed = await self._change(
            "UPDATE audits SET phase = ?, revision = ?, problem = ? "
            "WHERE id = ? AND phase = ? AND revision = ? AND problem IS ?",
            *(new.phase, new.revision, new.problem, audit_id, old.phase, old.revision, old.problem),
        )
        return changed == 1

    async def delete_audit(self, audit_id: str) -> None:
        sql = "DELETE FROM texts WHERE item_id IN (SELECT id FROM items WHERE audit_id = ?)"
        self._db.write(sql, (audit_id,))
        for table in ("records", "items", "documents"):
            self._db.write(f"DELETE FROM {table} WHERE audit_id = ?", (audit_id,))
        await self._change("DELETE FROM audits WHERE id = ?", audit_id)
        self._db.purge_log()

    async def add_items(self, items: Sequence[tuple[Item, ItemText]]) -> int:
        added = 0
        for item, text in items:
            at = item.occurred_at.timestamp() if item.occurred_at else None
            body = item.model_dump_json(exclude_defaults=True)
            if self._db.write(
                "INSERT OR IGNORE INTO items (id, audit_id, seq, cluster, occurred_at, user, body) "
                "VALUES (?, ?, ?, ?, ?, ?, ?)",
                (item.id, item.audit_id, item.seq, item.cluster, at, item.user, body),
            ):
                added += 1
                values = (item.id, INPUT, text.model_dump_json(exclude_defaults=True).encode())
                self._db.write("INSERT INTO texts VALUES (?, ?, ?)", values)
        await self._db.committed()
        return added

    async def release(self, audit_id: str, window: int, due: float) -> list[Ticket]:
        room = window - self._value(f"SELECT count(*) FROM items WHERE {_OUT}", audit_id)
        where = "audit_id = ? AND state = 'waiting' ORDER BY seq LIMIT ?"
        return await self._release(where, (audit_id, max(room, 0)), due)

    async def reclaim(self, audit_id: str, now: float, due: float) -> list[Ticket]:
        return await self._release(f"{_OUT} AND due <= ?", (audit_id, now), due)

    async def _release(self, where: str, values: Sequence[object], due: float) -> list[Ticket]:
        rows = self._db.read(f"SELECT id, body, attempt FROM items WHERE {where}", values)
        if rows:
            sql = "UPDATE items SET state = 'released', due = ? WHERE id = ?"
            self._db.write_many(sql, [(due, id) for id, _, _ in rows])
            await self._db.committed()
        return [Ticket(_item(body), attempt) for _, body, attempt in rows]

    async def renew(self, item_ids: Sequence[str], due: float) -> None:
        sql = "UPDATE items SET due = ? WHERE id = ? AND state = 'released'"
        self._db.write_many(sql, [(due, id) for id in item_ids])
        await self._db.committed()

    async def park(self, item_id: str, attempt: int, due: float) -> None:
        await self._change(
            "UPDATE items SET state = 'parked', due = ? "
            "WHERE id = ? AND attempt = ? AND state IN ('waiting', 'released', 'parked')",
            *(due, item_id, attempt),
        )

    async def finish(self, item_id: str, attempt: int, status: Status) -> None:
        sql = "UPDATE items SET state = ?, due = NULL WHERE id = ? AND attempt = ?"
        await self._change(sql, status, item_id, attempt)

    async def retry_inconclusive(self, audit_id: str, item_id: str | None = None) -> int:
        return await self._change(
            "UPDATE items SET state = 'waiting', attempt = attempt + 1 "
            "WHERE audit_id = ? AND state = 'inconclusive' AND NOT erased AND id = coalesce(?, id)",
            *(audit_id, item_id),
        )

    async def progress(self, audit_id: str) -> Progress:
        sql = "SELECT state, count(*) FROM items WHERE audit_id = ? GROUP BY state"
        return Progress(**dict(self._db.read(sql, (audit_id,))))

    async def has_pending(self, audit_id: str) -> bool:
        return bool(self._value(f"SELECT 1 FROM items WHERE {_PENDING} LIMIT 1", audit_id))

    async def count_pending(self, audit_id: str) -> int:
        return int(self._value(f"SELECT count(*) FROM items WHERE {_PENDING}", audit_id))

    async def spent(self, audit_id: str) -> float:
        sql = "SELECT total(cost) FROM records WHERE audit_id = ? AND cost > 0"
        return float(self._value(sql, audit_id))

    async def load_case(self, item_id: str, *, text: bool = True) -> Case | None:
        rows = self._db.read(f"{_CASE} WHERE id = ?", (item_id,))
        return self._case(rows[0], text) if rows else None

    def _case(self, row: Sequence[Any], text: bool) -> Case:
        id, body, attempt, state, erased = row[:5]
        records = dict(self._db.read(_RECORDS, (id,)))
        texts = dict(self._db.read(_TEXTS, (id,))) if text else {}
        return Case(_item(body), attempt, state, bool(erased), records, texts)

    async def cases(
        self,
        audit_id: str,
        selection: Selection = EVERYTHING,
        *,
        order: Literal["seq", "cluster"] = "seq",
        text: bool = True,
    ) -> AsyncIterator[Case]:
        where, values = _where(audit_id, selection)
        columns, marks = ("seq", "?") if order == "seq" else ("cluster, seq", "?, ?")
        after, last = "", ()
        while rows := self._db.read(
            f"{_CASE} WHERE {where}{after} ORDER BY {columns} LIMIT {_PAGE}", [*values, *last]
        ):
            for row in rows:
                yield self._case(row, text)
            after = f" AND ({columns}) > ({marks})"
            last = rows[-1][-1:] if order == "seq" else rows[-1][-2:]
            await asyncio.sleep(0)

    async def count_records(self, audit_id: str) -> int:
        return int(self._value("SELECT count(*) FROM records WHERE audit_id = ?", audit_id))

    async def put(
        self, item: Item, key: str, record: bytes, text: bytes | None, cost: float | None = None
    ) -> tuple[bytes, bytes | None]:
        erased = self._value("SELECT erased FROM items WHERE id = ?", item.id)
        if erased is None:
            return record, None
        sql = "INSERT OR IGNORE INTO records VALUES (?, ?, ?, ?, ?)"
        if not self._db.write(sql, (item.id, key, item.audit_id, cost, record)):
            select = "SELECT CAST(body AS BLOB) FROM {} WHERE item_id = ? AND key = ?"
            record = self._value(select.format("records"), item.id, key)
            text = self._value(select.format("texts"), item.id, key)
        elif erased:
            text = None
        elif text is not None:
            self._db.write("INSERT OR REPLACE INTO texts VALUES (?, ?, ?)", (item.id, key, text))
        await self._db.committed()
        return record, text

    async def erase_text(self, audit_id: str, selection: Selection) -> int:
        where, values = _where(audit_id, selection)
        where += " AND NOT erased"
        sql = f"DELETE FROM texts WHERE item_id IN (SELECT id FROM items WHERE {where})"
        self._db.write(sql, values)
        erased = await self._change(f"UPDATE items SET erased = 1 WHERE {where}", *values)
        if erased:
            self._db.purge_log()
        return erased

    async def put_document(
        self, kind: str, key: str, body: bytes, *, audit_id: str = "", replace: bool = False
    ) -> bytes:
        sql = f"INSERT OR {'REPLACE' if replace else 'IGNORE'} INTO documents VALUES (?, ?, ?, ?)"
        if await self._change(sql, kind, key, audit_id, body):
            return body
        stored = await self.get_document(kind, key)
        return body if stored is None else stored

    async def get_document(self, kind: str, key: str) -> bytes | None:
        body = self._value("SELECT body FROM documents WHERE kind = ? AND key = ?", kind, key)
        return None if body is None else bytes(body)

    async def documents(self, kind: str, prefix: str = "") -> AsyncIterator[tuple[str, bytes]]:
        start, comparison = prefix, ">="
        while rows := self._db.read(
            f"SELECT key, body FROM documents WHERE kind = ? AND key {comparison} ? AND key < ? "
            f"ORDER BY key LIMIT {_PAGE}",
            (kind, start, prefix + "\U0010ffff"),
        ):
            for row in rows:
                yield row
            start, comparison = rows[-1][0], ">"

    async def delete_document(self, kind: str, key: str) -> None:
        await self._change("DELETE FROM documents WHERE kind = ? AND key = ?", kind, key)

    async def close(self) -> None:
        self._db.close()


def _where(audit_id: str, selection: Selection) -> tuple[str, list[object]]:
    tests: dict[str, object] = {
        "audit_id = ?": audit_id,
        "seq > ?": selection.after_seq,
        "seq < ?": selection.before_seq,
        "occurred_at >= ?": selection.since and selection.since.timestamp(),
        "occurred_at < ?": selection.until and selection.until.timestamp(),
        "user = ?": selection.user,
    }
    where = [test for test, value in tests.items() if value is not None]
    values = [value for value in tests.values() if value is not None]
    if selection.states is not None:
        where.append(f"state IN ({', '.join('?' * len(selection.states))})")
        values.extend(selection.states)
    return " AND ".join(where), values
