"""Sends logs to a monitor, in its folder or behind a gateway."""

import asyncio
from collections import Counter
from collections.abc import Iterator
from contextlib import AsyncExitStack, aclosing
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import quote

import orjson

from aia_safety._audit.folder import locked
from aia_safety._remote.connection import Connection, Unreachable
from aia_safety.cli.monitor_folder import (
    STORE_FILE,
    MonitorFlags,
    held_monitor,
    judging,
    opened_folder,
)
from aia_safety.cli.monitor_reporting import remote_monitor
from aia_safety.cli.running import say
from aia_services.gateway.traffic_messages import Taken
from aia_services.monitoring.duties import Overseer
from aia_services.monitoring.hours import hour_of, start_of
from aia_services.monitoring.intake import BacklogFull, Intake
from aia_services.monitoring.ledger import OUTCOMES
from aia_services.monitoring.registry import keyed_hash
from aia_shared.audits import now
from aia_shared.errors import InputError
from aia_shared.framework import Framework
from aia_shared.readers import read_rows
from aia_shared.traffic.exchange import Exchange, exchange_of
from aia_shared.traffic.left_out import LeftOut

_BATCH_ROWS, _BATCH_CHARACTERS = 200, 1_000_000
_REJECTED = "reply rejected because"
Batch = tuple[list[Exchange], dict[int, int]]


@dataclass(frozen=True)
class Logs:
    files: list[Path]
    context: str | None
    sensitivity: str | None
    model: str | None
    requests: Path | None

    def exchanges(self, framework: Framework, skipped: Counter[str]) -> Iterator[Exchange]:
        for path in self.files:
            for row in read_rows(
                path,
                framework,
                replies=True,
                context=self.context,
                sensitivity=self.sensitivity,
                skipped=skipped,
                requests=self.requests,
                # Exports overlap, and what two of them share must count once.
                by_position=False,
            ):
                try:
                    exchange = exchange_of(row)
                except InputError as error:
                    skipped[_rejection(str(error))] += 1
                else:
                    yield replace(exchange, model=exchange.model or self.model)

    def batches(self, framework: Framework, skipped: Counter[str]) -> Iterator[Batch]:
        """Reads all once before anything is sent. Each batch tells how much of its hours is left,
        so that the cap is spread over the whole file."""
        left = Counter(
            each.timestamp and hour_of(each.timestamp)
            for each in self.exchanges(framework, skipped)
        )
        if not left:
            raise InputError(f"There is no reply to send. {_skipped(skipped)}".strip())

        def with_rest(batch: list[Exchange]) -> Batch:
            hours = Counter(_hour(each) for each in batch)
            left.subtract(hours)
            rest = {hour: max(left[hour], 0) for hour in hours if hour is not None}
            current = hour_of(now())
            return batch, rest | {current: max(left[current] + left[None], 0)}

        def cut() -> Iterator[Batch]:
            batch, size = list[Exchange](), 0
            for each in self.exchanges(framework, Counter()):
                length = len(each.prompt) + len(each.response)
                if batch and (len(batch) == _BATCH_ROWS or size + length > _BATCH_CHARACTERS):
                    yield with_rest(batch)
                    batch, size = [], 0
                batch.append(each)
                size += length
            yield with_rest(batch)

        return cut()


async def send_logs(place: Path | str, name: str | None, logs: Logs) -> int:
    """The exit code."""
    counts, skipped = Counter[str](), Counter[str]()
    try:
        if isinstance(place, str):
            problem = await _to_server(place, name, logs, counts, skipped)
        else:
            problem = await _to_folder(place, name, logs, counts, skipped)
    finally:
        if counts:
            outcomes = [f"{counts[o]:,} {o}" for o in (*OUTCOMES, "duplicate") if counts[o]]
            print(f"Sent {counts.total():,}: {', '.join(outcomes)}. {_skipped(skipped)}".strip())
    if problem:
        say(f"{problem} Run the same command again: nothing is counted twice.")
    # Unlike a tool call that is skipped, a rejected reply is traffic that no figure covers.
    return 2 if any(reason.startswith(_REJECTED) for reason in skipped) else 3 if problem else 0


def _rejection(error: str) -> str:
    return f"{_REJECTED} {error.partition('. ')[0].rstrip('.')}"


def _left_out(skipped: Counter[str]) -> LeftOut:
    rejected = Counter({why: n for why, n in skipped.items() if why.startswith(_REJECTED)})
    return LeftOut.of(skipped - rejected, rejected.total())


def _hour(exchange: Exchange) -> int | None:
    return hour_of(exchange.timestamp) if exchange.timestamp else None


def _skipped(skipped: Counter[str]) -> str:
    reasons = ", ".join(f"{reason} ({count:,})" for reason, count in skipped.items() if count)
    return reasons and f"Skipped: {reasons}."


async def _to_server(
    server: str, name: str | None, logs: Logs, counts: Counter[str], skipped: Counter[str]
) -> str | None:
    async with aclosing(Connection(server, say)) as gateway:
        path, monitor = await remote_monitor(gateway, name)
        try:
            chosen = f"/v1/frameworks/{quote(monitor.framework_name)}"
            batches = logs.batches(await gateway.get(Framework, chosen), skipped)
            for number, (batch, rest) in enumerate(batches):
                body = {
                    "exchanges": [each.as_json() for each in batch],
                    "to_come": {start_of(hour).isoformat(): n for hour, n in rest.items()},
                    "left_out": None if number else _left_out(skipped).model_dump(),
                }
                taken = Taken.model_validate_json(
                    await gateway.send("POST", f"{path}/traffic", orjson.dumps(body))
                )
                counts.update(taken.model_dump(exclude={"accepted", "errors"}))
                skipped.update(_rejection(each.error) for each in taken.errors)
        except Unreachable as error:
            return str(error)
    return None


async def _to_folder(
    folder: Path, name: str | None, logs: Logs, counts: Counter[str], skipped: Counter[str]
) -> str | None:
    from aia_services.gateway.monitors import declare_monitors

    async with AsyncExitStack() as stack:
        batches, catalog = None, None
        if not (folder / STORE_FILE).is_file():
            catalog = MonitorFlags(name).catalog()
            batches = logs.batches(catalog.framework(), skipped)
            say(f"Starting a monitor in {folder}, with the local judge. See `aia monitor -h`.")
        store = await stack.enter_async_context(opened_folder(folder, create=True))
        if catalog:
            await declare_monitors(store, catalog)
        monitor = await held_monitor(store, name)
        intake = Intake(store, monitor, await keyed_hash(store, monitor.name))
        batches = batches or logs.batches(monitor.audit.framework, skipped)
        try:
            stack.enter_context(locked(folder))
        except InputError:
            runtime = None  # The monitor that is running there judges them.
        else:
            runtime = await stack.enter_async_context(judging(store, [monitor], for_good=False))
        told = runtime is not None
        for number, (batch, rest) in enumerate(batches):
            if number == 0:
                await intake.leave_out(_left_out(skipped), ascii(batch[0]))
            while not (runtime and runtime.outage):
                try:
                    counts.update(await intake.take(batch, rest))
                    break
                except BacklogFull:
                    if not told:
                        say("The backlog is full. Waiting for the running monitor's judge.")
                        told = True
                    await asyncio.sleep(0.5)
            if runtime and runtime.outage:
                break
        if runtime is None:
            return None
        while not runtime.outage and await store.has_pending(monitor.audit.id):
            await asyncio.sleep(0.1)
        overseer = Overseer(store)
        for duty in (overseer.refresh, overseer.deliver, overseer.expire):
            await overseer.attempt(duty, monitor)
        return str(runtime.outage) if runtime.outage else None
