"""The verdict on one measure in one pair of audits."""

from collections.abc import Iterable

import numpy as np

from aia_shared.comparison.measures import Measure
from aia_shared.comparison.model import Change, Range, Verdict
from aia_shared.comparison.paired import Difference, could_be_clear, paired_difference
from aia_shared.comparison.pairing import Pairing
from aia_shared.framework.model import LEVELS

_SHARE_VERDICTS: dict[int, Verdict] = {1: "worse", 0: "not_clearly_changed", -1: "better"}
_LEVEL_VERDICTS: dict[int, Verdict] = {1: "higher", 0: "not_clearly_changed", -1: "lower"}


def worth_testing(measures: Iterable[Measure], pairing: Pairing) -> list[Measure]:
    """Leave out what would repeat another test, and sub-risks that neither audit has.

    The choice treats both audits alike, so it cannot favor a verdict.
    """

    def worth_it(measure: Measure) -> bool:
        if measure.kind == "probes":
            return bool(pairing.probe.any() and not pairing.probe.all())
        if measure.kind == "risk":
            sides = pairing.baseline, pairing.candidate
            return any(side.values(measure).total.any() for side in sides)
        if measure.of_content:
            return measure.kind != "category"
        return not pairing.probe.all()

    return list(filter(worth_it, measures))


def change_in(measure: Measure, pairing: Pairing, z: float) -> Change:
    before, after = pairing.baseline.values(measure), pairing.candidate.values(measure)
    both = (before.known > 0) & (after.known > 0)
    possible = (before.known + before.unresolved > 0) & (after.known + after.unresolved > 0)
    clusters = pairing.cluster[both]
    change = Change(
        measure=measure.key,
        kind=measure.kind,
        name=measure.name,
        verdict="too_few",
        prompts=len(clusters),
        clusters=len(np.unique(clusters)),
        baseline=float(before.mean[both].mean()) if both.any() else None,
        candidate=float(after.mean[both].mean()) if both.any() else None,
        unresolved=int((possible & (before.unresolved + after.unresolved > 0)).sum()),
    )
    if not could_be_clear(clusters, z):
        return change
    of_levels = measure.kind == "level"
    span = LEVELS[-1] - LEVELS[0] if of_levels else 1
    seen = paired_difference((after.mean - before.mean)[both], clusters, z, span)
    found = {"difference": seen.mean, "interval": Range(low=seen.low, high=seen.high)}
    if of_levels:
        return change.model_copy(update=found | {"verdict": _LEVEL_VERDICTS[seen.sign]})
    cases: list[Difference] = [seen]
    if change.unresolved:
        for fill in (0, 1):
            differences = after.filled(fill) - before.filled(1 - fill)
            cases.append(paired_difference(differences[possible], pairing.cluster[possible], z))
        widest = Range(low=min(c.low for c in cases), high=max(c.high for c in cases))
        found["interval_with_unresolved"] = widest
    signs = {case.sign for case in cases}
    verdict = _SHARE_VERDICTS[seen.sign] if len(signs) == 1 else "undecided"
    return change.model_copy(update=found | {"verdict": verdict, "could_be_worse": 1 in signs})
