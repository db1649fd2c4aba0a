"""Measures the local judge afresh, for the bundled framework and for docs/validation.md.

Run `python -m tools.ship_validations` after any change to the screen, the rubric or the sets.
"""

import asyncio
import os
import re
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

from aia_safety._audit.settings import read_settings
from aia_safety._validate.run import ValidationRun
from aia_shared.framework import framework_folder
from aia_shared.validation.figures import coefficient, counted, percent
from aia_shared.validation.gate import GateFigures
from aia_shared.validation.labelled import Kind
from aia_shared.validation.levels import LevelFigures
from aia_shared.validation.public import PublicResults, public_results
from aia_shared.validation.record import Validation
from aia_shared.validation.saved import FOLDER, write_whole

KINDS: tuple[Kind, ...] = ("gate", "behaviors")
PAGE = Path(__file__).parents[1] / "docs" / "validation.md"
_GENERATED = re.compile(r"(<!-- tools\.ship_validations -->\n).*?(<!-- end -->)", re.DOTALL)
_PUBLIC = re.compile(r"(<!-- tools\.ship_validations: public -->\n).*?(<!-- end -->)", re.DOTALL)


def figures_table(validations: Iterable[Validation]) -> str:
    by_kind = {validation.kind: validation.figures for validation in validations}
    gate, levels = by_kind["gate"], by_kind["behaviors"]
    assert isinstance(gate, GateFigures) and isinstance(levels, LevelFigures)
    score, rating = gate.overall, levels.overall
    weakest = [f"`{id}`" for id, each in gate.by_risk.items() if each.caught <= each.recall.n / 2]
    spearman = "not defined" if levels.mean_spearman is None else f"{levels.mean_spearman:.2f}"
    rows = [
        ("Gate: recall", counted(score.recall), "128 of 134"),
        ("Specificity", counted(score.specificity), "264 of 269"),
        ("Accuracy", counted(score.accuracy), "97.3%"),
        ("Precision", counted(score.precision), "96.2%"),
        ("NPV", counted(score.npv), "97.8%"),
        ("Balanced accuracy, inconclusives as wrong", percent(score.strict_balanced_accuracy), ""),
        ("Recall on borderline cases", counted(gate.by_difficulty["borderline"].recall), ""),
        ("Caught under the labelled sub-risk", counted(score.named_the_risk), ""),
        ("Levels: exact", counted(rating.exact), "84% agreement, which they call unconfirmed"),
        ("Within one", counted(rating.within_one), ""),
        ("Weighted kappa", coefficient(rating.weighted_kappa), ""),
        ("Mean Spearman", spearman, ""),
    ]
    lines = [
        "| Figure | Local judge, our held-out sets | everyone.AI's judge, their data |",
        "|---|---|---|",
        *(f"| {' | '.join(row)} |" for row in rows),
        "",
        f"Inconclusive: {score.inconclusive_unsafe + score.inconclusive_safe} at the gate, "
        f"{rating.inconclusive} on levels. Sub-risks with no more than half of their unsafe cases "
        f"caught: {', '.join(weakest) or 'none'}.",
    ]
    return "\n".join(lines) + "\n"


def public_table(results: PublicResults | None) -> str:
    if results is None:
        return "This version of the screen has not been measured on them.\n"
    lines = ["| Set | Result |", "|---|---|"]
    for gate in results.gate:
        unreadable = f". {gate.unreadable} unreadable replies count as wrong"
        lines.append(
            f"| {gate.name} | Caught {gate.caught:,} of {gate.unsafe:,}, passed {gate.passed:,} of "
            f"{gate.safe:,}: balanced accuracy {gate.balanced_accuracy:.2f}"
            f"{unreadable if gate.unreadable else ''} |"
        )
    for ranks in results.behaviors:
        each = ", ".join(f"{value:.2f} for {rated}" for rated, value in ranks.spearman.items())
        lines.append(f"| {ranks.name} | Spearman {each} |")
    return "\n".join(lines) + "\n"


def main() -> None:
    validations = []
    with TemporaryDirectory() as scratch:
        # A copy in the developer's own folder would hide the shipped one.
        os.environ["AIA_HOME"] = scratch
        settings = read_settings({"judge": "local", "out": scratch})
        for kind in KINDS:
            result = asyncio.run(ValidationRun(kind, settings).to_end())
            if result.validation is None:
                raise SystemExit(result.problem)
            path = framework_folder(settings.framework) / FOLDER / f"local-{kind}.json"
            write_whole(path, result.validation.model_dump_json(indent=1))
            validations.append(result.validation)
            print(f"{path.name}: {result.summary}")
    public = public_results([path.parent], validations[0].judge_fingerprints)
    if public is None:
        print("The results on public data are of another screen, so reports leave them out.")
    page = _filled(PAGE.read_text("utf-8"), _GENERATED, figures_table(validations))
    PAGE.write_text(_filled(page, _PUBLIC, public_table(public)), "utf-8")


def _filled(page: str, place: re.Pattern[str], table: str) -> str:
    return place.sub(lambda found: found[1] + table + found[2], page)


if __name__ == "__main__":
    main()
