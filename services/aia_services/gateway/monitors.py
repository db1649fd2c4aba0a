"""Monitors: their start from the config file, their reports and alerts, and erasure."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Annotated

from fastapi import APIRouter, Depends, FastAPI, HTTPException, Path, Query
from fastapi.responses import StreamingResponse

from aia_services.gateway import traffic
from aia_services.gateway.catalog import Catalog
from aia_services.gateway.context import Context, Gateway
from aia_services.gateway.files import file_response
from aia_services.gateway.traffic_messages import ErasureRequest, MonitorStatus
from aia_services.monitoring.alerts import Alert, recent_alerts
from aia_services.monitoring.deletion import delete_monitor
from aia_services.monitoring.handover import Handover, hand_over
from aia_services.monitoring.intake import Intakes
from aia_services.monitoring.page import FileName, report_file
from aia_services.monitoring.privacy import Erasure, erase_user
from aia_services.monitoring.registry import (
    Monitor,
    declare,
    find_monitor,
    generations,
    monitor_names,
)
from aia_services.monitoring.report import Asked
from aia_shared.endpoints import LocalSpec
from aia_shared.errors import InputError
from aia_shared.judges.local import pinned
from aia_shared.store import Store
from aia_shared.telemetry.logs import get_logger

_UNKNOWN = "There is no monitor of that name. See GET /v1/monitors."

log = get_logger()


async def declare_monitors(store: Store, catalog: Catalog) -> list[Monitor]:
    declared = []
    for name, config in catalog.config.monitors.items():
        try:
            offered = catalog.offered(config.framework)
            judges, screen = catalog.panel(config.judges, config.framework), None
            if config.sampling.triage:
                local = (spec for spec in catalog.judges.values() if isinstance(spec, LocalSpec))
                screen = pinned(next(local, LocalSpec()), offered.framework, offered.source)
        except InputError as error:
            raise InputError(f"The monitor {name}: {error}") from None
        retry = catalog.config.retry
        declared.append(
            await declare(
                store, name, config, offered.framework, judges, screen=screen, retry=retry
            )
        )
    return declared


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    gateway: Context = app.state.gateway
    intakes = app.state.intakes = Intakes(gateway.store)
    app.state.open_monitors = set(gateway.catalog.config.monitors)
    try:
        for monitor in await declare_monitors(gateway.store, gateway.catalog):
            await intakes.get(monitor.name)
    except InputError as error:
        log.error("a monitor cannot start", problem=str(error))
        raise
    yield


router = APIRouter(lifespan=_lifespan)
router.include_router(traffic.router)
_own = APIRouter(prefix="/v1/monitors", tags=["monitors"])


async def _monitor(
    gateway: Gateway, name: Annotated[str, Path(description="The monitor.")]
) -> Monitor:
    """Also one that has left the config file: its text must stay erasable."""
    monitor = await find_monitor(gateway.store, name)
    if monitor is None:
        raise HTTPException(404, _UNKNOWN)
    return monitor


Named = Annotated[Monitor, Depends(_monitor)]


@_own.get("")
async def list_monitors(gateway: Gateway) -> list[MonitorStatus]:
    """Every monitor in the store."""
    found = [await find_monitor(gateway.store, name) for name in await monitor_names(gateway.store)]
    return [await get_monitor(gateway, monitor) for monitor in found if monitor]


@_own.get("/{name}")
async def get_monitor(gateway: Gateway, monitor: Named) -> MonitorStatus:
    """A monitor's judge, framework and backlog."""
    store, audit = gateway.store, monitor.audit
    known = await generations(store, monitor.name)
    return MonitorStatus(
        name=monitor.name,
        generation=audit.id,
        generations=tuple(known),
        judges=tuple(judge.label for judge in audit.judges),
        evidence="screening" if audit.screening else "judged",
        framework=f"{audit.framework.name} {audit.framework.version}",
        framework_name=monitor.config.framework or gateway.catalog.default_framework,
        backlog=sum([await store.count_pending(id) for id in known]),
        problem=await _problem(store, audit.id, known),
    )


async def _problem(store: Store, current: str, known: list[str]) -> str | None:
    """The cause itself may name the operator's addresses and variables."""
    held_up = [id for id in known if (state := await store.get_state(id)) and state.problem]
    if current in held_up:
        return "A judge is unavailable. The services' logs say why."
    if held_up:
        return "Items wait for an earlier judge that is unavailable. See `aia monitor hand-over`."
    return None


@_own.delete("/{name}", status_code=204)
async def remove_monitor(
    gateway: Gateway, name: Annotated[str, Path(description="The monitor.")]
) -> None:
    """Delete a monitor that has left the config file, with its text, figures and alerts."""
    if name in gateway.catalog.config.monitors:
        raise HTTPException(
            409, "That monitor is in use. Take it out of the config file and restart the gateway."
        )
    if not await delete_monitor(gateway.store, name):
        raise HTTPException(404, _UNKNOWN)


@_own.post("/{name}/handovers")
async def hand_over_backlog(gateway: Gateway, monitor: Named) -> Handover:
    """Give the current judge the items that still wait for an earlier one."""
    return await hand_over(gateway.store, monitor)


@_own.get("/{name}/alerts")
async def list_alerts(
    gateway: Gateway, monitor: Named, days: Annotated[int, Query(ge=0, le=366)] = 7
) -> list[Alert]:
    """Drift and serious findings of today and the `days` before, newest first."""
    return await recent_alerts(gateway.store, monitor.name, days)


@_own.post("/{name}/erasures")
async def erase_monitored_user(gateway: Gateway, monitor: Named, body: ErasureRequest) -> Erasure:
    """Erase the text of one user's exchanges. The id is in the body, to stay out of access logs."""
    return await erase_user(gateway.store, monitor.name, str(body.user))


@_own.get("/{name}/{file}", response_class=StreamingResponse)
async def get_monitor_report(
    gateway: Gateway, monitor: Named, file: FileName, asked: Annotated[Asked, Query()]
) -> StreamingResponse:
    """A period's figures and trends. Only evidence.html and results.jsonl quote conversations."""
    return file_response(file, await report_file(gateway.store, monitor, asked, file))


router.include_router(_own)
