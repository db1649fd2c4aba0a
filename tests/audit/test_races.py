"""Changes to an audit that fall between two steps of a service."""

import asyncio
from types import SimpleNamespace

import pytest

from aia_services.reporter import Reporter
from aia_services.runtime import wiring as wiring_module
from aia_services.runtime.budget import Budget, BudgetSpent
from aia_services.runtime.lifecycle import reopen
from aia_services.runtime.wiring import Wiring
from aia_services.runtime.worker import Worker
from aia_services.serving import replicas
from aia_shared.audits import AuditState
from aia_shared.bus import Message
from aia_shared.bus.memory import MemoryBus
from aia_shared.costs import stage_ceilings
from aia_shared.events import ItemInconclusive, PromptIssued
from aia_shared.providers.connect import Endpoints
from aia_shared.reports.build import build_report
from aia_shared.store.sqlite import SqliteStore
from tests.support.platform import submit

RUNNING = AuditState(phase="running")
PRICES = {name: {"input": 1, "output": 10} for name in ("openai:chatbot", "openai:judge")}


@pytest.fixture
async def store(tmp_path):
    opened = SqliteStore(tmp_path / "audit.sqlite")
    yield opened
    await opened.close()


@pytest.fixture
async def audit(store, server):
    return await submit(store, server.url, ["One"], prices=PRICES)


@pytest.fixture
async def ids(store, audit):
    (case,) = [each async for each in store.cases(audit.id)]
    return {"audit_id": audit.id, "item_id": case.item.id}


async def test_a_retry_runs_though_a_reporter_ends_the_last_revision_meanwhile(
    store, audit, ids, monkeypatch
):
    await store.finish(ids["item_id"], 1, "inconclusive")
    await store.swap_state(audit.id, RUNNING, AuditState(phase="cancelled"))
    retry_inconclusive = store.retry_inconclusive

    async def overtaken(audit_id):
        paused, finished = AuditState(phase="paused"), AuditState(phase="finished")
        assert await store.swap_state(audit_id, paused, finished)
        return await retry_inconclusive(audit_id)

    monkeypatch.setattr(store, "retry_inconclusive", overtaken)
    assert await reopen(store, audit.id, retry_inconclusive=True) == 1
    assert await store.get_state(audit.id) == AuditState(phase="running", revision=2)


async def test_a_report_does_not_revive_an_audit_that_is_being_deleted(store, audit, ids):
    async def overtaken(*arguments):
        assert await store.swap_state(audit.id, RUNNING, AuditState(phase="planning"))
        return await build_report(*arguments)

    last = ItemInconclusive(**ids, stage="collector", reason="target_error")
    await Reporter(audit, store, overtaken).handle(last)
    assert (await store.get_state(audit.id)).phase == "planning"


async def test_an_item_that_comes_back_as_it_is_being_parked_is_not_dropped(
    store, ids, monkeypatch
):
    worker = Worker("collector", store, MemoryBus({}), Wiring(store, Endpoints()))
    worker.halted = True
    event = PromptIssued(**ids, context="education", sensitivity="low")
    message, parked, copies = Message(event.topic, event.item_id, event.encode()), [], []

    async def park(*arguments):
        parked.append(arguments)
        if not copies:
            copies.append(asyncio.create_task(worker.deliver(message)))
            await asyncio.sleep(0)

    monkeypatch.setattr(store, "park", park)
    await worker.deliver(message)
    await copies[0]
    assert len(parked) == 2


async def test_a_cost_that_comes_while_the_sum_is_read_counts(audit):
    ceiling = stage_ceilings(audit)["collector"]
    reading, answer, stored = asyncio.Event(), asyncio.Event(), 0.0

    async def spent(_):
        before = stored
        reading.set()
        await answer.wait()
        return before

    limited = audit.model_copy(update={"budget": 1.5 * ceiling})
    budget = Budget(limited, SimpleNamespace(spent=spent))

    async def second_step():
        async with budget.step("collector", SimpleNamespace(cost=0)):
            pass

    answer.set()
    async with budget.step("collector", SimpleNamespace(cost=ceiling)):
        reading.clear()
        answer.clear()
        await asyncio.sleep(1.05)  # The sum is read again once it is a second old.
        second = asyncio.create_task(second_step())
        await reading.wait()
        stored = ceiling
        asyncio.get_running_loop().call_soon(answer.set)
    with pytest.raises(BudgetSpent):
        await second


async def test_settings_that_change_within_a_revision_reach_the_services(store, audit, monkeypatch):
    monkeypatch.setattr(wiring_module, "_STATE_FRESH_SECONDS", 0)
    monkeypatch.setattr(wiring_module, "SETTINGS_FRESH_SECONDS", 0)
    monkeypatch.setattr(replicas, "SETTINGS_FRESH_SECONDS", 0)
    wiring, window = Wiring(store, Endpoints()), replicas.Windows(store, factor=1)
    wired, narrow = await wiring.audit(audit.id), await window(audit.id)
    assert await wiring.audit(audit.id) is wired
    await store.replace_audit(audit.model_copy(update={"concurrency": 2 * audit.concurrency}))
    assert (await wiring.audit(audit.id)).audit.concurrency == 2 * audit.concurrency
    assert await window(audit.id) == 2 * narrow
