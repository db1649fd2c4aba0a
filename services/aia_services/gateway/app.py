"""Puts the gateway's routes and guards together."""

import asyncio

from fastapi import FastAPI

from aia_services.gateway import audits, choices, health, monitors, reference, reports, results
from aia_services.gateway.access import Access
from aia_services.gateway.bodies import BodyLimit
from aia_services.gateway.catalog import Catalog, load_catalog
from aia_services.gateway.context import Context
from aia_services.gateway.messages import Problem
from aia_services.gateway.observing import Observed
from aia_services.gateway.problems import answer_errors
from aia_services.gateway.settings import GatewaySettings, read_settings, read_tokens
from aia_shared.store import Store
from aia_shared.telemetry.logs import get_logger

_ROUTERS = (audits.router, results.router, reports.router, choices.router, monitors.router)

log = get_logger()


def create_app(
    store: Store,
    settings: GatewaySettings | None = None,
    catalog: Catalog | None = None,
    stop: asyncio.Event | None = None,
) -> FastAPI:
    settings = settings or read_settings()
    tokens = read_tokens(settings)
    catalog = catalog or load_catalog(settings.config, settings.model_dir)
    if catalog.judge_is_implied:
        log.warning(
            "no `judges` in AIA_CONFIG, so the local screen judges everything",
            config=str(settings.config or "unset"),
        )
    app = routed_app()
    app.state.gateway = Context(store, catalog, stop or asyncio.Event())
    answer_errors(app)
    # The one added last sees a request first.
    app.add_middleware(BodyLimit, limit=catalog.config.limits.body_bytes)
    app.add_middleware(Access, tokens=tokens)
    app.add_middleware(Observed)
    return app


def routed_app() -> FastAPI:
    """The routes alone, which is all that the OpenAPI document needs."""
    app = FastAPI(
        title="AïA Safety Builder gateway",
        version="1",
        description="Audits of chatbots that teenagers use. Send your token as "
        "`Authorization: Bearer TOKEN`. GET needs a read token, and all else a write token.",
        # FastAPI's own pages load their scripts from a CDN.
        openapi_url=None,
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
    )
    refused = {"model": Problem, "description": "The request was refused."}
    for router in _ROUTERS:
        app.include_router(router, responses={"4XX": refused})
    app.include_router(health.router)
    app.include_router(reference.router)
    return app
