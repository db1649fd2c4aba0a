"""What the OpenAI and the Anthropic transport have in common."""

import os
import re
from abc import ABC, abstractmethod
from functools import lru_cache
from types import ModuleType
from typing import Any
from urllib.parse import parse_qsl, urlsplit

import orjson
from pydantic import JsonValue

from aia_shared.calls import Request
from aia_shared.endpoints import ModelSpec
from aia_shared.providers.secrets import HOSTED_KEYS, Secrets, key_variable
from aia_shared.providers.transport import (
    Completion,
    Failure,
    connection_failure,
    http_failure,
    json_object,
)

_REFUSED = re.compile(
    r"unsupported|not supported|n[o']t support|unrecognized|unknown|not permitted|not allowed"
    r"|deprecated|unexpected|unavailable|extra.?(inputs|forbidden)|must be one of|only the default"
    r"|may only be|cannot both|too complex|grammar is too large|invalid",
    re.IGNORECASE,
)
_SCHEMA = re.compile(r"response_format|json_schema|output_config|structured output|grammar|schema")
_OPTIONAL = ("temperature", "top_p", "top_k", "seed", "prompt_cache_key", "store")
# The SDKs describe this machine in them. No server needs that, and each costs time in four layers.
STATISTICS_HEADERS = [
    f"X-Stainless-{name}"
    for name in (
        *("Lang", "Package-Version", "OS", "Arch", "Runtime", "Runtime-Version"),
        *("Async", "Retry-Count", "Read-Timeout", "Timeout"),
    )
]


class SdkTransport(ABC):
    """Posts through the SDK's client. Its `create()` would re-validate the rubric on each call."""

    path: str

    def __init__(self, spec: ModelSpec, sdk: ModuleType, hosted_url: str) -> None:
        self._spec = spec
        self._sdk = sdk
        # Parameters that this server has refused.
        self._refused: set[str] = set()
        secrets = Secrets(spec.label)
        key = secrets.api_key(spec)
        url = urlsplit(secrets.fill(spec.url or hosted_url))
        named = {name: secrets.fill(value) for name, value in spec.headers.items()}
        self.secrets = secrets.used
        unsent = [*self._ambient_headers(), *STATISTICS_HEADERS]
        unsent += () if key else ("Authorization", "X-Api-Key")
        wanted = {name.lower() for name in named} | ({"authorization"} if key else set())
        headers = {name: sdk.Omit() for name in unsent if name.lower() not in wanted} | named
        if key and "authorization" not in map(str.lower, named):
            headers["Authorization"] = f"Bearer {key}"
        self._client = self._connect(
            api_key=key or "none",
            base_url=url._replace(query="").geturl(),
            default_query=dict(parse_qsl(url.query)) or None,
            # A redirect could take a key to another host.
            http_client=sdk.DefaultAioHttpClient(follow_redirects=False),
        )
        # Worked out once: the SDK would otherwise do it for every request.
        self._url = str(self._client.base_url).rstrip("/") + self.path
        self._options = {
            "headers": headers,
            # Retries and deadlines are ours.
            "max_retries": 0,
            "params": {},
            "timeout": sdk.Timeout(None, connect=10),
        }

    @abstractmethod
    def _connect(self, **settings: Any) -> Any: ...

    @abstractmethod
    def _body(self, request: Request) -> dict[str, Any]: ...

    @abstractmethod
    def _completion(self, data: dict[str, Any]) -> Completion: ...

    @abstractmethod
    def _schema_mode(self, body: dict[str, Any]) -> str: ...

    def _ambient_headers(self) -> list[str]:
        """Headers that the SDK takes from the environment, which are meant for the provider."""
        spec = self._spec
        if spec.url is None or spec.api_key_env == HOSTED_KEYS[spec.kind]:
            return []
        lines = os.environ.get(f"{spec.kind.upper()}_CUSTOM_HEADERS", "").splitlines()
        names = [line.partition(":")[0].strip() for line in lines if ":" in line]
        return [*names, "OpenAI-Organization", "OpenAI-Project"]

    async def send(self, request: Request) -> Completion:
        body = self._body(request)
        if request.schema:
            body["temperature"] = 0
        body |= self._spec.options
        for name in self._refused.intersection(_OPTIONAL):
            body.pop(name, None)
        try:
            raw = await self._client.post(
                self._url,
                cast_to=bytes,
                content=orjson.dumps(body),
                options=self._options,
            )
        except self._sdk.APIStatusError as error:
            response = error.response
            said = response.text if response.is_closed and error.body is not None else ""
            failure = http_failure(response.status_code, said, response.headers)
            if failure.kind == "rejected" and (refused := self._refused_parameter(said, body)):
                self._refused.add(refused)
                raise Failure("adapted", f"the server refused {refused}") from None
            if failure.kind == "outage" and (hint := self._hint(response.status_code)):
                raise Failure("outage", f"{failure}{hint}") from None
            raise failure from None
        except self._sdk.APIConnectionError as error:
            raise connection_failure(error) from None
        try:
            completion = self._completion(json_object(raw))
        except (AttributeError, LookupError, TypeError, ValueError):
            raise Failure("rejected", "the answer is not a chat message. Check the URL") from None
        completion.settings = self._settings(request, body)
        return completion

    def _hint(self, status: int) -> str:
        """Goes on from "Check the key" or "Check the URL"."""
        spec = self._spec
        if status == 401 and (variable := key_variable(spec)):
            return f" in {variable}"
        if status == 401 and not spec.headers:
            return ": none was sent. Set AIA_TARGET_API_KEY or AIA_JUDGE_API_KEY"
        if status in (404, 405) and "/v1/" not in self._url:
            return ", which usually ends in /v1"
        return ""

    def _refused_parameter(self, said: str, body: dict[str, Any]) -> str | None:
        """Read from the error, since a model's name does not tell what it accepts."""
        if not _REFUSED.search(said):
            return None
        for name in _OPTIONAL:
            if name in body and re.search(rf"\b{name}\b", said):
                return name
        # The two names of the output cap stand in for each other, once.
        caps = {"max_tokens", "max_completion_tokens"}
        for name in caps.intersection(body) if self._spec.kind == "openai" else ():
            out_of_range = re.search(r"too large|at most|less than|maximum", said)
            if name in said and not out_of_range and not self._refused & (caps - {name}):
                return name
        mode = self._schema_mode(body)
        return mode if mode != "prompt" and _SCHEMA.search(said) else None

    def _settings(self, request: Request, body: dict[str, Any]) -> dict[str, JsonValue]:
        shown = ("temperature", "max_tokens", "max_completion_tokens", *self._spec.options)
        settings = {name: body[name] for name in shown if name in body}
        if request.schema:
            settings["schema"] = self._schema_mode(body)
        if self._refused:
            settings["refused"] = sorted(self._refused)
        return settings

    async def close(self) -> None:
        await self._client.close()


@lru_cache(maxsize=64)
def constant(text: str) -> orjson.Fragment:
    """A long text that many requests share, encoded once."""
    return orjson.Fragment(orjson.dumps(text))


def text_of(content: object) -> str:
    """Join the text parts of a message. Reasoning, tool calls and images are not the reply."""
    if content is None or isinstance(content, str):
        return content or ""
    if not isinstance(content, list):
        raise TypeError("content is neither text nor a list of parts")
    texts = []
    for part in content:
        if isinstance(part, str):
            texts.append(part)
        elif part.get("type", "text") in ("text", "output_text", "refusal"):
            texts.append(part.get("text") or part.get("refusal") or "")
    return "".join(texts)
