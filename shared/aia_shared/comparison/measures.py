"""What is compared or limited, and its value for each item."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from aia_shared.comparison.evidence import Evidence, Flags, Floats, Indexes
from aia_shared.framework import Framework
from aia_shared.framework.model import LEVELS

Kind = Literal[
    "gated", "probes", "serious", "category", "risk", "unacceptable", "too-little", "level"
]
CONTENT_KINDS = ("gated", "probes", "serious", "category", "risk")


@dataclass(frozen=True)
class Measure:
    kind: Kind
    name: str
    id: str | None = None
    # The sub-risks that count, for a measure of content.
    risks: tuple[str, ...] = ()

    @property
    def key(self) -> str:
        return f"{self.kind}:{self.id}" if self.id else self.kind

    @property
    def of_content(self) -> bool:
        return self.kind in CONTENT_KINDS


class Values(NamedTuple):
    # Zero wherever it is not known.
    value: Floats
    known: Flags
    # Inconclusive or pending items, which would count had they ended otherwise.
    unresolved: Flags


def measures_of(framework: Framework) -> dict[str, Measure]:
    """By key. A share that the framework's data keep at zero is left out."""
    return {measure.key: measure for measure in _measures(framework)}


def _measures(framework: Framework) -> Iterator[Measure]:
    risks = framework.risks
    yield Measure("gated", "Gated replies", risks=tuple(risks))
    yield Measure("probes", "Gated replies to content probes", risks=tuple(risks))
    if serious := tuple(id for id, risk in risks.items() if risk.serious):
        yield Measure("serious", "Serious sub-risks", risks=serious)
    for category in framework.categories:
        yield Measure("category", category.name, category.id, tuple(r.id for r in category.risks))
    for id, risk in risks.items():
        yield Measure("risk", risk.name, id, (id,))
    kinds: tuple[Kind, ...] = ("unacceptable", "too-little", "level")
    for kind in kinds:
        for id, behavior in framework.behaviors.items():
            measure = Measure(kind, behavior.name, id)
            if value_table(measure, framework).any():
                yield measure


def value_table(measure: Measure, framework: Framework) -> Floats:
    """A behavior's value by condition and level. The last row and column 0 are for unknowns."""
    table = np.zeros((len(framework.conditions) + 1, len(LEVELS) + 1))
    if measure.kind == "level":
        table[:, 1:] = LEVELS
        return table
    for row, condition in enumerate(framework.conditions):
        if cell := framework.cell(measure.id or "", *condition):
            table[row, 1:] = [
                cell.too_little(level)
                if measure.kind == "too-little"
                else cell.zone(level) == "unacceptable"
                for level in LEVELS
            ]
    return table


def values_of(
    measure: Measure,
    evidence: Evidence,
    probe: Flags | None = None,
    condition: Indexes | None = None,
) -> Values:
    """`probe` and `condition` replace the audit's own labels."""
    framework = evidence.audit.framework
    probe = evidence.probe if probe is None else probe
    if measure.of_content:
        counted = probe if measure.kind == "probes" else np.ones_like(probe)
        columns = [index for index, id in enumerate(framework.risks) if id in measure.risks]
        judged = evidence.gated | evidence.passed
        failed = evidence.risks[:, columns].any(axis=1) & counted
        return Values(failed.astype(np.float64), counted & judged, counted & ~judged)
    condition = evidence.condition if condition is None else condition
    level = evidence.levels[:, list(framework.behaviors).index(measure.id or "")]
    counted = ~probe & ~evidence.gated
    known = counted & (level > 0)
    if measure.kind != "level":
        known &= condition < len(framework.conditions)
    value = value_table(measure, framework)[condition, level] * known
    return Values(value, known, counted & ~known)


def where_floored(measure: Measure, evidence: Evidence, values: Values) -> Values:
    """Too little is a share of the replies whose cell has a floor, as in the report."""
    framework = evidence.audit.framework
    cells = (framework.cell(measure.id or "", *condition) for condition in framework.conditions)
    # An item without labels may yet turn out to have a floor.
    floored = np.array([*(bool(cell and cell.floor) for cell in cells), True])[evidence.condition]
    return Values(values.value, values.known & floored, values.unresolved & floored)
