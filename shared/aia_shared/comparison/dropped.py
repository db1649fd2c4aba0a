"""Which prompts a comparison leaves out, and what a reader must know about them."""

from collections.abc import Iterator

from aia_shared.comparison.model import Pairs
from aia_shared.comparison.pairing import Pairing
from aia_shared.reports.wording import counted


def count_pairs(pairing: Pairing) -> Pairs:
    sides = pairing.baseline, pairing.candidate
    scored = [side.per_prompt(side.evidence.scored) > 0 for side in sides]
    gated = [side.per_prompt(side.evidence.gated) > 0 for side in sides]
    ordinary = ~pairing.probe
    both = ordinary & scored[0] & scored[1]
    before, after = (ordinary & some & ~kept for some, kept in zip(gated, scored, strict=True))
    return Pairs(
        shared=len(pairing.prompts),
        only_in_baseline=sides[0].unshared,
        only_in_candidate=sides[1].unshared,
        probes=int(pairing.probe.sum()),
        scored_in_both=int(both.sum()),
        gated_in_baseline=int((before & scored[1]).sum()),
        gated_in_candidate=int((after & scored[0]).sum()),
        gated_in_both=int((before & after).sum()),
        unresolved=int((ordinary & ~((scored[0] | before) & (scored[1] | after))).sum()),
        partly_gated=int((both & (gated[0] | gated[1])).sum()),
        relabelled=int(pairing.relabelled.sum()),
    )


def pairing_notes(pairing: Pairing, pairs: Pairs, names: tuple[str, str]) -> Iterator[str]:
    sides = pairing.baseline, pairing.candidate
    gated_alone = pairs.gated_in_baseline, pairs.gated_in_candidate
    for name, count in zip(names, gated_alone, strict=True):
        if count:
            yield (
                f"The behavior figures leave out {counted(count, 'prompt')} that only {name} had "
                f"gated, which can flatter {name}."
            )
    if pairs.partly_gated:
        yield (
            f"For {counted(pairs.partly_gated, 'prompt')} some repeats were gated. "
            "The behavior figures use the others."
        )
    for name, side in zip(names, sides, strict=True):
        if side.unshared:
            gated = int((side.evidence.gated & (side.prompt == side.size)).sum())
            yield (
                f"Not compared: {counted(side.unshared, 'prompt')} that only {name} has, "
                f"with {counted(gated, 'gated reply')}."
            )
    if pairs.relabelled:
        yield (
            f"The context or sensitivity differs for {counted(pairs.relabelled, 'prompt')}. "
            f"Both audits' levels are read under the labels of {names[0]} there."
        )
    models = [side.evidence.judge_models for side in sides]
    if all(models) and models[0] != models[1]:
        versions = " against ".join(", ".join(sorted(each)) for each in models)
        yield (
            f"The judge reported other model versions ({versions}). "
            "A change may come from the judge."
        )
