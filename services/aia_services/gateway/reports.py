"""Routes that serve an audit's report: as of now, or as a revision ended."""

from collections.abc import AsyncIterator
from typing import Annotated

from fastapi import APIRouter, HTTPException, Path, Response

from aia_services.gateway.context import Gateway, NamedAudit, check_still_whole
from aia_services.gateway.files import MEDIA_TYPES, FileName, file_response
from aia_services.gateway.public import public_audit
from aia_services.reporter import REPORTS, report_key
from aia_shared.audits import Audit
from aia_shared.reports.build import build_report, stream_csv, stream_html, stream_jsonl
from aia_shared.store import Store

router = APIRouter(prefix="/v1/audits/{audit_id}", tags=["Reports"])


@router.get(
    "/files/{name}",
    response_class=Response,
    responses={200: {"content": {media_type: {} for media_type in MEDIA_TYPES.values()}}},
)
async def get_file(gateway: Gateway, audit: NamedAudit, name: FileName) -> Response:
    """Fetch a file of the output folder, built from what is stored now.

    While items are pending, the report's `status` is `incomplete`.
    """
    store, shown = gateway.store, public_audit(audit)
    if name in ("results.csv", "results.jsonl"):
        await check_still_whole(store, audit)
        stream = stream_csv if name == "results.csv" else stream_jsonl
        return file_response(name, _to_the_end(stream(store, shown), store, audit))
    report = await build_report(store, shown)
    if name == "report.html":
        return file_response(name, stream_html(store, report))
    return Response(report.model_dump_json(indent=1) + "\n", media_type=MEDIA_TYPES["json"])


async def _to_the_end(
    chunks: AsyncIterator[bytes], store: Store, audit: Audit
) -> AsyncIterator[bytes]:
    async for chunk in chunks:
        yield chunk
    await check_still_whole(store, audit)


@router.get("/reports")
async def list_revisions(gateway: Gateway, audit: NamedAudit) -> list[int]:
    """List the revisions that ran to their end, and so have a stored report."""
    stored = gateway.store.documents(REPORTS, f"{audit.id}/")
    return sorted([int(key.rpartition("/")[2]) async for key, _ in stored])


@router.get("/reports/{revision}")
async def get_revision(
    gateway: Gateway, audit: NamedAudit, revision: Annotated[int, Path(ge=1)]
) -> Response:
    """Fetch the report.json that was stored when a revision ended. It holds no conversation."""
    stored = await gateway.store.get_document(REPORTS, report_key(audit.id, revision))
    if stored is None:
        raise HTTPException(
            404, "This revision has no stored report. files/report.json has the figures so far."
        )
    return Response(stored, media_type="application/json")
