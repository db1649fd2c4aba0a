"""Talks to a gateway. Every request can be repeated, so a restart there is waited out."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import suppress
from typing import Any, TypeVar
from urllib.parse import urlsplit

import httpx
from httpx_sse import EventSource
from pydantic import BaseModel, Field, PositiveFloat, SecretStr, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from aia_services.gateway.messages import AuditStatus, Problem
from aia_services.gateway.settings import is_loopback, read_environment
from aia_shared.errors import AiaError, InputError

M = TypeVar("M", bound=BaseModel)
_PASSING_STATUSES = (408, 429, 502, 503, 504)
_LONGEST_PAUSE = 2
# Starting an audit reads all its items, which takes minutes for a million.
_TIMEOUT = httpx.Timeout(600, connect=10)
# A gateway sends a status every few seconds, so a longer silence is a lost connection.
_WATCH_TIMEOUT = httpx.Timeout(30, connect=10)


class RemoteSettings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="AIA_", env_ignore_empty=True, frozen=True)

    token: SecretStr | None = Field(default=None, description="The token for --server.")
    server_wait_seconds: PositiveFloat = Field(
        default=120,
        description="How long --server waits for a gateway, chatbot or judge that is down.",
    )


class Unreachable(AiaError):
    """The gateway stayed away. What it accepted is safe."""


class Refused(InputError):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


class Connection:
    def __init__(self, server: str, notify: Callable[[str], None]) -> None:
        settings = read_environment(RemoteSettings)
        self.server = _checked(server)
        # How long anything that is down is waited for.
        self.patience = settings.server_wait_seconds
        self._notify = notify
        self._reached = False
        token = settings.token.get_secret_value().strip() if settings.token else ""
        if not (token.isascii() and token.isprintable()):
            raise InputError("AIA_TOKEN holds a line break or a non-ASCII character. Set it anew.")
        nearby = is_loopback(urlsplit(self.server).hostname or "")
        if not nearby and self.server.startswith("http:"):
            notify("The token and the conversations travel unencrypted. Prefer an https:// URL.")
        self._client = httpx.AsyncClient(
            base_url=self.server,
            headers={"Authorization": f"Bearer {token}"} if token else {},
            timeout=_TIMEOUT,
            # A proxy from the environment cannot reach our loopback.
            trust_env=not nearby,
        )

    async def aclose(self) -> None:
        await self._client.aclose()

    async def get(self, model: type[M], path: str, **query: int | str) -> M:
        return self._parsed(model, await self.send("GET", path, params=query))

    async def post(
        self, model: type[M], path: str, body: BaseModel | None = None, key: str | None = None
    ) -> M:
        content = body.model_dump_json(exclude_defaults=True).encode() if body else None
        headers = {"Idempotency-Key": key} if key else {}
        return self._parsed(model, await self.send("POST", path, content, headers))

    async def send(
        self,
        method: str,
        path: str,
        content: bytes | None = None,
        headers: Mapping[str, str] | None = None,
        params: Mapping[str, Any] | None = None,
    ) -> bytes:
        headers = {"Content-Type": "application/json", **(headers or {})}
        give_up_at, pause = None, 0.1
        while True:
            state = "does not answer"
            try:
                answer = await self._client.request(
                    method, path, content=content, headers=headers, params=params
                )
            except httpx.RequestError as error:
                cause = str(error).rstrip(".") or type(error).__name__
            else:
                if answer.status_code not in _PASSING_STATUSES:
                    self._reached = True
                    return self._accepted(answer)
                state, cause = "is not ready", f"HTTP {answer.status_code}"
                with suppress(ValidationError):
                    cause += f": {Problem.model_validate_json(answer.content).detail.rstrip('.')}"
            if give_up_at is None:
                # A gateway that never answered is more likely mistyped than restarting.
                patience = self.patience if self._reached else min(self.patience, 5)
                give_up_at = time.monotonic() + patience
                self._notify(f"Waiting for the gateway at {self.server} ({cause}).")
            if time.monotonic() >= give_up_at:
                raise Unreachable(f"The gateway at {self.server} {state} ({cause}).")
            await asyncio.sleep(pause)
            pause = min(2 * pause, _LONGEST_PAUSE)

    async def statuses(self, path: str) -> AsyncIterator[AuditStatus]:
        """Never ends. Between streams, a plain request waits out a restart or names the fault."""
        while True:
            with suppress(httpx.RequestError):
                watching = self._client.stream("GET", f"{path}/watch", timeout=_WATCH_TIMEOUT)
                async with watching as answer:
                    async for event in EventSource(answer).aiter_sse():
                        yield self._parsed(AuditStatus, event.data.encode())
            yield await self.get(AuditStatus, path)
            await asyncio.sleep(0.25)

    def _accepted(self, answer: httpx.Response) -> bytes:
        status = answer.status_code
        if answer.is_success:
            return answer.content
        try:
            detail = Problem.model_validate_json(answer.content).detail
        except ValidationError:
            detail = f"HTTP {status}. Check that --server is the gateway's own URL."
        if status == 401:
            detail = "it needs a token that it knows. Put a write token in AIA_TOKEN."
        elif detail.startswith("Not Found"):
            detail = "it has no such route. Check that --server is the gateway's own URL."
        raise Refused(status, f"The gateway at {self.server} refused: {detail}")

    def _parsed(self, model: type[M], body: bytes) -> M:
        try:
            return model.model_validate_json(body)
        except ValidationError:
            raise InputError(
                f"{self.server} gave an answer that this version cannot read. Check that "
                "--server is a gateway, and that its version is not newer than this command's."
            ) from None


def _checked(server: str) -> str:
    try:
        parts = urlsplit(server)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        httpx.URL(server)
    except (ValueError, httpx.InvalidURL):
        usable = False
    if not usable:
        raise InputError("--server needs a URL, such as http://127.0.0.1:8080.")
    if parts.username or parts.password or parts.query or parts.fragment:
        raise InputError("--server takes no password or query. Put the token in AIA_TOKEN.")
    return parts.geturl().rstrip("/").removesuffix("/v1")
