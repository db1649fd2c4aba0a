"""A monitor's baseline, and how the latest replies of a model version compare with it."""

from contextlib import aclosing
from typing import Literal

import numpy as np

from aia_services.monitoring.config import BaselineConfig
from aia_services.monitoring.observations import FINISHED, Observation, Table, observe
from aia_shared.audits import Audit
from aia_shared.drift import FEWEST, WINDOWS, Baseline, significance
from aia_shared.model import Record
from aia_shared.store import Selection, Store

Kind = Literal["gate", "risk", "behavior"]
# A look reads this many of the latest replies, so that gaps still leave the longest window full.
LOOK_BACK = 2 * max(WINDOWS)


class Drift(Record):
    """One series of one model version."""

    model: str
    kind: Kind
    series: str
    drifting: bool
    observed: float
    # The baseline's rate for these replies' mix of contexts and sensitivities.
    expected: float
    replies: int


class Reference:
    def __init__(self, audit: Audit, config: BaselineConfig, hourly_cap: int) -> None:
        self._audit = audit
        self._config = config
        self._members: dict[str, Observation] = {}
        self._summary: tuple[Baseline, Baseline] | None = None
        framework = audit.framework
        self._gate: list[tuple[Kind, str]] = [("gate", "any")]
        self._gate += [("risk", id) for id in framework.risks]
        self._behaviors: list[tuple[Kind, str]] = [("behavior", id) for id in framework.behaviors]
        self._level = significance(len(self._gate) + len(self._behaviors), hourly_cap)
        self._last_seq = 0

    async def load(self, store: Store) -> None:
        config = self._config
        selection = Selection(states=FINISHED, since=config.since, until=config.until)
        async with aclosing(store.cases(self._audit.id, selection, text=False)) as cases:  # type: ignore[type-var]
            async for case in cases:
                self.offer(observe(case, self._audit.framework))
                if config.since is None and self.replies >= config.first:
                    break

    def offer(self, row: Observation) -> None:
        """Take a finished item in if it belongs. Late ones may come at any time."""
        config = self._config
        if not row.decided or row.id in self._members or config.model not in (None, row.model):
            return
        if config.since and config.until:
            if not config.since.timestamp() <= row.at < config.until.timestamp():
                return
        elif self.replies >= config.first:
            if row.seq > self._last_seq:
                return
            # An earlier arrival finished late. It takes the last one's place, as on a restart.
            del self._members[max(self._members.values(), key=lambda each: each.seq).id]
            self._last_seq = max(each.seq for each in self._members.values())
        self._members[row.id] = row
        self._last_seq = max(self._last_seq, row.seq)
        self._summary = None

    @property
    def replies(self) -> int:
        return len(self._members)

    @property
    def ready(self) -> bool:
        return self.replies >= (FEWEST if self._config.since else self._config.first)

    def later(self, table: Table) -> Table:
        """The rows that come after the baseline, which alone are compared with it."""
        if self._config.until:
            return table[table.at >= self._config.until.timestamp()]
        return table[table.seq > self._last_seq]

    def uncovered(self, table: Table) -> int:
        """Scored replies in conditions of which the baseline has too few to compare."""
        return int(np.sum(~self._baselines()[1].covers[table.condition[table.scored]]))

    def compare(self, model: str, latest: Table) -> list[Drift]:
        """`latest` holds one model version's replies after the baseline."""
        found, latest = [], latest[-LOOK_BACK:]
        parts = (self._gate, latest.at_gate()), (self._behaviors, latest.in_behavior())
        for baseline, (names, replies) in zip(self._baselines(), parts, strict=True):
            comparisons = baseline.compare(replies, self._level)
            for (kind, id), each in zip(names, comparisons or (), strict=False):
                found.append(Drift(model=model, kind=kind, series=id, **each._asdict()))
        return found

    def _baselines(self) -> tuple[Baseline, Baseline]:
        if self._summary is None:
            framework = self._audit.framework
            table, conditions = Table.of(self._members.values(), framework), framework.conditions
            self._summary = (
                Baseline(table.at_gate(), len(conditions) + 1),
                Baseline(table.in_behavior(), len(conditions) + 1),
            )
        return self._summary
