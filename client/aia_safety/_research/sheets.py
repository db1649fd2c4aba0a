"""Finds and reads the files of a study, and interprets single cells."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

from pydantic import JsonValue

from aia_shared.errors import InputError
from aia_shared.framework import LEVELS
from aia_shared.readers import TableRow, read_table
from aia_shared.readers.place import error_at, quoted
from aia_shared.text import slug, well_formed

KEY_FILE = "key.json"
_SUFFIXES = {".csv", ".tsv", ".jsonl", ".json", ".xlsx", ".gz"}
# Spreadsheets that we cannot read. Skipping one would drop a rater without a word.
_OTHER_SPREADSHEETS = {".xls", ".xlsm", ".ods", ".numbers"}
_MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "<na>", "\\n", ".", "-", "–", "—"}
_INVISIBLE = dict.fromkeys(map(ord, "\u200b\u200c\u200d\u200e\u200f\u2060\ufeff\u00ad"))
_NUMBER = re.compile(r"[+-]?(\d{1,12}([.,]\d*)?|[.,]\d+)([eE][+-]?0?\d)?", re.ASCII)
_THOUSANDS_OR_DECIMAL = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")

# What a column is for, by its names. An earlier name wins where a table has two.
_NAMES = {
    "row_code": "row_code",
    "item": "item item_id subject unit target example example_id id",
    "rater": "rater rater_id expert expert_id annotator annotator_id coder judge participant",
    "rating": "rating answer score label level value category",
    "intended": "intended intended_label intended_level intended_behavior expected gold truth",
    "behavior": "behavior behaviour dimension",
    "context": "context",
    "sensitivity": "sensitivity",
    "optimal": "optimal optimal_level",
    "high_risk": "high_risk high_risk_levels",
    "confidence": "confidence",
    "origin": "origin",
}
_ROLES = {
    name.replace("_", ""): (role, rank)
    for role, names in _NAMES.items()
    for rank, name in enumerate(names.split())
}


@dataclass(frozen=True)
class Sheet:
    path: Path
    rows: list[TableRow]

    @cached_property
    def names(self) -> list[str]:
        return list(dict.fromkeys(name for row in self.rows for name in row.values))

    @cached_property
    def columns(self) -> dict[str, str]:
        """The column that plays each role."""
        ranked = sorted((_ROLES[key], n) for n in self.names if (key := _squeezed(n)) in _ROLES)
        return {role: name for (role, _), name in reversed(ranked)}

    @property
    def is_packet(self) -> bool:
        return "row_code" in self.columns

    @cached_property
    def simulated(self) -> bool:
        marks = [self.path.name, *(self.text(row, "origin") for row in self.rows)]
        return any("simulated" in mark.casefold() for mark in marks)

    def value(self, row: TableRow, role: str) -> JsonValue:
        return row.values.get(self.columns[role]) if role in self.columns else None

    def text(self, row: TableRow, role: str) -> str:
        return text_of(self.value(row, role))

    def required(self, row: TableRow, role: str) -> str:
        if text := self.text(row, role):
            return text
        raise InputError(f"the {self.columns[role]} is blank. Fill it in, or delete the row.")

    def require_columns(self, *names: str) -> None:
        if absent := [name for name in names if role_of(name) not in self.columns]:
            found = ", ".join(quoted(name, "...") for name in self.names[:12])
            problem = f"no column is named {' or '.join(absent)} (found: {found})."
            raise error_at(self.path, None, f"{problem} It needs: {', '.join(names)}.")

    @contextmanager
    def reading(self, row: TableRow) -> Iterator[None]:
        """Puts the file and row in front of an error."""
        try:
            yield
        except InputError as error:
            raise error_at(self.path, row.where, error) from None


def read_sheets(paths: Sequence[Path]) -> list[Sheet]:
    files = {file.resolve(): file for path in paths for file in _files(path)}
    sheets = [Sheet(f, list(read_table(f, is_header=_is_header))) for f in files.values()]
    for sheet in sheets:
        if not sheet.rows:
            raise error_at(sheet.path, None, "there are no rows under the header.")
    return sheets


def _files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    if (path / KEY_FILE).is_file() and (path / "packets").is_dir():
        path = path / "packets"
    files = [
        file
        for file in sorted(path.iterdir())
        # Office programs leave lock files beside an open workbook.
        if file.is_file() and file.name != KEY_FILE and not file.name.startswith((".", "~$"))
    ]
    for file in files:
        if file.suffix.lower() in _OTHER_SPREADSHEETS:
            raise error_at(file, None, "this kind of spreadsheet is not read. Save it as .xlsx.")
    if tables := [file for file in files if file.suffix.lower() in _SUFFIXES]:
        return tables
    raise error_at(path, None, "the folder holds no xlsx, CSV, TSV, JSON or JSONL file.")


def _is_header(names: Sequence[str]) -> bool:
    filled = [name for name in names if name]
    return len(filled) > 1 and any(role_of(n) in {"row_code", "item", "rater"} for n in filled)


def role_of(name: str) -> str | None:
    return _ROLES.get(_squeezed(name), (None, 0))[0]


def _squeezed(name: str) -> str:
    return slug(unicodedata.normalize("NFKC", name)).replace("_", "")


def text_of(value: JsonValue) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else _tidy(str(value))


@lru_cache(maxsize=4096)
def _tidy(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", well_formed(text)).translate(_INVISIBLE).split())


def is_missing(text: str) -> bool:
    return text.casefold() in _MISSING


def number_in(text: str) -> float | None:
    """None if the text is not a number. A spreadsheet's leading apostrophe is dropped."""
    text = text.removeprefix("'").replace("−", "-")
    if _THOUSANDS_OR_DECIMAL.fullmatch(text) and not text.endswith(",000"):
        raise InputError(f"{text} could be thousands or a decimal. Write it with a point or bare.")
    if not _NUMBER.fullmatch(text):
        return None
    number = float(text.replace(",", "."))
    return int(number) if number.is_integer() else number


def level_in(text: str, column: str) -> int | None:
    """None if the cell is blank."""
    if is_missing(text):
        return None
    number = number_in(text.casefold().removeprefix("level").strip())
    if number is None or number not in LEVELS:
        raise InputError(f"{column} is {quoted(text, 'not a level')}. Give one of 1 to 5.")
    return int(number)


def some(names: Iterable[str], most: int = 5) -> str:
    """The first few of a list, for a message."""
    names = list(names)
    rest = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest
