"""Routes that submit, list, watch, cancel, retry and delete audits."""

import time
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Annotated

from fastapi import APIRouter, Header, HTTPException, Query, Response
from fastapi.responses import StreamingResponse

from aia_services.gateway import control, submitting, uploads
from aia_services.gateway.context import Context, Gateway, NamedAudit, state_of
from aia_services.gateway.messages import AuditPage, AuditStatus, Batch, Phase, Retry, Submission
from aia_services.gateway.rows import checked_rows
from aia_services.runtime.pausing import pause
from aia_shared.audits import Audit
from aia_shared.endpoints import RecordedSpec
from aia_shared.errors import StorageError

router = APIRouter(prefix="/v1/audits", tags=["Audits"])

_WATCH_SECONDS = (0.25, 5)


@router.post(
    "",
    status_code=201,
    responses={200: {"model": AuditStatus, "description": "This key's audit already exists."}},
)
async def submit_audit(
    gateway: Gateway,
    submission: Submission,
    response: Response,
    key: Annotated[
        str,
        Header(
            alias="Idempotency-Key",
            min_length=1,
            max_length=200,
            description="Your own unique text for this audit, such as a UUID.",
        ),
    ],
) -> AuditStatus:
    """Start an audit or, with `upload`, prepare one for its rows.

    Send the same request with the same key until you get an answer: it makes one audit.
    """
    async with gateway.one_at_a_time(("submission", key)):
        audit, created = await submitting.submit(gateway, key, submission)
    response.status_code = 201 if created else 200
    response.headers["Location"] = f"{router.prefix}/{audit.id}"
    return await control.status_of(gateway.store, audit)


@router.post("/{audit_id}/rows", status_code=204)
async def add_rows(gateway: Gateway, audit: NamedAudit, batch: Batch) -> None:
    """Store a batch of the rows that `upload` announced. A batch may be sent again."""
    if (await state_of(gateway.store, audit)).phase != "planning":
        raise HTTPException(409, "The audit has started, and takes no more rows.")
    replies = isinstance(audit.target, RecordedSpec)
    rows = checked_rows(batch.rows, audit.framework, replies=replies, offset=batch.offset)
    await uploads.add_rows(gateway.store, audit, batch.offset, rows)


@router.post("/{audit_id}/start")
async def start_audit(gateway: Gateway, audit: NamedAudit) -> AuditStatus:
    """Run an uploaded audit. While a row is missing, the answer is 409 and names it."""
    await uploads.start(gateway.store, audit)
    return await control.status_of(gateway.store, audit)


@router.get("")
async def list_audits(
    gateway: Gateway,
    phase: Phase | None = None,
    after: Annotated[str | None, Query(description="The `next` of the page before.")] = None,
    limit: Annotated[int, Query(ge=1, le=100)] = 20,
) -> AuditPage:
    """List audits, newest first."""
    states = await gateway.store.list_audits()
    ids = list(reversed(states))
    if after is not None:
        if after not in states:
            raise HTTPException(409, "The audit in `after` is gone. List from the first page.")
        ids = ids[ids.index(after) + 1 :]
    found: list[AuditStatus] = []
    for audit_id in (id for id in ids if phase in (None, states[id].phase)):
        audit = await gateway.store.get_audit(audit_id)
        if audit is None or audit.source is None:
            continue
        if len(found) == limit:
            return AuditPage(audits=tuple(found), next=found[-1].id)
        with suppress(HTTPException):  # Deleted just now.
            found.append(await control.status_of(gateway.store, audit))
    return AuditPage(audits=tuple(found), next=None)


@router.get("/{audit_id}")
async def get_audit(gateway: Gateway, audit: NamedAudit) -> AuditStatus:
    """See how far an audit has come."""
    return await control.status_of(gateway.store, audit)


@router.get(
    "/{audit_id}/watch",
    response_class=StreamingResponse,
    responses={200: {"content": {"text/event-stream": {}}}},
)
async def watch_audit(gateway: Gateway, audit: NamedAudit) -> StreamingResponse:
    """Stream the audit's status as server-sent events, until it is finished, paused or cancelled.

    If the stream ends in another phase, connect again.
    """
    headers = {"X-Accel-Buffering": "no"}
    return StreamingResponse(_statuses(gateway, audit), 200, headers, "text/event-stream")


async def _statuses(gateway: Context, audit: Audit) -> AsyncIterator[str]:
    shortest, longest = _WATCH_SECONDS
    # Connecting again tells the caller whether the audit or the store has gone.
    with suppress(HTTPException, StorageError):
        while not gateway.stop.is_set():
            started = time.monotonic()
            status = await control.status_of(gateway.store, audit)
            # Counting takes longer as an audit grows, so it is done less often.
            seconds = min(max(shortest, 20 * (time.monotonic() - started)), longest)
            yield f"event: status\ndata: {status.model_dump_json()}\n\n"
            if status.phase not in ("planning", "running"):
                return
            await pause(gateway.stop, seconds)


@router.post("/{audit_id}/cancel")
async def cancel_audit(gateway: Gateway, audit: NamedAudit) -> AuditStatus:
    """Start no more calls. Results are kept, and a retry resumes the audit."""
    await control.cancel(gateway.store, audit)
    return await control.status_of(gateway.store, audit)


@router.post("/{audit_id}/retry")
async def retry_audit(
    gateway: Gateway, audit: NamedAudit, retry: Retry | None = None
) -> AuditStatus:
    """Resume a cancelled or paused audit, and try inconclusive items again, as a new revision."""
    audit = await control.retry(gateway, audit.id, retry or Retry())
    return await control.status_of(gateway.store, audit)


@router.delete("/{audit_id}", status_code=204)
async def delete_audit(gateway: Gateway, audit: NamedAudit) -> None:
    """Delete an audit for good, with its conversations, results and reports."""
    await control.delete(gateway.store, audit)
