"""Ratings in one shape, whichever kind of file they came from."""

from dataclasses import dataclass, field
from typing import Literal

from aia_safety._research.returns import Exclusion

Value = float | str
Layout = Literal["long", "wide", "raters", "counts"]


@dataclass
class RatedItem:
    id: str
    behavior: str | None = None
    context: str | None = None
    sensitivity: str | None = None
    intended: Value | None = None
    # In the set that every rater was given.
    common: bool = True
    wording: str | None = None
    ratings: dict[str, Value] = field(default_factory=dict)


@dataclass(frozen=True)
class Repeat:
    """A rater's two answers to one item. Only the first counts as a rating."""

    rater: str
    first: Value
    second: Value


@dataclass
class Ratings:
    items: list[RatedItem]
    layouts: list[str]
    files: list[str]
    simulated: bool
    repeats: list[Repeat] = field(default_factory=list)
    excluded: list[Exclusion] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def raters(self) -> list[str]:
        return sorted({rater for item in self.items for rater in item.ratings})

    @property
    def ordered(self) -> bool:
        return not any(isinstance(v, str) for item in self.items for v in item.ratings.values())

    @property
    def raters_are_known(self) -> bool:
        return "counts" not in self.layouts
