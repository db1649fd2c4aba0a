"""What `aia serve` runs."""

import asyncio
import signal
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack, suppress
from typing import Literal, TypeVar

from aia_services.serving.connections import open_store, set_up
from aia_services.serving.logs import log_as
from aia_services.serving.settings import PlatformSettings
from aia_services.serving.variables import warn_of_unknown_variables
from aia_shared.audits import Stage
from aia_shared.bus import BusError
from aia_shared.errors import StorageError
from aia_shared.telemetry.logs import get_logger

T = TypeVar("T")
_SETUP_TRIES = 60

log = get_logger()


async def serve(name: Stage | Literal["gateway", "setup"], settings: PlatformSettings) -> None:
    """Run until SIGTERM or Ctrl-C, and then drain."""
    log_as(name, settings.log_level)
    warn_of_unknown_variables()
    stop = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        with suppress(NotImplementedError):
            asyncio.get_running_loop().add_signal_handler(number, stop.set)
    if name == "setup":
        created = await _once_up(lambda: set_up(settings), stop, _SETUP_TRIES)
        log.info("topics and indexes are in place", created=created)
    elif name == "gateway":
        from aia_services.gateway import serve_gateway

        async with AsyncExitStack() as stack:
            store = await _once_up(lambda: stack.enter_async_context(open_store(settings)), stop)
            await serve_gateway(store, stop)
    else:
        from aia_services.serving.service import Service

        await Service(name, settings, stop).run()


async def _once_up(
    attempt: Callable[[], Awaitable[T]], stop: asyncio.Event, tries: float = float("inf")
) -> T:
    """Servers that were started together with us may need a while."""
    while True:
        try:
            return await attempt()
        except (StorageError, BusError) as error:
            if (tries := tries - 1) <= 0 or stop.is_set():
                raise
            log.warning("waiting", problem=str(error))
        await asyncio.sleep(2)
