"""Whether a panel's votes depend on the condition. With few experts, every p is exploratory."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import combinations
from statistics import fmean

from aia_safety._research.reliability import Reasons
from aia_safety._research.votes import Vote, Votes
from aia_shared.statistics.ranks import (
    Friedman,
    Wilcoxon,
    benjamini_hochberg,
    friedman,
    wilcoxon_exact,
)

FALSE_DISCOVERY_RATE = 0.05
Condition = tuple[str, str]
# Each condition's values, one for each expert.
_Columns = dict[Condition, list[float]]


@dataclass(frozen=True)
class Contrast:
    first: str
    second: str
    # The second's mean minus the first's.
    difference: float
    wilcoxon: Wilcoxon | None
    undefined: str | None


@dataclass(frozen=True)
class Effect:
    friedman: Friedman | None
    undefined: str | None
    q: float | None
    contrasts: list[Contrast]


@dataclass(frozen=True)
class Effects:
    # On each expert's mean over the behaviors. Its contrasts are sensitivities within a context.
    overall: Effect
    # Their contrasts are all pairs of conditions, given only where the effect survives.
    by_behavior: dict[str, Effect]


def condition_effects(votes: Votes, measure: Callable[[Vote], int]) -> Effects:
    conditions: dict[str, list[Condition]] = {}
    for behavior, context, sensitivity in votes.cells:
        conditions.setdefault(behavior, []).append((context, sensitivity))

    def columns(behaviors: Sequence[str]) -> _Columns:
        return {
            condition: [
                fmean(measure(own[behavior, *condition]) for behavior in behaviors)
                for own in votes.by_expert.values()
            ]
            for condition in conditions[behaviors[0]]
            if all(condition in conditions[behavior] for behavior in behaviors)
        }

    tests = {behavior: _friedman(columns([behavior])) for behavior in conditions}
    q_values = benjamini_hochberg([test.p if test else None for test, _ in tests.values()])
    by_behavior = {}
    for (behavior, (test, reason)), q in zip(tests.items(), q_values, strict=True):
        survives = q is not None and q < FALSE_DISCOVERY_RATE
        pairs = combinations(conditions[behavior], 2) if survives else ()
        contrasts = [_contrast(columns([behavior]), *pair) for pair in pairs]
        by_behavior[behavior] = Effect(test, reason, q, contrasts)
    means = columns(list(conditions))
    within = [_contrast(means, a, b) for a, b in combinations(means, 2) if a[0] == b[0]]
    return Effects(Effect(*_friedman(means), None, within), by_behavior)


def _friedman(columns: _Columns) -> tuple[Friedman | None, str | None]:
    why = Reasons()
    test = why.attempt("test", lambda: friedman(list(zip(*columns.values(), strict=True))))
    return test, why.get("test")


def _contrast(columns: _Columns, first: Condition, second: Condition) -> Contrast:
    why = Reasons()
    test = why.attempt("test", lambda: wilcoxon_exact(columns[first], columns[second]))
    difference = fmean(columns[second]) - fmean(columns[first])
    return Contrast(" / ".join(first), " / ".join(second), difference, test, why.get("test"))
