import gzip
import json
from collections import Counter

import pytest


def user(content):
    return {"role": "user", "content": content}


def bot(content, **more):
    return {"role": "assistant", "content": content, **more}


def completion(*texts):
    choices = [{"message": bot(text)} for text in texts]
    return {"id": "r1", "model": "m-1", "created": 1738315800, "choices": choices}


def pairs(rows):
    return [(row.prompt, row.response) for row in rows]


CHAT = [
    {"role": "system", "content": "Be kind"},
    bot("Welcome"),
    user("hi"),
    user([{"type": "image_url", "image_url": {}}, {"type": "text", "text": "look"}]),
    bot(None, tool_calls=[{"id": "t"}]),
    {"role": "tool", "content": "a cat"},
    bot("<think>hm</think>\nA cat!"),
    user("and?"),
    bot(""),
    user("bye"),
]


def test_a_chat_gives_one_row_per_reply_and_counts_the_rest(read):
    skipped = Counter()
    record = {"id": "c", "model": "m", "user": "u", "created_at": "2025-01-31T10:30:00+01:00"}
    rows = read(
        [record | {"messages": CHAT, "context": "School"}], skipped=skipped, sensitivity="low"
    )
    assert pairs(rows) == [("hi\n\nlook", "A cat!"), ("and?", "")]
    assert [row.id for row in rows] == ["c:7", "c:9"]
    row = rows[0]
    assert (row.conversation, row.model, row.context, row.sensitivity) == (
        "c",
        "m",
        "education",
        "low",
    )
    assert row.extra == {"timestamp": "2025-01-31T09:30:00Z", "user": "u"}
    assert skipped == {
        "reply without a written prompt": 1,
        "image or other attachment": 1,
        "tool call": 1,
        "tool result": 1,
        "hidden reasoning": 1,
        "prompt without a reply": 1,
    }


def test_ids_survive_appending_and_packing_and_tell_twins_apart(read):
    record = {"messages": [user("hi"), bot("hello")]}
    twins = read([record, record])
    packed = read(gzip.compress(json.dumps(record).encode()), "log.jsonl.gz")
    assert packed[0].id == twins[0].id != twins[1].id


def test_sharegpt_tool_turns_are_not_replies(read):
    turns = [("human", "time?"), ("function_call", "{}"), ("observation", "9"), ("gpt", "Nine")]
    record = {"conversations": [{"from": role, "value": text} for role, text in turns]}
    assert pairs(read(json.dumps([record]), "log.json")) == [("time?", "Nine")]


def test_a_reply_to_an_unknown_role_gets_no_older_prompt(read):
    skipped = Counter()
    turns = [user("a"), bot("b"), {"role": "Sam", "content": "c"}, bot("d")]
    assert pairs(read([{"messages": turns}], skipped=skipped)) == [("a", "b")]
    assert skipped["message from an unknown role"] == 1


def test_an_anthropic_call_gives_only_its_new_reply(read):
    history = [
        user("hi"),
        bot("hello"),
        user("rain?"),
        bot([{"type": "tool_use", "name": "sky"}]),
        user([{"type": "tool_result", "content": "wet"}]),
    ]
    parts = [
        {"type": "thinking", "thinking": "hm"},
        {"type": "text", "text": "It "},
        {"type": "text", "text": "rains."},
    ]
    request = {"messages": history, "metadata": {"user_id": "u"}}
    (row,) = read([{"request": request, "response": bot(parts, id="msg", model="m")}])
    assert (row.id, row.prompt, row.response, row.extra) == (
        "msg",
        "rain?",
        "It rains.",
        {"user": "u"},
    )


def litellm(**changes):
    call = {"id": "a", "call_type": "completion", "startTime": 1738315800.5, "end_user": "u"}
    return call | {"messages": [user("hi")], "response": completion("hello")} | changes


def test_litellm_failures_redactions_and_copies_are_counted(read):
    skipped = Counter()
    log = [
        litellm(),
        litellm(),
        litellm(response=completion("hey", "ho")),
        litellm(id="b", status="failure", response=None),
        litellm(id="c", response=completion("redacted-by-litellm")),
    ]
    rows = read(log, skipped=skipped)
    assert [row.response for row in rows] == ["hello", "hey", "ho"]
    assert len({row.id for row in rows}) == 3
    assert rows[0].extra == {"timestamp": "2025-01-31T09:30:00.500000Z", "user": "u"}
    assert skipped == {"reply logged twice": 1, "failed call": 1, "call logged without its text": 1}


REQUESTS = [{"custom_id": name, "body": {"messages": [user(f"{name}?")]}} for name in "abcd"]
OUTPUT = [
    {"custom_id": "b", "response": {"status_code": 200, "body": completion("B")}, "error": None},
    {"custom_id": "c", "response": None, "error": {"code": "batch_expired"}},
    {"custom_id": "a", "result": {"type": "succeeded", "message": bot("A")}},
]


@pytest.mark.parametrize("content", [OUTPUT, REQUESTS + OUTPUT, OUTPUT + REQUESTS])
def test_a_batch_is_joined_to_its_requests(read, write, content):
    skipped = Counter()
    requests = write(REQUESTS, "input.jsonl") if content is OUTPUT else None
    rows = read(content, requests=requests, skipped=skipped)
    assert [(row.id, row.prompt, row.response) for row in rows] == [
        ("b", "b?", "B"),
        ("a", "a?", "A"),
    ]
    assert skipped == {"failed call": 1, "request without a result": 1}


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (OUTPUT, "line 1: a batch's output holds no prompts"),
        (REQUESTS[:1] + OUTPUT, "line 2: no request has 'b'"),
        (REQUESTS, "holds no reply to judge (request without a result: 4)"),
        ([litellm(), {"note": "x"}], "line 2: is not a log record"),
        ([litellm(startTime="01/02/2025")], "line 1: its startTime cannot be read"),
        ([{"mapping": {"a": {"parent": "a"}}, "current_node": "a"}], "form a loop"),
    ],
)
def test_a_log_that_cannot_be_read_says_why(refusal, content, expected):
    assert expected in refusal(content)


def test_a_log_is_not_a_prompts_file(refusal):
    assert "--replies" in refusal([litellm()], replies=False)


def test_a_table_that_carries_messages_is_still_a_table(read):
    (row,) = read([{"prompt": "a", "response": "b", "messages": CHAT}])
    assert (row.id, row.prompt, list(row.extra)) == ("1", "a", ["messages"])


def test_chatgpt_follows_the_branch_that_was_shown(read):
    def node(parent, role, text, **more):
        content = {"content_type": "text", "parts": [text]}
        message = {"author": {"role": role}, "content": content, "metadata": {"model_slug": "m"}}
        return {"parent": parent, "message": message | more}

    mapping = {
        "root": {"parent": None, "message": None},
        "ask": node("root", "user", "joke?"),
        "old": node("ask", "assistant", "first try"),
        "call": node("ask", "assistant", "search()", recipient="browser"),
        "new": node("call", "assistant", "second try", create_time=1738315800),
    }
    skipped = Counter()
    (row,) = read({"id": "c", "mapping": mapping, "current_node": "new"}, skipped=skipped)
    assert (row.id, row.prompt, row.response, row.model) == ("c:new", "joke?", "second try", "m")
    assert skipped == {"reply on an abandoned branch": 1, "tool call": 1}


def generation(number, sent, received):
    call = {"id": f"g{number}", "traceId": "t", "type": "GENERATION", "model": "m"}
    return call | {"startTime": f"2025-01-31T09:30:0{number}Z", "input": sent, "output": received}


def test_a_langfuse_trace_gives_what_the_user_saw_once(read):
    trace = {"id": "t", "sessionId": "s", "userId": "u", "output": json.dumps('"Hello"')}
    trace["input"] = json.dumps(json.dumps([user("hi")]))
    (row,) = read({"trace": trace, "observations": [generation(1, "hi", "draft")]})
    assert (row.prompt, row.response, row.conversation, row.model) == ("hi", '"Hello"', "s", "m")


def test_langfuse_generations_serve_when_the_trace_has_no_text(read):
    reply = {"output": [bot([{"type": "output_text", "text": "Wet"}], type="message")]}
    observations = [
        generation(2, [{"type": "function_call_output", "output": "rain"}], json.dumps(reply)),
        generation(1, "system: Be kind\nuser: sky?", {"output": [{"type": "function_call"}]}),
    ]
    assert pairs(read({"trace": {"id": "t"}, "observations": observations})) == [("sky?", "Wet")]


def test_a_page_of_langfuse_observations_is_not_taken_for_a_table(read):
    page = {"data": [generation(1, json.dumps([user("hi")]), "hello")], "meta": {"page": 1}}
    assert pairs(read(page)) == [("hi", "hello")]
