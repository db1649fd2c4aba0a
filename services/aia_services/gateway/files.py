"""Serves the files of audits and monitors as streams. Nothing is written to disk."""

from collections.abc import AsyncIterator
from typing import Literal

from fastapi.responses import StreamingResponse

FileName = Literal["report.html", "report.json", "results.csv", "results.jsonl"]
MEDIA_TYPES = {
    "html": "text/html",
    "json": "application/json",
    "csv": "text/csv",
    "jsonl": "application/x-ndjson",
}
# A report quotes an untrusted chatbot, so it gets an origin of its own and no network.
_SANDBOX = (
    "sandbox allow-scripts allow-downloads allow-modals; default-src 'none'; "
    "style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:"
)


def file_response(name: str, chunks: AsyncIterator[bytes]) -> StreamingResponse:
    """If `chunks` raises, the connection is cut, so that no caller takes a part for the whole."""
    headers = {
        "Content-Disposition": f'inline; filename="{name}"',
        "Content-Security-Policy": _SANDBOX,
    }
    return StreamingResponse(
        chunks, headers=headers, media_type=MEDIA_TYPES[name.rpartition(".")[2]]
    )
