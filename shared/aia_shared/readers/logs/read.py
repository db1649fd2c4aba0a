"""Send each record of a log to the reader for its shape."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from functools import cache
from pathlib import Path

from aia_shared.errors import InputError
from aia_shared.model import digest
from aia_shared.readers.columns import field_of
from aia_shared.readers.logs.batch import BatchRequests, is_batch_request, is_batch_result
from aia_shared.readers.logs.calls import is_call, read_call
from aia_shared.readers.logs.chatgpt import is_chatgpt, read_chatgpt
from aia_shared.readers.logs.genai import rows_from_otlp
from aia_shared.readers.logs.langfuse import is_langfuse, read_langfuse
from aia_shared.readers.logs.otlp import is_otlp
from aia_shared.readers.logs.shapes import Object
from aia_shared.readers.logs.transcripts import is_transcript, read_transcript
from aia_shared.readers.place import TableRow, error_at
from aia_shared.rows import Row

Reader = Callable[[Object, str, Counter[str]], Iterator[Row]]

_READERS: tuple[tuple[Callable[[Object], bool], Reader], ...] = (
    (is_otlp, lambda record, _, skipped: rows_from_otlp(record, skipped)),
    (is_chatgpt, read_chatgpt),
    (is_langfuse, read_langfuse),
    (is_call, read_call),
    (is_transcript, read_transcript),
)


class NoReplies(InputError):
    """A log was read to its end, and all of it was skipped."""


def is_log(record: Object) -> bool:
    """A record with a prompt and a response of its own is a table's, whatever else it carries."""
    plain = {field_of(key) for key, value in record.items() if not isinstance(value, list | dict)}
    if {"prompt", "response"} <= plain and ("prompt" in record or "messages" not in record):
        return is_langfuse(record)
    return is_batch_request(record) or is_batch_result(record) or _reader(record) is not None


def read_log(
    path: Path,
    records: Iterable[TableRow],
    requests: Path | None,
    skipped: Counter[str],
    by_position: bool,
) -> Iterator[tuple[TableRow, Row]]:
    """Each reply, with the record that it came from."""
    tally: Counter[str] = Counter()
    seen: set[int] = set()
    ids: set[int] = set()
    with ExitStack() as cleanup:
        cleanup.callback(skipped.update, tally)
        batch = cache(lambda: BatchRequests([requests or path], cleanup))
        in_batch = False
        for position, record in enumerate(records, 1):
            values: Object = record.values
            is_request, is_result = is_batch_request(values), is_batch_result(values)
            in_batch = in_batch or is_request or is_result
            if is_request:
                continue
            index = batch() if is_result else None
            try:
                whole = index.joined(values) if index else values
                rows = _rows(whole, position if by_position else 0, tally)
            except InputError as error:
                raise error_at(path, record.where, error) from None
            for row in rows:
                if (exchange := hash((row.id, row.prompt, row.response))) in seen:
                    tally["reply logged twice"] += 1
                    continue
                seen.add(exchange)
                if hash(row.id) in ids:  # Some servers give every response the same id.
                    mark = digest(row.prompt, row.response)[:12]
                    row = row.model_copy(update={"id": f"{row.id}:{mark}"})
                ids.add(hash(row.id))
                yield record, row
        if in_batch:
            tally += Counter({"request without a result": batch().unanswered})
    if not seen:
        reasons = "; ".join(f"{reason}: {count}" for reason, count in sorted(tally.items()))
        problem = f"holds no reply to judge ({reasons or 'it has no messages'})."
        raise NoReplies(f"{path}: {problem} Use a log that records both prompts and replies.")


def _reader(record: Object) -> Reader | None:
    return next((read for matches, read in _READERS if matches(record)), None)


def _rows(record: Object, position: int, skipped: Counter[str]) -> list[Row]:
    read = _reader(record)
    if read is None:
        raise InputError("is not a log record like those before it. Move it to a file of its own.")
    # The position tells identical records apart, and the digest tells files apart.
    return list(read(record, f"{position}-{digest(record)[:10]}", skipped))
