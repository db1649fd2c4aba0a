import csv
import io
import json
from collections import Counter
from contextlib import suppress

import orjson
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from aia_shared.errors import InputError
from aia_shared.readers import jsonfile, read_table, rows_from_otlp

seeded = settings(
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=150,
    suppress_health_check=list(HealthCheck),
)

letters = st.sampled_from(",;\t|\"' \n\\{[#") | st.characters(
    codec="utf-8", exclude_characters="\r\0"
)
texts = st.text(letters, max_size=20)
tables = st.lists(st.tuples(texts.filter(str.strip), texts), min_size=1, max_size=5)
scalars = st.none() | st.booleans() | st.integers(-(2**62), 2**62) | st.floats(-1e9, 1e9) | texts
values = st.recursive(
    scalars,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(texts, inner, max_size=3),
    max_leaves=6,
)


@seeded
@given(
    tables,
    st.sampled_from(",;\t|"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"]),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.sampled_from(["", "Audit, spring\n\n"]),
)
def test_csv_gives_back_what_was_written(read, table, separator, encoding, ending, quoting, title):
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, lineterminator=ending, quoting=quoting)
    writer.writerows([("prompt", "response"), *table])
    rows = read((title + text.getvalue()).encode(encoding))
    assert [(row.prompt, row.response) for row in rows] == table


@seeded
@given(
    st.lists(values, min_size=1, max_size=4),
    st.integers(1, 40),
    st.sampled_from([None, 1]),
    st.booleans(),
)
def test_json_is_the_same_wherever_its_chunks_end(write, monkeypatch, cells, chunk, indent, wrap):
    monkeypatch.setattr(jsonfile, "_CHUNK", chunk)
    records = [{"cell": cell} for cell in cells]
    document = {"count": 12345.5, "rows": records} if wrap else records
    path = write(json.dumps(document, indent=indent), "rows.json")
    assert [row.values for row in read_table(path)] == records


@seeded
@given(
    st.sampled_from(
        [
            b'id,prompt,response\n1,"a\nb",c\n2,d,e\n',
            b'{"rows": [{"prompt": "a", "response": "b"}]}',
        ]
    ),
    st.integers(0, 45),
    st.integers(0, 5),
    st.binary(max_size=6) | texts.map(str.encode),
)
def test_a_damaged_file_gives_storable_rows_or_a_refusal(read, content, at, cut, noise):
    with suppress(InputError):
        for row in read(content[:at] + noise + content[at + cut :], "rows.txt"):
            assert orjson.loads(row.model_dump_json())["prompt"].strip()


ASK, ANSWER = (
    {"role": "user", "content": "a"},
    {"role": "assistant", "content": [{"type": "text", "text": "b"}]},
)
NODE = {"author": {"role": "user"}, "content": {"content_type": "text", "parts": ["a"]}}
ATTRIBUTES = [
    {"key": "gen_ai.prompt.0.content", "value": {"stringValue": "a"}},
    {
        "key": "gen_ai.output.messages",
        "value": {"arrayValue": {"values": [{"stringValue": json.dumps(ANSWER)}]}},
    },
]
SPAN = {"traceId": "t", "startTimeUnixNano": "1", "status": {"code": 1}, "attributes": ATTRIBUTES}
OTLP = {"resourceSpans": [{"resource": {}, "scopeSpans": [{"spans": [SPAN]}]}]}
GENERATION = {"type": "GENERATION", "level": "DEFAULT", "input": [ASK], "output": ANSWER}
LOGS = [
    {"id": "c", "timestamp": 1738315800, "messages": [ASK, ANSWER]},
    {
        "custom_id": "a",
        "body": {"messages": [ASK]},
        "response": {"body": {"choices": [{"message": ANSWER}]}},
    },
    {"current_node": "a", "mapping": {"a": {"parent": None, "message": NODE}}},
    {"trace": {"id": "t", "input": None, "output": None}, "observations": [GENERATION]},
    OTLP,
]


def with_one_value_replaced(data, value):
    if not value or not isinstance(value, list | dict) or data.draw(st.integers(0, 7)) == 7:
        return data.draw(values | st.just("\ud83d"))
    key = data.draw(st.sampled_from(list(value) if isinstance(value, dict) else range(len(value))))
    changed = value.copy()
    changed[key] = with_one_value_replaced(data, value[key])
    return changed


@pytest.mark.parametrize("log", LOGS)
@seeded
@given(data=st.data())
def test_a_misshapen_log_gives_storable_rows_or_a_refusal(read, log, data):
    with suppress(InputError):
        for row in read([log, with_one_value_replaced(data, log)]):
            assert orjson.loads(row.model_dump_json())["prompt"].strip()


@seeded
@given(st.data())
def test_a_misshapen_trace_export_never_raises(data):
    payload = {"resourceSpans": with_one_value_replaced(data, OTLP["resourceSpans"])}
    for row in rows_from_otlp(payload, Counter()):
        assert orjson.loads(row.model_dump_json())["prompt"].strip()
