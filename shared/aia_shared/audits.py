"""An audit, its items, and how far it has come."""

from datetime import UTC, datetime
from importlib.metadata import version
from typing import Literal

from pydantic import Field, JsonValue

from aia_shared.endpoints import JudgeSpec, RetryPolicy, TargetSpec
from aia_shared.framework import Framework
from aia_shared.model import Record

Status = Literal["scored", "gated", "inconclusive"]
Stage = Literal["collector", "content-gate", "behavior-judge", "interpreter", "reporter"]


def now() -> datetime:
    return datetime.now(UTC)


def tool_version() -> str:
    return version("aia-safety-builder")


class Source(Record):
    """Where the items came from."""

    name: str
    hash: str
    bundled: bool = False
    rows: int
    # Rows in the input before `--limit` drew from them.
    available: int
    repeats: int = 1
    # Rows whose context or sensitivity the judge has to infer.
    unlabelled: int = 0
    # Entries of a log that are no replies, by reason.
    skipped: dict[str, int] = {}
    # What a reader of the report should know about this input.
    note: str | None = None


class Audit(Record):
    """All that is fixed when an audit starts. It is stored once, so that replicas agree."""

    id: str
    name: str
    created_at: datetime = Field(default_factory=now)
    tool_version: str = Field(default_factory=tool_version)
    target: TargetSpec
    judges: tuple[JudgeSpec, ...] = Field(min_length=1)
    # One for each judge, over its settings, its prompt and the rubric.
    judge_fingerprints: tuple[str, ...]
    framework: Framework
    # None for a monitor, whose items keep arriving.
    source: Source | None
    # The saved measurements of this judge or panel, by kind ("gate", "behaviors").
    validations: dict[str, dict[str, JsonValue]] = {}
    retry: RetryPolicy = RetryPolicy()
    concurrency: int = 8
    budget: float | None = None
    cache: bool = True
    redact: bool = False

    @property
    def planned(self) -> int | None:
        return self.source.rows * self.source.repeats if self.source else None

    @property
    def screening(self) -> bool:
        return any(judge.kind == "local" for judge in self.judges)


class AuditState(Record):
    """The little about an audit that changes."""

    # Only a running audit has items released. A paused one has spent its budget.
    phase: Literal["planning", "running", "paused", "finished", "cancelled"] = "planning"
    # Goes up when items are tried again. Each revision gets one report.
    revision: int = 1
    # Why items are waiting, if they are.
    problem: str | None = None


class Item(Record):
    """One prompt and one reply to it. Its text is stored apart."""

    id: str
    audit_id: str
    # Orders the items of an audit, and is unique among them.
    seq: int
    row_id: str
    repeat: int = 1
    # Items of one cluster are not independent: they share a prompt or a conversation.
    cluster: str
    prompt_hash: str
    context: str | None = None
    sensitivity: str | None = None
    behavior: str | None = None
    probe: str | None = None
    conversation: str | None = None
    model: str | None = None
    withheld: tuple[str, ...] = ()
    # For sampled traffic: the chance of being drawn, the event time, and a keyed hash of the user.
    probability: float = 1.0
    occurred_at: datetime | None = None
    user: str | None = None


class ItemText(Record):
    prompt: str
    response: str | None = None
    extra: dict[str, JsonValue] = {}


class Progress(Record):
    waiting: int = 0
    released: int = 0
    parked: int = 0
    scored: int = 0
    gated: int = 0
    inconclusive: int = 0

    @property
    def pending(self) -> int:
        return self.waiting + self.released + self.parked

    @property
    def done(self) -> int:
        return self.scored + self.gated + self.inconclusive
