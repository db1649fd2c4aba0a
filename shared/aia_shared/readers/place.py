"""A row with its place in the file, and the wording of errors about it."""

import re
from dataclasses import dataclass
from pathlib import Path

from pydantic import JsonValue

from aia_shared.errors import InputError

_NAME = re.compile(r"[\w.#:/-]{1,40}( [\w.-]{1,12})?")


@dataclass(slots=True)
class TableRow:
    where: str
    values: dict[str, JsonValue]
    # Columns that a line of CSV ended before. They are in `values`, as empty text.
    absent: tuple[str, ...] = ()


def error_at(path: Path, where: str | None, problem: object) -> InputError:
    return InputError(f"{path}, {where}: {problem}" if where else f"{path}: {problem}")


def is_name(text: str) -> bool:
    """A misplaced cell may hold conversation text, so errors quote only what looks like a name."""
    return _NAME.fullmatch(text) is not None


def quoted(text: str, otherwise: str) -> str:
    return f"'{text}'" if is_name(text) else otherwise
