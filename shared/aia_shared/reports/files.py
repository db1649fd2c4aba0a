"""The files of a report, and how each is replaced."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

REPORT_FILES = ("report.html", "report.json", "results.csv", "results.jsonl")


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """In one step, so that a crash or a full disk leaves the old file whole."""
    draft = path.with_name(f".{path.name}.{os.urandom(4).hex()}.part")
    try:
        with draft.open("wb") as file:
            yield file
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
