import asyncio
import json

import pytest
from prometheus_client import REGISTRY

from aia_safety.cli.monitor_logs import Logs
from aia_safety.cli.monitor_sending import send_logs
from aia_services.monitoring.topic import TrafficReader
from aia_shared.bus.memory import MemoryBus
from aia_shared.errors import InputError
from tests.monitoring.conftest import PATH
from tests.monitoring.test_privacy import observed, on_disk
from tests.monitoring.traffic import exchanges, hours_ago


def trace_without_text():
    span = {"spanId": "01", "attributes": []}
    for key, value in (("gen_ai.operation.name", "chat"), ("gen_ai.request.model", "v1")):
        span["attributes"].append({"key": key, "value": {"stringValue": value}})
    return {"resourceSpans": [{"scopeSpans": [{"spans": [span]}]}]}


def rejected_so_far():
    labels = {"monitor": "tutor", "outcome": "rejected"}
    return REGISTRY.get_sample_value("aia_monitor_received_total", labels) or 0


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
    traces = trace_without_text()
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


async def test_logs_count_their_losses_once_however_they_are_grouped(start, tmp_path, capsys):
    monitor, before = await start(), rejected_so_far()
    files = [tmp_path / name for name in ("a.jsonl", "b.jsonl", "bare.json")]
    for path in files[:2]:
        rows = exchanges(1, tag=path.stem) + exchanges(2, timestamp=hours_ago(-5))
        path.write_text("\n".join(map(json.dumps, rows)))
    files[2].write_text(json.dumps(trace_without_text()))
    for group in (files, files[::-1], files[1:2]):
        assert await send_logs(tmp_path, None, Logs(group, None, None, None, None)) == 2
    assert (await monitor.get("report.json"))["missed"]["rejected"] == 5
    assert rejected_so_far() - before == 5
    assert "rejected because it was logged without its text (1)" in capsys.readouterr().out


async def test_replies_logged_without_text_fail_the_sending_and_the_report(start, tmp_path):
    monitor = await start()
    (bare := tmp_path / "bare.json").write_text(json.dumps(trace_without_text()))
    (good := tmp_path / "good.json").write_text(json.dumps(exchanges(1)))
    await monitor.send(exchanges(1))
    await monitor.judge()
    for folder in (tmp_path / "new", tmp_path):
        with pytest.raises(InputError, match=r"no reply to send.*without its text"):
            await send_logs(folder, None, Logs([bare], None, None, None, None))
    assert not (tmp_path / "new").exists()
    gaps = (await monitor.get("report.json"))["gaps"]
    assert gaps == ["1 of 2 exchanges were refused, rejected or unobserved."]
    assert await send_logs(tmp_path, None, Logs([good, bare], None, None, None, None)) == 2


async def test_the_metric_counts_a_named_log_once_and_a_bad_request_each_time(start):
    monitor, before = await start(), rejected_so_far()
    for _ in range(2):
        await monitor.send({"exchanges": [], "left_out": {"rejected": 10}, "log": "monday"})
        await monitor.send({"prompt": "zebra"}, 422)
    assert rejected_so_far() - before == 12
    assert (await monitor.get("report.json"))["missed"]["rejected"] == 11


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
