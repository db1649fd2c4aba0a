"""CSV and TSV, with whichever separator the file uses."""

import csv
import re
from collections.abc import Generator, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import IO

from aia_shared.errors import InputError
from aia_shared.readers import limits
from aia_shared.readers.grid import (
    IsHeader,
    Line,
    find_header,
    is_blank,
    recognised_header,
    rows_under_header,
)
from aia_shared.readers.place import TableRow, error_at
from aia_shared.readers.source import TextFile

_TOO_WIDE = f"has over {limits.MAX_COLUMNS:,} cells. Check its line breaks."
_NAME_LENGTH = 1000
_SEPARATORS = ",;\t|"
# A file of one column has no separator: its commas are text.
_NO_SEPARATOR = "\x1f"
# A Markdown fence around a pasted table, or the Ctrl-Z with which DOS ends a file.
_NOT_A_ROW = re.compile(r"```\w{0,10}|\x1a")
_DECLARED_SEPARATOR = re.compile(r'"?sep=([^\n"])"?[,;\t ]*\n', re.IGNORECASE)


@dataclass(frozen=True)
class _Dialect:
    separator: str
    declared: bool = False
    # Typed by hand as `a, "b"`: the space after each separator is not text.
    spaced: bool = False
    has_quoting: bool = True


def read_delimited(path: Path, is_header: IsHeader | None) -> Iterator[TableRow]:
    # The limit is global to the csv module, so it is only ever raised.
    csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_CELL))
    file = TextFile(path)
    with closing(_lines(file, _dialect(file, is_header))) as lines:
        yield from rows_under_header(path, lines, is_header, delimited=True)


def _dialect(file: TextFile, is_header: IsHeader | None) -> _Dialect:
    with file.open() as stream:
        if declared := _DECLARED_SEPARATOR.fullmatch(stream.readline(1000)):
            return _Dialect(declared[1], declared=True)
    tops = {separator: _top(file, _Dialect(separator)) for separator in _SEPARATORS}
    separator = max(tops, key=lambda candidate: _fit(tops[candidate], is_header))
    dialect, top = _Dialect(separator), tops[separator]
    if not top:
        return dialect
    header = top[find_header(top, is_header)].cells
    if len(header) == 1:
        return _Dialect(_NO_SEPARATOR)
    if separator == "\t" and _quotes_are_text(file, len(header)):
        return replace(dialect, has_quoting=False)
    return replace(dialect, spaced=all(str(name).startswith(" ") for name in header[1:]))


def _top(file: TextFile, dialect: _Dialect) -> list[Line]:
    """The first lines, as far as they parse. The real pass reports what stops them."""
    top: list[Line] = []
    with closing(_lines(file, dialect, strict=False)) as lines, suppress(InputError):
        for where, cells in islice(lines, limits.HEADER_ROWS):
            top.append(Line(where, [str(cell)[:_NAME_LENGTH] for cell in cells]))
    return top


def _fit(top: list[Line], is_header: IsHeader | None) -> tuple[bool, bool, float, int]:
    if not top:
        return False, False, 0, 0
    width = len(top[find_header(top, is_header)].cells)
    even = sum(len(line.cells) == width for line in top) / len(top)
    return recognised_header(top, is_header) is not None, width > 1, even, width


def _quotes_are_text(file: TextFile, width: int) -> bool:
    """Scripts often join cells with tabs and quote nothing, so a cell may open with a quote."""
    try:
        for _ in _lines(file, _Dialect("\t")):
            pass
    except InputError:
        plain = _lines(file, _Dialect("\t", has_quoting=False))
        return all(len(cells) == width and '""' not in str(cells) for _, cells in plain)
    return False


def _lines(file: TextFile, dialect: _Dialect, *, strict: bool = True) -> Generator[Line]:
    with file.open() as stream:
        text = _BoundedText(stream, dialect.separator)
        reader = csv.reader(
            text,
            delimiter=dialect.separator,
            skipinitialspace=dialect.spaced,
            quoting=csv.QUOTE_MINIMAL if dialect.has_quoting else csv.QUOTE_NONE,
            strict=strict,
        )
        if dialect.declared:
            next(reader)
        row = 0
        while True:
            row, line = row + 1, reader.line_num + 1
            where = f"row {row}" if row == line else f"row {row} (line {line})"
            text.room = limits.MAX_RECORD
            try:
                cells = next(reader, None)
            except csv.Error as error:
                raise error_at(file.path, where, _explain(error)) from None
            if cells is None:
                return
            if len(cells) > limits.MAX_COLUMNS:
                raise error_at(file.path, where, _TOO_WIDE)
            if not is_blank(cells) and not (len(cells) == 1 and _NOT_A_ROW.fullmatch(cells[0])):
                yield Line(where, cells)


class _BoundedText:
    """Lines for the csv module, until the row that it is reading runs out of room."""

    def __init__(self, stream: IO[str], separator: str) -> None:
        self._stream = stream
        self._separator = separator
        self.room = limits.MAX_RECORD

    def __iter__(self) -> Iterator[str]:
        while line := self._stream.readline(self.room + 1):
            self.room -= len(line)
            if self.room < 0:
                raise csv.Error("row limit")
            if len(line) > limits.MAX_CELL and line.count(self._separator) > limits.MAX_CELL:
                raise csv.Error("column limit")
            yield line


def _explain(error: csv.Error) -> str:
    if "row limit" in str(error):
        return f"is longer than {limits.MAX_RECORD:,} characters. Check its line breaks."
    if "column limit" in str(error):
        return _TOO_WIDE
    if "field limit" in str(error):
        return (
            f"a cell is longer than {limits.MAX_CELL:,} characters. "
            "Look for a double quote that is never closed."
        )
    return (
        "a quoted cell is never closed, or has text after its closing quote. "
        'Close it, and write each double quote inside it twice ("").'
    )
