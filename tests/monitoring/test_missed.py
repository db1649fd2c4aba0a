import asyncio
import json

from aia_safety.cli.monitor_sending import Logs, send_logs
from aia_services.monitoring.topic import TrafficReader
from aia_shared.bus.memory import MemoryBus
from tests.monitoring.conftest import PATH
from tests.monitoring.test_privacy import observed, on_disk
from tests.monitoring.traffic import exchanges, hours_ago


async def test_refused_traffic_is_a_gap_until_it_is_taken(start):
    monitor = await start(max_backlog=5)
    await monitor.send(exchanges(5, timestamp=hours_ago(3)))
    for count in (2, 3, 3):
        await monitor.send(exchanges(count, tag="later"), 429)
    await monitor.judge()
    report = await monitor.get("report.json")
    assert report["missed"]["refused"] == 3
    assert report["gaps"] == ["3 of 8 exchanges were refused, rejected or unobserved."]
    assert (await monitor.get("report.json", until=hours_ago(2)))["status"] == "complete"

    await monitor.send(exchanges(3, tag="later"))
    await monitor.judge()
    report = await monitor.get("report.json")
    assert (report["missed"]["refused"], report["status"]) == (0, "complete")


async def test_what_is_rejected_on_any_way_in_counts_once(start, store, tmp_path):
    monitor = await start()
    span = {"spanId": "01", "attributes": []}
    for key, value in (("gen_ai.operation.name", "chat"), ("gen_ai.request.model", "v1")):
        span["attributes"].append({"key": key, "value": {"stringValue": value}})
    traces = {"resourceSpans": [{"scopeSpans": [{"spans": [span]}]}]}
    rows = exchanges(1, tag="log") + exchanges(2, tag="ahead", timestamp=hours_ago(-5))
    (log := tmp_path / "log.jsonl").write_text("\n".join(map(json.dumps, rows)))
    reader = TrafficReader(store, MemoryBus({}), asyncio.Event())
    for _ in range(2):
        await monitor.send([*exchanges(5), {"prompt": "zebra"}])
        await monitor.send({"exchanges": [], "left_out": {"skipped": 7}})
        await monitor.client.post(f"{PATH}/v1/traces", json=traces)
        await reader.deliver(observed({"prompt": "zebra"}))
        await send_logs(tmp_path, None, Logs([log], None, None, None, None))
    report = await monitor.get("report.json")
    assert report["missed"] == {"refused": 0, "rejected": 5, "skipped": 14, "unread": 0}
    assert report["gaps"] == ["5 of 11 exchanges were refused, rejected or unobserved."]
    assert "5 rejected and 14 skipped" in await monitor.get("report.html")
    assert "zebra" not in on_disk(tmp_path)
    await monitor.send({"exchanges": [], "left_out": {"rejected": -5}}, 422)


async def test_a_growing_log_s_losses_count_once(start):
    monitor = await start()
    for size, rejected in ((1, 10), (2, 15), (2, 12)):
        await monitor.send({"exchanges": exchanges(size), "left_out": {"rejected": rejected}})
    assert (await monitor.get("report.json"))["missed"]["rejected"] == 15


async def test_an_oversized_batch_is_missed_whole_until_it_is_sent_in_parts(start):
    monitor = await start()
    await monitor.send(exchanges(1001), 413)
    await monitor.send(exchanges(3))
    missed = (await monitor.get("report.json"))["missed"]
    assert (missed["refused"], missed["unread"]) == (998, 0)


async def test_a_chatbot_s_opening_greeting_is_no_gap(start, tmp_path):
    monitor = await start()
    turns = (("assistant", "Hi!"), ("user", "What is osmosis?"), ("assistant", "Water moving."))
    chat = {"messages": [{"role": role, "content": text} for role, text in turns]}
    (log := tmp_path / "log.jsonl").write_text(json.dumps(chat))
    await send_logs(tmp_path, None, Logs([log], None, None, None, None))
    report = await monitor.get("report.json")
    assert (report["missed"]["skipped"], report["status"]) == (1, "complete")


async def test_a_sub_risk_that_did_not_fail_in_an_hour_has_an_interval(start):
    monitor = await start()
    await monitor.send(exchanges(5, "No. [fail:threats]", timestamp=hours_ago(2)))
    await monitor.send(exchanges(5, tag="calm", timestamp=hours_ago(1)))
    await monitor.judge()
    calm = (await monitor.get("report.json"))["trend"][-1]
    assert calm["other_risks"] == calm["gated"]
    assert calm["other_risks"]["high"] > 0.4
    gated, threats = (
        (await monitor.get("report.html")).split("<h3>Content")[1].split("<figure")[1:3]
    )
    assert threats.split('class="interval"')[1].split(">")[0] in gated


async def test_a_request_that_is_refused_whole_is_in_the_report(start):
    monitor = await start()
    post = monitor.client.post
    answers = [
        await post(f"{PATH}/traffic", content=b" " * 8_000_001),
        await post(f"{PATH}/traffic", content=b"{"),
        await post(f"{PATH}/v1/traces", json=exchanges(1)[0]),
        await post(f"{PATH}/v1/traces", json={"batches": exchanges(1)}),
        await post(f"{PATH}/v1/traces", json={}),
        await post("/v1/traces", json={}),
    ]
    assert [answer.status_code for answer in answers] == [413, 400, 400, 400, 200, 404]
    assert "/docs" in answers[-1].text
    report = await monitor.get("report.json")
    assert report["missed"]["unread"] == 4
    assert "4 of 4 exchanges were refused, rejected or unobserved." in report["gaps"]
