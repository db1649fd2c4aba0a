"""results.jsonl and results.csv, which `aia audit --replies` reads back."""

import csv
import io
import json
import re
from collections.abc import AsyncIterator, Iterable, Mapping
from datetime import datetime
from operator import attrgetter

from pydantic import JsonValue

from aia_shared.audits import Audit
from aia_shared.framework import Framework
from aia_shared.reports.results import Result
from aia_shared.reports.withholding import find_withheld, shown_results
from aia_shared.store import Store
from aia_shared.store.base import EVERYTHING, Selection

_COLUMNS = (
    "item_id",
    "id",
    "repeat",
    "prompt",
    "response",
    "context",
    "sensitivity",
    "behavior",
    "status",
    "reason",
    "risks",
    "too_little",
    "probe",
    "conversation",
    "model",
    "inferred",
    "weight",
    "occurred_at",
    "cut_off",
    "withheld",
    "erased",
    "stage",
    "detail",
    "rationale",
    "evidence",
)
_values = attrgetter(*_COLUMNS)
_MOST_EXTRA_COLUMNS = 500
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n", "'")
# JSON allows these raw, but some readers end a line at them and some terminals obey them.
_UNSAFE_IN_A_LINE = re.compile(rb"\xc2[\x80-\x9f]|\xe2\x80[\xa8\xa9]")
_CHUNK = 64 * 1024


def jsonl_line(result: Result) -> bytes:
    line = result.__pydantic_serializer__.to_json(result)
    if not line.isascii():
        line = _UNSAFE_IN_A_LINE.sub(lambda found: b"\\u%04x" % ord(found[0].decode()), line)
    return line + b"\n"


class CsvTable:
    """Show it every result with `notice` before asking for the header."""

    def __init__(self, framework: Framework) -> None:
        self._behaviors = list(framework.behaviors)
        self._extras: dict[str, tuple[int, int]] = {}
        self._overflows = False
        self._buffer = io.StringIO()
        # Quoted text stays in its cell where a spreadsheet splits at semicolons.
        self._writer = csv.writer(self._buffer, quoting=csv.QUOTE_NONNUMERIC)

    def notice(self, result: Result) -> None:
        for position, name in enumerate(result.extra):
            if name in self._extras or len(self._extras) < _MOST_EXTRA_COLUMNS:
                first = (result.seq, position)
                self._extras[name] = min(first, self._extras.get(name, first))
            else:
                self._overflows = True

    def header(self) -> bytes:
        self._extras = dict(sorted(self._extras.items(), key=lambda extra: extra[1]))
        names = [
            *_COLUMNS,
            *(f"{kind}_{id}" for kind in ("level", "zone") for id in self._behaviors),
            *(f"extra_{name}" for name in self._extras),
            *(["extra_other_columns"] if self._overflows else []),
        ]
        # Without the byte-order mark, Excel garbles all that is not ASCII.
        return "\ufeff".encode() + self._encoded(names)

    def line(self, result: Result) -> bytes:
        return self.start_of_line(result) + self.end_of_line(result.extra)

    def start_of_line(self, result: Result) -> bytes:
        """The cells that do not depend on other results."""
        cells = list(map(_cell, _values(result)))
        cells += map(result.levels.get, self._behaviors)
        cells += map(result.zones.get, self._behaviors)
        return self._encoded(cells).removesuffix(b"\r\n")

    def end_of_line(self, extra: Mapping[str, JsonValue]) -> bytes:
        cells = [_cell(extra.get(name)) for name in self._extras]
        if self._overflows:
            cells.append(_cell({k: v for k, v in extra.items() if k not in self._extras}))
        return (b"," if cells else b"") + self._encoded(cells)

    def _encoded(self, cells: Iterable[object]) -> bytes:
        self._buffer.seek(0)
        self._buffer.truncate()
        self._writer.writerow(cells)
        return self._buffer.getvalue().encode()


def _cell(value: object) -> object:
    if value is None:
        return None
    if isinstance(value, tuple):
        value = ";".join(value)
    if isinstance(value, str):
        return f"'{value}" if value.startswith(_FORMULA_STARTS) else value
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, int | float):
        return value
    if isinstance(value, datetime):
        return value.isoformat()
    return json.dumps(value, ensure_ascii=False) if value else None


async def stream_jsonl(
    store: Store, audit: Audit, selection: Selection = EVERYTHING
) -> AsyncIterator[bytes]:
    async for chunk in _chunks(jsonl_line(r) async for r in shown_results(store, audit, selection)):
        yield chunk


async def stream_csv(
    store: Store, audit: Audit, selection: Selection = EVERYTHING
) -> AsyncIterator[bytes]:
    table, withheld = CsvTable(audit.framework), await find_withheld(store, audit)
    async for result in shown_results(store, audit, selection, withheld=withheld):
        table.notice(result)
    yield table.header()
    results = shown_results(store, audit, selection, withheld=withheld)
    async for chunk in _chunks(table.line(result) async for result in results):
        yield chunk


async def _chunks(lines: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
    chunk = bytearray()
    async for line in lines:
        chunk += line
        if len(chunk) >= _CHUNK:
            yield bytes(chunk)
            chunk.clear()
    if chunk:
        yield bytes(chunk)
