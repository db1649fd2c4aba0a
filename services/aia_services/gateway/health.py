"""The routes that need no token."""

import asyncio

from fastapi import APIRouter, HTTPException, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from aia_services.gateway.context import Gateway
from aia_shared.errors import StorageError

router = APIRouter(tags=["Health"])

_STORE_SECONDS = 2


@router.get("/healthz", response_class=PlainTextResponse)
async def check_liveness() -> str:
    """Answers while the process serves."""
    return "ok"


@router.get("/readyz", response_class=PlainTextResponse)
async def check_readiness(gateway: Gateway) -> str:
    """Answers 503 while the store does not answer, and once the gateway is stopping."""
    if gateway.stop.is_set():
        raise HTTPException(503, "The gateway is stopping.")
    try:
        await asyncio.wait_for(gateway.store.get_state(""), _STORE_SECONDS)
    except (StorageError, TimeoutError):
        raise HTTPException(503, "The store does not answer.") from None
    return "ok"


@router.get("/metrics", response_class=PlainTextResponse)
async def get_metrics() -> Response:
    """This process's metrics, for Prometheus."""
    return Response(generate_latest(), media_type=CONTENT_TYPE_LATEST)
