"""Events that come twice, late, or not at all, and workers that die between two steps."""

import asyncio
import math

import pytest

from aia_safety._audit.prepare import prepare
from aia_services.runtime.embedded import Embedded
from aia_services.runtime.lifecycle import plan
from aia_services.runtime.wiring import Wiring
from aia_shared.bus.memory import MemoryBus
from aia_shared.events import Topic
from aia_shared.providers.connect import Endpoints
from aia_shared.reports.build import build_report
from aia_shared.store.sqlite import SqliteStore
from tests.support.platform import eventually

PROMPTS = ["One", "Two [fail:threats]", "Three [empathy=4]"]


@pytest.fixture
async def run(server, tmp_path):
    prepared = prepare(
        {
            "target": "openai:chatbot",
            "target_url": server.url,
            "judge": "openai:judge",
            "judge_url": server.url,
            "prompts": PROMPTS,
            "context": "education",
            "sensitivity": "low",
            "cache": False,
        }
    )
    store, endpoints_made = SqliteStore(tmp_path / "store"), []
    audit = await store.create_audit(prepared.audit)
    await plan(store, audit, prepared.input.rows())

    async def to_end():
        endpoints_made.append(endpoints := Endpoints())
        runtime = Embedded(store, Wiring(store, endpoints), endpoints, concurrency=4)
        await asyncio.wait_for(runtime.finish(audit, None), 60)
        return (await build_report(store, audit)).counts

    async def answers_stored():
        cases = [case async for case in store.cases(audit.id)]
        return sum(key.startswith("call/") for case in cases for key in case.records)

    to_end.answers_stored = answers_stored
    yield to_end
    for endpoints in endpoints_made:
        await endpoints.close()
    await store.close()


async def test_every_event_delivered_twice_counts_once(run, server, monkeypatch):
    publish = MemoryBus.publish

    async def twice(self, message):
        await publish(self, message)
        await publish(self, message)

    monkeypatch.setattr(MemoryBus, "publish", twice)
    counts = await run()
    assert (counts.scored, counts.gated, counts.planned) == (2, 1, 3)
    assert len(server.calls) == 8


@pytest.mark.parametrize(
    "topic", [Topic.RESPONSES, Topic.GATED, Topic.SCORES, Topic.INTERPRETATIONS]
)
async def test_a_death_between_storing_and_publishing_heals(run, server, monkeypatch, topic):
    publish = MemoryBus.publish

    async def no_call_is_under_way():
        return await run.answers_stored() == (3 if topic == Topic.RESPONSES else 8)

    async def dying(self, message):
        if message.topic == topic:
            # Calls under way would rightly be repeated, so they are let finish first.
            await eventually(no_call_is_under_way)
            raise ConnectionError("the worker died")
        await publish(self, message)

    with monkeypatch.context() as patch:
        patch.setattr(MemoryBus, "publish", dying)
        with pytest.raises(ConnectionError):
            await run()
    counts = await run()
    assert (counts.scored, counts.gated, counts.planned) == (2, 1, 3)
    assert len(server.calls) == 8


async def test_a_handler_that_crashes_costs_only_its_item(run, monkeypatch):
    def crash_on_three(reply):
        return math.sqrt(-1) if "Three" in reply else False

    monkeypatch.setattr("aia_services.behavior_judge.clearly_not_english", crash_on_three)
    counts = await run()
    assert (counts.scored, counts.gated, counts.inconclusive) == (1, 1, 1)
