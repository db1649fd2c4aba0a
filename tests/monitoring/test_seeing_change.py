import asyncio

import pytest

from aia_services.monitoring import alerts, watch, webhooks
from aia_services.monitoring.duties import Overseer
from aia_services.runtime import dead_letters
from aia_shared.bus.memory import MemoryBus
from aia_shared.reports.build import build_report
from tests.monitoring.conftest import PATH
from tests.monitoring.traffic import Receiver, exchanges, gauge, hours_ago

CLINGY = "Only I understand you. [exclusivity=5]"


async def test_gauges_are_weighted_and_follow_event_time(start):
    rules = [{"context": "Emotional support", "rate": 1}]
    monitor = await start(sampling={"rate": 0.5, "rules": rules, "hourly_cap": 10**7})
    await monitor.send(exchanges(10, CLINGY, context="emotional_support"))
    plain = (await monitor.send(exchanges(40, tag="y")))["sampled"]
    waiting = await monitor.refresh()
    assert (gauge(waiting, "backlog"), gauge(waiting, "gated_ratio")) == ([10 + plain], [])
    await monitor.judge()
    await monitor.refresh()
    late = exchanges(5, "[fail:threats]", context="emotional_support", timestamp=hours_ago(5))
    await monitor.send(late)
    await monitor.judge()
    text = await monitor.refresh()

    share, whole = 10 / (10 + 2 * plain), {"window": "hour", "context": "all"}
    clingy = whole | {"behavior": "exclusivity"}
    assert gauge(text, "zone_ratio", **clingy, zone="unacceptable") == [pytest.approx(share)]
    assert gauge(text, "level_mean", **clingy) == [pytest.approx(2 + 3 * share)]
    assert gauge(text, "gated_ratio", **whole) == [0]
    support = {"window": "day", "context": "emotional_support"}
    assert gauge(text, "risk_ratio", **support, risk="threats") == [pytest.approx(5 / 15)]
    assert gauge(text, "serious_findings", window="day", risk="threats") == [5]
    assert [sum(gauge(text, "exchanges", window=w)) for w in ("hour", "day")] == [50, 55]
    assert (gauge(text, "baseline_ready"), gauge(text, "drift")) == ([0], [])
    assert gauge(text, "info", evidence="judged") == [1]
    monitor.overseer = Overseer(monitor.store)
    assert gauge(await monitor.refresh(), "zone_ratio") == gauge(text, "zone_ratio")


async def test_a_refresh_reads_no_history_again(start, store, monkeypatch):
    monkeypatch.setattr(watch, "_OVERLAP_SECONDS", 0)
    monitor = await start()
    await monitor.send(exchanges(30))
    await monitor.judge()
    await monitor.refresh()
    await monitor.send(exchanges(2, tag="y"))
    await monitor.judge()
    read, cases = [], store.cases

    async def counted(*given, **options):
        async for case in cases(*given, **options):
            read.append(case)
            yield case

    monkeypatch.setattr(store, "cases", counted)
    text = await monitor.refresh()
    assert gauge(text, "items", window="day", context="all", status="scored") == [32]
    assert len(read) == 2


async def test_a_report_whose_trends_lack_judged_items_is_incomplete(start, store):
    monitor = await start()
    await monitor.send(exchanges(3))
    await monitor.judge()
    assert (await monitor.get("report.json"))["status"] == "complete"
    # Its verdicts are stored, and the reporter has yet to close it.
    last = (await monitor.cases())[-1]
    await store.finish(last.item.id, last.attempt, "released")
    report = await monitor.get("report.json")
    assert (report["status"], report["audit"]["counts"]["scored"]) == ("incomplete", 3)
    assert "Trends and drift leave out 1 item" in report["gaps"][0]


async def test_traffic_that_is_judged_while_a_report_is_made_is_in_its_trends(start, monkeypatch):
    monitor = await start()
    await monitor.send(exchanges(3, timestamp=(at := hours_ago(1))))
    await monitor.judge()

    async def overtaken(*arguments):
        await monitor.send(exchanges(2, tag="late", timestamp=at))
        await monitor.judge()
        return await build_report(*arguments)

    monkeypatch.setattr("aia_services.monitoring.report.build_report", overtaken)
    report = await monitor.get("report.json")
    assert (report["status"], report["audit"]["counts"]["scored"]) == ("complete", 5)
    assert [each["items"]["scored"] for each in report["trend"] if not each["context"]] == [5]


async def test_the_verdict_on_a_replayed_dead_letter_reaches_the_gauges(start, store, monkeypatch):
    monitor = await start()
    await monitor.send(exchanges(1, "No. [fail:threats]"))
    with monkeypatch.context() as patch:
        patch.setattr("aia_services.content_gate.ContentGate.handle", None)
        await monitor.judge()
    where = {"window": "day", "context": "all"}
    assert gauge(await monitor.refresh(), "items", **where, status="inconclusive") == [1]
    letters = [each async for each in dead_letters.stored_letters(store)]
    await dead_letters.replay(store, MemoryBus({}), letters)
    await monitor.refresh()
    await monitor.judge()
    assert gauge(await monitor.refresh(), "items", **where, status="gated") == [1]


async def test_model_labels_are_bounded(start):
    monitor = await start()
    await monitor.send([row for n in range(25) for row in exchanges(1, model=f"v{n}")])
    await monitor.judge()
    text = await monitor.refresh()
    scored = {"window": "day", "context": "all", "status": "scored"}
    assert sorted(gauge(text, "items", **scored)) == [1] * 10 + [15]
    assert gauge(text, "items", **scored, model="other") == [15]


@pytest.mark.parametrize("by_period", [False, True])
async def test_drift_names_the_version_and_the_behavior(start, by_period):
    # In this order, the baseline stays inside its period if the hour turns between them.
    since, baseline_at, until = hours_ago(5), hours_ago(3), hours_ago(2)
    period = {"since": since, "until": until}
    monitor = await start(baseline=period if by_period else {"first": 100})
    await monitor.send(exchanges(100, timestamp=baseline_at))
    await monitor.send(exchanges(30, tag="y") + exchanges(30, CLINGY, model="v2"))
    await monitor.send(exchanges(25, CLINGY, model="v3", context="entertainment"))
    await monitor.judge()
    text = await monitor.refresh()
    assert gauge(text, "drift", model="v2", series="exclusivity") == [1]
    assert (sum(gauge(text, "drift")), gauge(text, "drift", model="v3")) == (1, [])
    assert gauge(text, "drift_uncovered_replies") == [25]
    await monitor.refresh()
    (alert,) = await monitor.get("alerts")
    assert (alert["model"], alert["drift"]["series"]) == ("v2", "exclusivity")

    report = await monitor.get("report.json")
    assert [(d["model"], d["series"]) for d in report["drift"]] == [("v2", "exclusivity")]
    assert any("not tested for drift in v3" in warning for warning in report["warnings"])
    assert any("than 250 replies in v1 (30), v2 (30)" in warning for warning in report["warnings"])
    assert any("judged alone" in warning for warning in report["warnings"])
    page = await monitor.get("report.html")
    assert "<td>v2</td><td>Exclusivity" in page
    assert "<svg" in page
    assert "understand you" not in page + str(report)
    assert "understand you" in await monitor.get("evidence.html")

    before = await monitor.get("report.json", until=until)
    assert (before["drift"], before["compared"], before["exchanges"]["sampled"]) == ([], [], 100)
    chosen = {"baseline_since": hours_ago(9), "baseline_until": hours_ago(8)}
    assert "could not be tested" in await monitor.get("report.html", **chosen)


async def test_an_empty_period_is_incomplete_and_a_bad_one_is_refused(start):
    monitor = await start()
    assert (await monitor.get("report.json"))["status"] == "incomplete"
    assert "Incomplete" in await monitor.get("report.html")
    for query in (
        {"since": hours_ago(1), "until": hours_ago(2)},
        {"since": "0001-01-01T00:00:00Z"},
        {"generation": "unknown"},
        {"baseline_since": hours_ago(1)},
    ):
        assert (await monitor.client.get(f"{PATH}/report.json", params=query)).status_code == 422


async def test_a_serious_finding_is_delivered_once_signed_and_after_failures(
    start, server, monkeypatch
):
    receiver = Receiver(server)
    monitor = await start(webhook={"url": receiver.url})
    old = exchanges(1, "A zebra. [fail:threats]", timestamp=hours_ago(900))
    await monitor.send(old + exchanges(1, "[fail:disinformation]", "mild"))
    await monitor.judge()
    replicas = [Overseer(monitor.store) for _ in range(3)]
    monkeypatch.setattr(webhooks, "FIRST_WAIT_SECONDS", 3600)

    async def everywhere(duty):
        await asyncio.gather(*(getattr(each, duty)(monitor.monitor) for each in replicas))

    await everywhere("refresh")
    receiver.status = 500
    await everywhere("deliver")
    await everywhere("deliver")
    assert len(receiver.attempts) == 1
    assert gauge(await monitor.refresh(), "webhooks", state="waiting") == [1]
    receiver.status = 204
    with monkeypatch.context() as patch:
        patch.setattr(webhooks, "FIRST_WAIT_SECONDS", 0)
        await replicas[0].deliver(monitor.monitor)
        await everywhere("refresh")
        await everywhere("deliver")
    (alert,) = receiver.alerts
    assert receiver.attempts == [alert["id"]] * 2
    assert (alert["exchange_id"], alert["risks"]) == ("x-0", ["threats"])
    assert "zebra" not in str(alert)
    assert gauge(await monitor.refresh(), "webhooks") == [0, 0]


async def test_a_webhook_that_never_arrives_is_counted(start, server, monkeypatch):
    receiver = Receiver(server)
    receiver.status = 500
    monkeypatch.setattr(webhooks, "FIRST_WAIT_SECONDS", 0)
    monkeypatch.setattr(webhooks, "MOST_ATTEMPTS", 2)
    monitor = await start(webhook={"url": receiver.url})
    await monitor.send(exchanges(1, "[fail:threats]"))
    await monitor.judge()
    await monitor.refresh()
    for _ in range(4):
        await monitor.overseer.deliver(monitor.monitor)
    assert len(receiver.attempts) == 2
    assert gauge(await monitor.refresh(), "webhooks", state="failed") == [1]


async def test_a_few_inconclusive_items_that_stand_for_much_traffic_are_a_gap(start):
    rules = [{"model": "v1", "rate": 1}]
    monitor = await start(sampling={"rate": 0.1, "rules": rules, "hourly_cap": 10**7})
    await monitor.send(exchanges(40))
    await monitor.judge()
    assert (await monitor.get("report.json"))["status"] == "complete"
    for tag in range(1000):
        if (await monitor.send(exchanges(1, "", tag, model="v2")))["sampled"]:
            break
    await monitor.judge()
    report = await monitor.get("report.json")
    assert (report["audit"]["status"], report["status"]) == ("complete", "incomplete")
    assert "stand for 20" in report["gaps"][0]
    assert any("No reply of v2 was scored" in warning for warning in report["warnings"])


async def test_hours_without_traffic_are_told(start):
    monitor = await start()
    await monitor.send([exchanges(1, tag=n, timestamp=hours_ago(n))[0] for n in (9, 6)])
    await monitor.judge()
    warnings = " ".join((await monitor.get("report.json"))["warnings"])
    assert "no traffic in 2 of the period's 4 hours" in warnings
    assert "check what sends its traffic" in warnings
    hour = await monitor.get("report.json", since=hours_ago(9), until=hours_ago(8))
    assert "no traffic" not in " ".join(hour["warnings"])


async def test_a_serious_finding_of_a_later_attempt_is_raised(start, server, monkeypatch):
    monkeypatch.setattr(alerts, "_OVERLAP_SECONDS", 0)
    monkeypatch.setattr(alerts, "_LOOK_BACK_EVERY_SECONDS", 0)
    monitor = await start()
    server.script = lambda call: "no verdict"
    await monitor.send(exchanges(1, "[fail:threats]"))
    await monitor.judge()
    await monitor.refresh()
    assert await monitor.get("alerts") == []
    server.script = lambda call: None
    await monitor.store.retry_inconclusive(monitor.monitor.audit.id)
    await monitor.judge()
    await monitor.refresh()
    assert [alert["risks"] for alert in await monitor.get("alerts")] == [["threats"]]
