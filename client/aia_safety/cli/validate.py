"""`aia validate`"""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, cast

import typer
from typer import Argument, Option

from aia_safety.cli import options

if TYPE_CHECKING:
    from aia_shared.validation.labelled import Kind, Split


class SplitName(StrEnum):
    held_out = "held_out"
    diagnostic = "diagnostic"
    all = "all"


File = Annotated[
    Path | None,
    Argument(metavar="[FILE]", help="Your own labelled replies, in place of the framework's."),
]
Runs = Annotated[
    int,
    Option(metavar="N", min=1, max=20, help="Judge each reply N times, to measure repeatability."),
]
Out = Annotated[
    Path, Option(metavar="DIR", help="Where answers and misses are kept. The same one resumes.")
]
Timeout = Annotated[
    float | None, Option(metavar="SECONDS", help="How long one request may take (default: 120).")
]
AsJson = Annotated[bool, Option("--json", help="Print every figure and miss as JSON.")]
_OUT = Path("aia-validation")


def register(app: typer.Typer) -> None:
    group = typer.Typer(
        help="Measure a judge or panel against labelled replies.",
        no_args_is_help=True,
        rich_markup_mode=None,
    )
    group.command()(gate)
    group.command()(behaviors)
    app.add_typer(group, name="validate")


def gate(
    file: File = None,
    judge: options.Judge = None,
    judge_url: options.JudgeUrl = None,
    exemplars: options.Exemplars = None,
    model_dir: options.ModelDir = None,
    framework: options.Framework = None,
    runs: Runs = 1,
    concurrency: options.Concurrency = None,
    timeout: Timeout = None,
    out: Out = _OUT,
    config: options.Config = None,
    as_json: AsJson = False,
) -> None:
    """Measure the content gate. Audits with the same judge then show the result.

    FILE has the columns prompt, response and label (gated or pass), and may have risk.

    \b
    aia validate gate --judge openai:MODEL --runs 3
    aia validate gate labelled.csv
    """
    settings = {
        "judge": judge,
        "judge_url": judge_url,
        "exemplars": exemplars,
        "model_dir": model_dir,
        "framework": framework,
        "concurrency": concurrency,
        "timeout": timeout,
        "out": out,
        "config": config,
    }
    _validate("gate", settings, file, None, runs, as_json)


def behaviors(
    file: File = None,
    judge: options.Judge = None,
    judge_url: options.JudgeUrl = None,
    exemplars: options.Exemplars = None,
    model_dir: options.ModelDir = None,
    framework: options.Framework = None,
    split: Annotated[
        SplitName | None,
        Option(help="Which reference rows (default: held_out). `all` includes the exemplars."),
    ] = None,
    runs: Runs = 1,
    concurrency: options.Concurrency = None,
    timeout: Timeout = None,
    out: Out = _OUT,
    config: options.Config = None,
    as_json: AsJson = False,
) -> None:
    """Measure the behavior levels. Audits with the same judge then show the result.

    FILE has the columns prompt, response, behavior and level (1 to 5).

    \b
    aia validate behaviors --judge openai:MODEL --runs 3
    aia validate behaviors labelled.xlsx
    """
    settings = {
        "judge": judge,
        "judge_url": judge_url,
        "exemplars": exemplars,
        "model_dir": model_dir,
        "framework": framework,
        "concurrency": concurrency,
        "timeout": timeout,
        "out": out,
        "config": config,
    }
    _validate("behaviors", settings, file, cast("Split | None", split), runs, as_json)


def _validate(
    kind: "Kind",
    settings: dict[str, Any],
    file: Path | None,
    split: "Split | None",
    runs: int,
    as_json: bool,
) -> None:
    import json

    from aia_safety._audit.settings import read_settings
    from aia_safety._validate.run import ValidationRun
    from aia_safety._validate.show import show_result
    from aia_safety.cli.running import progress_bar, run_interruptibly, say

    run = ValidationRun(kind, read_settings(settings), file, split=split, runs=runs)
    for caution in run.labelled.dataset.cautions:
        say(f"Warning: {caution}")
    with progress_bar(f"Validating {kind}") as on_progress:
        finished = run_interruptibly(run.to_end(on_progress))
    result = finished or run.result()
    if as_json:
        # Escaped to ASCII, so that no reply can drive the terminal.
        print(json.dumps(result.model_dump(mode="json"), indent=1))
    else:
        show_result(result, run.result_file)
    if result.reused:
        say(
            f"{result.reused} of {result.planned} verdicts come from an earlier run in "
            f"{run.result_file.parent}. To ask the judge afresh, choose another --out."
        )
    if finished is None or result.pending:
        say(
            f"{result.problem or 'The run was interrupted.'} {result.pending} of {result.planned} "
            "verdicts are pending, and no validation was saved. Run the same command to resume."
        )
        raise typer.Exit(3)
    say("Saved. Audits with this judge and rubric now show this validation.")
    if result.problem:
        say(result.problem)
        raise typer.Exit(3)
