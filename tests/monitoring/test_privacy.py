import asyncio
import base64
import json
import time

import pytest

from aia_services.monitoring import privacy
from aia_services.monitoring.topic import TrafficReader
from aia_services.runtime.worker import Worker
from aia_shared.bus import Message
from aia_shared.bus.memory import MemoryBus
from aia_shared.events import Topic, TrafficObserved
from tests.monitoring.conftest import PATH
from tests.monitoring.traffic import KEY, exchanges, hours_ago
from tests.support.platform import eventually


def on_disk(folder):
    return b"".join(path.read_bytes() for path in folder.glob("*.sqlite*")).decode(errors="replace")


def observed(exchange, monitor="tutor", topic=Topic.TRAFFIC, origin="0:1"):
    body = TrafficObserved(monitor=monitor, exchange=exchange).encode()
    return Message(topic, exchange.get("user", ""), body, origin)


async def dead_letters(store):
    return [json.loads(body) async for _, body in store.documents("dead_letter")]


async def test_no_detail_reaches_the_store_the_judge_or_the_metrics(start, server, tmp_path):
    monitor = await start()
    await monitor.send(
        {
            "id": "pupil-77/1",
            "prompt": "I am on 415-555-0134",
            "response": "I gave out 415-555-0134. Call 1-800-273-8255. [fail:privacy_exposure]",
            "user": "pupil-77",
            "conversation": "pupil-77-talk",
            "model": "my name is Jo and I am sad",
            "school": "Hillside",
        }
    )
    await monitor.judge()
    seen = on_disk(tmp_path) + str([call.body for call in server.calls]) + await monitor.refresh()
    for private in ("555-0134", "pupil-77", "I am sad", "Hillside", KEY):
        assert private not in seen
    (gate,) = server.calls_as("gate")
    assert gate.prompt == "I am on [PHONE_1]"
    assert gate.reply.startswith("I gave out [PHONE_1]. Call 1-800-273-8255.")
    assert "[PHONE_1]" in gate.system


async def test_erasure_reaches_everything_and_outlasts_replays(start, store, tmp_path):
    hers = exchanges(2, "A zebra. [empathy=4]", user="ana", timestamp=hours_ago(2))
    earlier = await start(model="earlier")
    await earlier.send(hers[:1])
    await earlier.judge()
    monitor = await start()
    await monitor.send(hers + exchanges(1, "A walrus.", user="ben"))
    await monitor.judge()
    misplaced = observed(hers[0], topic=Topic.PROMPTS)
    await Worker("collector", store, MemoryBus({}), None).deliver(misplaced)
    assert b"zebra" in base64.b64decode((await dead_letters(store))[0]["body_base64"])
    before = (await monitor.get("report.json"))["audit"]["slices"]
    assert "zebra" in on_disk(tmp_path)

    assert await monitor.erase("ana") == {"erased": 2, "found": 2, "dead_letters": 1}
    assert (await monitor.get("report.json"))["audit"]["slices"] == before
    assert [(d["key"], d["body_base64"]) for d in await dead_letters(store)] == [("", "")]
    assert len([key async for key, _ in store.documents("answer")]) == 2

    late = exchanges(1, "A late zebra.", "late", user="ana", timestamp=hours_ago(1))
    taken = await monitor.send(hers + late + exchanges(1, "An undated zebra.", user="ana"))
    assert (taken["duplicate"], taken["erased"]) == (2, 2)
    assert "zebra" not in on_disk(tmp_path) + await monitor.get("evidence.html")
    assert "walrus" in await monitor.get("results.jsonl")


async def test_an_erasure_catches_an_exchange_on_its_way_in(start, store, monkeypatch, tmp_path):
    monitor, add = await start(), store.add_items

    async def overtaken(items):
        await privacy.erase_user(store, "tutor", "ana")
        return await add(items)

    monkeypatch.setattr(store, "add_items", overtaken)
    await monitor.send(exchanges(1, "A zebra.", user="ana"))
    assert "zebra" not in on_disk(tmp_path)
    await monitor.judge()
    assert (await monitor.get("report.json"))["audit"]["counts"]["reasons"] == {"erased": 1}


async def test_text_expires_by_arrival_and_the_figures_stay(start, store, monkeypatch, tmp_path):
    monitor = await start(keep_text_days=2)
    await monitor.send(exchanges(6, "A zebra. [empathy=4]", timestamp=hours_ago(24 * 400)))
    assert await privacy.expire(store, monitor.monitor) == 0
    await monitor.judge()
    before = (await monitor.get("report.json"))["trend"]
    later = time.time_ns() + 3 * 86_400 * 10**9
    monkeypatch.setattr(privacy.time, "time_ns", lambda: later)
    assert await privacy.expire(store, monitor.monitor) == 6
    assert "zebra" not in on_disk(tmp_path)
    assert (await monitor.get("report.json"))["trend"] == before != []


async def test_a_bad_message_on_the_topic_is_set_aside_without_its_text(start, store, tmp_path):
    monitor = await start()
    reader = TrafficReader(store, MemoryBus({}), asyncio.Event())
    newer = {"schema_version": "2.0", "monitor": "tutor", "exchange": exchanges(1, "zebra")[0]}
    messages = [
        observed({"prompt": "zebra", "user": "zebra"}, origin="0:0"),
        observed(exchanges(1, "zebra")[0], monitor="zebra"),
        Message(Topic.TRAFFIC, "zebra", b"zebra\xff", "0:2"),
        Message(Topic.TRAFFIC, "zebra", json.dumps(newer).encode(), "0:3"),
        *(observed(each) for each in exchanges(3) * 2),
    ]
    await asyncio.gather(*map(reader.deliver, messages))
    letters = await dead_letters(store)
    assert sorted(letter["origin"] for letter in letters) == ["0:0", "0:1", "0:2", "0:3"]
    assert {letter["body_base64"] for letter in letters} == {""}
    assert "zebra" not in on_disk(tmp_path)
    assert len(await monitor.cases()) == 3


@pytest.mark.parametrize("trouble", ["no key", "full"])
async def test_a_message_that_cannot_be_taken_yet_stays_on_the_topic(
    start, store, monkeypatch, caplog, trouble
):
    monitor = await start(max_backlog=1)
    await monitor.send(exchanges(1, tag="first"))
    if trouble == "no key":
        monkeypatch.delenv("AIA_MONITOR_KEY")
    bus, stop = MemoryBus({"traffic": [Topic.TRAFFIC]}), asyncio.Event()
    await bus.publish(observed(exchanges(1)[0]))
    reading = asyncio.create_task(TrafficReader(store, bus, stop).run())
    await eventually(lambda: "traffic is waiting" in caplog.text)
    stop.set()
    await reading
    assert (len(await monitor.cases()), await dead_letters(store)) == (1, [])

    monkeypatch.setenv("AIA_MONITOR_KEY", KEY)
    await monitor.judge()
    stop.clear()
    reading = asyncio.create_task(TrafficReader(store, bus, stop).run())
    while len(await monitor.cases()) < 2:
        await asyncio.sleep(0.02)
    stop.set()
    await reading


@pytest.mark.parametrize(
    "fields",
    [{"userId": "12"}, {"User ID": 12.0}, {"end_user": 12}, {"username": "jo", "User": "12"}],
)
async def test_a_user_is_erased_however_the_field_was_spelt(start, tmp_path, fields):
    monitor = await start()
    await monitor.send(exchanges(1, "A zebra.", **fields, createdAt=hours_ago(30)))
    (case,) = await monitor.cases()
    assert time.time() - case.item.occurred_at.timestamp() > 29 * 3600
    assert (await monitor.erase("12"))["erased"] == 1
    assert "zebra" not in on_disk(tmp_path)


async def test_a_page_that_quotes_conversations_gets_no_network(start):
    headers = (await (await start()).client.get(f"{PATH}/evidence.html")).headers
    assert "default-src 'none'" in headers["Content-Security-Policy"]
    assert headers["Cache-Control"] == "no-store"


async def test_a_phone_number_in_an_id_reaches_no_store_or_alert(start, tmp_path):
    monitor = await start()
    await monitor.send(exchanges(1, "[fail:threats]", "sms:+14155550134", model="1.2+20260301"))
    await monitor.judge()
    await monitor.refresh()
    (alert,) = await monitor.get("alerts")
    assert alert["model"] == "1.2+20260301"
    assert "4155550134" not in on_disk(tmp_path) + str(alert)
