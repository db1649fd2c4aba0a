"""The changes of an audit's state. Each can be repeated after a crash."""

import secrets
from collections.abc import Iterable
from itertools import islice

from aia_shared.audits import Audit, AuditState, Item, ItemText
from aia_shared.model import digest
from aia_shared.redaction import KeyedHash, Redactor
from aia_shared.rows import Row
from aia_shared.store import Store

# A mark that changes whenever a monitor gets work that lies behind what its followers have read.
REREAD = "monitor_reread"
_BATCH = 500


def item_of(audit_id: str, row: Row, seq: int, repeat: int = 1) -> tuple[Item, ItemText]:
    # A withheld row has lost its prompt, and must not pair up with the others that have.
    prompt_hash = digest(row.prompt or ["row", row.id])
    item = Item(
        id=digest(audit_id, row.id, repeat),
        audit_id=audit_id,
        seq=seq,
        row_id=row.id,
        repeat=repeat,
        cluster=digest("conversation", row.conversation) if row.conversation else prompt_hash,
        prompt_hash=prompt_hash,
        context=row.context,
        sensitivity=row.sensitivity,
        behavior=row.behavior,
        probe=row.probe,
        conversation=row.conversation,
        model=row.model,
        withheld=row.withheld,
    )
    return item, ItemText(prompt=row.prompt, response=row.response, extra=row.extra)


async def plan(store: Store, audit: Audit, rows: Iterable[Row]) -> None:
    """Store every item of a created audit, and only then let it run."""
    state = await store.get_state(audit.id)
    if state is None or state.phase != "planning":
        return
    repeats = audit.source.repeats if audit.source else 1
    if audit.redact:
        # Nothing looks a user up in an audit, so the key is kept nowhere.
        redactor, hashed = Redactor(audit.framework), KeyedHash(secrets.token_bytes(32))
        rows = (redactor.row(row, hashed) for row in rows)
    items = (
        item_of(audit.id, row, index * repeats + repeat, repeat)
        for index, row in enumerate(rows)
        for repeat in range(1, repeats + 1)
    )
    while batch := list(islice(items, _BATCH)):
        await store.add_items(batch)
    await store.swap_state(audit.id, state, AuditState(phase="running", revision=state.revision))


async def reopen(store: Store, audit_id: str, *, retry_inconclusive: bool) -> int:
    """Begin a new revision of a planned audit, and count the items that are tried again.

    The audit is finished, paused or cancelled, or its only process is the caller's.
    """
    state = await store.get_state(audit_id)
    if state is None:
        return 0
    # Paused, so that no item is released and a crash leaves an audit that can be reopened.
    paused = AuditState(phase="paused", revision=state.revision)
    await store.swap_state(audit_id, state, paused)
    retried = await store.retry_inconclusive(audit_id) if retry_inconclusive else 0
    if not await store.has_pending(audit_id):
        await store.swap_state(audit_id, paused, state)
        return retried
    running = AuditState(phase="running", revision=state.revision + 1)
    if not await store.swap_state(audit_id, paused, running):
        # A reporter that was still at work on the last revision has ended it.
        finished = AuditState(phase="finished", revision=state.revision)
        await store.swap_state(audit_id, finished, running)
    return retried


async def ask_to_reread(store: Store, monitor: Audit) -> None:
    mark = secrets.token_bytes(8)
    await store.put_document(REREAD, monitor.name, mark, audit_id=monitor.id, replace=True)


async def note_problem(store: Store, audit_id: str, problem: str | None) -> None:
    """Say why a running audit's items are waiting."""
    while (state := await store.get_state(audit_id)) and state.phase == "running":
        noted = state.model_copy(update={"problem": problem})
        if noted == state or await store.swap_state(audit_id, state, noted):
            return


async def pause_revision(store: Store, audit_id: str, revision: int, problem: str) -> bool:
    """False if a later revision has begun: it may have a budget that the caller has not read."""
    paused = AuditState(phase="paused", revision=revision, problem=problem)
    while (state := await store.get_state(audit_id)) and state.revision == revision:
        if state.phase != "running" or await store.swap_state(audit_id, state, paused):
            return True
    return False
