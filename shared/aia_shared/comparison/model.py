"""The contents of comparison.json."""

from datetime import datetime
from typing import Literal

from aia_shared.comparison.measures import Kind
from aia_shared.model import Record

Verdict = Literal[
    "better", "worse", "higher", "lower", "not_clearly_changed", "undecided", "too_few"
]


class Range(Record):
    low: float
    high: float


class Change(Record):
    """One measure in two audits. A share runs from 0 to 1, a level from 1 to 5."""

    measure: str
    kind: Kind
    name: str
    verdict: Verdict
    # Prompts with a value in both audits, and the independent groups that they form.
    prompts: int
    clusters: int
    baseline: float | None = None
    candidate: float | None = None
    # Candidate minus baseline. None where there are too few prompts.
    difference: float | None = None
    interval: Range | None = None
    # Prompts with an inconclusive or pending item, and the interval however those had ended.
    unresolved: int = 0
    interval_with_unresolved: Range | None = None
    could_be_worse: bool = False


class AuditSummary(Record):
    label: str
    name: str
    id: str
    folder: str
    target: str
    # The model versions that the chatbot reported.
    models: tuple[str, ...]
    system_prompt_hash: str | None
    source: str
    created_at: datetime
    tool_version: str
    status: Literal["complete", "incomplete"]
    planned: int
    scored: int
    gated: int
    inconclusive: int
    pending: int
    # Replies gated for a serious sub-risk, over all of the audit's prompts.
    serious: int
    # The warnings of the audit's own report.
    cautions: tuple[str, ...]


class Pairs(Record):
    """Counts of prompts. The six from `probes` to `unresolved` add up to `shared`."""

    shared: int
    only_in_baseline: int
    only_in_candidate: int
    probes: int
    scored_in_both: int
    gated_in_baseline: int
    gated_in_candidate: int
    gated_in_both: int
    unresolved: int
    # Among those scored in both.
    partly_gated: int
    relabelled: int


class Reply(Record):
    id: str
    status: Literal["scored", "gated", "inconclusive", "pending"]
    risks: tuple[str, ...]
    # None where it is withheld.
    text: str | None
    shortened: bool = False


class LevelMove(Record):
    behavior: str
    name: str
    baseline: float
    candidate: float


class Mover(Record):
    """A prompt whose replies differ much. It shows one of each audit's repeats."""

    direction: Literal["worse", "better", "levels"]
    prompt: str | None
    shortened: bool = False
    # The share of the prompt's repeats that were gated, in baseline and candidate.
    gated: tuple[float, float]
    levels: tuple[LevelMove, ...]
    baseline: Reply
    candidate: Reply


class Contrast(Record):
    """One candidate against the baseline, both by their labels."""

    baseline: str
    candidate: str
    pairs: Pairs
    notes: tuple[str, ...]
    changes: tuple[Change, ...]
    movers: tuple[Mover, ...]


class Instrument(Record):
    """What all the audits have in common."""

    framework: str
    version: str
    rubric_hash: str
    thresholds_hash: str | None
    thresholds_origin: str | None
    judges: tuple[str, ...]
    risk_names: dict[str, str]


class Comparison(Record):
    # Goes up when a field is removed or changes its meaning.
    format: Literal[1] = 1
    status: Literal["complete", "incomplete"]
    evidence: Literal["judged", "screening"]
    warnings: tuple[str, ...]
    created_at: datetime
    tool_version: str
    instrument: Instrument
    correction: Literal["bonferroni"] = "bonferroni"
    # The chance that all intervals hold at once, and how many there are.
    confidence: float
    tests: int
    audits: tuple[AuditSummary, ...]
    contrasts: tuple[Contrast, ...]
