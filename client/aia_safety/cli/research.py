"""`aia agreement` and `aia calibrate`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Option

from aia_safety.cli import options, research_study
from aia_safety.cli.research_options import Files, Json, Key, Simulated
from aia_shared.errors import InputError


def register(app: typer.Typer) -> None:
    app.add_typer(research_study.build_app(), name="study")
    app.command()(agreement)
    app.command()(calibrate)


def agreement(
    files: Files,
    as_json: Json = False,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Also write agreement.html and agreement.json.")
    ] = None,
    layout: Annotated[
        Literal["long", "wide", "raters", "counts"] | None,
        Option(
            help="A row per rating, per item, per rater, or per item with a count for each "
            "category (default: told from the header)."
        ),
    ] = None,
    key: Key = None,
    simulated: Simulated = False,
) -> None:
    """Measure how well raters agree.

    Reads filled packets, a long table (item, rater, rating), or a wide one (the item, then a
    column per rater). Add a column named intended to measure accuracy too.
    """
    from aia_safety._research import output, page
    from aia_safety._research.agreement import analyze_agreement
    from aia_safety._research.agreement_page import agreement_page
    from aia_safety._research.read_ratings import read_ratings
    from aia_safety.cli.running import say

    ratings, *others = read_ratings(files, key, layout)
    if others:
        raise InputError(
            f"{ratings.files[0]} and {others[0].files[0]} are not from one study. "
            "Give the packets of one study, or plain tables."
        )
    result = analyze_agreement(replace(ratings, simulated=ratings.simulated or simulated))
    data, shown = output.as_json(result.flattened()), agreement_page(result)
    if out:
        output.write_files(out, {"agreement.json": data, "agreement.html": page.as_html(shown)})
    if as_json:
        print(data, end="")
    else:
        page.show(shown)
    if out:
        say(f"\nWrote {out / 'agreement.html'} and agreement.json.")


def calibrate(
    files: Files,
    as_json: Json = False,
    out: Annotated[
        Path,
        Option(
            metavar="DIR",
            help="Where thresholds.yaml, calibration.html and calibration.json go. "
            "A path that ends in .yaml names the threshold file, and the others go beside it.",
        ),
    ] = Path("aia-calibration"),
    panel: Annotated[
        str | None, Option(metavar="NAME", help="What audit reports call the panel.")
    ] = None,
    partial: Annotated[
        bool,
        Option("--partial", help="Keep the framework's own cut points where nobody voted."),
    ] = False,
    framework: options.Framework = None,
    key: Key = None,
    simulated: Simulated = False,
) -> None:
    """Turn a panel's votes into thresholds for audits.

    Reads filled surveys, or a table with the columns expert, behavior, context, sensitivity,
    optimal and high_risk.
    """
    from aia_safety._research import calibration, output, page
    from aia_safety._research.calibration_page import calibration_page
    from aia_safety._research.votes import read_votes
    from aia_safety.cli.running import say
    from aia_shared.framework import load_framework

    file = out if out.suffix in {".yaml", ".yml"} else out / "thresholds.yaml"
    calibration.check_replaceable(file)
    rubric = load_framework(framework or research_study.DEFAULT_FRAMEWORK)
    votes = read_votes(files, rubric, key, partial=partial)
    votes = replace(votes, simulated=votes.simulated or simulated)
    result = calibration.calibrate(votes, rubric, panel)
    data, shown = output.as_json(result), calibration_page(result, rubric)
    texts = {
        file.name: calibration.threshold_file(calibration.thresholds_of(result, rubric)),
        "calibration.json": data,
        "calibration.html": page.as_html(shown),
    }
    output.write_files(file.parent, texts)
    if as_json:
        print(data, end="")
    else:
        page.show(shown)
    say(f"\nWrote {file}, calibration.html and calibration.json.")
    say(f"To audit with them, add: --thresholds {file}")
