"""One request to a chatbot or a judge, what came back, and what it cost."""

from dataclasses import dataclass
from typing import Any, Literal

from pydantic import JsonValue

from aia_shared.audits import Stage
from aia_shared.endpoints import Price
from aia_shared.model import Record

Role = Literal["target", "labels", "gate", "behaviors"]
STAGE_OF_ROLE: dict[Role, Stage] = {
    "target": "collector",
    "labels": "collector",
    "gate": "content-gate",
    "behaviors": "behavior-judge",
}
Stop = Literal[
    "end", "length", "refusal", "filtered", "too_long", "stream_cut", "unreadable", "failed"
]


@dataclass(frozen=True, slots=True)
class Request:
    prompt: str
    system: str | None = None
    schema_name: str | None = None
    schema: dict[str, Any] | None = None
    max_tokens: int | None = None
    # Set where many requests share `system`, to have the provider cache it.
    cache_key: str | None = None


class Usage(Record):
    # All input, the cached part included.
    input: int = 0
    cached: int = 0
    cache_write: int = 0
    output: int = 0

    def cost(self, price: Price) -> float:
        cached = price.input if price.cached_input is None else price.cached_input
        write = price.input if price.cache_write is None else price.cache_write
        plain = self.input - self.cached - self.cache_write
        total = plain * price.input + self.cached * cached + self.cache_write * write
        return (total + self.output * price.output) / 1e6


class Call(Record):
    """The part of an answer that outlives its text."""

    role: Role
    endpoint: str
    stop: Stop
    model: str | None = None
    # None when the endpoint did not say.
    usage: Usage | None = None
    cost: float | None = None
    # The parameters really sent, after any that the server refused were dropped.
    settings: dict[str, JsonValue] = {}
    # Copied from the answer to an identical exchange. No request was sent.
    cached: bool = False


@dataclass(frozen=True, slots=True)
class Answer:
    call: Call
    # What was said or, for a failed call, what went wrong.
    text: str


class Outage(Exception):
    """No item can be served just now. This is never a result: items stay pending."""


class Halted(Outage):
    """The process is stopping, and starts no more calls."""


def estimate_tokens(request: Request) -> int:
    """A rough count of the input: English prose runs to about four characters a token."""
    return (len(request.system or "") + len(request.prompt)) // 4 + 1
