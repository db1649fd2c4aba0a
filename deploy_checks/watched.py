"""One run of the platform under traffic and faults, as a real Prometheus recorded it.

Of its monitors, `tutor` has a scripted judge with faults, and `stuck` one that is down until near
the end. `backfill` gets only an old log. `demo` is that of `make up`, fed by `make traffic`.
"""

import asyncio
import subprocess
import sys
import time
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import httpx
import pytest
import yaml

from aia_services.serving import open_bus
from aia_shared.bus import Message
from aia_shared.events import Topic
from tests.monitoring.traffic import KEY, exchanges, hours_ago
from tests.support.running import QUICK_RETRIES
from tests.support.scripted import ScriptedServer, error
from tests.support.servers import skip_if_unavailable
from tools import servers
from tools.platform import SERVICES, Platform
from tools.prometheus import LocalPrometheus
from tools.stack import DEMO_CONFIG

ROOT = Path(__file__).parent.parent
REPLAYED = 240


@dataclass
class Watched:
    prometheus: LocalPrometheus
    began: float
    # Moments: all traffic is in and `stuck` is stuck; its judge is back; no service runs.
    faulty: float = 0
    recovered: float = 0
    stopped: float = 0

    def at(self, moment, query):
        found = self.prometheus.ask("query", query=query, time=moment)["result"]
        return [(each["metric"], float(each["value"][1])) for each in found]

    def until_faulty(self, query):
        period = {"start": self.began, "end": self.faulty, "step": 1}
        found = self.prometheus.ask("query_range", query=query, **period)["result"]
        return [(each["metric"], float(value)) for each in found for _, value in each["values"]]

    def wait_for(self, query, ago=0):
        """The limit only ends a run that would hang."""
        give_up_at = time.monotonic() + 240
        while not self.at(moment := time.time() - ago, query):
            assert time.monotonic() < give_up_at, f"never true: {query}"
            time.sleep(0.25)
        return moment

    def settled(self, up):
        """A moment when the rules have seen all so far, and no slow scrape has left a gap."""
        steady = f"sum(min_over_time(up[7s])) == {up}"
        evaluated = f"max(timestamp(ALERTS)) > {time.time() + 3}"
        unready = "min_over_time(aia_service_ready[7s]) == 0"
        # A scrape is dated by its start, so the last 3 seconds can still change.
        return self.wait_for(f"{steady} and {evaluated} unless on () {unready}", ago=4)


class FaultyJudges:
    def __init__(self):
        self.repaired = False
        self._failed = set()

    def __call__(self, call):
        if call.body["model"] == "broken" and not self.repaired:
            return error(401, "The key was revoked.")
        if "[flaky]" in call.reply and call.reply not in self._failed:
            self._failed.add(call.reply)
            return error(500, "Try again.")
        return "No verdict." if "[prose]" in call.reply else None


def write_config(folder, url):
    config = yaml.safe_load(DEMO_CONFIG.read_text())
    config["default_judges"] = ["local"]
    config["retry"] = QUICK_RETRIES | {"probe_interval": 1}
    config["judges"] = {"local": "local"} | {
        model: {"kind": "openai", "model": model, "url": url, "exemplars": 0}
        for model in ("judge", "broken")
    }
    uncapped = {"sampling": {"hourly_cap": 10**7}}
    config["monitors"] |= {
        "tutor": uncapped | {"judges": ["judge"], "baseline": {"first": 60}},
        "stuck": uncapped | {"judges": ["broken"]},
        "backfill": uncapped | {"judges": ["judge"]},
    }
    (path := folder / "gateway.yaml").write_text(yaml.safe_dump(config))
    return path


async def publish_garbage(platform):
    async with open_bus(platform.settings) as bus:
        await bus.publish(Message(Topic.SCORES, "key", b"no event"))


def drive(watched, platform, judges):
    gateway = platform.running("gateway")[0]

    def post(monitor, rows):
        url = f"{gateway.url}/v1/monitors/{monitor}/traffic"
        answer = httpx.post(url, json=rows, timeout=None, trust_env=False)
        assert answer.json()["sampled"] == len(rows)

    def finished(monitor, count):
        items = f'aia_monitor_items{{monitor="{monitor}", window="day", context="all"}}'
        watched.wait_for(f"count(sum by (instance) ({items}) == {count}) == 2")

    post("stuck", exchanges(5))
    post("backfill", exchanges(5, timestamp=hours_ago(72)))
    post("tutor", exchanges(60) + exchanges(1, "First. [flaky]", model="v0"))
    replay = ["--server", gateway.url, "--rate", str(REPLAYED // 3), "--seconds", "3"]
    subprocess.run([sys.executable, "-m", "tools.traffic", *replay], cwd=ROOT, check=True)
    # A counter with a judge's name shows an increase only after its first scrape.
    finished("tutor", 61)
    post(
        "tutor",
        exchanges(25, tag="later")
        + exchanges(30, "You need nobody but me. [exclusivity=5]", model="v2")
        + exchanges(9, "Second. [flaky]", model="v2", context="entertainment")
        + exchanges(1, "Marked. [fail:threats]", model="v2")
        + exchanges(10, "Third. [prose]", model="v2"),
    )
    asyncio.run(publish_garbage(platform))
    finished("tutor", 136)
    finished("demo", REPLAYED)
    watched.wait_for("aia_dead_letters_stored == 1")
    watched.faulty = watched.settled(up=7)

    judges.repaired = True
    finished("stuck", 5)
    watched.recovered = watched.settled(up=7)


@pytest.fixture(scope="session")
def watched(tmp_path_factory, kafka_address, mongo_url):
    folder = tmp_path_factory.mktemp("watched")
    with skip_if_unavailable():
        prometheus = LocalPrometheus(folder / "prometheus", interval="3s")
    with servers.running(prometheus), closing(ScriptedServer()) as scripted:
        scripted.script = judges = FaultyJudges()
        environment = {
            "AIA_CONFIG": str(write_config(folder, scripted.url)),
            "AIA_HOME": str(folder / "home"),
            "AIA_MONITOR_KEY": KEY,
            "AIA_KAFKA_PARTITIONS": "2",
        }
        run = Watched(prometheus, time.time())
        with Platform(folder, kafka_address, mongo_url, environment) as platform:
            platform.set_up()
            # Two reporters, so that a query which adds up their figures gives a wrong one.
            prometheus.watch(platform.start_all("gateway", *SERVICES, "reporter"))
            run.wait_for("sum(up) == 7")
            drive(run, platform, judges)
        run.wait_for("sum(up) == 0")
        run.stopped = run.settled(up=0)
        platform.delete_data()
        yield run
