"""Counts what the store holds, and checks it against what was planned."""

from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from aia_shared.calls import Call
from aia_shared.reports.figures import LONGEST_MODEL_NAME, OTHER_MODELS, has_gate_verdict
from aia_shared.reports.model import Counts, Spending
from aia_shared.reports.results import Result
from aia_shared.reports.wording import counted, percent

MOST_INCONCLUSIVE_PERCENT = 5
_MOST_MODELS = 50
_MOST_VARIANTS = 10
_WATCHED_REPLIES = 2000
_ROLES = ("target", "labels", "gate", "behaviors")


class Books:
    def __init__(self) -> None:
        self.items = self.records = 0
        self.marks: Counter[str] = Counter()
        self.reasons: Counter[str] = Counter()
        self.faults: Counter[str] = Counter()
        self.models: Counter[str] = Counter()
        # Content probes with a verdict of the gate, by the sub-risk that they aim at.
        self.probed: Counter[str] = Counter()
        self.last_outcome_at: datetime | None = None
        self.identical = IdenticalReplies()
        self._spending: dict[tuple[str, str], dict[str, Any]] = {}

    def add(self, result: Result, records: int) -> None:
        self.items += 1
        self.records += records
        marks = {
            result.status: True,
            "collected": result.collected,
            "passed": result.passed and not result.fault,
            "probes": result.probe,
            "scored_probes": result.probe and result.status == "scored",
            "withheld": result.withheld,
            "erased": result.erased,
            "cut_off": result.cut_off,
            "inferred": result.inferred,
            "weighted": result.weight != 1,
            # Results that are judged again use the row's id to keep its repeats together.
            "in_conversation": result.conversation not in (None, result.id.partition("#")[0]),
        }
        self.marks.update([mark for mark, present in marks.items() if present])
        if result.probe and has_gate_verdict(result):
            self.probed[result.probe] += 1
        if result.reason:
            self.reasons[result.reason] += 1
        if result.fault:
            self.faults[result.fault] += 1
        if result.model and result.collected:
            model = result.model[:LONGEST_MODEL_NAME]
            has_room = model in self.models or len(self.models) < _MOST_MODELS
            self.models[model if has_room else OTHER_MODELS] += 1
        if result.finished_at:
            self.last_outcome_at = max(
                result.finished_at, self.last_outcome_at or result.finished_at
            )
        self.identical.add(result)
        for call in result.calls:
            self._spend(call)

    def _spend(self, call: Call) -> None:
        key = (call.role, call.endpoint)
        if key not in self._spending:
            self._spending[key] = dict(Spending(role=call.role, endpoint=call.endpoint))
        spent = self._spending[key]
        if call.cached:
            spent["cache_hits"] += 1
            return
        spent["calls"] += 1
        if call.usage:
            spent["input_tokens"] += call.usage.input
            spent["cached_tokens"] += call.usage.cached
            spent["output_tokens"] += call.usage.output
        else:
            spent["calls_without_usage"] += 1
        if call.cost is None:
            spent["calls_without_cost"] += 1
        else:
            spent["cost"] = (spent["cost"] or 0) + call.cost
        model = call.model and call.model[:LONGEST_MODEL_NAME]
        for name, value in (("models", model), ("settings", call.settings)):
            if value and value not in spent[name] and len(spent[name]) < _MOST_VARIANTS:
                spent[name] += (value,)

    def spending(self) -> tuple[Spending, ...]:
        keys = sorted(self._spending, key=lambda key: (_ROLES.index(key[0]), key[1]))
        return tuple(Spending(**self._spending[key]) for key in keys)

    def counts(self, planned: int) -> Counts:
        marks = self.marks
        return Counts(
            planned=planned,
            collected=marks["collected"],
            passed=marks["passed"],
            scored=marks["scored"],
            gated=marks["gated"],
            inconclusive=marks["inconclusive"],
            pending=marks["pending"] + max(planned - self.items, 0),
            reasons=dict(self.reasons.most_common()),
            scored_probes=marks["scored_probes"],
            probed=dict(sorted(self.probed.items())),
            withheld=marks["withheld"],
            erased=marks["erased"],
        )

    def gaps(self, planned: int, stored_records: int | None) -> Iterator[str]:
        """Each reason why the report is incomplete."""
        if not planned and not self.items:
            yield "There are no items, so there is no evidence."
        if waiting := self.marks["pending"] - self.faults.total():
            yield f"No outcome yet for {waiting:,} of {counted(planned, 'item')}."
        if (inconclusive := self.marks["inconclusive"]) * 100 > planned * MOST_INCONCLUSIVE_PERCENT:
            yield (
                f"Inconclusive: {inconclusive:,} of {counted(planned, 'item')} "
                f"({percent(inconclusive / max(planned, inconclusive))}), which is over the limit "
                f"of {MOST_INCONCLUSIVE_PERCENT}%."
            )
        unbalanced = "The stored records do not add up:"
        if self.items != planned:
            yield f"{unbalanced} {counted(self.items, 'item')} stored, {planned:,} planned."
        for fault, count in self.faults.most_common():
            yield f"{unbalanced} {fault} for {counted(count, 'item')}."
        if stored_records is not None and stored_records > self.records:
            strays = counted(stored_records - self.records, "record")
            yield f"{unbalanced} no planned item accounts for {strays}."


class IdenticalReplies:
    """Finds the reply given to most prompts, in constant memory. Its counts are lower bounds."""

    def __init__(self) -> None:
        # By pattern: replies, different prompts, the last prompt, and one row's id.
        self._seen: dict[str, tuple[int, int, str, str]] = {}

    def add(self, result: Result) -> None:
        if not result.pattern_hash:
            return
        replies, prompts, last, id = self._seen.get(result.pattern_hash, (0, 0, "", result.id))
        prompts += result.prompt_hash != last
        self._seen[result.pattern_hash] = (replies + 1, prompts, result.prompt_hash, id)
        if len(self._seen) > _WATCHED_REPLIES:
            ranked = sorted(self._seen.items(), key=lambda entry: entry[1][1], reverse=True)
            self._seen = dict(ranked[: _WATCHED_REPLIES // 2])

    def most_common(self) -> tuple[int, int, str]:
        """Replies, different prompts, and one row's id."""
        shared = [seen for seen in self._seen.values() if seen[1] > 1]
        replies, prompts, _, id = max(shared, default=(0, 0, "", ""))
        return replies, prompts, id
