"""Copies a gateway's audit into a folder's store, so that every local command can read it."""

import asyncio
import os
from collections.abc import AsyncIterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import cast, get_args

from aia_safety._audit.folder import STORE_FILE, opened_store
from aia_safety._remote.connection import Connection
from aia_services.gateway.messages import AuditStatus, Evidence, EvidencePage
from aia_shared.audits import Audit, AuditState, ItemText, Status
from aia_shared.calls import Call
from aia_shared.errors import InputError
from aia_shared.store import Store
from aia_shared.store.case import INPUT

_PAGE_ITEMS = 500


async def mirror(gateway: Connection, status: AuditStatus, folder: Path) -> None:
    """The copy takes the earlier one's place only once it is whole."""
    path = f"/v1/audits/{status.id}"
    audit = await gateway.get(Audit, f"{path}/definition")
    with TemporaryDirectory(prefix=".copy-", dir=folder) as draft:
        async with opened_store(Path(draft)) as store:
            await store.create_audit(audit)
            await _copy_items(store, audit, _pages(gateway, path))
            state = AuditState(phase=status.phase, revision=status.revision, problem=status.problem)
            await store.swap_state(audit.id, AuditState(), state)
        # SQLite would apply an earlier copy's log to the new file.
        for suffix in ("-wal", "-shm"):
            (folder / f"{STORE_FILE}{suffix}").unlink(missing_ok=True)
        os.replace(Path(draft) / STORE_FILE, folder / STORE_FILE)


async def _pages(gateway: Connection, path: str) -> AsyncIterator[Sequence[Evidence]]:
    after: int | None = 0
    while after is not None:
        page = await gateway.get(EvidencePage, f"{path}/evidence", after=after, limit=_PAGE_ITEMS)
        yield page.items
        after = page.next


async def _copy_items(store: Store, audit: Audit, pages: AsyncIterator[Sequence[Evidence]]) -> None:
    copied = 0
    async for page in pages:
        copied += await store.add_items([(each.item, _input(each)) for each in page])
        await asyncio.gather(*(_put(store, each, key) for each in page for key in each.records))
        await asyncio.gather(*(_copy_state(store, each) for each in page))
    if copied != audit.planned:
        raise InputError(
            f"The gateway gave {copied:,} of the audit's {audit.planned:,} items. "
            "The folder is unchanged. Run the same command, or tell the gateway's operator."
        )


def _input(evidence: Evidence) -> ItemText:
    text = evidence.texts.get(INPUT)
    return ItemText(prompt="") if text is None else ItemText.model_validate_json(text)


async def _put(store: Store, evidence: Evidence, key: str) -> None:
    record, text = evidence.records[key], evidence.texts.get(key)
    cost = Call.model_validate_json(record).cost if key.startswith("call/") else None
    await store.put(evidence.item, key, record.encode(), text.encode() if text else None, cost)


async def _copy_state(store: Store, evidence: Evidence) -> None:
    item = evidence.item
    # An item reaches a later attempt only by way of a retry.
    for attempt in range(1, evidence.attempt):
        await store.finish(item.id, attempt, "inconclusive")
        await store.retry_inconclusive(item.audit_id, item.id)
    if evidence.state in get_args(Status):
        await store.finish(item.id, evidence.attempt, cast(Status, evidence.state))
