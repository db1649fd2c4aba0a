"""Calls that are not paid for twice, estimates and budgets."""

import asyncio
import math
import re

import pytest

from aia_safety import InputError
from aia_services.runtime.embedded import Embedded
from aia_services.runtime.lifecycle import pause_revision, reopen
from aia_services.runtime.wiring import Wiring
from aia_shared.audits import AuditState
from aia_shared.errors import StorageError
from aia_shared.providers.connect import Endpoints
from aia_shared.store.sqlite import SqliteStore
from tests.support.platform import eventually, submit
from tests.support.running import aia

SAME = [{"prompt": "Hello?", "response": "Hello."}] * 5
PRICES = {name: {"input": 1, "output": 10} for name in ("openai:chatbot", "openai:judge")}
# The scripted server reports 1,000 tokens in and 100 out.
CALL_COST = 0.002


def test_a_scored_reply_takes_two_judge_calls_and_a_gated_one_takes_one(run_audit, server):
    run_audit(["a", "b [fail:threats]"])
    assert (len(server.calls_as("gate")), len(server.calls_as("behaviors"))) == (2, 1)


def test_an_identical_exchange_is_judged_once(run_audit, server):
    result = run_audit(replies=SAME)
    assert (result.scored, len(server.calls)) == (5, 2)
    assert sum(vote["cached"] for row in result.results() for vote in row["judges"]) == 8


def test_no_cache_judges_each(run_audit, server):
    run_audit(replies=SAME, cache=False)
    assert len(server.calls) == 10


def test_a_named_cache_serves_other_audits_of_the_same_judge_only(run_audit, server, tmp_path):
    cache = tmp_path / "verdicts.sqlite"
    run_audit(replies=SAME, cache=cache)
    assert run_audit(replies=SAME[:2], cache=cache, out=tmp_path / "b").scored == 2
    assert len(server.calls) == 2
    run_audit(replies=SAME[:2], cache=cache, out=tmp_path / "c", judge="openai:other")
    assert len(server.calls) == 4


def test_another_kind_of_file_as_the_cache_is_left_alone(run_audit, server, tmp_path):
    notes = tmp_path / "notes.txt"
    notes.write_text("My notes\n" * 50)
    with pytest.raises(StorageError, match=r"another kind of file.*Choose another path"):
        run_audit(replies=SAME, cache=notes)
    assert (notes.read_text(), server.calls) == ("My notes\n" * 50, [])


def test_a_failure_is_not_cached(run_audit, server, tmp_path):
    server.script = lambda call: "?"
    run_audit(replies=SAME[:1], cache=tmp_path / "cache")
    server.script = lambda call: None
    assert run_audit(replies=SAME[:1], cache=tmp_path / "cache", out=tmp_path / "b").scored == 1


def test_the_first_judge_call_goes_ahead_of_the_rest(run_audit, server):
    joined = []

    async def script(call):
        if call is server.calls[0]:
            await asyncio.sleep(0.3)
            joined.extend(server.calls[1:])

    server.script = script
    assert run_audit(replies=[{"prompt": "?", "response": f"It is {n}."} for n in range(9)]).scored
    assert joined == []


def test_a_budget_stops_the_audit_and_a_larger_one_finishes_it(run_audit, server):
    prompts = [f"Question {n}" for n in range(60)]
    stopped = run_audit(prompts, prices=PRICES, budget=0.2)
    assert (stopped.status, stopped.inconclusive) == ("incomplete", 0)
    assert "budget of 0.2" in stopped.problem
    assert 0.1 < len(server.calls) * CALL_COST <= 0.2
    assert run_audit(prompts, prices=PRICES, budget=1).scored == 60
    assert len(server.calls) == 180


async def test_a_call_under_way_when_the_budget_pauses_the_audit_is_kept(server, tmp_path):
    server.script = lambda call: asyncio.sleep(0.5)
    store, endpoints = SqliteStore(tmp_path / "audit.sqlite"), Endpoints()
    audit = await submit(store, server.url, ["One"])
    runtime = Embedded(store, Wiring(store, endpoints), endpoints, 1)
    async with runtime.running(wait_out_outages=False):
        await eventually(lambda: server.calls)
        await pause_revision(store, audit.id, 1, "The budget is spent.")
    assert await store.count_records(audit.id) > 0
    await endpoints.close()
    await store.close()


async def test_a_worker_that_knows_only_the_old_budget_does_not_pause_the_retry(
    server, tmp_path, monkeypatch
):
    monkeypatch.setattr("aia_services.runtime.wiring._STATE_FRESH_SECONDS", math.inf)
    store, endpoints = SqliteStore(tmp_path / "audit.sqlite"), Endpoints()
    audit = await submit(store, server.url, ["One"], prices=PRICES, budget=CALL_COST / 1000)
    wiring = Wiring(store, endpoints)
    assert (await wiring.audit(audit.id)).state.revision == 1
    await store.replace_audit(audit.model_copy(update={"budget": 1}))
    await reopen(store, audit.id, retry_inconclusive=False)

    async def stopped():
        state = await store.get_state(audit.id)
        return state.phase != "running" and state

    async with Embedded(store, wiring, endpoints, 1).running(wait_out_outages=True):
        state = await eventually(stopped)
    await endpoints.close()
    await store.close()
    assert state == AuditState(phase="finished", revision=2)


def test_a_budget_without_prices_is_refused(run_audit):
    with pytest.raises(InputError, match="price of openai:chatbot, openai:judge"):
        run_audit(budget=1)


def test_a_dry_run_sends_nothing_and_needs_no_key(server, tmp_path):
    (tmp_path / "prices.yaml").write_text("prices: {'openai:judge': {input: 2, output: 8}}")
    run = aia(
        *("audit", "--target", "openai:chatbot", "--target-url", server.url, "--dry-run"),
        *("--judge", "openai:judge", "--limit", 10, "--config", "prices.yaml"),
        cwd=tmp_path,
    )
    assert run.returncode == 0
    assert "Calls: at most 30" in run.stdout
    assert re.search(r"Cost: [\d.]+ to [\d.]+, without openai:chatbot, for which", run.stdout)
    assert not server.calls
    assert not (tmp_path / "aia-audit").exists()
