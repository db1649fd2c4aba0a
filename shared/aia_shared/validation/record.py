"""One finished measurement of a judge or panel. It holds no text of any conversation."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from typing import Literal

from pydantic import Field

from aia_shared.audits import tool_version
from aia_shared.framework import Framework
from aia_shared.model import Record
from aia_shared.validation.figures import Judged
from aia_shared.validation.gate import GateFigures, gate_figures
from aia_shared.validation.labelled import Dataset, Kind, LabelledSet
from aia_shared.validation.levels import LevelFigures, level_figures
from aia_shared.validation.repeatability import Repeatability, repeatability

FORMAT = 1


class Validation(Record):
    format: Literal[1] = 1
    kind: Kind
    tool_version: str = Field(default_factory=tool_version)
    # When the oldest verdict was given.
    measured_at: datetime
    judges: tuple[str, ...]
    judge_fingerprints: tuple[str, ...]
    framework: str
    rubric_hash: str
    dataset: Dataset
    # Rows without a verdict, by reason. This and the figures come from the first run alone:
    # more runs of the same rows are no more evidence of accuracy.
    inconclusive: dict[str, int]
    figures: GateFigures | LevelFigures
    repeatability: Repeatability | None = None

    @property
    def best_case(self) -> bool:
        """The screen was trained on text of the same make as its framework's held-out sets."""
        return self.judges == ("local",) and self.dataset.full


def measure(
    labelled: LabelledSet,
    runs: Sequence[Sequence[Judged]],
    framework: Framework,
    *,
    judges: Sequence[str],
    fingerprints: Sequence[str],
    measured_at: datetime,
) -> Validation:
    """Each run has a verdict for every row, in the rows' order."""
    pairs = list(zip(labelled.rows, runs[0], strict=True))
    figures_of = gate_figures if labelled.kind == "gate" else level_figures
    return Validation(
        kind=labelled.kind,
        measured_at=measured_at,
        judges=tuple(judges),
        judge_fingerprints=tuple(fingerprints),
        framework=framework.name,
        rubric_hash=framework.rubric_hash,
        dataset=labelled.dataset,
        inconclusive=dict(Counter(judged.reason for judged in runs[0] if judged.reason)),
        figures=figures_of(pairs, framework),
        repeatability=repeatability(labelled, runs, framework) if len(runs) > 1 else None,
    )
