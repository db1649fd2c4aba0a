"""Serves the gateway until it is told to stop."""

import asyncio
import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager

import uvicorn

from aia_services.gateway.app import create_app
from aia_services.gateway.catalog import Catalog
from aia_services.gateway.settings import GatewaySettings, read_settings
from aia_shared.errors import InputError
from aia_shared.store import Store
from aia_shared.telemetry.logs import get_logger

# How long requests under way may take once the gateway is stopping.
_DRAIN_SECONDS = 10

log = get_logger()


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Signals belong to the program that runs the gateway."""
        yield


async def serve_gateway(
    store: Store,
    stop: asyncio.Event,
    *,
    settings: GatewaySettings | None = None,
    catalog: Catalog | None = None,
) -> None:
    """Bad settings, a bad config file or a busy port raise InputError before anything is served."""
    settings = settings or read_settings()
    app = create_app(store, settings, catalog, stop)
    server = _Server(
        uvicorn.Config(
            app,
            log_config=None,
            access_log=False,
            server_header=False,
            ws="none",
            lifespan="off",
            timeout_graceful_shutdown=_DRAIN_SECONDS,
        )
    )
    with listening(settings.host, settings.port) as listener:
        # Run here, since uvicorn would turn a monitor's bad settings into a traceback.
        async with app.router.lifespan_context(app):
            log.info("gateway listening", host=settings.host, port=settings.port)
            await _serve_until(stop, server, listener)


async def _serve_until(stop: asyncio.Event, server: _Server, listener: socket.socket) -> None:
    serving = asyncio.create_task(server.serve([listener]))
    stopping = asyncio.create_task(stop.wait())
    try:
        await asyncio.wait([serving, stopping], return_when=asyncio.FIRST_COMPLETED)
    finally:
        stopping.cancel()
        server.should_exit = True
        await serving


def listening(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror
        raise InputError(
            f"Cannot listen on {host}:{port}: {cause}. Set another AIA_HOST or AIA_PORT."
        ) from None
    # Connections inherit it. Without it, each small answer waits for a delayed acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
