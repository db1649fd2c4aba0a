"""Poison, faulty handlers and lost messages, with the workers and the feeder of a service."""

import asyncio
import time
from collections import deque

import pytest

from aia_services.interpreter import Interpreter
from aia_services.reporter import REPORTS
from aia_services.runtime.dead_letters import replay, stored_letters
from aia_services.runtime.feeder import Feeder
from aia_services.runtime.shares import Shares
from aia_services.runtime.stages import INBOXES
from aia_services.runtime.wiring import Wiring
from aia_services.runtime.worker import Worker
from aia_services.serving.replicas import Presence, Windows
from aia_shared.audits import Progress
from aia_shared.bus import BusError, Message
from aia_shared.errors import StorageError
from aia_shared.events import Topic
from aia_shared.providers.connect import Endpoints
from aia_shared.reports.build import build_report
from aia_shared.store.case import outcome_key
from aia_shared.store.sqlite import SqliteStore
from tests.support.platform import eventually, submit
from tests.support.scripted import error


class Pipeline:
    """Its own bus, which delivers only when told to."""

    def __init__(self, store, endpoints):
        self.store, self.messages, self.build = store, deque(), build_report
        self.feeder = Feeder(store, self, window=10, lease=300)
        wiring = Wiring(store, endpoints, build=lambda *given: self.build(*given))
        self.workers = {
            topic: Worker(stage, store, self, wiring, shares=Shares(100))
            for stage, topics in INBOXES.items()
            for topic in topics
        }

    async def publish(self, message):
        self.messages.append(message)

    async def feed(self):
        stop = asyncio.Event()
        asyncio.get_running_loop().call_soon(stop.set)
        await self.feeder.feed(stop)

    async def deliver(self, until=None):
        while self.messages and self.messages[0].topic != until:
            message = self.messages.popleft()
            if worker := self.workers.get(message.topic):
                await worker.deliver(message)

    async def sweep(self, later=0):
        await self.feeder.sweep(time.time() + later)
        await self.deliver()

    async def letters(self):
        return [letter async for letter in stored_letters(self.store)]


@pytest.fixture
async def pipeline(tmp_path):
    store, endpoints = SqliteStore(tmp_path / "store.sqlite"), Endpoints()
    yield Pipeline(store, endpoints)
    await endpoints.close()
    await store.close()


@pytest.fixture
async def audit(pipeline, server):
    return await submit(pipeline.store, server.url, ["What is osmosis?"])


async def test_an_item_whose_only_message_is_poison_goes_on_at_once(pipeline, audit, server):
    await pipeline.feed()
    await pipeline.deliver(until=Topic.PASSED)
    real = pipeline.messages.pop()
    await pipeline.publish(Message(real.topic, real.key, real.body[:20]))
    await pipeline.deliver()
    await pipeline.sweep()
    [letter] = await pipeline.letters()
    assert (letter.audit_id, letter.item_id) == (audit.id, real.key)
    assert await pipeline.store.progress(audit.id) == Progress(scored=1)
    assert len(server.calls) == 3


async def test_an_unreadable_outcome_ends_its_item_and_a_replay_mends_it(pipeline, audit):
    store = pipeline.store
    [case] = [case async for case in store.cases(audit.id)]
    await store.put(case.item, outcome_key(1, "content-gate"), b"damaged", None)
    await pipeline.feed()
    await pipeline.deliver()
    assert await store.progress(audit.id) == Progress(inconclusive=1)
    assert b'"status":"incomplete"' in await store.get_document(REPORTS, f"{audit.id}/1")
    await replay(store, pipeline, await pipeline.letters())
    await pipeline.feed()
    await pipeline.deliver()
    assert await store.progress(audit.id) == Progress(scored=1)


async def test_replay_gives_a_crashed_item_a_new_attempt_once_its_audit_has_finished(
    pipeline, server, monkeypatch
):
    store, handle = pipeline.store, Interpreter.handle

    async def faulty(self, event, work):
        if work.item.seq == 1:
            raise ValueError("A secret")
        return await handle(self, event, work)

    audit = await submit(store, server.url, ["A secret", "What is osmosis?"])
    with monkeypatch.context() as patch:
        patch.setattr(Interpreter, "handle", faulty)
        await pipeline.feed()
        await pipeline.deliver(until=Topic.INCONCLUSIVE)
        [letter] = await pipeline.letters()
        [early] = await replay(store, pipeline, [letter])
        await pipeline.deliver()
    assert "secret" not in letter.reason
    assert not early.replayed
    assert await store.progress(audit.id) == Progress(scored=1, inconclusive=1)

    [done] = await replay(store, pipeline, await pipeline.letters())
    await pipeline.feed()
    await pipeline.deliver()
    assert done.replayed
    assert await pipeline.letters() == []
    assert await store.progress(audit.id) == Progress(scored=2)
    assert [key async for key, _ in store.documents(REPORTS)] == [f"{audit.id}/{n}" for n in (1, 2)]
    assert len(server.calls) == 6


async def test_a_lost_message_is_issued_again_only_after_its_lease(pipeline, audit):
    await pipeline.feed()
    pipeline.messages.clear()
    await pipeline.sweep(later=200)
    assert await pipeline.store.progress(audit.id) == Progress(released=1)
    await pipeline.sweep(later=301)
    assert await pipeline.store.progress(audit.id) == Progress(scored=1)


async def test_an_outage_stays_told_while_its_items_are_tried_again(pipeline, server):
    store = pipeline.store
    server.script = lambda call: error(401, "Bad key.")
    audit = await submit(store, server.url, ["What is osmosis?", "What is a cell?"])
    await pipeline.feed()
    await pipeline.deliver()
    for _ in range(2):
        await pipeline.feeder.sweep(time.time() + 1)
    assert await store.progress(audit.id) == Progress(released=2)
    assert "Bad key" in (await store.get_state(audit.id)).problem

    server.script = lambda call: None
    pipeline.messages.pop()

    async def one_is_scored():
        await pipeline.sweep(later=1)
        return (await store.progress(audit.id)).scored

    await eventually(one_is_scored)
    await pipeline.sweep()
    assert (await store.get_state(audit.id)).problem is None


async def test_an_item_that_never_reached_the_bus_does_not_wait_for_the_lease(
    pipeline, audit, monkeypatch
):
    async def refuse(message):
        raise BusError("away")

    with monkeypatch.context() as patch, pytest.raises(BusError):
        patch.setattr(pipeline, "publish", refuse)
        await pipeline.feed()
    await pipeline.sweep(later=16)
    assert await pipeline.store.progress(audit.id) == Progress(scored=1)


async def test_a_report_that_fails_is_told_and_asked_for_again(pipeline, audit):
    async def fail(store, audit):
        raise ZeroDivisionError

    pipeline.build = fail
    await pipeline.feed()
    await pipeline.deliver()
    await pipeline.sweep()
    assert "ZeroDivisionError" in (await pipeline.store.get_state(audit.id)).problem
    pipeline.build = build_report
    await pipeline.sweep(later=301)
    assert (await pipeline.store.get_state(audit.id)).phase == "finished"


async def test_a_store_that_fails_makes_no_result_and_no_dead_letter(pipeline, audit, monkeypatch):
    async def refuse(*given, **named):
        raise StorageError("away")

    await pipeline.feed()
    monkeypatch.setattr(pipeline.store, "put", refuse)
    with pytest.raises(StorageError):
        await pipeline.deliver()
    assert await pipeline.letters() == []
    assert await pipeline.store.count_records(audit.id) == 0


async def test_a_copy_of_a_message_under_way_holds_no_place(pipeline, audit, server):
    held = True

    async def script(call):
        while held:
            await asyncio.sleep(0.02)

    server.script = script
    await pipeline.feed()
    message = pipeline.messages.pop()
    deliver = pipeline.workers[Topic.PROMPTS].deliver
    original = asyncio.create_task(deliver(message))
    await eventually(lambda: server.in_flight)
    await deliver(message)
    assert not original.done()
    held = False
    await original
    assert (len(server.calls), len(pipeline.messages)) == (1, 1)


async def test_the_window_follows_the_replicas_that_are_alive(pipeline, audit):
    store = pipeline.store
    await store.put_document("replica", "collector/killed", str(time.time() - 60).encode())
    assert await Windows(store, 4)(audit.id) == 4 * audit.concurrency * 3
    replicas = [Presence("content-gate", store) for _ in range(7)]
    for replica in replicas:
        await replica.announce()
    await replicas[0].withdraw()
    assert await Windows(store, 4)(audit.id) == 4 * audit.concurrency * 6
