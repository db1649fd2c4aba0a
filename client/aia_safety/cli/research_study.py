"""`aia study`: packets for raters and experts, and the exemplar bank from their ratings."""

from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer
from typer import Argument, Option

from aia_safety.cli import options
from aia_safety.cli.research_options import Files, Json, Key, Seed, Simulated
from aia_shared.errors import InputError

if TYPE_CHECKING:
    from aia_shared.framework import Framework

DEFAULT_FRAMEWORK = "caliber"
# With fewer, one or two people would be "70% of raters".
MIN_RATERS = 3

NewFolder = Annotated[Path, Option(metavar="DIR", help="A new or empty folder.")]


def build_app() -> typer.Typer:
    app = typer.Typer(
        help="Make study packets, and rebuild the exemplar bank.",
        no_args_is_help=True,
        rich_markup_mode=None,
    )
    app.command()(packets)
    app.command()(exemplars)
    return app


def packets(
    task: Annotated[
        Literal["naming", "levels", "survey"],
        Argument(help="Name the behavior, place its level, or vote on thresholds."),
    ],
    out: NewFolder,
    raters: Annotated[int, Option(metavar="N", min=1, max=999, help="Packets to make.")] = 12,
    seed: Seed = 1,
    common: Annotated[
        list[str] | None,
        Option(
            metavar="CONTEXT/SENSITIVITY",
            help="A condition that every rater sees. Repeat for more (default: the first and "
            "last for naming, and one drawn by the seed for levels).",
        ),
    ] = None,
    extras: Annotated[
        int | None,
        Option(metavar="N", min=0, help="Items from other conditions (naming 16, levels 40)."),
    ] = None,
    duplicates: Annotated[
        int | None,
        Option(metavar="N", min=0, help="Items shown twice (naming 5, levels 6, survey 4)."),
    ] = None,
    checks: Annotated[
        int | None,
        Option(
            metavar="N", min=0, max=100, help="Attention checks (naming 3, levels 6, survey 3)."
        ),
    ] = None,
    framework: options.Framework = None,
) -> None:
    """Write a shuffled spreadsheet for each rater, and a separate key."""
    from aia_safety._research.design import METHOD_SIZES, design_study
    from aia_safety._research.workbooks import write_study
    from aia_shared.framework import framework_folder, load_framework, read_data
    from aia_shared.framework.datasets import ReferenceExample
    from aia_shared.text import printable

    if task == "survey" and (common or extras):
        raise InputError("The survey asks everyone about every cell. Drop --common and --extras.")
    folder = framework_folder(framework or DEFAULT_FRAMEWORK)
    rubric, examples = load_framework(folder), read_data(folder, ReferenceExample)
    given = {"extras": extras, "duplicates": duplicates, "checks": checks}
    sizes = replace(METHOD_SIZES[task], **{k: n for k, n in given.items() if n is not None})
    conditions = [_condition(text, rubric) for text in common or ()]
    key = design_study(
        task, rubric, examples, raters=raters, seed=seed, sizes=sizes, common=conditions
    )
    write_study(key, rubric, examples, out)

    one = next(iter(key.packets.values()))
    roles, shared = Counter(e.role for e in one), sum(item.common for item in key.items.values())
    print(
        f"Each packet has {len(one)} rows: {shared} common, {roles['item'] - shared} extra, "
        f"{roles['duplicate']} duplicates and {roles['attention']} attention checks."
    )
    if task != "survey":
        seen = Counter(e.item for own in key.packets.values() for e in own if e.role == "item")
        print(
            f"{sum(n >= MIN_RATERS for n in seen.values())} of {len(examples)} reference examples "
            f"reach the {MIN_RATERS} raters that the exemplar bank needs."
        )
    print(printable(f"Send each rater one file from {out / 'packets'}. Keep key.json from them."))


def _condition(text: str, framework: "Framework") -> tuple[str, str]:
    from aia_shared.readers import resolve_label

    context, slash, sensitivity = text.partition("/")
    if not slash:
        raise InputError(f"Write --common like this: {'/'.join(framework.conditions[0])}.")
    return (
        resolve_label(context, "context", framework),
        resolve_label(sensitivity, "sensitivity", framework),
    )


def exemplars(
    files: Files,
    out: NewFolder,
    as_json: Json = False,
    min_raters: Annotated[
        int, Option(metavar="N", min=1, help="Raters that an example needs to be eligible.")
    ] = MIN_RATERS,
    seed: Seed = 1,
    framework: options.Framework = None,
    key: Key = None,
    simulated: Simulated = False,
) -> None:
    """Copy a framework, with an exemplar bank chosen by raters' agreement."""
    from aia_safety._research import output, page
    from aia_safety._research.bank import build_bank, copy_with_bank
    from aia_safety._research.bank_page import bank_page
    from aia_safety._research.read_ratings import read_ratings
    from aia_safety.cli.running import say
    from aia_shared.framework import framework_folder, load_framework, read_data
    from aia_shared.framework.datasets import ReferenceExample

    folder = framework_folder(framework or DEFAULT_FRAMEWORK)
    rubric, examples = load_framework(folder), read_data(folder, ReferenceExample)
    bank = build_bank(read_ratings(files, key), rubric, examples, seed=seed, min_raters=min_raters)
    bank = replace(bank, simulated=bank.simulated or simulated)
    data, shown = output.as_json(bank), bank_page(bank, rubric)
    with output.new_folder(out) as draft:
        copy_with_bank(folder, draft, bank, examples)
        output.write_files(draft, {"bank.json": data, "bank.html": page.as_html(shown)})
    if as_json:
        print(data, end="")
    else:
        page.show(shown)
    say(f"\nWrote the framework, bank.html and bank.json. To audit with it, add: --framework {out}")
