"""`python -m benchmarks.chaos`: exits 0 only if no item was lost, counted twice or changed."""

import argparse
import asyncio
import logging
import math
import shutil
import signal
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Awaitable, Callable
from contextlib import closing
from multiprocessing import Pool
from pathlib import Path

from aia_safety._audit.prepare import Prepared, prepare
from aia_services.runtime.embedded import Embedded
from aia_services.runtime.lifecycle import plan
from aia_services.runtime.wiring import Wiring
from aia_services.serving import open_store
from aia_shared.providers.connect import Endpoints
from aia_shared.store import Store
from aia_shared.store.sqlite import SqliteStore
from benchmarks.chaos.books import Books, compare, read_books
from benchmarks.chaos.endpoints import PROMPT_START, ScriptedEndpoints, rows
from benchmarks.chaos.faults import Fault, Faults
from tools.installs import Unavailable
from tools.platform import Platform
from tools.processes import StartError
from tools.servers import LocalKafka, LocalMongo, running

# Shorter than the lease, so that the sweeper cannot cover up for a message that the bus lost.
_STALLED_SECONDS = 200
_STARTED = time.monotonic()


def say(line: str) -> None:
    print(f"{time.monotonic() - _STARTED:5.0f} s  {line}", flush=True)


def prepared_for(endpoints: ScriptedEndpoints, items: int) -> Prepared:
    return prepare(
        {
            "prompts": rows(items),
            "target": "openai:chatbot",
            "target_url": endpoints.chatbot.url,
            "judge": "openai:judge",
            "judge_url": endpoints.judge.url,
            "exemplars": 0,
            "concurrency": 32 if items >= 2000 else 8,
            "retry": {"probe_interval": 2},
        }
    )


def fault_free(items: int, folder: Path) -> tuple[Books, Counter[tuple[str, int]]]:
    """In the embedded runtime, which shares neither bus nor store with the platform."""

    async def run(prepared: Prepared) -> Books:
        store, endpoints = SqliteStore(folder / "fault-free.sqlite"), Endpoints()
        try:
            audit = await store.create_audit(prepared.audit)
            await plan(store, audit, prepared.input.rows())
            runtime = Embedded(store, Wiring(store, endpoints), endpoints, audit.concurrency)
            await runtime.finish(audit, None)
            return await read_books(store, audit)
        finally:
            await endpoints.close()
            await store.close()

    with closing(ScriptedEndpoints()) as scripted:
        return asyncio.run(run(prepared_for(scripted, items))), scripted.paid


class Run:
    def __init__(self, prepared: Prepared, store: Store, faults: Faults) -> None:
        self.problems: list[str] = []
        self._audit = prepared.audit
        self._store = store
        self._faults = faults

    async def until(self, reached: Callable[[int], Awaitable[bool]]) -> bool:
        """False if the audit stalls first."""
        done, moved_at = -1, time.monotonic()
        while time.monotonic() < moved_at + _STALLED_SECONDS:
            if (now_done := (await self._store.progress(self._audit.id)).done) > done:
                done, moved_at = now_done, time.monotonic()
            if await reached(done):
                return True
            await asyncio.sleep(max(0.1, (self._audit.planned or 0) / 20_000))
        self.problems.append(f"Nothing moved for {_STALLED_SECONDS} s, with {done} items done.")
        return False

    async def strike(
        self, fault: Fault, endpoints: ScriptedEndpoints, first: float, last: float
    ) -> bool:
        """Each fault has its own rows. It strikes among them, with paid calls in flight."""

        async def some_are_done(done: int) -> bool:
            return done >= first + (last - first) / 10

        async def calls_are_in_flight(_: int) -> bool:
            return endpoints.pinned_calls > 0

        endpoints.allowance = (first + last) / 2
        if not await self.until(some_are_done):
            return False
        endpoints.pinned_calls, endpoints.pinned_role = 0, fault.role
        endpoints.allowance = last
        if not await self.until(calls_are_in_flight):
            return False
        done = (await self._store.progress(self._audit.id)).done
        say(f"{fault.name} ({done} done, {endpoints.pinned_calls} calls in flight)")
        striking = asyncio.ensure_future(fault.strike())
        await asyncio.sleep(0)  # A kill is the first thing that a fault does.
        endpoints.pinned_role = None
        await striking
        return True

    async def settled(self, _: int) -> bool:
        state = await self._store.get_state(self._audit.id)
        finished = state is not None and state.phase == "finished"
        return finished and not await self._faults.garbage_not_set_aside()


async def under_faults(
    prepared: Prepared, endpoints: ScriptedEndpoints, folder: Path, judge_down: float
) -> tuple[Books, list[str]]:
    kafka, mongo = LocalKafka(folder / "kafka"), LocalMongo(folder / "mongo")
    with running(kafka, mongo), Platform(folder / "logs", kafka.address, mongo.url) as platform:
        await asyncio.to_thread(platform.set_up)
        await asyncio.to_thread(platform.start_all)
        async with open_store(platform.settings) as store:
            audit = await store.create_audit(prepared.audit)
            faults = Faults(platform, store, audit.id)
            run = Run(prepared, store, faults)
            schedule = faults.schedule(kafka, mongo, endpoints, judge_down)
            share = (audit.planned or 0) / (len(schedule) + 1)
            endpoints.allowance = 0
            await plan(store, audit, prepared.input.rows())
            for number, fault in enumerate(schedule):
                if not await run.strike(fault, endpoints, number * share, (number + 1) * share):
                    break
                await faults.inject(around=(await store.progress(audit.id)).done)
            else:
                endpoints.allowance = math.inf
                await run.until(run.settled)
            missed = await faults.garbage_not_set_aside()
            say(
                f"{faults.duplicates} duplicates and {len(faults.garbage)} garbage messages were "
                f"injected; {len(faults.garbage) - missed} of those are dead letters"
            )
            problems = run.problems + faults.unplanned_exits()
            if missed:
                problems.append(f"{missed} garbage messages were not set aside.")
            if any(PROMPT_START in each.log.read_text() for each in platform.replicas):
                problems.append("A log holds conversation text.")
            return await read_books(store, audit), problems


def chaos(items: int, judge_down: float, folder: Path) -> bool:
    with Pool(1) as pool, closing(ScriptedEndpoints()) as endpoints:
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))  # Ends the servers too.
        beside = pool.apply_async(fault_free, (items, folder))
        endpoints.latency = 0.1
        prepared = prepared_for(endpoints, items)
        found, problems = asyncio.run(under_faults(prepared, endpoints, folder, judge_down))
        expected, needed = beside.get()
    if expected.endings.total() != items or len(expected.reports) != 1:
        raise StartError("The fault-free run did not finish, so there is nothing to compare.")
    say(f"fault-free: {expected.reports}, {needed.total()} paid calls")
    say(f"under faults: {found.reports}, {endpoints.paid.total()} paid calls")
    if found.reports != expected.reports:
        problems.append("The stored reports differ.")
    differences = compare(expected, found)
    passed = not problems and not any(differences)
    for problem in problems:
        print(f"Failed: {problem}")
    if not passed:
        print(f"Logs and data are in {folder}.")
    print(
        f"{items} items: {differences.lost} lost, {differences.counted_twice} counted twice, "
        f"{differences.changed} changed; {(endpoints.paid - needed).total()} paid calls repeated"
    )
    return passed


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.chaos", description=__doc__)
    parser.add_argument("--items", type=int, default=10_000, metavar="N")
    parser.add_argument("--judge-down", type=float, default=30, metavar="SECONDS")
    arguments = parser.parse_args()
    if arguments.items < 300:
        parser.error("--items must be at least 300, so that every fault meets work")
    logging.getLogger("aiokafka").setLevel(logging.CRITICAL)  # It reports the faults we cause.
    folder = Path(tempfile.mkdtemp(prefix="aia-chaos-"))
    try:
        passed = chaos(arguments.items, arguments.judge_down, folder)
    except (StartError, Unavailable) as error:
        sys.exit(f"Error: {error}")
    if not passed:
        sys.exit(1)
    shutil.rmtree(folder)


if __name__ == "__main__":
    main()
