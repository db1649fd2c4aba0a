"""A period's figures step by step, and the drift in it. One step is in memory at a time."""

import math
from collections import Counter
from datetime import UTC, datetime

import numpy as np

from aia_services.monitoring.baseline import LOOK_BACK, Drift, Reference
from aia_services.monitoring.observations import UNLABELLED, Table
from aia_shared.drift import Floats
from aia_shared.framework import LEVELS, Framework
from aia_shared.intervals import Estimate, Sums, Tallies
from aia_shared.model import Record

_MOST_STEPS = 96
_REPLIES_BETWEEN_LOOKS = 100


class Point(Record):
    """One step of event time, for one model version. No context means all of them."""

    start: datetime
    model: str
    context: str | None
    items: dict[str, int]
    gated: Estimate
    # Only the sub-risks that failed.
    risks: dict[str, Estimate]
    # The rate of each other sub-risk: 0, with its interval.
    other_risks: Estimate = Estimate()
    levels: dict[str, Estimate]
    # The unacceptable share or, with no thresholds, that of the two highest levels.
    too_much: dict[str, Estimate]


class Episode(Drift):
    """A series that drifted in the period, with its figures where it stood highest."""

    first_at: datetime
    last_at: datetime
    # Whether it was still drifting at the period's last reply.
    ongoing: bool


def step_hours(span: int) -> int:
    short = (hours for hours in (1, 2, 3, 6, 12) if span <= hours * _MOST_STEPS)
    return next(short, 24 * math.ceil(span / 24 / _MOST_STEPS))


def points(table: Table, start: datetime, framework: Framework) -> list[Point]:
    found = []
    for model in sorted(set(table.model)):
        own = table[table.model == model]
        found.append(_point(own, start, model, None, framework))
        for context in sorted(set(own.context) - {UNLABELLED}):
            found.append(_point(own[own.context == context], start, model, context, framework))
    return found


def _point(
    table: Table, start: datetime, model: str, context: str | None, framework: Framework
) -> Point:
    gate, scored = table[table.decided], table[table.scored]
    gated, *risks = (sums.rate() for sums in _sums(gate, gate.risks.astype(float)))
    levels = [s.mean(LEVELS[0], LEVELS[-1]) for s in _sums(scored, scored.levels.astype(float))]
    too_much = [sums.rate() for sums in _sums(scored, scored.too_much.astype(float))]
    return Point(
        start=start,
        model=model,
        context=context,
        items=Counter(table.status),
        gated=gated,
        risks={id: rate for id, rate in zip(framework.risks, risks, strict=True) if rate.count},
        other_risks=_sums(gate, np.zeros((len(gate), 1)))[0].rate(),
        levels=dict(zip(framework.behaviors, levels, strict=True)),
        too_much=dict(zip(framework.behaviors, too_much, strict=True)),
    )


def _sums(table: Table, values: Floats) -> list[Sums]:
    order, tallies = np.argsort(table.cluster, kind="stable"), Tallies(values.shape[1])
    clusters = table.cluster[order].tolist()
    tallies.add(clusters, table.weight[order], values[order], np.ones_like(values))
    return tallies.sums()


class DriftSearch:
    """Goes through a period in order, and looks as a running monitor would have."""

    def __init__(self, reference: Reference) -> None:
        self.uncovered = 0
        # The model versions whose behavior could be compared at all, and on how many replies.
        self.compared: Counter[str] = Counter()
        self._reference = reference
        self._history: dict[str, Table] = {}
        self._episodes: dict[tuple[str, str, str], Episode] = {}

    def add(self, table: Table) -> None:
        if not self._reference.ready:
            return
        table = self._reference.later(table)
        self.uncovered += self._reference.uncovered(table)
        for model in set(table.model):
            new, earlier = table[table.model == model], self._history.get(model)
            history = new if earlier is None else earlier + new
            for end in reversed(
                range(len(history), len(history) - len(new), -_REPLIES_BETWEEN_LOOKS)
            ):
                at = datetime.fromtimestamp(history.at[end - 1], UTC)
                for drift in self._reference.compare(model, history[:end]):
                    self._note(drift, at)
            self._history[model] = history[-LOOK_BACK:]

    def _note(self, drift: Drift, at: datetime) -> None:
        if drift.kind == "behavior":
            self.compared[drift.model] = max(self.compared[drift.model], drift.replies)
        key = (drift.model, drift.kind, drift.series)
        known = self._episodes.get(key)
        if drift.drifting:
            peak = known if known and _excess(known) >= _excess(drift) else drift
            times = {"first_at": known.first_at if known else at, "last_at": at, "ongoing": True}
            self._episodes[key] = Episode.model_validate(dict(peak) | times)
        elif known:
            self._episodes[key] = known.model_copy(update={"ongoing": False})

    def episodes(self) -> list[Episode]:
        return sorted(self._episodes.values(), key=_excess, reverse=True)


def _excess(drift: Drift) -> float:
    return drift.observed - drift.expected
