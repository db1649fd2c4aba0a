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

from benchmarks.speed.contenders import AIA, IN_FLIGHT, Bench, Measured, scripted_server
from benchmarks.speed.intake import take_traffic
from benchmarks.speed.on_platform import audit_on_platform
from benchmarks.speed.profile import shares
from tools import servers

ITEMS = 5000


@dataclass(frozen=True)
class Figure:
    what: str
    value: float
    basis: str = ""
    at_least: float | None = None
    at_most: float | None = None

    def __str__(self) -> str:
        target = ""
        if self.at_least is not None:
            target = f"at least {self.at_least}: {_verdict(self.value >= self.at_least)}"
        elif self.at_most is not None:
            target = f"at most {self.at_most}: {_verdict(self.value <= self.at_most)}"
        return f"| {self.what} | {self.value:.3g} | {self.basis} | {target} |"


def _verdict(met: bool) -> str:
    return "met" if met else "MISSED"


def ratio(what: str, ours: float, theirs: float, unit: str, **target: float) -> Figure:
    return Figure(what, ours / theirs, f"{ours:.4g} {unit}, against {theirs:.4g}", **target)


@cache
def rounds(bench: Bench) -> dict[str, list[Measured]]:
    """The contenders take turns, so that a slow minute of the machine is not one side's loss."""
    names = ("ours", "bare_loop", "peer", "sdk_alone")
    runs = [{name: getattr(bench, name)(ITEMS) for name in names} for _ in range(3)]
    return {name: [run[name] for run in runs] for name in names}


def peer_rate(bench: Bench) -> float:
    """The peer's clock starts at its first request, so its start-up is free. Ours is not."""
    return median(ITEMS / run.seconds_from_first_call for run in rounds(bench)["peer"])


def embedded(bench: Bench) -> Iterator[Figure]:
    runs, peer = rounds(bench), peer_rate(bench)
    cpu = {name: median(run.cpu_seconds for run in runs[name]) * 1000 / ITEMS for name in runs}
    rate = {name: median(ITEMS / run.seconds for run in runs[name]) for name in runs}
    yield ratio("CPU per item ÷ the bare loop's", cpu["ours"], cpu["bare_loop"], "ms", at_most=1.5)
    yield ratio("Rate at zero latency ÷ the peer's", rate["ours"], peer, "items/s", at_least=2.5)
    pairs = zip(runs["ours"], runs["peer"], strict=True)
    each = [theirs.seconds_from_first_call / ours.seconds for ours, theirs in pairs]
    yield Figure("The same, in the worst round", min(each), f"{max(each):.2f} in the best")
    yield ratio("Rate of the SDK alone ÷ the peer's", rate["sdk_alone"], peer, "items/s")
    prefixes = runs["ours"][0].prefixes
    constant, whole = map(sum, zip(*prefixes.values(), strict=True))
    basis = ", ".join(f"{role} {same:,} of {all:,}" for role, (same, all) in prefixes.items())
    yield Figure(
        "Constant prefix ÷ judge input, in characters", constant / whole, basis, at_least=0.9
    )


def latency(bench: Bench) -> Iterator[Figure]:
    def against_ideal(who: str, run: Measured, in_flight: int, **target: float) -> Figure:
        what = f"Rate at 200 ms a call ÷ the ideal: {who}, {in_flight} calls in flight"
        return ratio(what, run.items / run.seconds_calling, in_flight / 0.6, "items/s", **target)

    # `--concurrency` counts for each of three services.
    each = IN_FLIGHT // 3
    run = bench.ours(ITEMS, wait_ms=200, concurrency=each)
    yield against_ideal("ours", run, 3 * each, at_least=0.95)
    yield against_ideal("the bare loop", bench.bare_loop(ITEMS, wait_ms=200), IN_FLIGHT)
    yield against_ideal("ours", bench.ours(ITEMS // 2, wait_ms=200, concurrency=10), 30)
    run = bench.ours(ITEMS, wait_ms=200, concurrency=IN_FLIGHT)
    yield against_ideal("ours", run, 3 * IN_FLIGHT, at_least=0.95)


def growth(bench: Bench) -> Iterator[Figure]:
    # One small run on each side of the large one, since the machine's speed drifts.
    before, large, after = (bench.ours(items) for items in (10_000, 100_000, 10_000))
    seconds, peak_mb = (before.seconds + after.seconds) / 2, min(before.peak_mb, after.peak_mb)
    yield ratio("Time for 100,000 items ÷ 10,000", large.seconds, seconds, "s", at_most=11)
    yield ratio("Peak memory, the same", large.peak_mb, peak_mb, "MB", at_most=1.3)
    yield Figure("MB of report.html at 100,000 items", large.page_mb, at_most=5)


def services(bench: Bench) -> Iterator[Figure]:
    peer = peer_rate(bench)
    with servers.kafka() as kafka, servers.mongo() as mongo:
        run = audit_on_platform(bench, (kafka, mongo), ITEMS, concurrency=IN_FLIGHT)
        slow = {"concurrency": 4, "judge_wait_ms": 500}
        one = audit_on_platform(bench, (kafka, mongo), 400, **slow).rate
        four = audit_on_platform(bench, (kafka, mongo), 1600, judge_replicas=4, **slow).rate
    yield ratio("Rate on Kafka and MongoDB ÷ the peer's", run.rate, peer, "items/s", at_least=1)
    yield ratio("Rate with 4 replicas of each judge ÷ 1", four, one, "items/s", at_least=3.5)
    for service, milliseconds in run.cpu_ms.items():
        yield Figure(f"CPU ms per item: {service}", milliseconds)
    yield Figure("kB per item in MongoDB, with indexes, before compression", run.stored_kb)


def traffic(bench: Bench) -> Iterator[Figure]:
    with servers.kafka() as kafka, servers.mongo() as mongo:
        run = take_traffic(bench, (kafka, mongo), 40_000)
    for who, milliseconds in run.cpu_ms.items():
        yield Figure(f"CPU ms to take an exchange in: {who}", milliseconds, f"{run.rate:.0f}/s")
    yield Figure("kB per exchange taken in", run.stored_kb)


def profile(bench: Bench) -> Iterator[Figure]:
    for part, share in shares(bench, ITEMS):
        yield Figure(f"Percent of an audit's time. {part}", 100 * share)


def start(_: Bench) -> Iterator[Figure]:
    def milliseconds(*command: str) -> float:
        started = time.perf_counter()
        subprocess.run(command, check=True, capture_output=True)
        return 1000 * (time.perf_counter() - started)

    bare = (sys.executable, "-c", "import typer")
    runs = [(milliseconds(AIA, "--help"), milliseconds(*bare)) for _ in range(15)]
    medians = (median(run[side] for run in runs) for side in (0, 1))
    yield ratio("`aia --help` ÷ importing typer", *medians, "ms", at_most=5)


def main() -> None:
    in_order = (start, embedded, latency, services, growth, profile, traffic)
    parts = {part.__name__: part for part in in_order}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(parts)}")
    names = parser.parse_args().parts or list(parts)
    if unknown := set(names) - set(parts):
        parser.error(f"no such part: {', '.join(unknown)}")
    print(f"{cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}\n")
    print("| What | Figure | From | Target |\n|---|---|---|---|")
    with scripted_server() as url, tempfile.TemporaryDirectory(prefix="aia-bench-") as folder:
        bench = Bench(url, Path(folder))
        for name in names:
            for figure in parts[name](bench):
                print(figure, flush=True)


if __name__ == "__main__":
    main()
