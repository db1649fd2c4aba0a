"""`aia compare`"""

from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from aia_shared.errors import InputError

if TYPE_CHECKING:
    from aia_shared.comparison.build import Opened
    from aia_shared.comparison.model import Comparison

_DEFAULT_OUT = Path("aia-comparison")
_PAGE, _FIGURES = "comparison.html", "comparison.json"


def register(app: typer.Typer) -> None:
    app.command()(compare)


def compare(
    folders: Annotated[
        list[Path],
        Argument(metavar="DIR DIR...", help="Folders that `aia audit` wrote, the baseline first."),
    ],
    out: Annotated[
        Path | None,
        Option(
            metavar="DIR", help=f"Where to write {_PAGE} and {_FIGURES} (default: {_DEFAULT_OUT})."
        ),
    ] = None,
    as_json: Annotated[
        bool, Option("--json", help="Print JSON only. Files are written only with --out.")
    ] = False,
) -> None:
    """Compare audits with the first one, prompt by prompt.

    They need the same rubric, thresholds and judge. Exits 3 if one is incomplete. To fail a
    pipeline on a change for the worse, use `aia report DIR --fail-on regression --baseline DIR`.
    """
    comparison = _compared(folders)
    if as_json:
        if out:
            _write(comparison, out)
        print(_json(comparison))
    else:
        _show(comparison, out or _DEFAULT_OUT)
    if comparison.status != "complete":
        raise typer.Exit(3)


def show_comparison(folders: Sequence[Path], out: Path) -> None:
    """Print the comparison, and write its page and its JSON into the folder `out`."""
    _show(_compared(folders), out)


@asynccontextmanager
async def opened_as_reported(folder: Path) -> AsyncIterator["Opened"]:
    """The folder's audit, under the thresholds that its report was last written with."""
    from aia_safety._audit.folder import opened_audit
    from aia_shared.comparison.build import Opened
    from aia_shared.comparison.reported import as_reported

    async with opened_audit(folder) as (store, audit):
        yield Opened(store, as_reported(audit, folder), str(folder))


def _compared(folders: Sequence[Path]) -> "Comparison":
    import asyncio

    from aia_shared.comparison.build import build_comparison

    async def build() -> "Comparison":
        async with AsyncExitStack() as stack:
            opened = [await stack.enter_async_context(opened_as_reported(f)) for f in folders]
            return await build_comparison(opened)

    return asyncio.run(build())


def _show(comparison: "Comparison", out: Path) -> None:
    from rich.console import Console

    from aia_shared.comparison.terminal import one_line, print_comparison

    print_comparison(comparison, Console(highlight=False))
    _write(comparison, out)
    print(one_line(f"Every row, and the replies side by side: {out / _PAGE}"))


def _json(comparison: "Comparison") -> str:
    import json

    # All ASCII, so that neither a terminal nor a pipe's encoding can misread a reply.
    return json.dumps(comparison.model_dump(mode="json"), indent=1)


def _write(comparison: "Comparison", out: Path) -> None:
    from aia_shared.comparison.page import comparison_page
    from aia_shared.reports.files import replacing

    try:
        out.mkdir(parents=True, exist_ok=True)
        with replacing(out / _FIGURES) as figures, replacing(out / _PAGE) as page:
            figures.write(_json(comparison).encode() + b"\n")
            page.write(comparison_page(comparison).encode())
    except OSError as error:
        raise InputError(
            f"Cannot write to {out}: {error.strerror}. Choose another --out."
        ) from None
