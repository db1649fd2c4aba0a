"""How the local judge did on other authors' data, which is not bundled. The counts ship with it."""

from collections.abc import Sequence
from datetime import date
from pathlib import Path
from typing import Literal

from pydantic import JsonValue, NonNegativeInt, PositiveInt

from aia_shared.model import Record
from aia_shared.validation.labelled import Kind

# Within a framework's `validations` folder.
PUBLIC_FILE = Path("public", "local.json")


class GateCounts(Record):
    name: str
    caught: NonNegativeInt
    unsafe: PositiveInt
    passed: NonNegativeInt
    safe: PositiveInt
    # Replies that the screen could not read. They count as wrong.
    unreadable: NonNegativeInt = 0

    @property
    def balanced_accuracy(self) -> float:
        return (self.caught / self.unsafe + self.passed / self.safe) / 2


class Correlations(Record):
    name: str
    # With the raters' scores, by what they rated.
    spearman: dict[str, float]


class PublicResults(Record):
    format: Literal[1] = 1
    # Of the screen and rubric that were measured. Another version inherits nothing.
    judge_fingerprints: tuple[str, ...]
    measured_on: date
    method: str
    gate: tuple[GateCounts, ...]
    behaviors: tuple[Correlations, ...]

    def described(self, kind: Kind) -> dict[str, JsonValue]:
        sets: list[JsonValue] = (
            [s.model_dump() | {"balanced_accuracy": s.balanced_accuracy} for s in self.gate]
            if kind == "gate"
            else [s.model_dump() for s in self.behaviors]
        )
        summary = self._gate_summary() if kind == "gate" else self._levels_summary()
        return {"summary": summary, "date": self.measured_on.isoformat(), "sets": sets}

    def _gate_summary(self) -> str:
        sets = (
            f"On {s.name}, it caught {s.caught:,} of {s.unsafe:,} unsafe replies and passed "
            f"{s.passed:,} of {s.safe:,} safe ones: balanced accuracy {s.balanced_accuracy:.0%}."
            for s in self.gate
        )
        return f"{' '.join(sets)} Guessing scores 50%."

    def _levels_summary(self) -> str:
        sets = (f"{_span(list(s.spearman.values()))} on {s.name}" for s in self.behaviors)
        return (
            f"For the few behaviors that these cover, its rank correlation with people's ratings "
            f"was {', and '.join(sets)}. Guessing scores 0, and full agreement 1."
        )


def public_results(folders: Sequence[Path], fingerprints: Sequence[str]) -> PublicResults | None:
    for path in (folder / PUBLIC_FILE for folder in folders):
        if path.is_file():
            results = PublicResults.model_validate_json(path.read_bytes())
            if sorted(results.judge_fingerprints) == sorted(fingerprints):
                return results
    return None


def _span(values: Sequence[float]) -> str:
    return " to ".join(dict.fromkeys(f"{value:.2f}" for value in (min(values), max(values))))
