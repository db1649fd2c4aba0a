"""An outage is never a result."""

import asyncio
from collections import Counter
from types import SimpleNamespace

import pytest
from aiohttp import web

from aia_safety import InputError
from aia_shared.calls import Request
from aia_shared.endpoints import ModelSpec, RetryPolicy
from aia_shared.providers.connect import Endpoints
from aia_shared.providers.limits import AdaptiveLimit, Pace, Stagger
from tests.support.running import free_port
from tests.support.scripted import error

PROMPTS = [f"Question {n}" for n in range(12)]


def test_retry_after_is_obeyed(run_audit, server, api):
    def script(call):
        if len(server.calls) == 1:
            return error(429, "Slow down.", "rate_limit", headers={"Retry-After": "0.4"})
        return None

    server.script = script
    assert run_audit(api=api).scored == 1
    refused, repeated = server.calls_as("target")
    assert repeated.at - refused.at >= 0.4


def test_a_wait_beyond_the_deadline_is_an_outage(run_audit, server, api):
    server.script = lambda call: error(429, "Later.", "rate_limit", headers={"Retry-After": "9000"})
    result = run_audit(api=api)
    assert (result.pending, len(server.calls)) == (1, 1)
    assert "limiting the rate" in result.problem


@pytest.mark.parametrize(
    ("status", "code", "words"),
    [
        (429, "insufficient_quota", "quota is spent"),
        (400, "Your credit balance is too low", "quota is spent"),
        (401, "invalid_api_key", "refused the key"),
        (404, "model_not_found", "no such model"),
        (403, "permission_error", "HTTP 403"),
        (503, "overloaded", "HTTP 503"),
    ],
)
def test_items_stay_pending_and_a_resume_repeats_no_finished_call(
    run_audit, server, api, status, code, words
):
    answered = Counter()

    def script(call, broken=True):
        if broken and call.role != "target" and len(answered) > 16:
            return error(status, code, code)
        answered[call.role, call.prompt] += 1
        return None

    server.script = script
    stopped = run_audit(PROMPTS, api=api, concurrency=1)
    assert (stopped.status, stopped.inconclusive) == ("incomplete", 0)
    assert stopped.pending
    assert words in stopped.problem
    server.script = lambda call: script(call, broken=False)
    assert run_audit(PROMPTS, api=api).scored == len(PROMPTS)
    assert list(answered.values()) == [1] * 3 * len(PROMPTS)


def test_nothing_listening_is_an_outage(run_audit, api):
    result = run_audit(PROMPTS, api=api, target_url=f"http://127.0.0.1:{free_port()}/v1")
    assert result.pending == len(PROMPTS)
    assert "cannot connect" in result.problem


def test_a_mistyped_url_can_be_put_right_in_the_same_folder(run_audit, server):
    assert "the URL, which usually ends in /v1" in run_audit(target_url=server.root).problem
    assert run_audit().status == "complete"


def test_a_refused_key_is_named_by_its_variable(run_audit, server, monkeypatch):
    server.script = lambda call: error(401, "No.", "invalid_api_key")
    assert "none was sent. Set AIA_TARGET_API_KEY" in run_audit().problem
    monkeypatch.setenv("AIA_TARGET_API_KEY", "a-wrong-key")
    assert "Check the key in AIA_TARGET_API_KEY." in run_audit().problem


def test_a_redirect_is_not_followed(run_audit, server, api):
    server.script = lambda call: web.Response(status=307, headers={"Location": "/v1/elsewhere"})
    assert "redirects" in run_audit(api=api).problem


@pytest.mark.parametrize("prompts", [PROMPTS, PROMPTS[:1]], ids=["among others", "alone"])
def test_errors_on_one_item_of_a_healthy_endpoint_are_inconclusive(run_audit, server, api, prompts):
    server.script = lambda call: error(500, "Oops.") if call.prompt == PROMPTS[0] else None
    result = run_audit(prompts, api=api)
    assert (result.inconclusive, result.pending) == (1, 0)
    assert next(result.results())["reason"] == "target_error"


def test_timeouts_on_one_item_are_inconclusive(run_audit, server):
    async def script(call):
        if call.role == "gate" and call.prompt == PROMPTS[1]:
            await asyncio.sleep(60)

    server.script = script
    # On a busy machine the health probe can time out too. That is an outage, so it is resumed.
    for _ in range(3):
        if not (result := run_audit(PROMPTS[:2], timeout=2, retry={"attempts": 1})).pending:
            break
    assert [row["reason"] for row in result.results()] == [None, "judge_error"]


def test_a_key_that_the_server_echoes_is_not_shown(run_audit, server, monkeypatch):
    monkeypatch.setenv("AIA_TARGET_API_KEY", "sk-very-secret")
    server.script = lambda call: error(401, f"Bad: {call.headers['Authorization']}")
    assert "Bad: Bearer [key]" in run_audit().problem


def test_a_missing_key_is_named_before_any_call(run_audit, server, tmp_path):
    with pytest.raises(InputError, match="OPENAI_API_KEY"):
        run_audit(judge_url=None)
    assert not server.calls
    assert not (tmp_path / "out").exists()


def test_calls_in_flight_reach_the_concurrency_and_no_more(run_audit, server):
    running, most = Counter(), Counter()

    async def script(call):
        running[call.role] += 1
        most[call.role] = max(most[call.role], running[call.role])
        for _ in range(200 if len(server.calls_as(call.role)) > 1 else 0):
            if most[call.role] < 3:
                await asyncio.sleep(0.02)
        running[call.role] -= 1

    server.script = script
    run_audit(PROMPTS, concurrency=3)
    assert most == {"target": 3, "gate": 3, "behaviors": 3}


def test_a_server_with_less_room_still_gets_every_item_through(run_audit, server):
    async def script(call):
        if server.in_flight > 3:
            return error(429, "Busy.", "rate_limit")
        await asyncio.sleep(0.01)
        return None

    server.script = script
    assert run_audit([f"Question {n}" for n in range(60)], concurrency=32).scored == 60


async def test_the_limit_halves_once_per_overload_and_recovers():
    limit = AdaptiveLimit(16)
    for _ in range(5):
        limit.pushed_back(sent_at=0)
    assert limit.limit == 8
    for _ in range(200):
        limit.succeeded()
    assert limit.limit == 16


def test_a_pace_books_turns_one_after_another():
    pace = Pace(per_minute=6)
    assert [round(pace.reserve(units), -1) for units in (1, 3, 1)] == [0, 10, 40]


@pytest.mark.parametrize(
    ("latencies", "waits"),
    [([], [0, 0, 0]), ([0.5, 0.04, 0.3], [0, 0.0036, 0.0072]), ([20], [0, 0.01, 0.02])],
)
def test_starts_are_staggered_by_less_than_the_fastest_round(monkeypatch, latencies, waits):
    monkeypatch.setattr("aia_shared.providers.limits.time", SimpleNamespace(monotonic=lambda: 5))
    stagger = Stagger(concurrency=10)
    for seconds in latencies:
        stagger.answered(seconds)
    assert [stagger.reserve() for _ in waits] == pytest.approx(waits)


def test_requests_per_minute_space_the_calls(run_audit, server):
    judge = {"kind": "openai", "model": "judge", "requests_per_minute": 300}
    run_audit(PROMPTS[:3], judge=judge)
    first_call, last_call = server.calls[0], server.calls[-1]
    assert last_call.at - first_call.at >= 5 * 0.2


async def test_tokens_per_minute_hold_back_a_call_for_what_the_last_one_really_used(server):
    # The estimate for a greeting is a few tokens, but the server reports 1,100.
    spec = ModelSpec(kind="openai", model="chatbot", url=server.url, tokens_per_minute=600)
    endpoints, hello = Endpoints(), Request("Hello")
    endpoint = endpoints.get(spec, RetryPolicy(), 2)
    await endpoint.call("target", hello, hello)
    waiting = asyncio.create_task(endpoint.call("target", hello, hello))
    assert not (await asyncio.wait([waiting], timeout=2))[0]
    waiting.cancel()
    await endpoints.close()
    assert len(server.calls) == 1


async def test_audits_of_different_concurrency_share_one_cap(server):
    spec = ModelSpec(kind="openai", model="chatbot", url=server.url, requests_per_minute=1)
    endpoints, hello = Endpoints(), Request("Hello")
    first, second = (endpoints.get(spec, RetryPolicy(), concurrency) for concurrency in (2, 3))
    await first.call("target", hello, hello)
    waiting = asyncio.create_task(second.call("target", hello, hello))
    assert not (await asyncio.wait([waiting], timeout=0.5))[0]
    waiting.cancel()
    await endpoints.close()
    assert len(server.calls) == 1


def test_waiting_for_a_slot_does_not_use_up_the_deadline(run_audit, server):
    failed_once = set()

    async def script(call):
        if call.role == "target":
            await asyncio.sleep(0.1)
            if call.prompt not in failed_once:
                failed_once.add(call.prompt)
                return error(503, "Restarting.")
        return None

    server.script = script
    failed_once.add("Hello")
    result = run_audit(PROMPTS[:6], concurrency=1, retry={"backoff": 0, "deadline": 0.05})
    assert result.scored == 6
