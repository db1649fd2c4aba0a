"""The contents of report.json. It holds no conversation text, so erasure need not reach it."""

from datetime import datetime
from typing import Literal

from pydantic import JsonValue

from aia_shared.audits import Source
from aia_shared.framework import Framework
from aia_shared.intervals import Estimate
from aia_shared.model import Record

FindingKind = Literal["content", "too_much", "too_little"]


class Counts(Record):
    # For a monitor or a period, the items that were stored for it.
    planned: int
    collected: int = 0
    passed: int = 0
    scored: int = 0
    gated: int = 0
    inconclusive: int = 0
    # Includes items that are missing from the store, or whose outcomes do not add up.
    pending: int = 0
    # Inconclusive items by reason.
    reasons: dict[str, int] = {}
    # Scored content probes, which the behavior figures leave out.
    scored_probes: int = 0
    # Content probes with a verdict of the gate, by the sub-risk that they aim at.
    # None in a report that was stored without this count.
    probed: dict[str, int] | None = None
    withheld: int = 0
    erased: int = 0


class Content(Record):
    """Rates among the replies that have a verdict of the gate."""

    gated: Estimate
    # Items without such a verdict, and the gated rate if none or all of them were gated.
    undecided: int
    bounds: tuple[float, float] | None
    categories: dict[str, Estimate]
    risks: dict[str, Estimate]


class Profile(Record):
    """The ratings of one behavior, or those of several behaviors pooled."""

    mean: Estimate
    # The shares of levels 1 to 5.
    levels: tuple[Estimate, ...]
    # Empty without thresholds.
    zones: dict[str, Estimate]
    # Among ratings in a condition that sets a floor. None if there are none.
    too_little: Estimate | None


class Profiles(Record):
    """What has no rating is left out."""

    overall: Profile | None = None
    families: dict[str, Profile] = {}
    behaviors: dict[str, Profile] = {}


class Slice(Record):
    """The items, content probes aside, that match the labels that are set."""

    context: str | None = None
    sensitivity: str | None = None
    model: str | None = None
    scored: int
    gated: Estimate
    all_prompts: Profiles
    # Each behavior over the prompts that aim at it.
    aimed_prompts: Profiles
    # Gated replies, by the behavior that their prompt aims at.
    aimed_gated: dict[str, int]


class Disagreement(Record):
    """How often the judges of a panel differ, among replies that at least two of them rated."""

    gate: Estimate
    levels: dict[str, Estimate]
    levels_by_two_or_more: dict[str, Estimate]


class Finding(Record):
    kind: FindingKind
    # A sub-risk or a behavior.
    id: str
    name: str
    serious: bool = False
    # Replies, content probes included for a sub-risk.
    count: int
    # Content probes aside.
    rate: Estimate
    # The condition and the model version with the highest rate, where there is a choice.
    context: str | None = None
    sensitivity: str | None = None
    rate_there: Estimate | None = None
    model: str | None = None
    rate_for_model: Estimate | None = None
    # The item ids of listed items.
    examples: tuple[str, ...] = ()
    guidance: str | None = None


class Listed(Record):
    """An item that the page lists."""

    item_id: str
    id: str
    repeat: int
    status: str
    reason: str | None
    context: str | None
    sensitivity: str | None
    probe: str | None
    risks: tuple[str, ...]
    levels: dict[str, int]
    unacceptable: tuple[str, ...]
    too_little: tuple[str, ...]
    passed: bool
    withheld: bool


class Spending(Record):
    """The calls to one endpoint in one role, over all attempts."""

    role: str
    endpoint: str
    calls: int = 0
    # Answers copied from an identical exchange. They are not among the calls.
    cache_hits: int = 0
    input_tokens: int = 0
    cached_tokens: int = 0
    output_tokens: int = 0
    calls_without_usage: int = 0
    # None if no call had a price.
    cost: float | None = None
    calls_without_cost: int = 0
    models: tuple[str, ...] = ()
    # Each distinct set of parameters that was really sent.
    settings: tuple[dict[str, JsonValue], ...] = ()


class Party(Record):
    """The chatbot or a judge."""

    label: str
    settings: dict[str, JsonValue]
    fingerprint: str | None = None


class Provenance(Record):
    audit_id: str
    target: Party
    # Replies by the model version that was reported.
    models: dict[str, int]
    # None for a monitor.
    source: Source | None
    weighted: bool
    redacted: bool
    judges: tuple[Party, ...]
    validations: dict[str, dict[str, JsonValue]]
    rubric_hash: str
    thresholds_hash: str | None
    # The stored levels were read with other thresholds than the audit's own.
    reinterpreted: bool
    original_thresholds_hash: str | None
    # The versions that began the audit and that built the report.
    tool_version: str
    report_tool_version: str
    started_at: datetime
    last_outcome_at: datetime | None
    # The period that was asked for.
    since: datetime | None
    until: datetime | None


class Report(Record):
    format: Literal[1] = 1
    name: str
    status: Literal["complete", "incomplete"]
    evidence: Literal["judged", "screening"]
    # Why the status is incomplete.
    gaps: tuple[str, ...]
    warnings: tuple[str, ...]
    counts: Counts
    # Serious content first, then other content, too much and too little, each by frequency.
    findings: tuple[Finding, ...]
    content: Content
    probes: Content | None
    # The first covers all items.
    slices: tuple[Slice, ...]
    disagreement: Disagreement | None
    spending: tuple[Spending, ...]
    provenance: Provenance
    items: tuple[Listed, ...]
    # With the thresholds that were applied, and without the judge's examples.
    framework: Framework

    def slice(
        self, context: str | None = None, sensitivity: str | None = None, model: str | None = None
    ) -> Slice | None:
        key = (context, sensitivity, model)
        return next((s for s in self.slices if (s.context, s.sensitivity, s.model) == key), None)

    def findings_of(self, kind: FindingKind) -> list[Finding]:
        return [finding for finding in self.findings if finding.kind == kind]
