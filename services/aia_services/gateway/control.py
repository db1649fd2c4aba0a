"""Reads and changes the course of an audit. Each change can be repeated after a crash."""

from fastapi import HTTPException

from aia_services.gateway.context import Context, no_such_audit, state_of
from aia_services.gateway.messages import AuditStatus, Retry
from aia_services.gateway.submitting import with_budget
from aia_services.reporter import REPORTS, report_key
from aia_services.runtime.lifecycle import reopen
from aia_shared.audits import Audit, AuditState
from aia_shared.store import Store


async def status_of(store: Store, audit: Audit) -> AuditStatus:
    # The state comes first, so that `finished` is never shown beside older counts.
    state = await state_of(store, audit)
    return AuditStatus(
        id=audit.id,
        name=audit.name,
        created_at=audit.created_at,
        target=audit.target.label,
        judges=tuple(judge.label for judge in audit.judges),
        framework=audit.framework.name,
        phase=state.phase,
        revision=state.revision,
        problem=state.problem,
        planned=audit.planned or 0,
        progress=await store.progress(audit.id),
        budget=audit.budget,
        spent=await store.spent(audit.id),
    )


async def cancel(store: Store, audit: Audit) -> None:
    while (state := await _started(store, audit)).phase in ("running", "paused"):
        cancelled = AuditState(phase="cancelled", revision=state.revision)
        await store.swap_state(audit.id, state, cancelled)


async def retry(gateway: Context, audit_id: str, asked: Retry) -> Audit:
    store = gateway.store
    async with gateway.one_at_a_time(audit_id):
        audit = await store.get_audit(audit_id)
        if audit is None:
            raise no_such_audit()
        state = await _started(store, audit)
        if asked.revision not in (None, state.revision):
            return audit
        if state.phase == "running":
            raise HTTPException(409, "The audit is running. Wait for it, or cancel it first.")
        if asked.budget is not None:
            audit = with_budget(audit, asked.budget, gateway.catalog.config.limits)
            await store.replace_audit(audit)
        await reopen(store, audit.id, retry_inconclusive=asked.inconclusive)
        await _settle(store, audit)
        return audit


async def _settle(store: Store, audit: Audit) -> None:
    """A retry that died halfway leaves a finished audit paused, with nothing to wake it."""
    state = await state_of(store, audit)
    idle = state.phase in ("paused", "cancelled") and not await store.has_pending(audit.id)
    if idle and await store.get_document(REPORTS, report_key(audit.id, state.revision)):
        finished = AuditState(phase="finished", revision=state.revision)
        await store.swap_state(audit.id, state, finished)


async def delete(store: Store, audit: Audit) -> None:
    # Should the deletion be cut short, what is left can neither run nor be retried.
    while (state := await store.get_state(audit.id)) and state.phase != "planning":
        await store.swap_state(audit.id, state, AuditState(revision=state.revision))
    await store.delete_audit(audit.id)


async def _started(store: Store, audit: Audit) -> AuditState:
    """Cancelling an audit that lacks rows would let a retry run it half-planned."""
    state = await state_of(store, audit)
    if state.phase == "planning":
        raise HTTPException(409, "The audit has not started. Send its rows, or delete it.")
    return state
