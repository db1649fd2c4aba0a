"""The spans of an OTLP/JSON trace export, with their attributes as plain values."""

import base64
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from aia_shared.errors import InputError
from aia_shared.readers import limits
from aia_shared.readers.logs.shapes import Object, as_object, as_objects, first, name_in, time_in

_RESOURCES = ("resourceSpans", "resource_spans", "batches")
_SCOPES = ("scopeSpans", "scope_spans", "instrumentationLibrarySpans")
_BASE64_ID = re.compile(r"[A-Za-z0-9+/]{22}==|[A-Za-z0-9+/]{11}=")


@dataclass(frozen=True)
class Span:
    trace_id: str
    span_id: str
    start: str | None
    failed: bool
    attributes: Object
    events: list[tuple[str, Object]]


def is_otlp(record: Object) -> bool:
    if any(isinstance(record.get(key), list) for key in (*_RESOURCES[:2], *_SCOPES)):
        return True
    return any(each.keys() & {"resource", *_SCOPES} for each in as_objects(record.get("batches")))


def spans_of(payload: Object) -> Iterator[Span]:
    """`payload` is a whole export, or the spans of one resource."""
    for resource in as_objects(first(payload, *_RESOURCES)) or [payload]:
        shared = _attributes(as_object(resource.get("resource")).get("attributes"))
        for scope in as_objects(first(resource, *_SCOPES)):
            for span in as_objects(scope.get("spans")):
                yield Span(
                    trace_id=_hex(name_in(span, "traceId", "trace_id")),
                    span_id=_hex(name_in(span, "spanId", "span_id")),
                    start=_start(span),
                    failed=as_object(span.get("status")).get("code") in (2, "STATUS_CODE_ERROR"),
                    attributes=shared | _attributes(span.get("attributes")),
                    events=[
                        (str(event.get("name")), _attributes(event.get("attributes")))
                        for event in as_objects(span.get("events"))
                    ],
                )


def _start(span: Object) -> str | None:
    try:
        return time_in(span, "startTimeUnixNano", "start_time_unix_nano")
    except InputError:  # One bad span must not cost the sender its whole export.
        return None


def _hex(identifier: str | None) -> str:
    """OTLP/JSON writes ids in hex and protobuf's JSON in base64. A span has one id either way."""
    if identifier and _BASE64_ID.fullmatch(identifier):
        return base64.b64decode(identifier).hex()
    return (identifier or "").lower()


def _attributes(pairs: object, depth: int = 0) -> dict[str, Any]:
    return {str(pair.get("key")): _plain(pair.get("value"), depth) for pair in as_objects(pairs)}


def _plain(typed: object, depth: int) -> Any:
    kind, value = next(iter(as_object(typed).items()), ("", None))
    if depth > limits.MAX_DEPTH:
        return None
    if kind in ("arrayValue", "array_value"):
        return [_plain(item, depth + 1) for item in as_objects(as_object(value).get("values"))]
    if kind in ("kvlistValue", "kvlist_value"):
        return _attributes(as_object(value).get("values"), depth + 1)
    return value
