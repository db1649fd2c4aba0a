"""Excel workbooks (.xlsx)."""

import datetime
import math
import shutil
import tempfile
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, closing
from itertools import islice
from pathlib import Path
from typing import IO, Any

from pydantic import JsonValue

from aia_shared.errors import InputError
from aia_shared.readers import limits
from aia_shared.readers.grid import IsHeader, Line, is_blank, recognised_header, rows_under_header
from aia_shared.readers.place import TableRow, error_at
from aia_shared.readers.sheetxml import check_archive, unescape
from aia_shared.readers.source import open_bytes


def read_workbook(path: Path, is_header: IsHeader | None) -> Iterator[TableRow]:
    with ExitStack() as stack:
        file = stack.enter_context(open_bytes(path))
        if not file.seekable():
            unpacked = stack.enter_context(tempfile.TemporaryFile())
            shutil.copyfileobj(file, unpacked)
            file = unpacked
        try:
            with zipfile.ZipFile(file) as archive:
                has_formulas = check_archive(path, archive)
            values = stack.enter_context(closing(_load(file, values=True)))
            sheet = _choose_sheet(path, values, is_header)
            formulas = None
            if has_formulas:
                formulas = stack.enter_context(closing(_load(file, values=False)))[sheet.title]
            lines = _lines(path, sheet, formulas)
            yield from rows_under_header(path, lines, is_header, delimited=False)
        except InputError:
            raise
        except Exception as error:  # openpyxl has no error type of its own for a damaged file.
            problem = "the workbook is damaged or cut off. Open it and save it again, or use CSV."
            raise error_at(path, None, problem) from error


def _load(file: IO[bytes], *, values: bool) -> Any:
    import openpyxl

    # Its warnings concern styles and drop-down lists, which are not read.
    warnings.filterwarnings("ignore", category=UserWarning, module=r"openpyxl\.")
    return openpyxl.load_workbook(file, read_only=True, data_only=values, keep_links=False)


def _choose_sheet(path: Path, book: Any, is_header: IsHeader | None) -> Any:
    visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
    tops = {sheet: list(islice(_lines(path, sheet), limits.HEADER_ROWS)) for sheet in visible}
    filled = [sheet for sheet in visible if tops[sheet]]
    recognised = [s for s in filled if recognised_header(tops[s], is_header) is not None]
    tables = [s for s in recognised or filled if sum(line.filled > 1 for line in tops[s]) > 1]
    sheets = tables or recognised or filled or book.worksheets[:1]
    if len(sheets) > 1:
        titles = ", ".join(repr(sheet.title) for sheet in sheets)
        problem = f"several sheets hold a table ({titles}). Hide or delete all but one."
        raise error_at(path, None, problem)
    return sheets[0]


def _lines(path: Path, sheet: Any, formulas: Any = None) -> Iterator[Line]:
    """With `formulas`, the same sheet as written, also refuses cells that have no value."""
    # Some writers state a wrong size, which would cut the sheet short.
    sheet.reset_dimensions()
    if formulas is not None:
        formulas.reset_dimensions()
    written = None if formulas is None else formulas.iter_rows()
    for number, cells in enumerate(sheet.iter_rows(), 1):
        where = f"row {number}"
        if number > limits.MAX_SHEET_ROWS:
            raise error_at(path, where, "is past the last row of a sheet. Use CSV or JSONL.")
        for cell, source in zip(cells, next(written) if written else (), strict=False):
            _check_formula(path, where, cell, source)
        values = [_value(cell.value) for cell in cells]
        if not is_blank(values):
            yield Line(where, values)


def _check_formula(path: Path, where: str, cell: Any, source: Any) -> None:
    if source.data_type != "f":
        return
    # A formula whose result is empty text has the type "str" and no value.
    if cell.data_type == "e" or (cell.value is None and cell.data_type != "str"):
        raise error_at(
            path,
            where,
            f"cell {source.coordinate} is a formula with no saved result. Open the workbook and "
            "save it again. If the cell is text that starts with =, format it as text.",
        )


def _value(value: object) -> JsonValue:
    match value:
        case None:
            return ""
        case str():
            return unescape(value)
        case float() if not math.isfinite(value):
            return str(value)
        case float() if value.is_integer() and abs(value) < 2**53:
            return int(value)
        case int() if abs(value) >= 2**63:
            return str(value)
        case int() | float():
            return value
        case datetime.date() | datetime.time():
            return value.isoformat()
    return str(value)
