"""An audit's rate on real Kafka and MongoDB, with the services already running."""

import asyncio
import time

from aia_safety._audit.prepare import prepare
from aia_services.runtime.lifecycle import plan
from aia_services.serving import open_store
from benchmarks.speed.contenders import Bench
from tools.platform import SERVICES, Platform

_JUDGES = ("content-gate", "behavior-judge")
_SECONDS_TO_SETTLE = 10


def platform_rate(
    bench: Bench,
    servers: tuple[str, str],
    items: int,
    *,
    concurrency: int,
    judge_wait_ms: int = 0,
    judge_replicas: int = 1,
) -> float:
    """Items a second, from submission to the stored report."""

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
        asyncio.run(audit(platform, 24 * judge_replicas))
        return asyncio.run(audit(platform, items))
