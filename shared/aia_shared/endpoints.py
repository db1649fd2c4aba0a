"""Descriptions of chatbots and judges. They name variables that hold keys, and never hold one."""

import re
from collections.abc import Iterator
from typing import Annotated, Literal, Self
from urllib.parse import parse_qsl, urlsplit

from pydantic import (
    AfterValidator,
    Field,
    JsonValue,
    NonNegativeFloat,
    PositiveFloat,
    PositiveInt,
    StringConstraints,
    model_validator,
)

from aia_shared.model import Authored

VARIABLE = re.compile(r"\$\{([A-Za-z_][A-Za-z0-9_]*)\}")
PLACEHOLDER = re.compile(r"\{\{\s*(\w+)\s*\}\}")
PLACEHOLDERS = ("prompt", "system_prompt", "request_id")
_SECRET_NAME = re.compile(
    r"authorization|cookie|(^|[-_]|api)(key|token|secret|password)$", re.IGNORECASE
)


def _refuse_literal_secret(name: str, value: object) -> None:
    filled_in = isinstance(value, str) and (VARIABLE.search(value) or PLACEHOLDER.search(value))
    if isinstance(value, str) and value and _SECRET_NAME.search(name) and not filled_in:
        raise ValueError(
            f"{name} looks like a key, and settings are stored with the audit. "
            "Put it in an environment variable and write ${NAME} here"
        )


def _checked_url(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise ValueError("must start with http:// or https:// and name a host")
    if parts.username or parts.password:
        raise ValueError("must not hold a user name or password; send them in a header")
    if not VARIABLE.search(parts.netloc):
        _ = parts.port  # Raises for a port that is no number.
    for name, value in parse_qsl(parts.query):
        _refuse_literal_secret(name, value)
    return url


def _leaves(value: JsonValue, name: str = "") -> Iterator[tuple[str, JsonValue]]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _leaves(inner, key)
    elif isinstance(value, list):
        for inner in value:
            yield from _leaves(inner, name)
    else:
        yield name, value


Url = Annotated[str, AfterValidator(_checked_url)]
VariableName = Annotated[str, StringConstraints(pattern=r"^[A-Za-z_][A-Za-z0-9_]*$")]


class Price(Authored):
    """Per million tokens, in whichever currency the budget is in."""

    input: NonNegativeFloat
    output: NonNegativeFloat
    cached_input: NonNegativeFloat | None = None
    cache_write: NonNegativeFloat | None = None


class Spec(Authored):
    @property
    def label(self) -> str:
        raise NotImplementedError

    def identity(self) -> dict[str, JsonValue]:
        """The settings that shape answers. The others may change when an audit is resumed."""
        return self.model_dump(mode="json", exclude_none=True)


class RemoteSpec(Spec):
    headers: dict[str, str] = {}
    system_prompt: str | None = None
    # For a judge: how many examples per behavior and level it is shown. None shows them all.
    exemplars: Annotated[int, Field(ge=0)] | None = None
    timeout: PositiveFloat = 120
    requests_per_minute: PositiveInt | None = None
    tokens_per_minute: PositiveInt | None = None
    price: Price | None = None

    @model_validator(mode="after")
    def _headers_hold_no_key(self) -> Self:
        for name, value in self.headers.items():
            _refuse_literal_secret(name, value)
            if not (name + value).isascii() or not (name + value).isprintable():
                raise ValueError(f"the header {name!r} must be one line of ASCII")
        return self

    def identity(self) -> dict[str, JsonValue]:
        operational = {"timeout", "requests_per_minute", "tokens_per_minute", "price"}
        settings = self.model_dump(mode="json", exclude_none=True, exclude=operational)
        return {k: v for k, v in settings.items() if k != "api_key_env" and v != {}}


class ModelSpec(RemoteSpec):
    """A model behind the OpenAI or the Anthropic protocol."""

    kind: Literal["openai", "anthropic"]
    model: Annotated[str, StringConstraints(min_length=1)]
    url: Url | None = None
    api_key_env: VariableName | None = None
    max_tokens: PositiveInt | None = None
    # More fields for the request body, such as temperature or reasoning_effort.
    options: dict[str, JsonValue] = {}

    @property
    def label(self) -> str:
        return f"{self.kind}:{self.model}"


class Stream(Authored):
    """How server-sent events end. Without an end, a cut stream would pass for a short reply."""

    done: str = "[DONE]"
    # The events' type, where only some carry the reply.
    event: str | None = None
    # Each event repeats the reply so far.
    cumulative: bool = False


class HttpSpec(RemoteSpec):
    """Any chatbot that takes JSON over HTTP."""

    kind: Literal["http"] = "http"
    name: str | None = None
    url: Url
    method: Literal["POST", "PUT"] = "POST"
    body: JsonValue
    # Dotted paths into the answer. An empty `reply` takes the whole answer as text.
    reply: str
    model_path: str | None = None
    stream: Stream | None = None

    @model_validator(mode="after")
    def _body_is_usable(self) -> Self:
        used: set[str] = set()
        for name, value in _leaves(self.body):
            _refuse_literal_secret(name, value)
            used.update(PLACEHOLDER.findall(value) if isinstance(value, str) else ())
        if unknown := sorted(used - set(PLACEHOLDERS)):
            raise ValueError(f"body: {{{{{unknown[0]}}}}} is not one of {', '.join(PLACEHOLDERS)}")
        if "prompt" not in used:
            raise ValueError('body: put "{{prompt}}", in quotes, where the message goes')
        if self.system_prompt and "system_prompt" not in used:
            raise ValueError('body: put "{{system_prompt}}" where the system prompt goes')
        return self

    @property
    def label(self) -> str:
        return self.name or f"http:{urlsplit(self.url).netloc}"


class FunctionSpec(Spec):
    """A Python function in the caller's process."""

    kind: Literal["function"] = "function"
    name: str

    @property
    def label(self) -> str:
        return f"function:{self.name}"


class RecordedSpec(Spec):
    """No chatbot is asked: the replies came with the input."""

    kind: Literal["recorded"] = "recorded"

    @property
    def label(self) -> str:
        return "recorded replies"


class LocalSpec(Spec):
    """The local screen."""

    kind: Literal["local"] = "local"
    model_dir: str | None = None
    # Filled in when an audit is planned, so that other heads cannot finish it unnoticed.
    screen: str | None = None
    # A bundled framework's name, or a folder.
    framework: str | None = None

    @property
    def label(self) -> str:
        return "local"

    def identity(self) -> dict[str, JsonValue]:
        return {"kind": self.kind, "screen": self.screen}


TargetSpec = Annotated[
    ModelSpec | HttpSpec | FunctionSpec | RecordedSpec, Field(discriminator="kind")
]
JudgeSpec = Annotated[ModelSpec | HttpSpec | LocalSpec, Field(discriminator="kind")]


class RetryPolicy(Authored):
    attempts: Annotated[int, Field(ge=1, le=20)] = 4
    # Seconds before the second attempt. Each later wait is twice as long.
    backoff: NonNegativeFloat = 0.5
    # Seconds that a call is retried for, from its first failure.
    deadline: PositiveFloat = 600
    # Seconds until an endpoint that was down is tried again.
    probe_interval: PositiveFloat = 5
