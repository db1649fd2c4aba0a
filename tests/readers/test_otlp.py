import json
from collections import Counter

import pytest
from google.protobuf.json_format import MessageToDict
from opentelemetry.exporter.otlp.proto.common.trace_encoder import encode_spans
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.trace import StatusCode

from aia_shared.readers import rows_from_otlp


def said(role, text):
    return json.dumps([{"role": role, "parts": [{"type": "text", "content": text}]}])


MESSAGES = {
    "gen_ai.input.messages": said("user", "hi"),
    "gen_ai.output.messages": said("assistant", "hello"),
}
INDEXED = {
    "gen_ai.prompt.10.role": "user",
    "gen_ai.prompt.10.content": "hi",
    "gen_ai.prompt.9.role": "assistant",
    "gen_ai.prompt.9.content": "welcome",
    "gen_ai.completion.0.content": "hello",
}
OPENINFERENCE = {
    "llm.input_messages.0.message.role": "user",
    "llm.input_messages.0.message.contents.0.message_content.text": "hi",
    "llm.output_messages.0.message.content": "hello",
}
EVENTS = {
    "gen_ai.user.message": {"content": "hi"},
    "gen_ai.choice": {"message": json.dumps({"content": "hello"})},
}


def span(attributes, events=None, status=StatusCode.OK):
    common = {"gen_ai.operation.name": "chat", "gen_ai.request.model": "m", "user.id": "u"}
    tracer = TracerProvider(shutdown_on_exit=False).get_tracer("chatbot")
    made = tracer.start_span("chat", attributes=common | attributes, start_time=1738315800 * 10**9)
    for name, details in (events or {}).items():
        made.add_event(name, details)
    made.set_status(status)
    made.end()
    return made


@pytest.mark.parametrize("snake_case", [False, True])
@pytest.mark.parametrize(
    ("attributes", "events"),
    [(MESSAGES, {}), (INDEXED, {}), (OPENINFERENCE, {}), ({}, EVENTS), ({}, {"details": MESSAGES})],
)
def test_each_convention_gives_the_exchange(read, attributes, events, snake_case):
    sent = span(attributes, events)
    payload = MessageToDict(encode_spans([sent]), preserving_proto_field_name=snake_case)
    (row,) = rows_from_otlp(payload, Counter())
    assert (row.prompt, row.response, row.model) == ("hi", "hello", "m")
    assert row.id == f"{sent.context.trace_id:032x}:{sent.context.span_id:016x}"
    assert row.extra == {"timestamp": "2025-01-31T09:30:00Z", "user": "u"}
    assert read(payload) == read([payload, payload]) == [row]


def test_spans_without_a_reply_are_counted():
    spans = [
        span(MESSAGES | {"gen_ai.operation.name": "invoke_agent"}),
        span(MESSAGES, status=StatusCode.ERROR),
        span({}),
        span(MESSAGES | {"gen_ai.output.messages": said("assistant", "cut short")[:-8]}),
    ]
    skipped = Counter()
    assert list(rows_from_otlp(MessageToDict(encode_spans(spans)), skipped)) == []
    assert skipped == {
        "span that is not a model call": 1,
        "failed call": 1,
        "call logged without its text": 2,
    }
