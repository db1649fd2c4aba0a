"""python -m benchmarks.speed [PART...]. Run it on an idle machine."""

import argparse
import platform
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from os import cpu_count
from pathlib import Path
from statistics import median

from benchmarks.speed.contenders import AIA, IN_FLIGHT, Bench, scripted_server
from benchmarks.speed.on_platform import platform_rate
from tools import servers

ITEMS = 5000


@dataclass(frozen=True)
class Ratio:
    what: str
    value: float
    basis: str
    at_least: float = 0
    at_most: float = float("inf")

    def __str__(self) -> str:
        target = f"at least {self.at_least}" if self.at_least else f"at most {self.at_most}"
        verdict = "met" if self.at_least <= self.value <= self.at_most else "MISSED"
        return f"| {self.what} | {self.basis} | {self.value:.2f} | {target} | {verdict} |"


@cache
def peer_rate(bench: Bench) -> float:
    """The peer's clock starts at its first request, so its start-up is free. Ours is not."""
    return ITEMS / bench.peer(ITEMS).seconds_from_first_call


def embedded(bench: Bench) -> Iterator[Ratio]:
    runs = [(bench.ours(ITEMS), bench.bare_loop(ITEMS)) for _ in range(3)]
    ours, bare = (median(run[side].cpu_seconds for run in runs) * 1000 / ITEMS for side in (0, 1))
    basis = f"{ours:.2f} ms, against {bare:.2f} ms"
    yield Ratio("CPU per item, against the bare loop", ours / bare, basis, at_most=1.5)
    rate, peer = ITEMS / median(run[0].seconds for run in runs), peer_rate(bench)
    basis = f"{rate:.0f} items/s, against {peer:.0f}"
    yield Ratio("Rate at zero latency, against the peer", rate / peer, basis, at_least=2.5)


def latency(bench: Bench) -> Iterator[Ratio]:
    """`--concurrency` counts for each of three services, so "64 in flight" has two readings."""
    for concurrency in (IN_FLIGHT // 3, IN_FLIGHT):
        rate = ITEMS / bench.ours(ITEMS, wait_ms=200, concurrency=concurrency).seconds_calling
        ideal = concurrency / 0.2
        what = f"200 ms a call, 3 x {concurrency} calls in flight, against the ideal"
        yield Ratio(what, rate / ideal, f"{rate:.0f} items/s, against {ideal:.0f}", at_least=0.95)


def growth(bench: Bench) -> Iterator[Ratio]:
    small, large = bench.ours(10_000), bench.ours(100_000)
    basis = f"{large.seconds:.0f} s, against {small.seconds:.0f} s"
    yield Ratio(
        "Time, 100,000 items against 10,000", large.seconds / small.seconds, basis, at_most=11
    )
    basis = f"{large.peak_mb:.0f} MB, against {small.peak_mb:.0f} MB"
    yield Ratio("Peak memory, the same", large.peak_mb / small.peak_mb, basis, at_most=1.3)
    yield Ratio("Size of report.html in MB", large.page_mb, "100,000 items", at_most=5)


def services(bench: Bench) -> Iterator[Ratio]:
    peer = peer_rate(bench)
    with servers.kafka() as kafka, servers.mongo() as mongo:
        rate = platform_rate(bench, (kafka, mongo), ITEMS, concurrency=IN_FLIGHT)
        basis = f"{rate:.0f} items/s, against {peer:.0f}"
        yield Ratio("Kafka and MongoDB, against the peer", rate / peer, basis, at_least=1)
        slow = {"concurrency": 4, "judge_wait_ms": 500}
        one = platform_rate(bench, (kafka, mongo), 400, **slow)
        four = platform_rate(bench, (kafka, mongo), 1600, judge_replicas=4, **slow)
        basis = f"{four:.1f} items/s, against {one:.1f}"
        yield Ratio("4 replicas of each judge, against 1", four / one, basis, at_least=3.5)


def start(_: Bench) -> Iterator[Ratio]:
    def seconds(*command: str) -> float:
        started = time.perf_counter()
        subprocess.run(command, check=True, capture_output=True)
        return time.perf_counter() - started

    runs = [
        (seconds(AIA, "--help"), seconds(sys.executable, "-c", "import typer")) for _ in range(15)
    ]
    ours, bare = (median(run[side] for run in runs) for side in (0, 1))
    basis = f"{ours * 1000:.0f} ms, against {bare * 1000:.0f} ms"
    yield Ratio("`aia --help`, against importing typer", ours / bare, basis, at_most=5)


def main() -> None:
    parts = {part.__name__: part for part in (start, embedded, latency, services, growth)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(parts)}")
    names = parser.parse_args().parts or list(parts)
    if unknown := set(names) - set(parts):
        parser.error(f"no such part: {', '.join(unknown)}")
    print(f"{cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}\n")
    print("| What | Measured | Ratio | Target | |\n|---|---|---|---|---|")
    with scripted_server() as url, tempfile.TemporaryDirectory(prefix="aia-bench-") as folder:
        bench = Bench(url, Path(folder))
        for name in names:
            for ratio in parts[name](bench):
                print(ratio, flush=True)


if __name__ == "__main__":
    main()
