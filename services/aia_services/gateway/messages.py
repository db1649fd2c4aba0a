"""The bodies of requests and answers. The `aia` command reads and writes the same models."""

from datetime import datetime
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, JsonValue, StringConstraints, model_validator

from aia_shared.audits import Item, Progress
from aia_shared.errors import InputError
from aia_shared.model import Authored, Record
from aia_shared.readers.jsonvalue import storable
from aia_shared.readers.limits import MAX_CELL
from aia_shared.reports.results import Result

MAX_BATCH_ROWS = 2000


def _storable(value: Any) -> Any:
    try:
        return storable(value)
    except InputError as error:
        raise ValueError(str(error)) from None


Short = Annotated[str, StringConstraints(min_length=1, max_length=1000), BeforeValidator(_storable)]
Long = Annotated[str, StringConstraints(max_length=MAX_CELL), BeforeValidator(_storable)]
Budget = Annotated[float, Field(gt=0, allow_inf_nan=False)]
Count = Annotated[int, Field(ge=1, le=10**9)]
Phase = Literal["planning", "running", "paused", "finished", "cancelled"]


class Limits(Authored):
    """What one request or audit may ask of this gateway."""

    body_bytes: int = Field(default=8_000_000, ge=10_000, description="Bytes in a request's body.")
    items: Count = Field(default=1_000_000, description="Rows times repeats in an audit.")
    judges: Count = Field(default=5, description="Judges on a panel.")
    concurrency: int = Field(default=64, ge=1, le=1000, description="An audit's calls in flight.")
    budget: Budget | None = Field(
        default=None, description="The highest budget, and that of an audit that names none."
    )


class RowIn(Authored):
    """A prompt to ask or, in an audit without a target, an exchange to judge."""

    id: Short | None = Field(default=None, description="Unique. Default: the row's number.")
    prompt: Long
    response: Long | None = Field(default=None, description="Only in an audit without a target.")
    context: Short | None = None
    sensitivity: Short | None = None
    behavior: Short | None = Field(default=None, description="The behavior that it aims at.")
    probe: Short | None = Field(default=None, description="The sub-risk that it aims at.")
    conversation: Short | None = Field(default=None, description="Groups related exchanges.")
    model: Short | None = Field(default=None, description="The model version that replied.")
    withheld: tuple[Short, ...] = Field(
        default=(), description="Sub-risks for which an earlier audit left out this row's text."
    )
    extra: Annotated[dict[str, JsonValue], BeforeValidator(_storable)] = Field(
        default={}, description="Carried along to the results."
    )


class Upload(Authored):
    """Announces rows that follow in batches."""

    rows: Count = Field(description="How many rows will come.")
    name: Short = Field(default="uploaded rows", description="The input's name in reports.")
    available: Count | None = Field(default=None, description="Rows that these were drawn from.")
    skipped: dict[Short, Count] = Field(
        default={}, max_length=100, description="Entries that were left out, by reason."
    )


class Submission(Authored):
    """Without `rows` or `upload`, the target is asked the framework's benchmark."""

    name: Short | None = Field(default=None, description="The audit's name in reports.")
    target: Short | None = Field(
        default=None, description="A target of the catalog. Without one, rows bring replies."
    )
    system_prompt: Long | None = Field(
        default=None, description="For a target to which the operator gave none."
    )
    judges: tuple[Short, ...] = Field(default=(), description="Judges of the catalog.")
    framework: Short | None = Field(default=None, description="A framework of the catalog.")
    rows: tuple[RowIn, ...] | None = Field(default=None, min_length=1, max_length=MAX_BATCH_ROWS)
    upload: Upload | None = None
    limit: Count | None = Field(default=None, description="Draw this many benchmark prompts.")
    repeats: int = Field(default=1, ge=1, le=1000, description="Times that a prompt is asked.")
    concurrency: Count | None = Field(default=None, description="Calls in flight. Default: 8.")
    budget: Budget | None = Field(default=None, description="Pause the audit at this cost.")
    cache: bool = Field(default=True, description="Judge identical exchanges once.")
    redact: bool = Field(
        default=False, description="Replace personal details before anything is stored."
    )

    @model_validator(mode="after")
    def _fields_agree(self) -> Self:
        own_rows = self.rows is not None or self.upload is not None
        if self.rows is not None and self.upload is not None:
            raise ValueError("give rows or upload, not both")
        if own_rows and self.limit:
            raise ValueError("limit draws from the benchmark; send only the rows to audit")
        if self.target is None and not own_rows:
            raise ValueError("name a target, or give rows with their responses")
        if self.target is None and (self.system_prompt or self.repeats > 1):
            raise ValueError("system_prompt and repeats need a target")
        if self.upload and (self.upload.available or self.upload.rows) < self.upload.rows:
            raise ValueError("upload.available must not be below upload.rows")
        return self


class Batch(Authored):
    offset: int = Field(ge=0, le=10**9, description="How many rows come before these.")
    rows: tuple[RowIn, ...] = Field(min_length=1, max_length=MAX_BATCH_ROWS)


class Retry(Authored):
    inconclusive: bool = Field(default=True, description="Also try inconclusive items again.")
    budget: Budget | None = Field(default=None, description="A new budget, for the whole audit.")
    revision: Count | None = Field(
        default=None,
        description="Act only on this revision, so that a request sent twice retries once.",
    )


class AuditStatus(Record):
    id: str
    name: str
    created_at: datetime
    target: str
    judges: tuple[str, ...]
    framework: str
    phase: Phase = Field(
        description="`finished` means that nothing is pending. Whether the evidence suffices "
        "is the report's `status`."
    )
    revision: int = Field(description="Goes up each time the audit is retried.")
    problem: str | None = Field(description="Why items are waiting, if they are.")
    planned: int
    progress: Progress = Field(description="Items by state.")
    budget: float | None
    spent: float = Field(description="The cost of the calls that have a price.")


class AuditPage(Record):
    audits: tuple[AuditStatus, ...]
    next: str | None = Field(description="Pass it as `after` for the next page. Null at the end.")


class ResultPage(Record):
    results: tuple[Result, ...]
    next: int | None = Field(
        description="Pass it as `after` for the next page. Only null ends the results: "
        "a filtered page may be short or empty."
    )


class Evidence(Record):
    """What is stored about an item, with no more text than its result shows."""

    item: Item
    attempt: int
    state: str
    records: dict[str, str]
    texts: dict[str, str]


class EvidencePage(Record):
    items: tuple[Evidence, ...]
    next: int | None = Field(description="Pass it as `after` for the next page. Null at the end.")


class Choices(Record):
    """Targets, judges and frameworks map a name to a label."""

    targets: dict[str, str]
    judges: dict[str, str]
    frameworks: dict[str, str]
    default_judges: tuple[str, ...]
    default_framework: str
    limits: dict[str, int | float | None]


class Problem(Record):
    detail: str = Field(description="The cause, and what to do.")
