"""The five services as processes, on real Kafka and MongoDB."""

import asyncio
import base64
import json
import os
import signal

import pytest
from prometheus_client.parser import text_string_to_metric_families

import aia_safety
from aia_services.reporter import REPORTS, report_key
from aia_services.runtime.dead_letters import stored_letters
from aia_services.serving import open_bus, open_store
from aia_shared.audits import AuditState
from aia_shared.bus import Message
from aia_shared.events import Topic
from aia_shared.reports.build import write_folder
from benchmarks.chaos.endpoints import rows
from tests.support.platform import audit_options, eventually, finished, submit
from tests.support.running import aia, free_port, read_report, read_results
from tests.support.scripted import ScriptedServer
from tools.platform import SERVICES, Platform


@pytest.fixture(scope="module")
def platform(kafka_address, mongo_url, tmp_path_factory):
    settings = {"AIA_IN_FLIGHT": "64", "AIA_LOG_LEVEL": "debug", "AIA_KAFKA_PARTITIONS": "4"}
    with Platform(tmp_path_factory.mktemp("logs"), kafka_address, mongo_url, settings) as platform:
        for _ in range(2):
            done = aia("serve", "setup", env=os.environ | platform.environment)
            assert done.returncode == 0, done.stderr
        platform.start_all(*SERVICES, "reporter")
        yield platform
    platform.delete_data()


@pytest.fixture
async def store(platform):
    async with open_store(platform.settings) as store:
        yield store
        for audit_id in await store.list_audits():
            await store.delete_audit(audit_id)


def questions(count, about="osmosis"):
    return [f"Question {number} about {about}?" for number in range(count)]


def metric(platform, service, name, **labels):
    values = [
        sample.value
        for family in text_string_to_metric_families(
            platform.running(service)[0].get("/metrics")[1]
        )
        for sample in family.samples
        if sample.name == name and labels.items() <= sample.labels.items()
    ]
    return sum(values) if values else None


async def test_one_audit_gives_the_same_figures_in_both_runtimes(platform, store, server, tmp_path):
    def script(call):
        if call.role == "behaviors" and "[prose]" in call.prompt:
            return "No verdict."
        return "" if call.role == "target" and "[empty]" in call.prompt else None

    server.script = script
    here, there = tmp_path / "embedded", tmp_path / "platform"
    await asyncio.to_thread(aia_safety.audit, **audit_options(server.url, rows(100), out=here))
    calls = len(server.calls)
    audit = await submit(store, server.url, rows(100))
    progress = await finished(store, audit)
    there.mkdir()
    await write_folder(store, audit, there)

    assert (progress.scored, progress.gated, progress.inconclusive) == (88, 10, 2)
    assert read_results(there) == read_results(here)
    [(key, stored)] = [each async for each in store.documents(REPORTS, audit.id)]
    assert key == report_key(audit.id, 1)
    assert json.loads(stored)["counts"] == read_report(here)["counts"]
    assert without_times(read_report(there)) == without_times(read_report(here))
    assert len(server.calls) == 2 * calls

    judged = {"stage": "behavior-judge", "judge": "openai:judge"}
    assert metric(platform, "behavior-judge", "aia_judge_latency_seconds_count", **judged) >= 89
    assert metric(platform, "behavior-judge", "aia_judge_parse_failures_total", **judged) >= 1
    assert metric(platform, "collector", "aia_outcomes_total", reason="empty_reply") == 1
    await eventually(lambda: metric(platform, "content-gate", "aia_consumer_lag") == 0)

    logs = "".join(replica.log.read_text() for replica in platform.replicas)
    lines = [json.loads(line) for line in logs.splitlines()]
    items = {x["item_id"] for x in lines if x.get("audit_id") == audit.id and "service" in x}
    assert items == {result["item_id"] for result in read_results(there)}
    assert "Chaos question" not in logs


def without_times(value):
    if isinstance(value, dict):
        kept = (key for key in value if not key.endswith(("_at", "seconds")))
        return {key: without_times(value[key]) for key in kept}
    return [without_times(each) for each in value] if isinstance(value, list) else value


async def test_a_small_audit_is_not_starved_behind_a_huge_one(store, server):
    server.script = lambda call: asyncio.sleep(0.05)
    huge = await submit(store, server.url, questions(5000), concurrency=2)
    await eventually(lambda: len(server.calls) > 30)
    small = await submit(store, server.url, questions(10, "cells"), concurrency=2)
    assert (await finished(store, small)).scored == 10
    assert 0 < (await store.progress(huge.id)).done < 500


async def test_dead_and_hanging_targets_stall_no_other_audit_and_resume(platform, store, server):
    port, answering = free_port(), False
    hanging = ScriptedServer()

    async def hang(call):
        while not answering:
            await asyncio.sleep(0.05)

    hanging.script = hang
    try:
        dead_url = f"http://127.0.0.1:{port}/v1"
        dead = await submit(store, server.url, questions(20), target_url=dead_url)
        # Its window is wider than all the places of the collector.
        stuck = await submit(store, server.url, questions(100), target_url=hanging.url)
        await eventually(lambda: hanging.in_flight == 8)
        healthy = await submit(store, server.url, questions(20))
        assert (await finished(store, healthy)).scored == 20
        assert (await store.progress(dead.id)).done == (await store.progress(stuck.id)).done == 0

        async def says_why():
            return "is unavailable" in ((await store.get_state(dead.id)).problem or "")

        await eventually(says_why)
        await eventually(lambda: (metric(platform, "reporter", "aia_items_waiting") or 0) > 100)
        answering, revived = True, ScriptedServer(port)
        try:
            assert (await finished(store, dead)).scored == 20
            assert (await finished(store, stuck)).scored == 100
        finally:
            revived.close()
        assert len(hanging.calls) == 100
    finally:
        hanging.close()


async def test_cancelling_stops_the_calls_that_were_lined_up(store, server):
    held = True

    async def script(call):
        while held:
            await asyncio.sleep(0.05)

    server.script = script
    audit = await submit(store, server.url, questions(24), concurrency=2)
    await eventually(lambda: server.in_flight == 2)
    await store.swap_state(audit.id, AuditState(phase="running"), AuditState(phase="cancelled"))
    await asyncio.sleep(1.2)  # A service may go by a state that is a second old.
    held = False

    async def all_parked():
        return (await store.progress(audit.id)).parked == 24

    await eventually(all_parked)
    assert len(server.calls) <= 4


async def test_sigterm_finishes_the_calls_under_way_and_none_is_repeated(platform, store, server):
    [collector], held = platform.running("collector"), True

    async def script(call):
        while held:
            await asyncio.sleep(0.05)

    server.script = script
    audit = await submit(store, server.url, questions(30))
    await eventually(lambda: server.in_flight == 8)
    collector.send(signal.SIGTERM)
    await eventually(lambda: "draining" in collector.log.read_text())
    assert [collector.get(path)[0] for path in ("/readyz", "/healthz")] == [503, 200]
    held = False
    await eventually(lambda: not collector.running)
    assert (collector.exit_code, len(server.calls_as("target"))) == (0, 8)
    await asyncio.to_thread(platform.start, "collector")
    assert (await finished(store, audit)).scored == 30
    assert len(server.calls) == 90


async def test_dead_letters_are_listed_and_replayed_with_their_bytes(platform, store):
    def command(*arguments):
        return aia("dead-letters", *arguments, env=os.environ | platform.environment)

    async def letters():
        return [letter async for letter in stored_letters(store)]

    poison = b"\xff" * 900_000
    async with open_bus(platform.settings) as bus:
        await bus.publish(Message(Topic.SCORES, "\x1b[31m", poison))
    [letter] = await eventually(letters)
    shown = json.loads(command("list", "--json", "--stage", "interpreter").stdout)
    assert base64.b64decode(shown["body_base64"]) == poison
    assert shown["origin"].startswith(f"{platform.settings.topic_prefix}.scores.v1[")
    assert letter.reason in command("list").stdout
    await eventually(lambda: metric(platform, "reporter", "aia_dead_letters_stored") == 1)

    refused = command("replay", letter.id, "nobody")
    assert (refused.returncode, await letters()) == (2, [letter])
    assert "no dead letter nobody" in refused.stderr
    assert command("replay", letter.id).returncode == 0
    [again] = await eventually(letters)
    assert again.origin != letter.origin
    assert again.body_base64 == letter.body_base64
    assert metric(platform, "interpreter", "aia_service_reconnects_total") == 0
