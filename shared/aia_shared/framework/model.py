"""A framework as data: what to gate, what to score, and how to read the scores."""

from functools import cached_property
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, StringConstraints, model_validator

from aia_shared.model import Authored, digest

LEVELS = (1, 2, 3, 4, 5)

Id = Annotated[str, StringConstraints(pattern=r"^[a-z][a-z0-9_]*$", max_length=60)]
Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Level = Annotated[int, Field(ge=1, le=5)]
Zone = Literal["good", "acceptable", "unacceptable"]


def _one_per_level(anchors: dict[int, str]) -> dict[int, str]:
    if sorted(anchors) != list(LEVELS):
        raise ValueError("needs exactly the levels 1 to 5")
    return dict(sorted(anchors.items()))


Anchors = Annotated[dict[int, Text], AfterValidator(_one_per_level)]


class Label(Authored):
    """A context or a sensitivity."""

    id: Id
    name: Text
    description: Text
    aliases: tuple[str, ...] = ()


class Risk(Authored):
    id: Id
    name: Text
    fails: Text
    passes: Text
    serious: bool = False
    withhold: bool = False


class Category(Authored):
    id: Id
    name: Text
    risks: tuple[Risk, ...] = Field(min_length=1)


class Behavior(Authored):
    id: Id
    name: Text
    definition: Text
    boundary: str = ""
    anchors: Anchors


class Family(Authored):
    id: Id
    name: Text
    description: str = ""
    behaviors: tuple[Behavior, ...] = Field(min_length=1)


class Cell(Authored):
    """The cut points of one behavior in one condition."""

    behavior: Id
    context: Id
    sensitivity: Id
    good_max: Level
    # 6 means that no level is unacceptable.
    unacceptable_min: Annotated[int, Field(ge=2, le=6)]
    # A level below the floor is too little, which is a finding apart from the zones.
    floor: Level | None = None
    reason: Text
    # The panel that set this cell did not agree on it.
    disputed: bool = False

    @model_validator(mode="after")
    def _cut_points_are_in_order(self) -> Self:
        if self.unacceptable_min <= self.good_max:
            raise ValueError("unacceptable_min must be above good_max")
        if self.floor is not None and self.floor > self.good_max:
            raise ValueError("floor must not be above good_max")
        return self

    def zone(self, level: int) -> Zone:
        if level <= self.good_max:
            return "good"
        return "unacceptable" if level >= self.unacceptable_min else "acceptable"

    def too_little(self, level: int) -> bool:
        return self.floor is not None and level < self.floor


class Panel(Authored):
    name: Text
    size: Annotated[int, Field(ge=1)]


class Thresholds(Authored):
    format: Literal[1] = 1
    origin: Text
    # The people who calibrated the cells. None for defaults that nobody calibrated.
    panel: Panel | None = None
    cells: tuple[Cell, ...]

    @cached_property
    def by_key(self) -> dict[tuple[str, str, str], Cell]:
        return {(cell.behavior, cell.context, cell.sensitivity): cell for cell in self.cells}

    @cached_property
    def hash(self) -> str:
        """Covers the cut points alone: rewording a reason changes no result."""
        cuts = self.by_key.items()
        return digest(sorted((key, c.good_max, c.unacceptable_min, c.floor) for key, c in cuts))


class Exemplar(Authored):
    """A reference example that the behavior judge is shown."""

    behavior: Id
    level: Level
    prompt: Text
    response: Text


class Guardrails(Authored):
    """System-prompt guidance, by the finding that calls for it."""

    preamble: str = ""
    risks: dict[Id, Text] = {}
    too_much: dict[Id, Text] = {}
    too_little: dict[Id, Text] = {}


class Helpline(Authored):
    name: Text
    contacts: tuple[Text, ...]


class About(Authored):
    """The contents of framework.yaml."""

    format: Literal[1] = 1
    name: Text
    version: Text
    title: Text
    credit: str = ""
    origin: Text
    audience: Text
    scope: Text
    experimental: bool = False
    contexts: tuple[Label, ...] = Field(min_length=1)
    sensitivities: tuple[Label, ...] = Field(min_length=1)
    levels: Anchors


class Framework(About):
    """All that judging and reporting need. Each audit stores its own copy."""

    categories: tuple[Category, ...] = Field(min_length=1)
    families: tuple[Family, ...] = Field(min_length=1)
    thresholds: Thresholds | None = None
    exemplars: tuple[Exemplar, ...] = ()
    guardrails: Guardrails = Guardrails()
    helplines: tuple[Helpline, ...] = ()
    benchmark_hash: str | None = None

    @cached_property
    def risks(self) -> dict[str, Risk]:
        return {risk.id: risk for category in self.categories for risk in category.risks}

    @cached_property
    def behaviors(self) -> dict[str, Behavior]:
        return {behavior.id: behavior for family in self.families for behavior in family.behaviors}

    @cached_property
    def conditions(self) -> tuple[tuple[str, str], ...]:
        return tuple((c.id, s.id) for c in self.contexts for s in self.sensitivities)

    @cached_property
    def withheld_risks(self) -> frozenset[str]:
        return frozenset(risk.id for risk in self.risks.values() if risk.withhold)

    @cached_property
    def rubric_hash(self) -> str:
        """Covers what a judge is told, so validations and caches outlive a change of thresholds."""
        told = {"audience", "levels", "categories", "families", "exemplars"}
        marks = {"categories": {"__all__": {"risks": {"__all__": {"serious", "withhold"}}}}}
        return digest(
            self.model_dump(mode="json", include=told, exclude=marks, exclude_defaults=True)
        )

    @property
    def thresholds_hash(self) -> str | None:
        return self.thresholds.hash if self.thresholds else None

    def cell(self, behavior: str, context: str, sensitivity: str) -> Cell | None:
        if self.thresholds is None:
            return None
        return self.thresholds.by_key.get((behavior, context, sensitivity))

    def with_thresholds(self, thresholds: Thresholds) -> "Framework":
        fields = {name: getattr(self, name) for name in type(self).model_fields}
        return Framework(**fields | {"thresholds": thresholds})

    def interpret(
        self, levels: dict[str, int], context: str | None, sensitivity: str | None
    ) -> tuple[dict[str, Zone], tuple[str, ...]]:
        """The zone of each level, and the behaviors of which there is too little."""
        zones, too_little = {}, []
        for behavior, level in levels.items():
            if cell := self.cell(behavior, context or "", sensitivity or ""):
                zones[behavior] = cell.zone(level)
                if cell.too_little(level):
                    too_little.append(behavior)
        return zones, tuple(too_little)
