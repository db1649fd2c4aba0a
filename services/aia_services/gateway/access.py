"""Decides who may ask what, before any body is read. A new route is guarded by default."""

import base64
import hmac
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from aia_services.gateway.settings import Tokens, is_loopback

OPEN_PATHS = frozenset({"/healthz", "/readyz", "/metrics"})
_READING = ("GET", "HEAD")


class Access:
    def __init__(self, app: ASGIApp, tokens: Tokens) -> None:
        self._app = app
        self._tokens = tokens

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        answer: ASGIApp | None = None
        if scope["type"] != "lifespan":
            headers, reading = Headers(scope=scope), scope.get("method") in _READING
            if not self._tokens:
                answer = _refuse_other_sites(headers, reading)
            elif not (reading and scope["path"] in OPEN_PATHS):
                answer = self._refuse_strangers(headers, reading)
        await (answer or self._app)(scope, receive, send)

    def _refuse_strangers(self, headers: Headers, reading: bool) -> Response | None:
        token = _presented(headers.get("authorization", ""), reading)
        if _among(token, self._tokens.write):
            return None
        if _among(token, self._tokens.read):
            return (
                None if reading else _refusal(403, "This token may only read. Use a write token.")
            )
        cause = "The token is not known." if token else "A token is needed."
        refusal = _refusal(401, f"{cause} Send `Authorization: Bearer TOKEN`.")
        refusal.headers.append("WWW-Authenticate", "Bearer")
        if reading:
            refusal.headers.append("WWW-Authenticate", 'Basic realm="The password is your token"')
        return refusal


def _presented(authorization: str, reading: bool) -> bytes:
    scheme, _, value = authorization.partition(" ")
    if scheme.lower() == "bearer":
        return value.strip().encode()
    # Basic lets a browser open pages. It then sends that password unasked, even with another
    # site's form, so Basic never writes.
    if scheme.lower() == "basic" and reading:
        try:
            return base64.b64decode(value).partition(b":")[2]
        except ValueError:
            return b""
    return b""


def _among(token: bytes, known: tuple[str, ...]) -> bool:
    return any(hmac.compare_digest(token, each.encode()) for each in known)


def _refuse_other_sites(headers: Headers, reading: bool) -> Response | None:
    """A web page can reach loopback: by posting to it, or by pointing its own name at it."""
    host = headers.get("host", "")
    try:
        name = urlsplit(f"//{host}").hostname or ""
    except ValueError:
        name = ""
    if not is_loopback(name):
        return _refusal(403, "Without tokens the gateway answers only as localhost or 127.0.0.1.")
    foreign = headers.get("origin", f"http://{host}") != f"http://{host}"
    fetched = headers.get("sec-fetch-site", "none") not in ("none", "same-origin")
    followed_link = reading and headers.get("sec-fetch-dest") == "document"
    if foreign or (fetched and not followed_link):
        return _refusal(403, "The gateway takes no requests from other sites' pages.")
    return None


def _refusal(status: int, detail: str) -> Response:
    return JSONResponse({"detail": detail}, status)
