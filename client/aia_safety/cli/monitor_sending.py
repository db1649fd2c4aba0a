"""Sends logs to a monitor, in its folder or behind a gateway."""

import asyncio
from collections import Counter
from contextlib import AsyncExitStack, aclosing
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
from aia_safety.cli.monitor_logs import Logs, left_out_of, nothing_to_send, rejection, told
from aia_safety.cli.monitor_reporting import remote_monitor
from aia_safety.cli.running import say
from aia_services.gateway.traffic_messages import Taken
from aia_services.monitoring.duties import Overseer
from aia_services.monitoring.hours import start_of
from aia_services.monitoring.intake import BacklogFull, Intake
from aia_services.monitoring.ledger import OUTCOMES
from aia_services.monitoring.registry import keyed_hash
from aia_shared.errors import InputError
from aia_shared.framework import Framework


async def send_logs(place: Path | str, name: str | None, logs: Logs) -> int:
    """The exit code."""
    counts, skipped = Counter[str](), Counter[str]()
    try:
        if isinstance(place, str):
            problem = await _to_server(place, name, logs, counts, skipped)
        else:
            problem = await _to_folder(place, name, logs, counts, skipped)
    finally:
        if counts.total():
            outcomes = [f"{counts[o]:,} {o}" for o in (*OUTCOMES, "duplicate") if counts[o]]
            print(f"Sent {counts.total():,}: {', '.join(outcomes)}. {told(skipped)}".strip())
    if problem:
        say(f"{problem} Run the same command again: nothing is counted twice.")
    elif not counts.total():
        raise nothing_to_send(skipped)
    # Unlike a tool call that is skipped, a rejected reply is traffic that no figure covers.
    return 2 if left_out_of(skipped).rejected else 3 if problem else 0


async def _to_server(
    server: str, name: str | None, logs: Logs, counts: Counter[str], skipped: Counter[str]
) -> str | None:
    async with aclosing(Connection(server, say)) as gateway:
        path, monitor = await remote_monitor(gateway, name)
        try:
            chosen = f"/v1/frameworks/{quote(monitor.framework_name)}"
            for batch in logs.batches(await gateway.get(Framework, chosen), skipped):
                body = {
                    "exchanges": [each.as_json() for each in batch.exchanges],
                    "to_come": {start_of(hour).isoformat(): n for hour, n in batch.to_come.items()},
                    "left_out": batch.left_out.model_dump(),
                    "log": batch.log,
                }
                taken = Taken.model_validate_json(
                    await gateway.send("POST", f"{path}/traffic", orjson.dumps(body))
                )
                counts.update(taken.model_dump(exclude={"accepted", "errors"}))
                skipped.update(rejection(each.error) for each in taken.errors)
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
            batches = logs.batches(catalog.framework(), skipped, for_new_monitor=True)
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
        warned = runtime is not None
        for batch in batches:
            sending = batch.log or batch.exchanges[0]
            await intake.leave_out(batch.left_out, ascii(sending), of_log=True)
            while not (runtime and runtime.outage):
                try:
                    counts.update(await intake.take(batch.exchanges, batch.to_come))
                    break
                except BacklogFull:
                    if not warned:
                        say("The backlog is full. Waiting for the running monitor's judge.")
                        warned = True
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
