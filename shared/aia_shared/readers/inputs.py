"""Read the prompts or replies of an audit from a table or a log."""

from collections import Counter
from collections.abc import Callable, Iterator
from itertools import chain, islice
from pathlib import Path

from pydantic import JsonValue

from aia_shared.errors import InputError
from aia_shared.framework.model import Framework
from aia_shared.readers import results
from aia_shared.readers.columns import field_of, match_columns, names_a_prompt
from aia_shared.readers.fields import label_logged, make_row
from aia_shared.readers.jsonfile import read_json
from aia_shared.readers.labels import resolve_label
from aia_shared.readers.logs.otlp import is_otlp
from aia_shared.readers.logs.read import is_log, read_log
from aia_shared.readers.logs.shapes import as_objects
from aia_shared.readers.place import TableRow, error_at, quoted
from aia_shared.readers.source import detect_format
from aia_shared.readers.table import read_table
from aia_shared.rows import Row

Placed = Iterator[tuple[str, Row]]


def read_rows(
    path: Path,
    framework: Framework,
    *,
    replies: bool,
    context: str | None = None,
    sensitivity: str | None = None,
    skipped: Counter[str] | None = None,
    requests: Path | None = None,
    by_position: bool = True,
) -> Iterator[Row]:
    """Stream a file's rows. An InputError may come at any row, so read them all before paying.

    `context` and `sensitivity` fill rows that have none. `skipped` counts by reason what is left
    out. `requests` is the input file of an OpenAI batch, whose output holds no prompts.
    Without `by_position`, a record that has no id reads the same wherever it stands in a file.
    """
    context = resolve_label(context, "context", framework) if context else None
    sensitivity = resolve_label(sensitivity, "sensitivity", framework) if sensitivity else None
    skipped = Counter() if skipped is None else skipped
    is_json = detect_format(path) == "json"

    def records() -> Iterator[TableRow]:
        if is_json:
            return read_json(path, _is_record)
        return read_table(path, is_header=names_a_prompt)

    def placed(source: Iterator[TableRow], tally: Counter[str]) -> Placed:
        for position, record in enumerate(source, 1):
            try:
                if values := _usable(record, tally, replies=replies, is_json=is_json):
                    row = make_row(
                        values,
                        framework,
                        replies=replies,
                        default_id=str(position) if by_position else "",
                        context=context,
                        sensitivity=sensitivity,
                    )
                    yield record.where, row
            except InputError as error:
                raise error_at(path, record.where, error) from None

    source = records()
    first = next(source, None)
    if first is None:
        raise error_at(path, None, "has no rows. It needs a 'prompt' column with rows under it.")
    source = chain([first], source)
    if replies and is_log(first.values):
        for record, row in read_log(path, source, requests, skipped, by_position):
            try:
                yield label_logged(row, record.values, framework, context, sensitivity)
            except InputError as error:
                raise error_at(path, record.where, error) from None
    elif requests is not None:
        raise error_at(path, None, "is not a batch's output. Leave out the requests file.")
    elif is_log(first.values) and not names_a_prompt([*first.values]):
        raise error_at(path, None, "is a chat log. Audit it with --replies.")
    else:
        yield from _unique(path, placed(source, skipped), lambda: placed(records(), Counter()))


def _is_record(values: dict[str, JsonValue]) -> bool:
    if is_log(values):
        # An export of traces is a wrapper, so that it streams one resource at a time.
        return not is_otlp(values) or "resource" in values
    texts = {field_of(key) for key, value in values.items() if isinstance(value, str)}
    inner = [row for value in values.values() for row in as_objects(value)]
    wraps_rows = any(names_a_prompt([*row]) or is_log(row) for row in inner)
    return "prompt" in texts and ("response" in texts or not wraps_rows)


def _usable(
    record: TableRow, skipped: Counter[str], *, replies: bool, is_json: bool
) -> dict[str, JsonValue] | None:
    values = record.values
    if record.absent and replies:
        response = match_columns(tuple(values), replies=True).by_field["response"]
        if response in record.absent:
            raise InputError(
                "the line ends before its response. Put double quotes around text that holds a "
                "line break, and keep the separator before an empty cell."
            )
    if not results.is_result(values):
        return values
    if not replies and (results.is_withheld(values) or results.repeat_of(values) > 1):
        skipped["withheld prompt" if results.is_withheld(values) else "repeat of a prompt"] += 1
        return None
    if reason := results.why_textless(values):
        skipped[reason] += 1
        return None
    return values if is_json else results.without_formula_guards(values)


def _unique(path: Path, rows: Placed, read_again: Callable[[], Placed]) -> Iterator[Row]:
    """Only hashes are kept. When one recurs, a second reading finds the earlier row."""
    seen: set[int] = set()
    for count, (where, row) in enumerate(rows):
        if row.id and hash(row.id) in seen:
            for earlier, other in islice(read_again(), count):
                if other.id == row.id:
                    raise error_at(
                        path,
                        where,
                        f"{quoted(row.id, 'its id')} is also the id of {earlier}. "
                        "Give each row its own id, or remove the id column.",
                    )
        seen.add(hash(row.id))
        yield row
