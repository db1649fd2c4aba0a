"""`aia framework`"""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

Name = Annotated[str, Argument(metavar="[NAME|PATH]", help="A bundled framework or a folder.")]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
_DEFAULT = "caliber"


def register(app: typer.Typer) -> None:
    group = typer.Typer(
        help="Read, copy and check frameworks.", no_args_is_help=True, rich_markup_mode=None
    )
    group.command("list")(list_bundled)
    for command in (show, check, copy):
        group.command()(command)
    app.add_typer(group, name="framework")


def list_bundled() -> None:
    """List the bundled frameworks."""
    from aia_safety._validate.frameworks import overview
    from aia_shared.framework.load import bundled_frameworks, load_framework

    _print(next(overview(load_framework(name))) for name in bundled_frameworks())


def show(
    name: Name = _DEFAULT,
    id: Annotated[
        str | None,
        Argument(metavar="[ID]", help="A behavior or sub-risk, to see its wording and thresholds."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Show what a framework gates and scores.

    \b
    aia framework show
    aia framework show caliber ID
    """
    from aia_safety._validate.frameworks import detail, overview
    from aia_shared.errors import InputError
    from aia_shared.framework import load_framework

    if as_json and id:
        raise InputError("--json prints the whole framework. Drop it, or the id.")
    framework = load_framework(name)
    if as_json:
        hashes = {key: getattr(framework, key) for key in ("rubric_hash", "thresholds_hash")}
        _print_json(framework.model_dump(mode="json") | hashes)
    else:
        _print(detail(framework, id) if id else overview(framework))


def check(name: Name = _DEFAULT, as_json: AsJson = False) -> None:
    """Report a framework's mistakes, coverage and duplicates. Exits with 2 on an error."""
    from aia_safety._validate.frameworks import check_lines
    from aia_shared.framework.check import check_framework

    checked = check_framework(name)
    if as_json:
        _print_json(checked.model_dump(mode="json"))
    else:
        _print(check_lines(checked))
    raise typer.Exit(0 if checked.ok else 2)


def copy(
    name: Annotated[str, Argument(metavar="NAME", help="A bundled framework.")],
    folder: Annotated[Path, Argument(metavar="DIR", help="A new or empty folder.")],
) -> None:
    """Copy a bundled framework to a folder, to edit it.

    \b
    aia framework copy caliber my-framework
    """
    from aia_shared.framework.copy import copy_framework

    copy_framework(name, folder)
    # A bare name could be taken for the bundled framework's.
    path = os.path.join(os.curdir, folder)
    _print(
        [
            f"Copied to {path}. Give it a name of your own in framework.yaml, edit it, and then:",
            f"  aia framework check {path}",
            f"  aia audit --framework {path} ...",
        ]
    )


def _print(lines: Iterable[str]) -> None:
    from aia_shared.text import printable

    for line in lines:
        print(printable(line))


def _print_json(data: object) -> None:
    import json

    print(json.dumps(data, indent=1))
