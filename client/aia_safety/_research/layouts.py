"""Tells how a plain table of ratings is laid out, and lists its ratings one by one."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from aia_safety._research.ratings import Layout
from aia_safety._research.sheets import Sheet, is_missing, number_in, role_of, some, text_of
from aia_shared.errors import InputError
from aia_shared.readers import TableRow
from aia_shared.readers.place import error_at, quoted
from aia_shared.text import slug

_SUMMARIES = {"mean", "average", "avg", "median", "mode", "sd", "total", "totals", "sum"}
_NOT_RATINGS = _SUMMARIES | {
    *("prompt", "response", "text", "note", "notes", "comment", "comments"),
    *("date", "timestamp", "consensus", "majority", "index", "unnamed_0"),
}
# pandas and R write their row names first, under no name.
_UNNAMED_FIRST = ("column 1", "")
_CATEGORY = re.compile(r"(cat|category|count|n)_?\d+")
_RATER = re.compile(r"(r|e|rater|judge|expert|coder|annotator|observer)_?(\d+|[a-z])")
_MOST_RATINGS_IN_A_COUNT = 10_000


class Mark(NamedTuple):
    """One rating as it was typed. It may be blank."""

    row: TableRow
    item: str
    rater: str
    text: str


def detect_layout(sheet: Sheet) -> Layout:
    columns = sheet.columns
    if "optimal" in columns:
        raise error_at(sheet.path, None, "these are threshold votes. Use `aia calibrate`.")
    if "rater" in columns and ("rating" in columns or _names_raters_of_items(sheet)):
        return "long"
    if "item" not in columns and columns.get("rater") == _first_named(sheet):
        return "raters"
    names = _value_columns(sheet, _label_column(sheet, "item"))
    if len(names) > 1 and all(_CATEGORY.fullmatch(slug(name)) for name in names):
        return "counts"
    if _could_be_counts(sheet, names) and not all(_RATER.fullmatch(slug(n)) for n in names):
        raise error_at(
            sheet.path,
            None,
            "every row has the same sum, so the cells may count raters per category. "
            "Say which they are with --layout counts or --layout wide.",
        )
    return "wide"


def _names_raters_of_items(sheet: Sheet) -> bool:
    """Where each item has one row, a column such as "judge" holds one rater's ratings."""
    if "item" not in sheet.columns:
        return False
    items = {(sheet.text(row, "item"), sheet.text(row, "behavior")) for row in sheet.rows}
    return len(items) < len(sheet.rows) or slug(sheet.columns["rater"]) == "rater"


def marks(sheet: Sheet, layout: Layout, notes: list[str]) -> Iterator[Mark]:
    if layout == "long":
        yield from _long(sheet)
        return
    label = _label_column(sheet, "rater" if layout == "raters" else "item")
    names = _value_columns(sheet, label)
    _check_header(sheet, label, names)
    names = _without_remarks(sheet, names)
    if skipped := [n for n in sheet.names if n not in (label, *names) and not _describes(n)]:
        notes.append(f"{sheet.path.name}: columns not read as ratings: {some(skipped)}.")
    for row in sheet.rows:
        name = text_of(row.values.get(label))
        cells = {column: text_of(row.values.get(column)) for column in names}
        if slug(name) in _SUMMARIES:
            notes.append(f"{sheet.path.name}, {row.where}: '{name}' was not read as ratings.")
            continue
        if not name:
            raise error_at(sheet.path, row.where, f"{quoted(label, 'the first cell')} is blank.")
        if layout == "counts":
            yield from _counted(sheet, row, name, cells)
        elif layout == "raters":
            yield from (Mark(row, column, name, text) for column, text in cells.items())
        else:
            yield from (Mark(row, name, column, text) for column, text in cells.items())


def _long(sheet: Sheet) -> Iterator[Mark]:
    sheet.require_columns("item", "rater", "rating")
    candidates = [name for name in sheet.names if role_of(name) == "rating"]
    if len(candidates) > 1 and slug(sheet.columns["rating"]) != "rating":
        problem = f"{' and '.join(candidates)} could each be the rating. Name that one 'rating'."
        raise error_at(sheet.path, None, problem)
    for row in sheet.rows:
        with sheet.reading(row):
            item, rater = sheet.required(row, "item"), sheet.required(row, "rater")
        yield Mark(row, item, rater, sheet.text(row, "rating"))


def _counted(sheet: Sheet, row: TableRow, item: str, cells: dict[str, str]) -> Iterator[Mark]:
    """A category is the number in its name. Without numbers, the categories have no order."""
    numbered = all(_CATEGORY.fullmatch(slug(name)) for name in cells)
    raters = 0
    for name, text in cells.items():
        with sheet.reading(row):
            count = 0 if is_missing(text) else number_in(text)
            if not isinstance(count, int) or not 0 <= count <= _MOST_RATINGS_IN_A_COUNT:
                raise InputError(f"{quoted(name, 'a cell')} does not hold a count of raters.")
        for _ in range(count):
            raters += 1
            yield Mark(row, item, f"#{raters}", re.sub(r"\D", "", name) if numbered else name)


def _label_column(sheet: Sheet, role: str) -> str:
    """The column that names each row: the first, unless another is called so."""
    unnamed = [name for name in sheet.names if name in _UNNAMED_FIRST]
    return sheet.columns.get(role) or next(iter(unnamed), _first_named(sheet))


def _first_named(sheet: Sheet) -> str:
    named = (n for n in sheet.names if n not in _UNNAMED_FIRST and not _describes(n))
    return next(named, sheet.names[0])


def _describes(name: str) -> bool:
    return role_of(name) in {"behavior", "context", "sensitivity", "intended", "origin"}


def _value_columns(sheet: Sheet, label: str) -> list[str]:
    return [
        name
        for name in sheet.names
        if name != label
        and not _describes(name)
        and role_of(name) not in {"item", "confidence"}
        and slug(name) not in _NOT_RATINGS
        and name not in _UNNAMED_FIRST
    ]


def _without_remarks(sheet: Sheet, names: list[str]) -> list[str]:
    """Among columns of numbers, one of words alone is no rater's, unless it is named like one."""

    def is_words(name: str) -> bool:
        texts = [text_of(row.values.get(name)) for row in sheet.rows]
        filled = [text for text in texts if not is_missing(text)]
        return bool(filled) and not any(text[0].isdigit() or text[0] in "+-'." for text in filled)

    words = [name for name in names if is_words(name)]
    if 2 * len(words) >= len(names) or any(_RATER.fullmatch(slug(name)) for name in words):
        return names
    rest = [name for name in names if name not in words]
    has_numbers = any(text_of(row.values.get(n))[:1].isdigit() for row in sheet.rows for n in rest)
    return rest if has_numbers else names


def _check_header(sheet: Sheet, label: str, names: list[str]) -> None:
    problem = None
    if not names:
        problem = "there is no column of ratings. Give item, rater, rating or a column per rater."
    elif number_in(label) is not None:
        problem = "the first row holds data. Add a header: item, then a name for each rater."
    elif unclear := [name for name in names if role_of(name) == "rating"]:
        problem = (
            f"'{unclear[0]}' is no rater's name. A long table needs the columns item, rater and "
            "rating. In a wide one, name the column of intended labels 'intended'."
        )
    elif unnamed := [name for name in names if re.fullmatch(r"column \d+", name)]:
        problem = f"{unnamed[0]} holds values but has no name. Name it, or delete it."
    if problem:
        raise error_at(sheet.path, None, problem)


def _could_be_counts(sheet: Sheet, names: list[str]) -> bool:
    table = [[text_of(row.values.get(name)) for name in names] for row in sheet.rows]
    if len(table) < 3 or not all(re.fullmatch("[0-9]{1,6}", t) for row in table for t in row):
        return False
    sums = {sum(map(int, row)) for row in table}
    return len(sums) == 1 and sums.pop() > 1 and any("0" in row for row in table)
