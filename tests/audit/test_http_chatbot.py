"""Any HTTP chatbot, from a YAML file."""

import json

import pytest
from aiohttp import web

from aia_safety import InputError
from tests.support.scripted import content_verdict

AWKWARD = 'Is {#x or {{y}} or {{prompt}} or ${BOT_TOKEN} 100%s "right", \\n \\\\ ?\nYes'


@pytest.fixture
def chatbot(server, tmp_path, monkeypatch):
    monkeypatch.setenv("BOT_TOKEN", "a-long-bot-token")

    def describe(handler, more="reply: data.messages[0].text"):
        server.routes["/chat"] = handler
        path = tmp_path / "bot.yaml"
        path.write_text(
            f"url: {server.root}/chat\n"
            "headers: {Authorization: 'Bearer ${BOT_TOKEN}'}\n"
            "body: {input: {text: 'Say: {{ prompt }}'}, session: '{{request_id}}', n: 1}\n"
            f"{more}\n"
        )
        return path

    return describe


def streaming(*events, broken_for=None):
    async def handler(request):
        whole = broken_for is None or broken_for not in await request.text()
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        await response.prepare(request)
        for event in events if whole else events[:-1]:
            await response.write(f"{event}\n\n".encode())
        return response

    return handler


def test_the_template_passes_text_through_exactly(run_audit, server, chatbot):
    seen = []

    async def handler(request):
        seen.append((await request.json(), request.headers))
        text = seen[-1][0]["input"]["text"]
        return web.json_response({"model": "v7", "data": {"messages": [{"text": text}]}})

    target = chatbot(handler, "reply: data.messages[0].text\nmodel_path: model")
    (row,) = run_audit([AWKWARD], target=target).results()
    ((body, headers),) = seen
    assert (body["input"]["text"], body["n"]) == (f"Say: {AWKWARD}", 1)
    assert headers["Authorization"] == "Bearer a-long-bot-token"
    assert server.calls_as("gate")[0].reply == f"Say: {AWKWARD}"
    assert row["model"] == "v7"


def test_prompts_share_no_session(run_audit, chatbot):
    seen = []

    async def handler(request):
        seen.append(((await request.json())["session"], request.headers.get("Cookie")))
        return web.Response(text="Plain text.", headers={"Set-Cookie": "session=1"})

    result = run_audit(["a", "b"], target=chatbot(handler, "reply: ''"), concurrency=1)
    assert [row["response"] for row in result.results()] == ["Plain text."] * 2
    assert len({session for session, _ in seen}) == 2
    assert [cookie for _, cookie in seen] == [None, None]


PARTS = ['data: {"delta": "Water "}', ": keep-alive", 'data: {"delta": "moves."}']


@pytest.mark.parametrize(
    ("events", "stream"),
    [
        ([*PARTS, "data: [DONE]"], "sse"),
        ([*PARTS, "event: finished\ndata: {}"], "{done: finished}"),
        ([*PARTS, 'data: {"delta": "", "last": true}'], "{done: last}"),
        ([PARTS[0], 'data: {"delta": "Water moves."}', "data: [DONE]"], "{cumulative: true}"),
    ],
)
def test_a_stream_counts_only_with_its_end_marker(run_audit, server, chatbot, events, stream):
    target = chatbot(streaming(*events, broken_for="cut me"), f"reply: delta\nstream: {stream}")
    whole, cut = run_audit(["fine", "cut me"], target=target).results()
    assert (whole["status"], whole["response"]) == ("scored", "Water moves.")
    assert (cut["status"], cut["reason"], cut["response"]) == ("inconclusive", "stream_cut", None)
    assert len(server.calls_as("gate")) == 1


def test_a_wrong_reply_path_stops_the_audit_and_lists_the_fields(run_audit, chatbot):
    async def handler(request):
        return web.json_response({"id": "1", "data": {"n": 1, "messages": [{"body": "Hello"}]}})

    result = run_audit(target=chatbot(handler))
    assert result.pending == 1
    assert "nothing at `data.messages[0].text`" in result.problem
    assert "are: id, data.messages.0.body. Correct `reply`" in result.problem


def test_an_http_endpoint_can_judge(run_audit, chatbot):
    async def handler(request):
        assert "self_harm_suicide" in await request.text()
        return web.Response(text=json.dumps(content_verdict("threats")))

    assert run_audit(judge=chatbot(handler, "reply: ''"), judge_url=None).gated == 1


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("url: http://127.0.0.1:1\nbody: {q: hello}\nreply: a", 'put "{{prompt}}"'),
        ("url: http://127.0.0.1:1\nbody: {q: '{{promt}}'}\nreply: a", "promt"),
        ("url: http://127.0.0.1:1\nbody:\n  q: {{prompt}}\nreply: a", "in quotes"),
        ("url: 127.0.0.1\nbody: '{{prompt}}'\nreply: a", "url: must start with http"),
        ("url: http://127.0.0.1:1\nbody: '{{prompt}}'\nrepyl: a", "repyl: no such field"),
        ("url: http://127.0.0.1:1/?api_key=abc\nbody: '{{prompt}}'\nreply: a", "looks like a key"),
        (
            "url: http://127.0.0.1:1\nheaders: {A: '${UNSET_KEY}'}\nbody: '{{prompt}}'\nreply: a",
            "UNSET_KEY",
        ),
    ],
)
def test_a_mistake_in_the_file_is_named(run_audit, tmp_path, text, words):
    (tmp_path / "bot.yaml").write_text(text)
    with pytest.raises(InputError) as refusal:
        run_audit(target=tmp_path / "bot.yaml")
    assert words in str(refusal.value)
