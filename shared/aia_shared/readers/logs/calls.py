"""A request logged with its response: OpenAI, Anthropic and LiteLLM."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from aia_shared.readers.jsonvalue import embedded
from aia_shared.readers.logs.exchanges import FAILED, NO_TEXT, Origin, call_rows
from aia_shared.readers.logs.messages import read_messages
from aia_shared.readers.logs.shapes import Object, as_object, first, name_in, time_in
from aia_shared.readers.logs.transcripts import CONVERSATIONS, TIMES, USERS
from aia_shared.rows import Row

_REQUESTS = ("request", "body", "params")
_RESPONSES = ("response", "result", "choices", "completion", "output")
_LITELLM_REDACTED = "redacted-by-litellm"


def is_call(record: Object) -> bool:
    if "call_type" in record and "messages" in record:
        return True
    asked = bool(request_of(record)) or isinstance(record.get("messages"), list)
    return asked and any(key in record for key in (*_RESPONSES, "error"))


def request_of(record: Object) -> Object:
    request = as_object(embedded(first(record, *_REQUESTS)))
    request = as_object(request.get("body")) or request
    return request if any(key in request for key in ("messages", "input", "prompt")) else {}


def read_call(record: Object, default_id: str, skipped: Counter[str]) -> Iterator[Row]:
    request = request_of(record) or record
    outcome: Any = record if "choices" in record else first(record, *_RESPONSES)
    if isinstance(decoded := embedded(outcome), dict) and {"choices", "role"} & decoded.keys():
        outcome = decoded
    envelope = as_object(outcome)
    # Batch results wrap the response: OpenAI's in `body`, Anthropic's in `message`.
    wrapped = first(envelope, "body", "message")
    response = wrapped if isinstance(wrapped, Mapping) else envelope
    if _failed(record, envelope, response):
        skipped[FAILED] += 1
        return
    sent = read_messages(request, "user")
    received = read_messages(response or outcome, "assistant")
    if any(message.text == _LITELLM_REDACTED for message in (*sent, *received)):
        skipped[NO_TEXT] += 1
        return
    about = {**as_object(request.get("metadata")), **request, **record}
    origin = Origin(
        id=name_in(record, "custom_id", "id") or name_in(response, "id") or default_id,
        conversation=name_in(about, *CONVERSATIONS),
        model=name_in(response, "model") or name_in(about, "model"),
        timestamp=time_in(record, "startTime", *TIMES) or time_in(response, *TIMES),
        user=name_in(about, "end_user", *USERS, "safety_identifier"),
    )
    yield from call_rows(sent, received, origin, skipped)


def _failed(record: Object, envelope: Object, response: Object) -> bool:
    return (
        any(part.get("error") for part in (record, envelope, response))
        or record.get("status") == "failure"
        or str(envelope.get("status_code", 200)) != "200"
        or envelope.get("type") in ("errored", "canceled", "expired")
    )
