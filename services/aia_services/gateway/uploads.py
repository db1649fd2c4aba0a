"""Plans an audit batch by batch. It runs only once the store is seen to hold every item."""

import asyncio
import hashlib
import secrets
from collections.abc import Sequence
from itertools import islice

from fastapi import HTTPException

from aia_services.gateway.context import no_such_audit, state_of
from aia_services.runtime.lifecycle import item_of
from aia_shared.audits import Audit, AuditState, Item, ItemText
from aia_shared.errors import InputError
from aia_shared.redaction import KeyedHash, Redactor
from aia_shared.rows import Row
from aia_shared.store import Case, Selection, Store

_ITEMS_PER_WRITE = 2000
_SALTS = "upload-salt"

Planned = tuple[Item, ItemText]


async def add_rows(store: Store, audit: Audit, offset: int, rows: Sequence[Row]) -> None:
    """Batches may come in any order, overlap or repeat, as long as they agree."""
    assert audit.source
    repeats = audit.source.repeats
    if offset + len(rows) > audit.source.rows:
        raise InputError(f"The batch goes past the {audit.source.rows:,} rows of this audit.")
    if audit.redact:
        rows = await _redacted(store, audit, rows)
    items = (
        item_of(audit.id, row, index * repeats + repeat, repeat)
        for index, row in enumerate(rows, offset)
        for repeat in range(1, repeats + 1)
    )
    while batch := list(islice(items, _ITEMS_PER_WRITE)):
        missing = await _missing(store, audit, batch)
        if not missing:
            continue
        added = await store.add_items(missing)
        if await store.get_state(audit.id) is None:
            # It was deleted meanwhile, and its conversations must not outlive it.
            await store.delete_audit(audit.id)
            raise no_such_audit()
        if added < len(missing) and (refused := await _missing(store, audit, missing)):
            number = _row_number(refused[0][0].seq, audit)
            raise InputError(
                f"Row {number} has the id of another row. Change it, and send the batch again."
            )


async def _redacted(store: Store, audit: Audit, rows: Sequence[Row]) -> list[Row]:
    """One salt serves all batches, so that a user has one hash. It is gone once they are in."""
    salt = await store.put_document(_SALTS, audit.id, secrets.token_bytes(32), audit_id=audit.id)
    redactor, hashed = Redactor(audit.framework), KeyedHash(salt)
    return await asyncio.to_thread(lambda: [redactor.row(row, hashed) for row in rows])


async def _missing(store: Store, audit: Audit, batch: list[Planned]) -> list[Planned]:
    wanted = {item.seq: (item, text) for item, text in batch}
    first, last = batch[0][0].seq, batch[-1][0].seq
    async for case in store.cases(audit.id, Selection(after_seq=first - 1)):
        if case.item.seq > last:
            break
        if wanted.pop(case.item.seq, None) not in (None, (case.item, case.input())):
            raise HTTPException(
                409,
                f"Row {_row_number(case.item.seq, audit)} differs from the one that was sent "
                "before. To change it, delete the audit and submit a new one.",
            )
    return list(wanted.values())


async def start(store: Store, audit: Audit) -> None:
    """Does nothing to an audit that has started."""
    assert audit.source
    state = await state_of(store, audit)
    if state.phase != "planning":
        return
    hasher, seen, unlabelled = hashlib.sha256(), 0, 0
    async for case in store.cases(audit.id):
        if case.item.seq <= seen:
            raise HTTPException(
                409,
                f"Two different rows were sent as row {_row_number(seen, audit)}. "
                "Delete the audit and submit a new one.",
            )
        row = _row_of(case)
        if case.item.seq > seen + 1 or row is None:
            break
        seen += 1
        if case.item.repeat == 1:
            hasher.update(row.model_dump_json(exclude_defaults=True).encode())
            unlabelled += row.context is None or row.sensitivity is None
    if seen != audit.planned:
        raise HTTPException(
            409,
            f"Row {_row_number(seen + 1, audit)} of {audit.source.rows} has not arrived. "
            "Send the missing batches, then start the audit.",
        )
    # Another request may have started it meanwhile, and its budget may have changed since.
    if not audit.source.hash and await state_of(store, audit) == state:
        surveyed = {"hash": hasher.hexdigest()[:24], "unlabelled": unlabelled}
        source = audit.source.model_copy(update=surveyed)
        await store.replace_audit(audit.model_copy(update={"source": source}))
    await store.swap_state(audit.id, state, AuditState(phase="running", revision=state.revision))
    await store.delete_document(_SALTS, audit.id)


def _row_of(case: Case) -> Row | None:
    """The row as it was sent, so that the input's hash is the one that a local run gives it."""
    item, text = case.item, case.input()
    if text is None:
        return None
    kept = {name: getattr(item, name) for name in Row.model_fields if name in Item.model_fields}
    return Row.model_validate(kept | dict(text) | {"id": item.row_id})


def _row_number(seq: int, audit: Audit) -> int:
    assert audit.source
    return (seq - 1) // audit.source.repeats + 1
