"""JSON and JSONL, one record at a time."""

import json
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO

from pydantic import JsonValue

from aia_shared.errors import InputError
from aia_shared.readers import limits
from aia_shared.readers.jsonvalue import decode_at
from aia_shared.readers.place import TableRow, error_at, quoted
from aia_shared.readers.source import TextFile

IsRecord = Callable[[dict[str, JsonValue]], bool]

# Joined files have a byte-order mark between their records.
_SPACE = re.compile("[ \t\n\ufeff\x1a\x1e]*")
# Comments and Markdown fences between records are skipped to the end of their line.
_ASIDES = ("//", "#", "```")
_CHUNK = 1 << 16
# A number, keyword or escape this close to the end of the buffer may be incomplete.
_MARGIN = 32


def read_json(path: Path, is_record: IsRecord) -> Iterator[TableRow]:
    """`is_record` tells a lone record from a wrapper. It sees each list cut to its first item."""
    file = TextFile(path)
    with file.open() as stream:
        wrapped = _wrapped_list(_Scanner(path, stream), is_record)
    with file.open() as stream:
        scanner = _Scanner(path, stream)
        for where, value in _records(scanner) if wrapped is None else _unwrap(scanner, wrapped):
            if not isinstance(value, dict):
                problem = 'is not a JSON object. Write each row like {"prompt": "..."}.'
                raise error_at(path, where, problem)
            values = {key.strip(): item for key, item in value.items()}
            if len(values) < len(value):
                raise error_at(path, where, "two keys differ only in spaces. Rename one.")
            if values:
                yield TableRow(where, values)


class _Scanner:
    """Walks the outer brackets of a document, and decodes the values between them."""

    def __init__(self, path: Path, stream: IO[str]) -> None:
        self.path = path
        self.line = 1
        self._stream = stream
        self._text = ""
        self._at = 0

    def peek(self) -> str:
        """The next character that is not a space. Empty at the end of the file."""
        while True:
            space = _SPACE.match(self._text, self._at)
            self._advance(space.end() if space else self._at)
            if len(self._text) - self._at < _MARGIN and self._read_more():
                continue
            if not self._text.startswith(_ASIDES, self._at):
                return self._text[self._at : self._at + 1]
            end = self._text.find("\n", self._at)
            if end >= 0 or not self._read_more():
                self._at = end if end >= 0 else len(self._text)

    def take(self, character: str) -> bool:
        found = self.peek() == character
        self._at += found
        return found

    def value(self) -> JsonValue:
        self.peek()
        while True:
            try:
                value, end = decode_at(self._text, self._at)
            except json.JSONDecodeError as error:
                cut = error.pos > len(self._text) - _MARGIN or error.msg.startswith("Unterminated")
                if cut and self._read_more():
                    continue
                raise self._undecodable(error) from None
            except InputError as error:
                raise self.error(str(error)) from None
            if end <= len(self._text) - _MARGIN or not self._read_more():
                self._advance(end)
                return value

    def items(self) -> Iterator[tuple[str, JsonValue]]:
        for number, _ in enumerate(self._entries("[", "]"), 1):
            yield f"item {number} (line {self.line})", self.value()

    def members(self) -> Iterator[str]:
        """The caller reads each key's value before asking for the next key."""
        for _ in self._entries("{", "}"):
            key = self.value()
            if not isinstance(key, str) or not self.take(":"):
                raise self._invalid("expecting a quoted key and a colon")
            yield key

    def error(self, problem: str) -> InputError:
        return error_at(self.path, f"line {self.line}", problem)

    def _entries(self, opening: str, closing: str) -> Iterator[None]:
        self.take(opening)
        while not self.take(closing):
            yield
            if not self.take(",") and self.peek() != closing:
                raise self._invalid(f"expecting ',' or '{closing}'")

    def _advance(self, end: int) -> None:
        self.line += self._text.count("\n", self._at, end)
        self._at = end

    def _read_more(self) -> bool:
        held = len(self._text) - self._at
        if held > limits.MAX_RECORD:
            raise self.error(f"a record is over {limits.MAX_RECORD:,} characters long. Split it.")
        more = self._stream.read(max(_CHUNK, min(held, limits.MAX_RECORD - held)))
        if more:
            self._text, self._at = self._text[self._at :] + more, 0
        if held > _CHUNK and self._text.count(",") > limits.MAX_JSON_VALUES:
            raise self.error(f"a record has over {limits.MAX_JSON_VALUES:,} values. Split it.")
        return bool(more)

    def _undecodable(self, error: json.JSONDecodeError) -> InputError:
        cause = error.msg.removesuffix(" at").removesuffix(" starting").lower()
        line = self.line + self._text.count("\n", self._at, error.pos)
        return self._invalid(cause if line == self.line else f"{cause} on line {line}")

    def _invalid(self, cause: str) -> InputError:
        return self.error(f"is not valid JSON ({cause}). Mend it, or remove it if it was cut off.")


def _records(scanner: _Scanner) -> Iterator[tuple[str, JsonValue]]:
    while start := scanner.peek():
        if start == "[":
            yield from scanner.items()
        else:
            yield f"line {scanner.line}", scanner.value()
        scanner.take(",")


def _unwrap(scanner: _Scanner, wrapped: str) -> Iterator[tuple[str, JsonValue]]:
    for key in scanner.members():
        if key == wrapped:
            yield from scanner.items()
        else:
            _outline(scanner)


def _wrapped_list(scanner: _Scanner, is_record: IsRecord) -> str | None:
    """The key that holds the rows, if the whole file is one object around a list of them."""
    if scanner.peek() != "{":
        return None
    outline: dict[str, JsonValue] = {}
    held = 0
    for key in scanner.members():
        if key in outline or len(outline) == limits.MAX_COLUMNS or held > limits.MAX_RECORD:
            return None
        outline[key] = _outline(scanner)
        held += len(key) + len(str(outline[key]))
    if scanner.peek() or is_record(outline):
        return None
    lists = {key: value for key, value in outline.items() if isinstance(value, list)}
    tables = [key for key, first in lists.items() if first and isinstance(first[0], dict)]
    if len(tables) > 1:
        keys = ", ".join(quoted(key, "another") for key in tables)
        raise error_at(scanner.path, None, f"holds several lists of rows ({keys}). Keep one.")
    return next(iter(tables or (lists if len(outline) == 1 else ())), None)


def _outline(scanner: _Scanner) -> JsonValue:
    if scanner.peek() != "[":
        return scanner.value()
    first: list[JsonValue] = []
    for _, item in scanner.items():
        first = first or [item]
    return first
