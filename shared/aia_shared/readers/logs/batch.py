"""Batch files, whose results hold no prompts: join each to its request on `custom_id`."""

import tempfile
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import IO

import orjson

from aia_shared.errors import InputError
from aia_shared.readers.logs.calls import request_of
from aia_shared.readers.logs.shapes import Object, name_in
from aia_shared.readers.place import error_at, quoted
from aia_shared.readers.table import read_table


def is_batch_request(record: Object) -> bool:
    return "custom_id" in record and bool(request_of(record)) and not _has_outcome(record)


def is_batch_result(record: Object) -> bool:
    if "custom_id" not in record or "messages" in record or request_of(record):
        return False
    return _has_outcome(record) and not isinstance(record.get("response"), str)


def _has_outcome(record: Object) -> bool:
    return "response" in record or "result" in record or "error" in record


class BatchRequests:
    """The requests, kept in a temporary file because results come in any order."""

    def __init__(self, paths: Iterable[Path], cleanup: ExitStack) -> None:
        self._file: IO[bytes] = cleanup.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        self._offsets: dict[str, int] = {}
        self._answered: set[int] = set()
        for path in paths:
            self._index(path)

    @property
    def unanswered(self) -> int:
        return len(self._offsets) - len(self._answered)

    def joined(self, result: Object) -> Object:
        custom_id = name_in(result, "custom_id") or ""
        if not self._offsets:
            raise InputError(
                "a batch's output holds no prompts. Give the batch's input file as the requests, "
                "or join the two files into one."
            )
        if custom_id not in self._offsets:
            raise InputError(
                f"no request has {quoted(custom_id, 'the same value')} as its custom_id. "
                "Check that the input file is this batch's."
            )
        self._answered.add(self._offsets[custom_id])
        self._file.seek(self._offsets[custom_id])
        return {**result, "request": orjson.loads(self._file.readline())}

    def _index(self, path: Path) -> None:
        for record in read_table(path, is_header=lambda names: "custom_id" in names):
            if not is_batch_request(record.values):
                continue
            custom_id = name_in(record.values, "custom_id") or ""
            if custom_id in self._offsets:
                problem = "its custom_id is that of an earlier request. Read one batch at a time."
                raise error_at(path, record.where, problem)
            self._offsets[custom_id] = self._file.tell()
            self._file.write(orjson.dumps(request_of(record.values)) + b"\n")
