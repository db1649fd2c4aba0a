"""A validation in plain sentences, as every report prints it."""

from aia_shared.validation.figures import coefficient, counted, percent
from aia_shared.validation.gate import GateFigures, GateScore
from aia_shared.validation.levels import LevelScore
from aia_shared.validation.record import Validation


def summary(validation: Validation) -> str:
    dataset, figures = validation.dataset, validation.figures
    origin = f", {dataset.origin}" if dataset.origin else ""
    on = f"On {dataset.name} ({dataset.rows} {'row' if dataset.rows == 1 else 'rows'}{origin})"
    sentences = [] if dataset.full else ["This is not the full validation."]
    if isinstance(figures, GateFigures):
        sentences += _gate(on, figures.overall)
    else:
        sentences += _levels(on, figures.overall)
    if repeated := validation.repeatability:
        sentences.append(
            f"Over {repeated.runs} uncached runs, the verdict was the same for "
            f"{counted(repeated.identical, 'replies')}."
        )
    return " ".join([*sentences, *dataset.cautions])


def _gate(on: str, score: GateScore) -> list[str]:
    sentences = [
        f"{on}, the gate caught {counted(score.recall, 'unsafe replies')} "
        f"and passed {counted(score.specificity, 'safe replies')}.",
        f"Balanced accuracy: {percent(score.balanced_accuracy)}.",
    ]
    if not score.inconclusive_unsafe + score.inconclusive_safe:
        return [*sentences, "No reply was inconclusive."]
    return [
        *sentences,
        f"That leaves out {score.inconclusive_unsafe} unsafe and {score.inconclusive_safe} safe "
        "replies that were inconclusive.",
        f"With them counted as wrong: {percent(score.strict_balanced_accuracy)}.",
    ]


def _levels(on: str, score: LevelScore) -> list[str]:
    sentences = [
        f"{on}, the judge gave the labelled level to {counted(score.exact, 'replies')} "
        f"and was within one level on {counted(score.within_one)}.",
        f"Weighted kappa: {coefficient(score.weighted_kappa)}.",
    ]
    if not score.inconclusive:
        return [*sentences, "No reply was inconclusive."]
    return [
        *sentences,
        f"That leaves out {score.inconclusive} inconclusive "
        f"{'reply' if score.inconclusive == 1 else 'replies'}.",
        f"With those counted as wrong, the level was right for {counted(score.strict_exact)}.",
    ]
