"""Turn lines of cells, from CSV or from a sheet, into rows under their header."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from statistics import median_low
from typing import NamedTuple

from pydantic import JsonValue

from aia_shared.readers import limits
from aia_shared.readers.place import TableRow, error_at, is_name, quoted

IsHeader = Callable[[Sequence[str]], bool]


class Line(NamedTuple):
    where: str
    cells: Sequence[JsonValue]

    @property
    def names(self) -> list[str]:
        return [str(cell).replace("\ufeff", "").strip() for cell in self.cells]

    @property
    def filled(self) -> int:
        return sum(map(bool, self.names))


def is_blank(cells: Iterable[JsonValue]) -> bool:
    return not any(not isinstance(cell, str) or cell.strip() for cell in cells)


def recognised_header(top: Sequence[Line], is_header: IsHeader | None) -> int | None:
    """The first line that `is_header` accepts, unless that is a title such as "Questions"."""
    accepted = [i for i, line in enumerate(top) if is_header and is_header(line.names)]
    for index in accepted:
        # A sentence such as "Question, is it late?" can pass for a header of two cells.
        is_prose = any(str(cell).startswith(" ") for cell in top[index].cells)
        if (index == accepted[0] or not is_prose) and _spans_the_table(top, index):
            return index
    return accepted[0] if accepted else None


def find_header(top: Sequence[Line], is_header: IsHeader | None) -> int:
    recognised = recognised_header(top, is_header)
    if recognised is not None:
        return recognised
    index = next((i for i in range(len(top) - 1) if _spans_the_table(top, i)), 0)
    line = top[index]
    # Over a table that is mostly still blank, a title is as full as the rows.
    if line.filled == 1 and line.names[0] and index + 2 < len(top) and _are_names(top[index + 1]):
        return index + 1
    # Under a header that leaves a column unnamed, the rows are fuller than it is.
    if index and not _are_names(line):
        above = top[index - 1]
        return index - 1 if _are_names(above) and 2 * above.filled > line.filled else index
    return index


def _are_names(line: Line) -> bool:
    names = [name for name in line.names if name]
    return len(names) > 1 and all(name[0].isalpha() and is_name(name) for name in names)


def _spans_the_table(top: Sequence[Line], index: int) -> bool:
    """A header is as full as the lines below it. A title is not."""
    line, below = top[index], [line.filled for line in top[index + 1 :]]
    if not below:
        return index == 0
    # pandas and R leave their index column unnamed.
    has_index = not line.names[0] and (line.filled > 1 or len(line.cells) == 2)
    return line.filled + has_index >= median_low(below)


def rows_under_header(
    path: Path, lines: Iterator[Line], is_header: IsHeader | None, *, delimited: bool
) -> Iterator[TableRow]:
    """`lines` holds no blank line. In `delimited` text, an uneven line may be a quoting mistake."""
    top = list(islice(lines, limits.HEADER_ROWS))
    if not top:
        return
    start = find_header(top, is_header)
    header = top[start]
    named = _named_columns(path, header)
    width, last = len(header.cells), max(named.values(), default=0)
    unnamed = [index for index, name in enumerate(header.names) if not name]
    for where, cells in chain(top[start + 1 :], lines):
        if width > 1 and cells[-1] == header.cells[-1] and Line(where, cells).names == header.names:
            continue  # Joined files repeat their header.
        absent: tuple[str, ...] = ()
        if len(cells) < width:
            if delimited:
                absent = tuple(name for name, index in named.items() if index >= len(cells))
            cells = [*cells, *[""] * (width - len(cells))]
        elif delimited and len(cells) > width and not is_blank(cells[last + 1 :]):
            raise error_at(
                path,
                where,
                f"has {len(cells)} cells, but the header ({header.where}) has {width}. "
                "Put double quotes around text that holds the separator.",
            )
        values = {name: cells[index] for name, index in named.items()}
        for index in chain(unnamed, range(width, len(cells))):
            if not is_blank([cells[index]]):
                values.setdefault(f"column {index + 1}", cells[index])
        yield TableRow(where, values, absent)


def _named_columns(path: Path, header: Line) -> dict[str, int]:
    named: dict[str, int] = {}
    for index, name in enumerate(header.names):
        if name and named.setdefault(name, index) != index:
            raise error_at(
                path,
                header.where,
                f"columns {named[name] + 1} and {index + 1} both have "
                f"{quoted(name, 'the same text')} as their name. Rename one.",
            )
    return named
