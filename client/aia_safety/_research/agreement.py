"""The whole analysis of a rater study."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from aia_safety._research.accuracy import Accuracy, accuracy
from aia_safety._research.ratings import RatedItem, Ratings, Value
from aia_safety._research.reliability import Reasons, Reliability, consistency, reliability
from aia_safety._research.returns import Exclusion
from aia_shared.statistics.agreement import Closeness

FORMAT = 1


@dataclass(frozen=True)
class Group:
    items: int
    reliability: Reliability
    intended: Accuracy | None


@dataclass(frozen=True)
class Rater:
    ratings: int
    usage: dict[str, int]
    consistency: Closeness | None


@dataclass(frozen=True)
class Agreement:
    simulated: bool
    files: list[str]
    layouts: list[str]
    ordered: bool
    items: int
    common_items: int
    ratings: int
    raters: dict[str, Rater]
    excluded: list[Exclusion]
    notes: list[str]
    # On the common set. `all_items` adds the sampled extras, where there are some.
    reliability: Reliability
    all_items: Reliability | None
    consistency: Closeness | None
    usage: dict[str, int]
    intended: Accuracy | None
    by_behavior: dict[str, Group]
    by_condition: dict[str, Group]
    undefined: dict[str, str]

    def flattened(self) -> dict[str, Any]:
        """For JSON, with the headline statistics at the top level."""
        fields = asdict(self)
        headline = fields.pop("reliability")
        fields["undefined"] = headline.pop("undefined") | self.undefined
        return {"format": FORMAT, **headline, **fields}


def analyze_agreement(ratings: Ratings) -> Agreement:
    items, why = ratings.items, Reasons()
    common = [item for item in items if item.common]
    headline = reliability(common, ratings)
    if not ratings.repeats:
        why["consistency"] = "no rater answered an item twice"
    usage = Counter(value for item in items for value in item.ratings.values())
    return Agreement(
        simulated=ratings.simulated,
        files=ratings.files,
        layouts=ratings.layouts,
        ordered=ratings.ordered,
        items=len(items),
        common_items=len(common),
        ratings=usage.total(),
        raters=_raters(ratings) if ratings.raters_are_known else {},
        excluded=ratings.excluded,
        notes=[*ratings.notes, *_cautions(common, headline, ratings)],
        reliability=headline,
        all_items=reliability(items, ratings) if len(common) < len(items) else None,
        consistency=consistency(ratings.repeats),
        usage={str(value): usage[value] for value in sorted(usage)},
        intended=why.attempt("intended", lambda: accuracy(items)),
        by_behavior=_groups(ratings, lambda item: item.behavior),
        by_condition=_groups(
            ratings, lambda item: " / ".join(filter(None, (item.context, item.sensitivity)))
        ),
        undefined=dict(why),
    )


def _raters(ratings: Ratings) -> dict[str, Rater]:
    given: defaultdict[str, Counter[Value]] = defaultdict(Counter)
    for item in ratings.items:
        for rater, value in item.ratings.items():
            given[rater][value] += 1
    return {
        rater: Rater(
            own.total(),
            {str(value): own[value] for value in sorted(own)},
            consistency([repeat for repeat in ratings.repeats if repeat.rater == rater]),
        )
        for rater, own in sorted(given.items())
    }


def _groups(ratings: Ratings, name_of: Callable[[RatedItem], str | None]) -> dict[str, Group]:
    groups: defaultdict[str, list[RatedItem]] = defaultdict(list)
    for item in ratings.items:
        if name := name_of(item):
            groups[name].append(item)

    def group(items: list[RatedItem]) -> Group:
        intended = Reasons().attempt("intended", lambda: accuracy(items))
        return Group(len(items), reliability(items, ratings), intended)

    return {name: group(groups[name]) for name in sorted(groups)}


def _cautions(common: Sequence[RatedItem], headline: Reliability, ratings: Ratings) -> list[str]:
    notes = []
    if lone := len(common) - headline.alpha_items:
        notes.append(f"{lone} of {len(common)} items have under two ratings, so show no agreement.")
    for name, value, used in (
        ("Fleiss' kappa", headline.fleiss_kappa, headline.kappa_items),
        ("The ICC", headline.icc, headline.icc_items),
    ):
        if value is not None and used < headline.alpha_items:
            notes.append(
                f"{name} allows no gaps, so it rests on {used} of {len(common)} items. "
                f"Alpha uses {headline.alpha_items}."
            )
    unlabelled = sum(item.intended is None for item in ratings.items)
    if 0 < unlabelled < len(ratings.items):
        notes.append(f"{unlabelled} items have no intended label and are left out of accuracy.")
    return notes
