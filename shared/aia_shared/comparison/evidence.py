"""An audit's verdicts as arrays with one row per item. No conversation text is kept."""

import re
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from aia_shared.audits import Audit
from aia_shared.errors import InputError
from aia_shared.reports.books import Books
from aia_shared.reports.cautions import warnings_of
from aia_shared.reports.model import Counts
from aia_shared.reports.results import Result, result_of
from aia_shared.store import Store

Flags = NDArray[np.bool_]
Floats = NDArray[np.float64]
Indexes = NDArray[np.intp]

_REPEAT_SUFFIX = re.compile(r"#\d+$")


@dataclass
class Evidence:
    audit: Audit
    folder: str
    item_ids: list[str] = field(default_factory=list)
    # Hashes, not text.
    prompts: list[str] = field(default_factory=list)
    replies: list[str | None] = field(default_factory=list)
    patterns: list[str | None] = field(default_factory=list)
    clusters: list[str] = field(default_factory=list)
    prompt_of_row: dict[str, str] = field(default_factory=dict)
    # Items that were imported without their withheld prompt, and the rows that they came from.
    promptless: dict[int, str] = field(default_factory=dict)
    withheld: list[int] = field(default_factory=list)
    erased: set[str] = field(default_factory=set)

    # As the audit's report has them. An audit with gaps is incomplete.
    counts: Counts = field(init=False)
    gaps: tuple[str, ...] = field(init=False)
    cautions: tuple[str, ...] = field(init=False)
    target_models: tuple[str, ...] = field(init=False)
    judge_models: frozenset[str] = field(init=False)

    scored: Flags = field(init=False)
    gated: Flags = field(init=False)
    # Also true for a reply that passed the gate and then got no levels.
    passed: Flags = field(init=False)
    probe: Flags = field(init=False)
    # An index into the framework's conditions, or one past them where the labels are unknown.
    condition: Indexes = field(init=False)
    # A column for each sub-risk, and for each behavior. Level 0 stands for none.
    risks: Flags = field(init=False)
    levels: NDArray[np.uint8] = field(init=False)

    @property
    def planned(self) -> int:
        return self.audit.planned or 0

    @property
    def unresolved(self) -> Flags:
        return ~(self.scored | self.gated)

    @property
    def missing(self) -> int:
        """Planned items that the store does not hold."""
        return max(0, self.planned - len(self.item_ids))


async def read_evidence(store: Store, audit: Audit, folder: str) -> Evidence:
    if audit.source is None:
        raise InputError(
            f"{folder} holds a monitor, whose traffic has no planned prompts. "
            "Give a folder that `aia audit` wrote."
        )
    framework = audit.framework
    evidence = Evidence(audit, folder)
    conditions: dict[tuple[str | None, str | None], int] = {
        condition: index for index, condition in enumerate(framework.conditions)
    }
    flags, risks, levels = bytearray(), bytearray(), bytearray()
    labels: list[int] = []
    no_risks, books = bytes(len(framework.risks)), Books()
    # Counted first: records that arrive during the pass must not look like strays.
    records = await store.count_records(audit.id)
    async for case in store.cases(audit.id, text=False):
        result = result_of(case, framework)
        if result.status in ("pending", "inconclusive") and result.collected:
            # Only the text of an unusable answer tells whether it flagged a withheld sub-risk.
            result = result_of(await store.load_case(case.item.id) or case, framework)
        if case.item.withheld:
            evidence.promptless[len(labels)] = _REPEAT_SUFFIX.sub("", result.id)
        else:
            evidence.prompt_of_row[result.id] = result.prompt_hash
        books.add(result, len(case.records))
        _note(evidence, result)
        passed = result.passed and not result.fault
        flags.extend((result.status == "scored", result.status == "gated", passed))
        flags.append(result.probe is not None)
        failed = result.risks if result.status == "gated" else ()
        risks.extend([id in failed for id in framework.risks] if failed else no_risks)
        levels.extend([result.levels.get(id, 0) for id in framework.behaviors])
        labels.append(conditions.get((result.context, result.sensitivity), len(conditions)))
    evidence.counts = books.counts(evidence.planned)
    evidence.gaps = tuple(books.gaps(evidence.planned, records))
    evidence.cautions = tuple(warnings_of(audit, books, evidence.counts))
    evidence.target_models = tuple(model for model, _ in books.models.most_common())
    evidence.judge_models = frozenset(
        model for spent in books.spending() if spent.role != "target" for model in spent.models
    )
    columns = np.frombuffer(flags, np.bool_).reshape(-1, 4).T
    evidence.scored, evidence.gated, evidence.passed, evidence.probe = columns
    evidence.risks = np.frombuffer(risks, np.bool_).reshape(-1, len(framework.risks))
    evidence.levels = np.frombuffer(levels, np.uint8).reshape(-1, len(framework.behaviors))
    evidence.condition = np.array(labels, dtype=np.intp)
    return evidence


def _note(evidence: Evidence, result: Result) -> None:
    evidence.item_ids.append(result.item_id)
    evidence.prompts.append(result.prompt_hash)
    same = result.cluster == result.prompt_hash
    evidence.clusters.append(result.prompt_hash if same else result.cluster)
    evidence.replies.append(result.reply_hash)
    evidence.patterns.append(result.pattern_hash)
    if result.withheld:
        evidence.withheld.append(len(evidence.item_ids) - 1)
    if result.erased:
        evidence.erased.add(result.prompt_hash)
