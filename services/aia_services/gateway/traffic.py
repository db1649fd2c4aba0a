"""The routes that take a monitor's traffic: plain JSON, and OpenTelemetry traces."""

import asyncio
import secrets
import zlib
from collections import Counter
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from datetime import datetime
from hashlib import sha256
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Path, Request, Response
from pydantic import AwareDatetime, Field, TypeAdapter, ValidationError
from starlette.exceptions import HTTPException

from aia_services.gateway.context import Gateway
from aia_services.gateway.traffic_messages import RowError, Taken
from aia_services.monitoring.hours import hour_of
from aia_services.monitoring.intake import MOST_IN_A_BATCH, BacklogFull, Intake, Intakes
from aia_services.monitoring.metrics import SKIPPED
from aia_shared.errors import InputError
from aia_shared.readers import rows_from_otlp
from aia_shared.readers.jsonvalue import embedded
from aia_shared.readers.limits import MAX_DEPTH
from aia_shared.readers.logs.exchanges import NO_TEXT
from aia_shared.readers.logs.otlp import is_otlp
from aia_shared.traffic.exchange import Exchange, exchange_of, read_exchange
from aia_shared.traffic.left_out import LeftOut

router = APIRouter(prefix="/v1/monitors/{name}", tags=["monitors"])

_PROTOBUF = "application/x-protobuf"
_NO_EXPORT = "The body is no OTLP trace export. Plain exchanges go to /v1/monitors/NAME/traffic."
# Of one oversized batch, so that refusing it stays quick.
_MOST_REFUSED = 20_000
_LATER = {"Retry-After": "2"}
_Announced: TypeAdapter[dict[datetime, int]] = TypeAdapter(
    dict[AwareDatetime, Annotated[int, Field(ge=0, le=10**12)]]
)
_EXCHANGE = {
    "type": "object",
    "required": ["prompt", "response"],
    "properties": {name: {"type": "string"} for name in Exchange.__slots__},
}
_BATCH = {"type": "array", "items": _EXCHANGE, "maxItems": MOST_IN_A_BATCH}
_BESIDE = {"to_come": {"type": "object"}, "left_out": {"type": "object"}, "log": {"type": "string"}}
_WRAPPED = {"type": "object", "properties": {"exchanges": _BATCH, **_BESIDE}}


def _takes(content: Mapping[str, object]) -> dict[str, Any]:
    """These routes read their own bodies, so that one bad exchange does not fail the others."""
    schemas = {kind: {"schema": schema} for kind, schema in content.items()}
    return {"requestBody": {"required": True, "content": schemas}}


async def _intake(
    request: Request, name: Annotated[str, Path(description="The monitor.")]
) -> Intake:
    intakes: Intakes = request.app.state.intakes
    intake = await intakes.get(name) if name in request.app.state.open_monitors else None
    if intake is None:
        raise HTTPException(404, "No monitor of that name takes traffic. See GET /v1/monitors.")
    return intake


Open = Annotated[Intake, Depends(_intake)]


@router.post(
    "/traffic",
    openapi_extra=_takes({"application/json": {"anyOf": [_EXCHANGE, _BATCH, _WRAPPED]}}),
)
async def send_traffic(
    request: Request, gateway: Gateway, intake: Open, response: Response
) -> Taken:
    """Send one exchange or a batch. With 429 none was taken, and with 422 none was usable."""
    async with _counted_if_unread(intake):
        given, announced = _json(await _body(request, gateway)), None
        left_out, log = LeftOut(), None
        if isinstance(given, dict) and "exchanges" in given:
            left_out, log = _left_out(given.get("left_out")), given.get("log")
            given, announced = given["exchanges"], _announced(given.get("to_come"))
    rows = given if isinstance(given, list) else [given]
    if len(rows) > MOST_IN_A_BATCH:
        await _refuse(intake, rows)
        raise HTTPException(413, f"A batch holds at most {MOST_IN_A_BATCH:,} exchanges. Split it.")
    exchanges, errors = [], []
    for index, row in enumerate(rows):
        try:
            exchanges.append(read_exchange(row, intake.monitor.audit.framework))
        except InputError as error:
            errors.append(RowError(index=index, error=str(error)))
    if errors:
        await intake.leave_out(LeftOut(rejected=len(errors)), ascii(rows))
    if left_out != LeftOut():
        # Either tells a log that is sent again. Counts that come with neither all add up.
        sending = log or (exchanges[0] if exchanges else secrets.token_hex(8))
        await intake.leave_out(left_out, ascii(sending), of_log=True)
    counts = await _take(intake, exchanges, announced, full=429)
    if errors and not exchanges:
        response.status_code = 422
    return Taken.model_validate({"accepted": len(exchanges), "errors": errors, **counts})


@router.post(
    "/v1/traces",
    response_class=Response,
    openapi_extra=_takes({_PROTOBUF: {"type": "string"}, "application/json": {"type": "object"}}),
)
async def send_traces(request: Request, gateway: Gateway, intake: Open) -> Response:
    """OTLP/HTTP. Each reply in a span with the GenAI attributes is one exchange."""
    from google.protobuf import json_format  # type: ignore[import-untyped, unused-ignore]
    from google.protobuf.message import DecodeError  # type: ignore[import-untyped, unused-ignore]
    from opentelemetry.proto.collector.trace.v1 import trace_service_pb2 as otlp

    binary = request.headers.get("content-type", "").lower().startswith(_PROTOBUF)

    def read(body: bytes) -> tuple[list[Exchange], Counter[str], Counter[str]]:
        try:
            export = otlp.ExportTraceServiceRequest.FromString(body) if binary else None
        except DecodeError:
            raise HTTPException(400, _NO_EXPORT) from None
        payload = _json(body) if export is None else json_format.MessageToDict(export)
        if not isinstance(payload, dict) or not _is_export(payload):
            raise HTTPException(400, _NO_EXPORT)
        exchanges, skipped, rejected = [], Counter[str](), Counter[str]()
        for row in rows_from_otlp(payload, skipped):
            try:
                exchanges.append(exchange_of(row))
            except InputError as error:
                rejected[str(error).rstrip(".")] += 1
        # A model call without its text is lost traffic. Other spans were never any.
        if skipped[NO_TEXT]:
            rejected[NO_TEXT] = skipped.pop(NO_TEXT)
        return exchanges, skipped, rejected

    async with _counted_if_unread(intake):
        body = await _body(request, gateway)
        exchanges, skipped, rejected = await asyncio.to_thread(read, body)
    await intake.leave_out(LeftOut.of(skipped, rejected.total()), sha256(body).hexdigest())
    for start in range(0, len(exchanges), MOST_IN_A_BATCH):
        try:
            # OTLP asks senders to retry both 429 and 503, but some exporters drop the first.
            await _take(intake, exchanges[start : start + MOST_IN_A_BATCH], None, full=503)
        except HTTPException:
            await intake.refuse(exchanges[start + MOST_IN_A_BATCH :])
            raise
    for reason, count in skipped.items():
        SKIPPED.labels(intake.monitor.name, reason).inc(count)
    answer = otlp.ExportTraceServiceResponse()
    if rejected:
        answer.partial_success.rejected_spans = rejected.total()
        answer.partial_success.error_message = "; ".join(f"{r} ({n})" for r, n in rejected.items())
    if binary:
        return Response(answer.SerializeToString(), media_type=_PROTOBUF)
    return Response(json_format.MessageToJson(answer), media_type="application/json")


def _is_export(payload: dict[str, Any]) -> bool:
    """Other JSON holds no spans, so it would be dropped with a 200."""
    return is_otlp(payload) or not any(payload.values())


@asynccontextmanager
async def _counted_if_unread(intake: Intake) -> AsyncIterator[None]:
    try:
        yield
    except (HTTPException, InputError):
        await intake.leave_out(LeftOut(unread=1), secrets.token_hex(8))
        raise


async def _refuse(intake: Intake, rows: Sequence[object]) -> None:
    def read() -> list[Exchange]:
        exchanges = []
        for row in rows[:_MOST_REFUSED]:
            with suppress(InputError):
                exchanges.append(read_exchange(row, intake.monitor.audit.framework))
        return exchanges

    await intake.refuse(exchanges := await asyncio.to_thread(read))
    if len(exchanges) < len(rows):
        await intake.leave_out(LeftOut(unread=1), secrets.token_hex(8))


async def _take(
    intake: Intake, exchanges: Sequence[Exchange], announced: dict[int, int] | None, full: int
) -> Counter[str]:
    try:
        return await intake.take(exchanges, announced)
    except BacklogFull as error:
        raise HTTPException(full, str(error), _LATER) from None


def _announced(given: object) -> dict[int, int] | None:
    if given is None:
        return None
    try:
        return {hour_of(start): n for start, n in _Announced.validate_python(given).items()}
    except ValidationError:
        raise InputError('to_come: write it like {"2025-01-31T09:00:00Z": 1200}.') from None


def _left_out(given: object) -> LeftOut:
    try:
        return LeftOut.model_validate(given or {})
    except ValidationError:
        raise InputError('left_out: write it like {"rejected": 2, "skipped": 30}.') from None


async def _body(request: Request, gateway: Gateway) -> bytes:
    body, limit = await request.body(), gateway.catalog.config.limits.body_bytes
    encoding = request.headers.get("content-encoding", "identity").lower()
    if encoding == "identity":
        return body
    if encoding not in ("gzip", "deflate"):
        raise HTTPException(415, "Send the body plain, or with Content-Encoding gzip or deflate.")
    unpacker = zlib.decompressobj(zlib.MAX_WBITS | 32)
    try:
        unpacked = unpacker.decompress(body, limit + 1)
    except zlib.error:
        raise HTTPException(400, f"The body is not valid {encoding}.") from None
    if len(unpacked) > limit:
        raise HTTPException(413, f"Unpacked, the body is over {limit:,} bytes. Send less at once.")
    if not unpacker.eof or unpacker.unused_data:
        raise HTTPException(400, f"The body is not one whole {encoding} stream.")
    return unpacked


def _json(body: bytes) -> object:
    try:
        value = embedded(body.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise HTTPException(
            400, "The body is not UTF-8. If it is packed, send Content-Encoding."
        ) from None
    if not isinstance(value, dict | list):
        raise HTTPException(
            400, f"The body is not one JSON object or list, at most {MAX_DEPTH} levels deep."
        )
    return value
