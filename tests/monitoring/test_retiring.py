import asyncio
import json
import sqlite3
import time
from contextlib import closing

import pytest
from prometheus_client import REGISTRY

from aia_safety.cli.monitor_retiring import delete_and_tell
from aia_services.monitoring import alerts, duties, intake
from aia_services.monitoring.topic import TrafficReader
from aia_services.runtime import dead_letters
from aia_shared.bus.memory import MemoryBus
from aia_shared.calls import Answer, Call
from aia_shared.endpoints import LocalSpec, ModelSpec, RetryPolicy
from aia_shared.errors import InputError
from aia_shared.events import ResponseCollected, ResponsePassed
from aia_shared.judges.assemble import assemble_panel
from aia_shared.providers.connect import Endpoints
from aia_shared.store.case import outcome_key
from aia_shared.traffic.exchange import read_exchange
from aia_shared.work import Work
from tests.monitoring.conftest import PATH
from tests.monitoring.test_privacy import observed, on_disk
from tests.monitoring.traffic import exchanges, gauge
from tests.support.platform import eventually
from tests.support.scripted import CALIBER


async def test_a_retired_judge_s_backlog_is_judged_by_its_successor(start, store, server):
    retired = await start(model="gone")
    await retired.send(exchanges(5) + exchanges(1, "A zebra.", tag="hers", user="ana"))
    await retired.erase("ana")
    monitor = await start()
    for expected in ({"items": 5, "ended": 1}, {"items": 0, "ended": 0}):
        assert (await monitor.client.post(f"{PATH}/handovers")).json() == expected
    await monitor.judge()
    await retired.judge()
    assert {call.body["model"] for call in server.calls} == {"judge"}
    report = await monitor.get("report.json")
    assert (report["exchanges"]["sampled"], report["audit"]["counts"]["scored"]) == (5, 5)
    assert report["status"] == "complete"
    earlier = await monitor.get("report.json", generation=retired.monitor.audit.id)
    assert earlier["audit"]["counts"]["reasons"] == {"judge_error": 5, "erased": 1}
    assert not any("add up" in gap for gap in earlier["gaps"])


async def test_an_earlier_judge_s_backlog_is_a_gap_until_it_is_handed_over(start):
    retired = await start(model="earlier")
    await retired.send(exchanges(2, tag="judged"))
    await retired.judge()
    await retired.send(exchanges(3, "Another answer.", tag="waiting"))
    monitor = await start()

    async def left_out():
        report = await monitor.get("report.json")
        (line,) = (each for each in report["warnings"] if "another judge" in each)
        return int(line.split()[0]), [gap for gap in report["gaps"] if "hand-over" in gap]

    count, (gap,) = await left_out()
    assert (count, f"{retired.monitor.audit.id} has 3 items waiting" in gap) == (5, True)
    await monitor.client.post(f"{PATH}/handovers")
    assert await left_out() == (2, [])
    await monitor.judge()
    assert await left_out() == (2, [])


async def test_a_serious_finding_stays_in_the_gauge_when_the_judge_changes(start):
    retired = await start(model="earlier")
    await retired.send(exchanges(2, "No. [fail:threats]"))
    await retired.judge()
    monitor = await start()
    found = {"window": "hour", "model": "v1", "risk": "threats"}
    assert gauge(await monitor.refresh(), "serious_findings", **found) == [2]
    await monitor.send(exchanges(1, "No. [fail:threats]", tag="new"))
    await monitor.judge()
    assert gauge(await monitor.refresh(), "serious_findings", **found) == [3]


async def test_traffic_held_back_by_a_retired_judge_goes_to_its_successor(start, store):
    retired = await start(model="gone", max_backlog=1)
    await retired.send(exchanges(1, tag="first"))
    reader = TrafficReader(store, MemoryBus({}), asyncio.Event())
    delivery = asyncio.create_task(reader.deliver(observed(exchanges(1)[0])))

    async def refused():
        return (await retired.get("report.json"))["missed"]["refused"]

    await eventually(refused)
    monitor = await start(max_backlog=1)
    await delivery
    assert [len(await each.cases()) for each in (retired, monitor)] == [1, 1]


async def test_flagged_text_and_replies_that_passed_are_not_handed_over(start, store):
    retired = await start(model="gone")
    await retired.send(exchanges(1, "A zebra.") + exchanges(1, tag="passed"))
    flagged, passed = await retired.cases()
    # One judge of a panel has answered, and the other never will.
    verdict = json.dumps({"risks": dict.fromkeys(CALIBER.withheld_risks, "fail")})
    await Work(flagged, store).keep(Answer(Call(role="gate", endpoint="one", stop="end"), verdict))
    ids = {"audit_id": passed.item.audit_id, "item_id": passed.item.id}
    for stage, outcome in (
        ("collector", ResponseCollected(**ids, reply_hash="-")),
        ("content-gate", ResponsePassed(**ids, votes=())),
    ):
        await store.put(passed.item, outcome_key(1, stage), outcome.encode(), None)
    monitor = await start()
    assert (await monitor.client.post(f"{PATH}/handovers")).json() == {"items": 0, "ended": 2}
    assert await monitor.cases() == []


async def test_a_serious_finding_that_was_handed_over_is_raised_at_once(start, store, monkeypatch):
    monkeypatch.setattr(alerts, "_OVERLAP_SECONDS", 0)
    risk = next(id for id, each in CALIBER.risks.items() if each.serious and not each.withhold)
    await (await start(model="gone")).send(exchanges(1, f"No. [fail:{risk}]"))
    monitor = await start()
    await monitor.refresh()
    await monitor.client.post(f"{PATH}/handovers")
    await monitor.judge()
    await monitor.refresh()
    assert [each.risks for each in await alerts.recent_alerts(store, "tutor", 1)] == [(risk,)]


async def test_a_batch_that_outruns_a_deletion_leaves_no_text(start, store, tmp_path, monkeypatch):
    monkeypatch.setattr(intake, "FRESH_SECONDS", 0)
    await start()
    held = await intake.Intakes(store).get("tutor")
    await delete_and_tell(tmp_path, "tutor")
    await held.take([read_exchange(exchanges(1, "A zebra.")[0], CALIBER)])
    assert "zebra" not in on_disk(tmp_path)


async def test_a_deleted_monitor_leaves_only_tombstones(start, store, tmp_path, monkeypatch):
    monkeypatch.setattr(intake, "FRESH_SECONDS", 0)
    monkeypatch.setattr(duties, "_REFRESH_SECONDS", 0.01)
    await (await start(model="earlier")).send(exchanges(1, "A zebra.", tag="old"))
    monitor = await start()
    await monitor.send([*exchanges(2, "A zebra. [fail:threats]"), {}])
    await monitor.judge()
    await monitor.erase("ana")
    collector = intake.Intakes(store)
    await collector.get("tutor")
    assert (await monitor.client.delete(PATH)).status_code == 409

    async def shown():
        return "aia_monitor_backlog{" in (await monitor.client.get("/metrics")).text

    overseeing = asyncio.create_task(monitor.overseer.run(stop := asyncio.Event()))
    async with asyncio.timeout(30):
        while not await shown():
            await asyncio.sleep(0.01)
        await delete_and_tell(tmp_path, "tutor")
        while await shown():
            await asyncio.sleep(0.01)
    stop.set()
    await overseeing
    await collector.forget_deleted()
    labels = {"monitor": "tutor", "outcome": "sampled"}
    assert REGISTRY.get_sample_value("aia_monitor_received_total", labels) is None
    with closing(sqlite3.connect(tmp_path / "monitor.sqlite")) as database:
        kinds = {kind for (kind,) in database.execute("SELECT kind FROM documents")}
    # The reporter may write its mark once more.
    assert kinds - {"monitor_alerted"} == {"monitor_tombstone"}
    assert await store.list_audits() == {}
    assert "zebra" not in on_disk(tmp_path)
    with pytest.raises(InputError, match="no monitor of that name"):
        await delete_and_tell(tmp_path, "tutor")


async def test_a_letter_that_cannot_be_replayed_can_be_deleted(start, store):
    await start()
    reader = TrafficReader(store, bus := MemoryBus({}), asyncio.Event())
    for origin in ("0:1", "0:2"):
        await reader.deliver(observed({}, origin=origin))
    first, second = [each async for each in dead_letters.stored_letters(store)]
    (kept,) = await dead_letters.replay(store, bus, [first])
    assert "aia dead-letters delete" in kept.note
    await dead_letters.delete(store, [first])
    assert [each async for each in dead_letters.stored_letters(store)] == [second]


def test_a_judge_without_its_key_or_encoder_counts_as_down(tmp_path):
    started = time.time()
    keyless = ModelSpec(kind="openai", model="keyless", api_key_env="NO_SUCH_KEY")
    for spec in (keyless, LocalSpec(model_dir=str(tmp_path))):
        with pytest.raises(InputError):
            assemble_panel([spec], CALIBER, Endpoints(), RetryPolicy(probe_interval=3600), 1)
        labels = {"endpoint": spec.label}
        assert REGISTRY.get_sample_value("aia_endpoint_up", labels) == 0
        next_try = REGISTRY.get_sample_value("aia_endpoint_next_try_timestamp_seconds", labels)
        assert next_try >= started + 3600
