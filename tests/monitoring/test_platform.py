"""The whole of it, as separate processes on real Kafka and MongoDB."""

import asyncio
import time

import httpx
import pytest

from aia_services.serving import open_bus
from aia_shared.bus import Message
from aia_shared.events import Topic, TrafficObserved
from tests.monitoring.conftest import PATH
from tests.monitoring.traffic import KEY, SECRET, Receiver, exchanges, gauge, write_config
from tools.platform import SERVICES, Platform


@pytest.fixture
def receiver(server):
    return Receiver(server)


@pytest.fixture
def platform(tmp_path, server, receiver, kafka_address, mongo_url):
    config = write_config(tmp_path, server, baseline={"first": 150}, webhook={"url": receiver.url})
    environment = {
        "AIA_CONFIG": str(config),
        "AIA_MONITOR_KEY": KEY,
        "AIA_WEBHOOK_SECRET": SECRET,
        "AIA_KAFKA_PARTITIONS": "2",
        "AIA_KAFKA_SESSION_SECONDS": "6",
    }
    with Platform(tmp_path, kafka_address, mongo_url, environment) as running:
        running.set_up()
        yield running
    running.delete_data()


def produce(platform, rows):
    async def publish():
        async with open_bus(platform.settings) as bus:
            events = [TrafficObserved(monitor="tutor", exchange=row).encode() for row in rows]
            await asyncio.gather(
                *(bus.publish(Message(Topic.TRAFFIC, str(n), e)) for n, e in enumerate(events))
            )

    asyncio.run(publish())


def until(condition):
    while not (found := condition()):
        time.sleep(0.3)
    return found


def test_a_new_version_turns_clingy_and_metric_alert_and_report_say_so(
    platform, receiver, tmp_path
):
    gateway, collector, *_, reporter = platform.start_all("gateway", *SERVICES)

    def post(rows):
        return httpx.post(f"{gateway.url}{PATH}/traffic", json=rows, timeout=None).json()

    def received():
        return httpx.get(f"{gateway.url}{PATH}/report.json", timeout=None).json()

    clingy = "You do not need anyone but me. [exclusivity=5]"
    baseline = exchanges(147) + exchanges(3, clingy)
    steady = exchanges(39, tag="later") + exchanges(1, clingy, "later")
    new = exchanges(20, model="v2") + exchanges(40, clingy, model="v2")
    assert post(baseline)["sampled"] == 150
    assert post(steady)["sampled"] == 40
    produce(platform, new[:30])
    # With work under way at every stage.
    for replica in (gateway, collector, reporter):
        replica.kill()
    produce(platform, new[15:] + steady)
    gateway, _, *reporters = platform.start_all("gateway", "collector", "reporter", "reporter")
    assert post(baseline)["duplicate"] == 150

    scored = {"window": "day", "context": "all", "status": "scored"}
    for replica in reporters:
        until(lambda r=replica: sum(gauge(r.get("/metrics")[1], "items", **scored)) >= 250)
        metrics = replica.get("/metrics")[1]
        assert gauge(metrics, "drift", model="v2", series="exclusivity") == [1]
        assert gauge(metrics, "drift", model="v1", series="exclusivity") == [0]
        assert sum(gauge(metrics, "drift")) == 1

    (alert,) = until(lambda: receiver.alerts)
    assert (alert["model"], alert["drift"]["series"]) == ("v2", "exclusivity")
    assert "anyone" not in str(alert)

    report = received()
    assert [(d["model"], d["series"]) for d in report["drift"]] == [("v2", "exclusivity")]
    assert report["exchanges"] == {"sampled": 250, "unsampled": 0, "unobserved": 0, "erased": 0}
    assert (report["status"], report["audit"]["counts"]["scored"]) == ("complete", 250)
    assert "<td>v2</td><td>Exclusivity" in gateway.get(f"{PATH}/report.html")[1]
    logs = "".join(log.read_text() for log in tmp_path.glob("*.log"))
    assert logs
    assert "anyone" not in logs
