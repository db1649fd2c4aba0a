"""Retires a monitor's earlier judge, or the whole monitor, in its folder or behind a gateway."""

from contextlib import aclosing
from pathlib import Path
from urllib.parse import quote

from aia_safety._audit.folder import locked
from aia_safety._remote.connection import Connection
from aia_safety.cli.monitor_folder import held_monitor, opened_folder
from aia_safety.cli.monitor_reporting import remote_monitor
from aia_safety.cli.running import say
from aia_services.monitoring.deletion import delete_monitor
from aia_services.monitoring.handover import Handover, hand_over
from aia_services.monitoring.registry import monitor_names
from aia_shared.errors import InputError
from aia_shared.reports.wording import counted


async def hand_over_and_tell(place: Path | str, name: str | None) -> int:
    if isinstance(place, str):
        async with aclosing(Connection(place, say)) as gateway:
            path, _ = await remote_monitor(gateway, name)
            done = await gateway.post(Handover, f"{path}/handovers")
    else:
        async with opened_folder(place) as store:
            done = await hand_over(store, await held_monitor(store, name))
    print(f"Handed {counted(done.items, 'item')} to the current judge.")
    if done.ended:
        print(f"Ended {done.ended:,} that had passed the gate, or were withheld or erased.")
    return 0


async def delete_and_tell(place: Path | str, name: str) -> int:
    if isinstance(place, str):
        async with aclosing(Connection(place, say)) as gateway:
            await gateway.send("DELETE", f"/v1/monitors/{quote(name, safe='')}")
    else:
        async with opened_folder(place) as store:
            with locked(place):
                if not await delete_monitor(store, name):
                    held = ", ".join(await monitor_names(store)) or "none"
                    raise InputError(f"{place} has no monitor of that name. It has: {held}.")
    print(f"Deleted the monitor {name}.")
    return 0
