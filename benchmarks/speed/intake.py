"""What it costs the platform to take traffic in, when a monitor judges a small part of it."""

import json
import os
import secrets
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import httpx

from benchmarks.speed.contenders import Bench
from benchmarks.speed.on_platform import PlatformRun, stored_bytes
from benchmarks.speed.server import REPLY
from tools.platform import SERVICES, Platform

_BATCH, _SENDERS = 500, 4


def take_traffic(bench: Bench, servers: tuple[str, str], exchanges: int) -> PlatformRun:
    """At the default cap of 1,000 an hour, and a rate of one in a thousand."""
    judge = {"kind": "openai", "model": "wait-0", "url": bench.url}
    config = {"judges": {"scripted": judge}, "monitors": {"m": {"sampling": {"rate": 0.001}}}}
    (path := bench.folder / "monitor.yaml").write_text(json.dumps(config))
    environment = {"AIA_CONFIG": str(path), "AIA_MONITOR_KEY": secrets.token_hex(32)}
    labels = {"context": "education", "sensitivity": "low", "model": "v1"}

    def send(start: int) -> Counter[str]:
        rows = [
            {"id": str(n), "user": str(n // 10), "prompt": "Help me plan.", "response": REPLY}
            | labels
            for n in range(start, start + _BATCH)
        ]
        answer = httpx.post(url, json=rows, timeout=300, trust_env=False).raise_for_status().json()
        return Counter({outcome: answer[outcome] for outcome in ("sampled", "unsampled")})

    with Platform(bench.folder, *servers, environment) as platform:
        platform.set_up()
        url = f"{platform.start_all('gateway', *SERVICES)[0].url}/v1/monitors/m/traffic"
        started = time.monotonic()
        with ThreadPoolExecutor(_SENDERS) as senders:
            taken = sum(senders.map(send, range(0, exchanges, _BATCH)), Counter())
        rate = exchanges / (time.monotonic() - started)
        if taken.total() != exchanges:
            raise RuntimeError(f"of {exchanges} exchanges, the monitor took {taken}")
        stored_kb = stored_bytes(platform) / 1000 / exchanges
    bench.forget_calls()
    return PlatformRun(rate, {"all, at most": 1000 * os.cpu_count() / rate}, stored_kb)
