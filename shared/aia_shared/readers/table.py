"""Read any supported file as rows of named values."""

from collections.abc import Iterator
from pathlib import Path

from aia_shared.readers.delimited import read_delimited
from aia_shared.readers.grid import IsHeader
from aia_shared.readers.jsonfile import read_json
from aia_shared.readers.place import TableRow
from aia_shared.readers.source import detect_format, suffix_of
from aia_shared.readers.workbook import read_workbook


def read_table(path: Path, *, is_header: IsHeader | None = None) -> Iterator[TableRow]:
    """Stream the rows of a CSV, TSV, JSONL, JSON or xlsx file, gzipped or not.

    `is_header` is shown the trimmed cells of the first rows. If it accepts none, the header is the
    first row that is as full as those below it, and the caller can say which column is missing.
    An empty cell is "". A cell is text in CSV, and keeps its type in JSON and xlsx.
    """
    match detect_format(path):
        case "workbook":
            yield from read_workbook(path, is_header)
        case "delimited":
            yield from read_delimited(path, is_header)
        case "json":
            by_line = suffix_of(path) in {".jsonl", ".ndjson"}
            yield from read_json(path, lambda lone: is_header([*lone]) if is_header else by_line)
