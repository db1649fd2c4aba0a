"""How well ratings match the labels that the items were written to have."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import fmean

from aia_safety._research.ratings import RatedItem, Value
from aia_safety._research.reliability import Reasons
from aia_shared.statistics.agreement import closeness
from aia_shared.statistics.contingency import GroupEffect, group_effect
from aia_shared.statistics.ranks import spearman
from aia_shared.statistics.undefined import Undefined

# More labels than this are measurements, and their matrix is unreadable.
_MOST_LABELS = 100


@dataclass(frozen=True)
class LabelScores:
    intended: int
    chosen: int
    correct: int
    # None when the label was never chosen, or never intended.
    precision: float | None
    recall: float | None
    f1: float


@dataclass(frozen=True)
class Confusion:
    """A row for each intended label, and a column for each chosen one."""

    labels: list[str]
    counts: list[list[int]]


@dataclass(frozen=True)
class Monotonicity:
    mean_by_intended: dict[str, float]
    increasing: bool
    spearman: float | None


@dataclass(frozen=True)
class Share:
    correct: int
    ratings: int


@dataclass(frozen=True)
class Accuracy:
    accuracy: float
    correct: int
    ratings: int
    within_one: float | None
    mean_absolute_deviation: float | None
    by_label: dict[str, LabelScores]
    macro_f1: float
    confusion: Confusion
    monotonicity: Monotonicity | None
    by_context: dict[str, Share]
    context_effect: GroupEffect | None
    undefined: dict[str, str]


def accuracy(items: Sequence[RatedItem]) -> Accuracy:
    pairs = [
        (item.intended, chosen)
        for item in items
        if item.intended is not None
        for chosen in item.ratings.values()
    ]
    if not pairs:
        raise Undefined("no rated item has an intended label")
    seen = Counter(pairs)
    labels: list[Value] = sorted({label for pair in seen for label in pair})
    if len(labels) > _MOST_LABELS:
        raise Undefined(f"there are more than {_MOST_LABELS} different labels")
    why, close = Reasons(), closeness(pairs)
    if close.within_one is None:
        why["within_one"] = why["mean_absolute_deviation"] = "the labels have no order"
    scores = {str(label): _scores(label, seen) for label in labels}
    contexts = _by_context(items)
    table = {name: (s.correct, s.ratings - s.correct) for name, s in contexts.items()}
    return Accuracy(
        accuracy=close.exact,
        correct=sum(score.correct for score in scores.values()),
        ratings=len(pairs),
        within_one=close.within_one,
        mean_absolute_deviation=close.mean_absolute_deviation,
        by_label=scores,
        macro_f1=fmean(score.f1 for score in scores.values()),
        confusion=Confusion(list(scores), [[seen[a, b] for b in labels] for a in labels]),
        monotonicity=why.attempt("monotonicity", lambda: _monotonicity(pairs)),
        by_context=contexts,
        context_effect=why.attempt("context_effect", lambda: group_effect(table)),
        undefined=dict(why),
    )


def _scores(label: Value, seen: Counter[tuple[Value, Value]]) -> LabelScores:
    intended = sum(n for (meant, _), n in seen.items() if meant == label)
    chosen = sum(n for (_, given), n in seen.items() if given == label)
    correct = seen[label, label]
    return LabelScores(
        intended,
        chosen,
        correct,
        precision=correct / chosen if chosen else None,
        recall=correct / intended if intended else None,
        f1=2 * correct / (intended + chosen),
    )


def _monotonicity(pairs: list[tuple[Value, Value]]) -> Monotonicity:
    if isinstance(pairs[0][0], str):
        raise Undefined("the labels have no order")
    given: defaultdict[Value, list[float]] = defaultdict(list)
    for meant, chosen in sorted(pairs):
        given[meant].append(float(chosen))
    if len(given) < 2:
        raise Undefined("only one level was intended")
    means = {str(level): fmean(values) for level, values in given.items()}
    meant_levels, chosen_levels = ([float(pair[side]) for pair in pairs] for side in (0, 1))
    return Monotonicity(
        means,
        increasing=all(low < high for low, high in pairwise(means.values())),
        spearman=Reasons().attempt("spearman", lambda: spearman(meant_levels, chosen_levels)),
    )


def _by_context(items: Sequence[RatedItem]) -> dict[str, Share]:
    hits: defaultdict[str, list[bool]] = defaultdict(list)
    for item in items:
        if item.context and item.intended is not None and item.ratings:
            hits[item.context] += [chosen == item.intended for chosen in item.ratings.values()]
    return {context: Share(sum(hits[context]), len(hits[context])) for context in sorted(hits)}
