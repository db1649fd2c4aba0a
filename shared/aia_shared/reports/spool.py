"""Holds export lines on disk, so that one pass by cluster can write them in the input's order."""

import json
from array import array
from typing import BinaryIO

import numpy as np

from aia_shared.framework import Framework
from aia_shared.reports.exports import CsvTable, jsonl_line
from aia_shared.reports.results import Result

_ENTRY = 5


class Spool:
    def __init__(self, framework: Framework, scratch: BinaryIO) -> None:
        self._table = CsvTable(framework)
        self._scratch = scratch
        self._end = 0
        # For each result: its seq, where it starts, and the lengths of its three parts.
        self._index = array("q")

    def add(self, result: Result) -> None:
        self._table.notice(result)
        line, row = jsonl_line(result), self._table.start_of_line(result)
        extra = json.dumps(result.extra).encode() if result.extra else b""
        self._index.extend((result.seq, self._end, len(line), len(row), len(extra)))
        self._end += self._scratch.write(line + row + extra)

    def write(self, lines: BinaryIO, rows: BinaryIO) -> None:
        rows.write(self._table.header())
        read = self._scratch.read
        for position in np.argsort(self._index[::_ENTRY], kind="stable"):
            start, line, row, extra = self._index[position * _ENTRY + 1 : (position + 1) * _ENTRY]
            self._scratch.seek(start)
            lines.write(read(line))
            rows.write(read(row))
            rows.write(self._table.end_of_line(json.loads(read(extra)) if extra else {}))
