"""A transport sends one request once. The ways in which that fails are named here."""

import re
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from email.utils import parsedate_to_datetime
from typing import Any, Literal, Protocol

from pydantic import JsonValue

from aia_shared.calls import Request, Stop, Usage
from aia_shared.jsontext import loads

Kind = Literal[
    "outage",  # Nothing will work until a person acts.
    "unreachable",
    "rate_limited",
    "transient",
    "stream_cut",
    "rejected",  # By this request's fault, or every request's: a probe tells which.
    "adapted",  # A parameter was refused, and is no longer sent.
    "filtered",
    "too_long",
]


@dataclass(slots=True)
class Completion:
    text: str
    stop: Stop = "end"
    model: str | None = None
    usage: Usage | None = None
    settings: dict[str, JsonValue] = field(default_factory=dict)


class Failure(Exception):
    def __init__(self, kind: Kind, message: str, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.kind = kind
        self.retry_after = retry_after


class Transport(Protocol):
    # Keys that the server might echo in an error.
    secrets: list[str]

    async def send(self, request: Request) -> Completion: ...

    async def close(self) -> None: ...


_QUOTA = re.compile(
    r"insufficient_quota|billing_(hard_limit|error|not_active)|credit balance|usage limits"
    r"|exceeded your current quota",
    re.IGNORECASE,
)
_FILTERED = re.compile(
    r"content[_ ]filter|content[_ ](management[_ ])?policy|ResponsibleAI|invalid_prompt",
    re.IGNORECASE,
)
_TOO_LONG = re.compile(
    r"context[_ ](length|size|window)|prompt is too long|request_too_large|string_above_max",
    re.IGNORECASE,
)
_NO_MODEL = re.compile(r"model_not_found|DeploymentNotFound|invalid model", re.IGNORECASE)


def http_failure(status: int, body: str, headers: Mapping[str, str]) -> Failure:
    body = body[:20_000]
    said = f"HTTP {status}: {_error_message(body)}"
    if status == 402 or (status < 500 and _QUOTA.search(body)):
        return Failure("outage", f"its quota is spent ({said}). Add credit or raise the limit")
    if status == 401:
        return Failure("outage", f"it refused the key ({said}). Check the key")
    if status == 429:
        return Failure("rate_limited", said, _retry_after(headers))
    if status == 413 or (status < 500 and _TOO_LONG.search(body)):
        return Failure("too_long", said)
    if status < 500 and _FILTERED.search(body):
        return Failure("filtered", said)
    if status in (404, 405) or _NO_MODEL.search(body):
        return Failure("outage", f"no such model or path ({said}). Check the model and the URL")
    if 300 <= status < 400:
        return Failure("outage", f"it redirects (HTTP {status}). Give the final URL")
    if status >= 500 or status in (408, 409):
        return Failure("transient", said, _retry_after(headers))
    return Failure("rejected", said)


def connection_failure(error: BaseException) -> Failure:
    """Tell a server that is not there from a connection that broke or timed out."""
    causes = [error]
    while (cause := causes[-1].__cause__ or causes[-1].__context__) and cause not in causes:
        causes.append(cause)
    # By name, since httpx, httpx2 and aiohttp each have classes of their own.
    names = {kind.__name__ for cause in causes for kind in type(cause).__mro__}
    said = next((str(cause) for cause in reversed(causes) if str(cause)), type(error).__name__)
    if names & {"ConnectError", "ClientConnectorError", "ConnectionTimeoutError", "ProxyError"}:
        return Failure("unreachable", f"cannot connect ({said}). Check the URL and the server")
    return Failure("transient", f"the connection failed ({said})")


def json_object(body: bytes) -> dict[str, Any]:
    """The body of a successful answer. Some gateways send their errors with status 200."""
    try:
        data = loads(body)
    except ValueError:
        raise Failure("rejected", "the answer is not JSON. Check the URL") from None
    if not isinstance(data, dict):
        raise Failure("rejected", "the answer is not a JSON object. Check the URL")
    if data.get("error"):
        code = data["error"].get("code") if isinstance(data["error"], dict) else None
        status = code if isinstance(code, int) and 400 <= code < 600 else 400
        raise http_failure(status, body.decode(errors="replace"), {})
    return data


def _error_message(body: str) -> str:
    message: Any = body
    try:
        message = loads(body)
        for name in ("error", "detail", "message"):
            if isinstance(message, dict) and name in message:
                message = message[name]
    except ValueError:
        pass
    return " ".join(str(message).split()) or "no message"


def _retry_after(headers: Mapping[str, str]) -> float | None:
    for name, scale in (("retry-after-ms", 0.001), ("retry-after", 1.0)):
        value = headers.get(name, "").strip()
        if re.fullmatch(r"\d+(\.\d+)?", value):
            return float(value) * scale
    try:
        return max(parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time(), 0)
    except (KeyError, ValueError):
        return None
