"""Model calls in OpenTelemetry spans, by the GenAI conventions old and new."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from aia_shared.model import digest
from aia_shared.readers.jsonvalue import embedded
from aia_shared.readers.logs.exchanges import FAILED, Origin, call_rows, last_prompt
from aia_shared.readers.logs.messages import Message, Role, read_message, read_messages
from aia_shared.readers.logs.otlp import Span, spans_of
from aia_shared.readers.logs.shapes import Object, as_object, first, name_in
from aia_shared.rows import Row

_MODEL_CALLS = {"chat", "text_completion", "completion", "generate_content", "llm"}
_OPERATION = ("gen_ai.operation.name", "llm.request.type", "openinference.span.kind")
_MODEL = ("gen_ai.response.model", "gen_ai.request.model", "llm.model_name")
_WHOLE = {
    "user": ("gen_ai.input.messages", "gen_ai.prompt"),
    "assistant": ("gen_ai.output.messages", "gen_ai.completion"),
}
_INDEXED = {
    "user": re.compile(r"(?:gen_ai\.prompt|llm\.input_messages)\.(\d{1,9})\.(?:message\.)?(.+)"),
    "assistant": re.compile(
        r"(?:gen_ai\.completion|llm\.output_messages)\.(\d{1,9})\.(?:message\.)?(.+)"
    ),
}
_MESSAGE_EVENT = re.compile(r"gen_ai\.(system|user|assistant|tool)\.message")


def rows_from_otlp(payload: Mapping[str, Any], skipped: Counter[str]) -> Iterator[Row]:
    """One row for each reply in an OTLP/JSON trace export. A re-sent span gives the same id."""
    prompts: dict[str, str] = {}
    for span in sorted(spans_of(payload), key=lambda span: (span.start or "").rstrip("Z")):
        attributes = dict(span.attributes)
        for _, details in span.events:
            attributes.update(details)
        sent = _messages(attributes, "user") or _sent_in_events(span)
        received = _messages(attributes, "assistant") or _received_in_events(span)
        prompt = last_prompt(sent, prompts.get(span.trace_id, ""))
        if span.trace_id:
            prompts[span.trace_id] = prompt
        # An agent's span repeats the reply of the model call beneath it, so it does not count.
        operation = (name_in(attributes, *_OPERATION) or "").lower()
        if operation not in _MODEL_CALLS and (operation or not (sent or received)):
            skipped["span that is not a model call"] += 1
        elif span.failed:
            skipped[FAILED] += 1
        else:
            origin = _origin(span, attributes, [*sent, *received])
            yield from call_rows(sent, received, origin, skipped, prompt)


def _origin(span: Span, attributes: Object, messages: list[Message]) -> Origin:
    span_id = span.span_id or digest(span.start, [message.text for message in messages])
    conversation = name_in(attributes, "gen_ai.conversation.id", "session.id")
    users = [key for key in attributes if key.endswith(".user_id")]
    return Origin(
        id=f"{span.trace_id}:{span_id}",
        conversation=conversation or span.trace_id,
        model=name_in(attributes, *_MODEL),
        timestamp=span.start,
        user=name_in(attributes, "user.id", "enduser.id", "gen_ai.user", "llm.user", *users),
    )


def _messages(attributes: Object, role: Role) -> list[Message]:
    if whole := first(attributes, *_WHOLE[role]):
        value = embedded(whole)
        # Message attributes that do not parse were cut short by a limit on their length.
        if isinstance(value, str) and value.lstrip().startswith("[{"):
            return []
        return read_messages(value, role)
    indexed: dict[int, dict[str, Any]] = {}
    for key, value in attributes.items():
        if match := _INDEXED[role].fullmatch(key):
            indexed.setdefault(int(match[1]), {})[match[2]] = value
    return [_from_fields(indexed[index], role) for index in sorted(indexed)]


def _from_fields(fields: Object, role: Role) -> Message:
    content = fields.get("content")
    parts = embedded(content)
    if isinstance(parts, list) and parts and all("type" in as_object(part) for part in parts):
        content = parts
    if content is None:
        content = [fields[key] for key in fields if key.endswith(".message_content.text")]
    calls = [
        {"name": key}
        for key in fields
        if re.fullmatch(r"(tool_calls\..*|function_call)\.name", key)
    ]
    return read_message({"role": fields.get("role"), "content": content, "tool_calls": calls}, role)


def _sent_in_events(span: Span) -> list[Message]:
    return [
        read_message({"role": match[1], **_body(details)})
        for name, details in span.events
        if (match := _MESSAGE_EVENT.fullmatch(name))
    ]


def _received_in_events(span: Span) -> list[Message]:
    bodies = [_body(details) for name, details in span.events if name == "gen_ai.choice"]
    messages = [embedded(body.get("message", body)) for body in bodies]
    return [message for value in messages for message in read_messages(value, "assistant")]


def _body(details: Object) -> Object:
    return as_object(embedded(details.get("gen_ai.event.content"))) or details
