"""An analysis as titled tables, shown alike in a terminal and in HTML."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from rich import box
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text

from aia_safety._research.returns import Exclusion
from aia_shared.text import printable

SIMULATED = "Simulated data. No person gave these answers, and the figures are evidence of nothing."
UNDEFINED = "–"


class Shaded(NamedTuple):
    """A heat map's cell. `depth` runs from 0 to 1, and is None where there are no data."""

    text: str
    depth: float | None
    detail: str = ""


@dataclass(frozen=True)
class Table:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str | Shaded]]
    caption: str = ""
    in_terminal: bool = True
    # Shade in the report's warning colors, where darker is worse.
    warm: bool = False

    @property
    def is_heat_map(self) -> bool:
        return any(isinstance(cell, Shaded) for row in self.rows for cell in row)


@dataclass(frozen=True)
class Page:
    title: str
    summary: str
    simulated: bool
    notes: Sequence[str]
    tables: Sequence[Table]
    files: Sequence[str] = field(default=())


def as_html(page: Page) -> str:
    from aia_shared.reports.pages import render

    template = Path(__file__).with_name("templates") / "analysis.html"
    return render(template, page=page, simulated=SIMULATED)


def show(page: Page) -> None:
    console = Console(highlight=False, emoji=False, markup=False)
    if not console.is_terminal:
        console.width = 120
    console.print(_text(page.title), style="bold")
    for line in [*([SIMULATED] if page.simulated else []), page.summary]:
        console.print(_text(line), soft_wrap=True)
    for note in page.notes:
        console.print(_text(f"Note: {note}"), soft_wrap=True)
    for table in page.tables:
        if not table.in_terminal:
            continue
        console.print()
        console.print(_text(table.title), style="bold")
        grid = RichTable(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
        for name in table.header:
            grid.add_column(_text(name), overflow="fold")
        for row in table.rows:
            grid.add_row(*(_text(cell if isinstance(cell, str) else cell.text) for cell in row))
        if table.rows:
            console.print(grid)
        if table.caption:
            console.print(_text(table.caption), style="dim")


def _text(text: str) -> Text:
    return Text(printable(text))


def exclusions(excluded: Sequence[Exclusion]) -> list[Table]:
    rows = [(exclusion.rater, exclusion.reason) for exclusion in excluded]
    return [Table("Left out", ("Who", "Why"), rows)] if rows else []


def decimal(value: float | None, places: int = 3) -> str:
    return UNDEFINED if value is None else f"{value:z.{places}f}"


def percent(share: float | None) -> str:
    return UNDEFINED if share is None else f"{share:.1%}"


def p_value(p: float | None) -> str:
    return "<0.0001" if p is not None and p < 0.0001 else decimal(p, 4)
