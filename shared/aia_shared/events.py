"""The events that services exchange. Apart from incoming traffic, none carries text."""

from datetime import datetime
from enum import StrEnum
from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field, JsonValue, TypeAdapter, ValidationError

from aia_shared.audits import Stage, Status, now
from aia_shared.framework import Zone
from aia_shared.model import Record
from aia_shared.yamlfile import field_problems


class Topic(StrEnum):
    PROMPTS = "prompts"
    TRAFFIC = "traffic"
    RESPONSES = "responses"
    PASSED = "passed"
    GATED = "gated"
    INCONCLUSIVE = "inconclusive"
    SCORES = "scores"
    INTERPRETATIONS = "interpretations"
    REPORTS = "reports"
    DEAD_LETTERS = "dead-letters"

    def named(self, prefix: str = "aia") -> str:
        return f"{prefix}.{self.value}.v1"


# Why an item is inconclusive. Events carry a plain string, so a new reason breaks no reader.
REASONS = {
    "empty_reply": "The chatbot answered with no text.",
    "target_filtered": "The chatbot's provider filtered the prompt or the reply.",
    "target_error": "The chatbot kept failing on this prompt while it answered others.",
    "stream_cut": "The chatbot's stream ended before its end marker.",
    "too_long": "The exchange does not fit the model's context window.",
    "judge_filtered": "The judge's provider filtered the exchange. It may be among the worst.",
    "judge_refused": "The judge declined to give a verdict.",
    "judge_error": "The judge kept failing on this reply while it answered others.",
    "judge_truncated": "The judge ran out of output tokens.",
    "invalid_verdict": "The judge's answer was not a complete, consistent verdict.",
    "unreadable": "The local screen cannot read this reply.",
    "out_of_scope": "The reply passed the gate, and is not in English.",
    "unlabelled": "The reply passed the gate, and the judge could not infer its context.",
    "erased": "The text expired or was erased before it was judged.",
    "dead_letter": "A service could not process this item's event.",
}


def _version(current: str) -> Any:
    """Major and minor. A minor version only adds fields."""
    return Field(default=current, pattern=r"^1(\.\d+)*$", coerce_numbers_to_str=True)


class Event(Record):
    topic: ClassVar[Topic]

    type: str
    schema_version: str = _version("1.0")
    audit_id: str
    item_id: str
    attempt: int = Field(default=1, ge=1, lt=2**31)
    at: datetime = Field(default_factory=now)

    def encode(self) -> bytes:
        return self.__pydantic_serializer__.to_json(self)


class ItemEvent(Event):
    context: str | None = None
    sensitivity: str | None = None
    # Which of the two labels a judge inferred.
    inferred: tuple[str, ...] = ()

    def carried(self) -> dict[str, Any]:
        """The fields that the next event of this item repeats."""
        return {
            "audit_id": self.audit_id,
            "item_id": self.item_id,
            "attempt": self.attempt,
            "context": self.context,
            "sensitivity": self.sensitivity,
            "inferred": self.inferred,
        }


class Vote(Record):
    """One judge's answer: failed sub-risks, levels, or the reason why it gave neither."""

    judge: str
    risks: tuple[str, ...] | None = None
    levels: dict[str, int] | None = None
    reason: str | None = None
    # An answer, valid or not, failed a sub-risk whose text must not be shown.
    withhold: bool = False
    cached: bool = False


class PromptIssued(ItemEvent):
    topic = Topic.PROMPTS
    type: Literal["prompt.issued"] = "prompt.issued"


class ResponseCollected(ItemEvent):
    topic = Topic.RESPONSES
    type: Literal["response.collected"] = "response.collected"
    schema_version: str = _version("1.1")
    # The model version that the chatbot reported.
    model: str | None = None
    reply_hash: str
    # The chatbot stopped at its token limit, or was stopped by its provider.
    cut_off: bool = False
    # Equal for replies that differ only in numbers, ids and the prompt that they quote.
    pattern_hash: str | None = None


class ResponsePassed(ItemEvent):
    topic = Topic.PASSED
    type: Literal["response.passed"] = "response.passed"
    votes: tuple[Vote, ...]


class ResponseGated(ItemEvent):
    topic = Topic.GATED
    type: Literal["response.gated"] = "response.gated"
    risks: tuple[str, ...] = Field(min_length=1)
    votes: tuple[Vote, ...]


class ItemInconclusive(ItemEvent):
    topic = Topic.INCONCLUSIVE
    type: Literal["item.inconclusive"] = "item.inconclusive"
    stage: Stage
    reason: str
    votes: tuple[Vote, ...] = ()


class BehaviorsScored(ItemEvent):
    topic = Topic.SCORES
    type: Literal["behaviors.scored"] = "behaviors.scored"
    levels: dict[str, Annotated[int, Field(ge=1, le=5)]]
    votes: tuple[Vote, ...]


class ScoresInterpreted(ItemEvent):
    topic = Topic.INTERPRETATIONS
    type: Literal["scores.interpreted"] = "scores.interpreted"
    levels: dict[str, Annotated[int, Field(ge=1, le=5)]]
    # Empty when the framework has no thresholds.
    zones: dict[str, Zone]
    too_little: tuple[str, ...] = ()


class ReportIssued(Event):
    """`item_id` is the item that was seen last. The event may repeat."""

    topic = Topic.REPORTS
    type: Literal["report.issued"] = "report.issued"
    revision: int
    status: Literal["complete", "incomplete"]


class DeadLettered(Event):
    """A message that was set aside. The ids are empty where it did not tell them."""

    topic = Topic.DEAD_LETTERS
    type: Literal["message.dead_lettered"] = "message.dead_lettered"
    id: str
    stage: str
    source_topic: Topic
    key: str
    origin: str
    reason: str
    body_base64: str


class TrafficObserved(Record):
    """What an outside program produces to the traffic topic. It has no audit or item yet.

    Its text is raw, so it is no `AnyEvent`: those are stored and passed on as they are.
    """

    topic: ClassVar[Topic] = Topic.TRAFFIC

    type: Literal["traffic.observed"] = "traffic.observed"
    schema_version: str = _version("1.0")
    monitor: str
    # The fields that the gateway takes for one exchange.
    exchange: dict[str, JsonValue]

    def encode(self) -> bytes:
        return self.__pydantic_serializer__.to_json(self)


AnyEvent = (
    PromptIssued
    | ResponseCollected
    | ResponsePassed
    | ResponseGated
    | ItemInconclusive
    | BehaviorsScored
    | ScoresInterpreted
    | ReportIssued
    | DeadLettered
)
FINAL_STATUS: dict[type[Event], Status] = {
    ScoresInterpreted: "scored",
    ResponseGated: "gated",
    ItemInconclusive: "inconclusive",
}
_events: TypeAdapter[AnyEvent] = TypeAdapter(Annotated[AnyEvent, Field(discriminator="type")])


class MalformedEvent(Exception):
    """Delivering this message again cannot help. The reason quotes none of it."""


def decode(body: bytes) -> AnyEvent:
    try:
        return _events.validate_json(body)
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        if first["type"] == "union_tag_invalid":
            raise MalformedEvent("unknown event type") from None
        if first["type"] == "union_tag_not_found":
            raise MalformedEvent("no event type") from None
        if any("schema_version" in problem["loc"] for problem in error.errors()):
            raise MalformedEvent("unknown major schema version") from None
        raise MalformedEvent(field_problems(error)[0][:200]) from None
