"""Counts and logs requests, and answers for errors that nothing else caught."""

import time
import traceback

from prometheus_client import Counter, Histogram
from starlette.datastructures import MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from aia_services.gateway.access import OPEN_PATHS
from aia_shared.telemetry.logs import get_logger

REQUESTS = Counter(
    "aia_http_requests", "Requests that the gateway answered.", ["method", "route", "status"]
)
REQUEST_SECONDS = Histogram(
    "aia_http_request_seconds", "Time until the gateway began its answer.", ["route"]
)
_METHODS = frozenset({"GET", "HEAD", "POST", "PUT", "DELETE"})
# Answers may hold conversations: no cache keeps them, and no browser guesses their type.
_HEADERS = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}

log = get_logger()


class Observed:
    """Labels and logs name the route's pattern, never the path or query that was sent."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        started, answering = time.monotonic(), False

        async def noted(message: Message) -> None:
            nonlocal answering
            if message["type"] == "http.response.start":
                answering = True
                MutableHeaders(scope=message).update(_HEADERS)
                _note(scope, message["status"], time.monotonic() - started)
            await send(message)

        try:
            await self._app(scope, receive, noted)
        except Exception as error:
            # Type and place only: the exception's message could quote a conversation.
            place = traceback.extract_tb(error.__traceback__)[-1]
            cause = f"{type(error).__name__} in {place.name}, line {place.lineno}"
            log.error("request failed", route=_route(scope), cause=cause)
            if not answering:
                detail = "The gateway failed. Its log names the place."
                await JSONResponse({"detail": detail}, 500)(scope, receive, noted)


def _route(scope: Scope) -> str:
    return str(getattr(scope.get("route"), "path", "unrouted"))


def _note(scope: Scope, status: int, seconds: float) -> None:
    method, route = scope["method"] if scope["method"] in _METHODS else "other", _route(scope)
    REQUESTS.labels(method, route, str(status)).inc()
    REQUEST_SECONDS.labels(route).observe(seconds)
    if route not in OPEN_PATHS:
        log.info("request", method=method, route=route, status=status, seconds=round(seconds, 3))
