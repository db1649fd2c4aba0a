"""An audit's rate on real Kafka and MongoDB, with the services already running."""

import asyncio
import os
import re
import time
from collections import Counter
from dataclasses import dataclass

from pymongo import MongoClient

from aia_safety._audit.prepare import prepare
from aia_services.runtime.lifecycle import plan
from aia_services.serving import open_store
from benchmarks.speed.contenders import Bench
from tools.platform import SERVICES, Platform

_JUDGES = ("content-gate", "behavior-judge")
_SECONDS_TO_SETTLE = 10


@dataclass(frozen=True)
class PlatformRun:
    # Items a second, from submission to the stored report.
    rate: float
    cpu_ms: dict[str, float]
    stored_kb: float


def audit_on_platform(
    bench: Bench,
    servers: tuple[str, str],
    items: int,
    *,
    concurrency: int,
    judge_wait_ms: int = 0,
    judge_replicas: int = 1,
) -> PlatformRun:
    async def audit(platform: Platform, items: int) -> float:
        started = time.monotonic()
        options = {
            "prompts": bench.prompts(items),
            "target": "openai:wait-0",
            "target_url": bench.url,
            "judge": f"openai:wait-{judge_wait_ms}",
            "judge_url": bench.url,
            "concurrency": concurrency,
        }
        prepared = prepare(options)
        async with open_store(platform.settings) as store, asyncio.timeout(1800):
            audit = await store.create_audit(prepared.audit)
            await plan(store, audit, prepared.input.rows())
            while (await store.get_state(audit.id)).phase != "finished":
                await asyncio.sleep(0.1)
            seconds = time.monotonic() - started
            if (scored := (await store.progress(audit.id)).scored) != items:
                raise RuntimeError(f"the platform scored {scored} of {items} items")
        bench.calls_seen(items)
        return items / seconds

    with Platform(bench.folder, *servers) as platform:
        platform.set_up()
        platform.start_all(*SERVICES, *_JUDGES * (judge_replicas - 1))
        time.sleep(_SECONDS_TO_SETTLE)
        # A small audit first, in which each process imports the SDK and connects.
        asyncio.run(audit(platform, first := 24 * judge_replicas))
        before = _cpu_seconds(platform)
        rate = asyncio.run(audit(platform, items))
        used = _cpu_seconds(platform) - before
        cpu_ms = {service: 1000 * seconds / items for service, seconds in used.items()}
        cpu_ms["all else, at most"] = 1000 * os.cpu_count() / rate - sum(cpu_ms.values())
        return PlatformRun(rate, cpu_ms, stored_bytes(platform) / 1000 / (first + items))


def _cpu_seconds(platform: Platform) -> Counter[str]:
    """By service. The metric exists on Linux only."""
    seconds: Counter[str] = Counter()
    for replica in platform.replicas:
        metrics = replica.get("/metrics")[1]
        if found := re.search(r"^process_cpu_seconds_total (\S+)", metrics, re.MULTILINE):
            seconds[replica.name] += float(found[1])
    return seconds


def stored_bytes(platform: Platform) -> int:
    with MongoClient(platform.settings.mongo_url.get_secret_value()) as client:
        client.admin.command("fsync")
        sizes = client[platform.settings.mongo_database].command("dbStats")
    return sizes["dataSize"] + sizes["indexSize"]
