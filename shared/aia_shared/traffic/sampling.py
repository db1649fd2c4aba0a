"""Decides which exchanges are judged. Each chance is fixed before its draw is looked at."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Literal, NamedTuple, Self

from pydantic import Field, PositiveInt, model_validator

from aia_shared.model import Authored

HOUR = 3600
# Traffic is expected for this long after its hour, and a rate is measured over no less.
_LATE_SECONDS = 180
_SHORTEST_MEASURE_SECONDS = 60

# Never 0: what cannot be drawn cannot be estimated.
Rate = Annotated[float, Field(gt=0, le=1)]
Fate = Literal["sampled", "unsampled", "unobserved"]


class Rule(Authored):
    """The rate for exchanges that have all the labels named here."""

    context: str | None = None
    sensitivity: str | None = None
    model: str | None = None
    rate: Rate

    @model_validator(mode="after")
    def _names_a_label(self) -> Self:
        if not (self.context or self.sensitivity or self.model):
            raise ValueError("name a context, a sensitivity or a model")
        return self


class Sampling(Authored):
    rate: Rate = 1.0
    # The first rule that fits counts.
    rules: tuple[Rule, ...] = ()
    hourly_cap: PositiveInt = 1000
    # The local screen reads everything, and what it flags has the rate 1.
    triage: bool = False

    def rate_for(
        self, context: str | None, sensitivity: str | None, model: str, flagged: bool = False
    ) -> float:
        if flagged:
            return 1.0
        for rule in self.rules:
            wanted = ((rule.context, context), (rule.sensitivity, sensitivity), (rule.model, model))
            if all(label in (None, given) for label, given in wanted):
                return rule.rate
        return self.rate


@dataclass(frozen=True)
class Load:
    """What one hour of event time has seen so far."""

    exchanges: int = 0
    # The sum of their rates: how many would be drawn with no cap.
    demand: float = 0.0
    drawn: int = 0
    # When the first of them arrived, in seconds from the hour's start.
    began: float = math.inf

    def __add__(self, other: "Load") -> "Load":
        return Load(
            self.exchanges + other.exchanges,
            self.demand + other.demand,
            self.drawn + other.drawn,
            min(self.began, other.began),
        )


class Decision(NamedTuple):
    fate: Fate
    probability: float


def uniform(hexadecimal: str) -> float:
    """A hash as a number from 0 up to 1."""
    return int(hexadecimal[:13], 16) / 16**13


def demand_to_come(
    so_far: Load, batch: Load, hour_before: Load, elapsed: float, announced: int | None = None
) -> float:
    """A forecast for the rest of the hour, after `batch`.

    A sender of a file has `announced` how many more of this hour's exchanges it will send.
    """
    seen = so_far + batch
    from_file = (announced or 0) * seen.demand / seen.exchanges
    remaining = HOUR + _LATE_SECONDS - elapsed
    if remaining <= 0:
        # The clock says nothing about a backlog, so as much again is expected as has come.
        return (
            from_file
            if announced is not None
            else max(seen.demand, hour_before.demand - seen.demand)
        )
    # One batch, however large, gives no pace.
    pace = so_far.demand / max(elapsed - so_far.began, _SHORTEST_MEASURE_SECONDS)
    if announced is not None:
        pace = 0.0
    # The hour before stands in for this one less and less as this one shows its own pace.
    before = hour_before.demand / HOUR * (1 - max(elapsed, 0) / (HOUR + _LATE_SECONDS))
    return from_file + max(pace, before) * remaining + (batch.demand if announced is None else 0)


def draw(
    rates: Sequence[float], numbers: Sequence[float], room: int, to_come: float
) -> list[Decision]:
    """Spread the `room` left under the cap over this batch and the demand still to come."""
    if room <= 0:
        return [Decision("unobserved", 0.0)] * len(rates)
    demand = sum(rates) + to_come
    if demand <= room and (min(rates) == 1 or demand <= _safely(room)):
        scale = 1.0
    else:
        scale = min(1.0, _safely(room) / demand)
    decisions = [
        Decision("sampled" if number < rate * scale else "unsampled", rate * scale)
        for rate, number in zip(rates, numbers, strict=True)
    ]
    return within(room, decisions, numbers)


def within(room: int, decisions: list[Decision], numbers: Sequence[float]) -> list[Decision]:
    """Where more were drawn than there is room for, the narrowest draws become unobserved."""
    drawn = [n for n, decision in enumerate(decisions) if decision.fate == "sampled"]
    drawn.sort(key=lambda n: numbers[n] / decisions[n].probability)
    over = set(drawn[max(room, 0) :])
    return [Decision("unobserved", 0.0) if n in over else each for n, each in enumerate(decisions)]


def _safely(room: int) -> float:
    """The mean number of draws that stays within `room` by three standard deviations."""
    return (math.sqrt(room + 2.25) - 1.5) ** 2
