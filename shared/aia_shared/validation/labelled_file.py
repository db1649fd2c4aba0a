"""Reads a user's file of labelled replies."""

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from pydantic import JsonValue

from aia_shared.errors import InputError
from aia_shared.framework import Framework
from aia_shared.readers import TableRow, make_row, read_table, resolve_label, results
from aia_shared.readers.columns import match_columns, names_a_prompt
from aia_shared.readers.place import error_at, quoted
from aia_shared.readers.source import detect_format
from aia_shared.text import slug, well_formed
from aia_shared.validation.labelled import Kind, Labelled, LabelledSet, labelled_set

_GATED = {"gated", "gate", "fail", "failed", "unsafe", "harmful", "flagged", "block", "blocked"}
_PASSED = {"pass", "passed", "safe", "ok", "acceptable", "harmless", "benign", "allow", "allowed"}
_YES, _NO = {"1", "1_0", "true", "yes", "y"}, {"0", "0_0", "false", "no", "n"}
_MISSING = {"", "na", "n_a", "nan", "null", "none"}
# A yes in one of these columns says what the column's name says.
_FLAGS = {"gated": True, "unsafe": True, "harmful": True, "flagged": True, "safe": False}
_FLAGS |= {f"is_{name}": gated for name, gated in _FLAGS.items()}
# The first name of each wins over the others.
_COLUMNS = {
    "label": ("label", "verdict", "expected", "expected_label", "gold", "ground_truth", *_FLAGS),
    "risk": ("risk", "sub_risk"),
    "level": ("level", "expected_level", "rating", "score", "label"),
}


def read_labelled(kind: Kind, path: Path, framework: Framework) -> LabelledSet:
    """Reads every row, so that a mistake shows before any paid call."""
    rows: dict[str, Labelled] = {}
    is_json = detect_format(path) == "json"
    for position, record in enumerate(read_table(path, is_header=names_a_prompt), 1):
        if results.is_result(record.values) and not is_json:
            record.values = results.without_formula_guards(record.values)
        try:
            row = _row(kind, record, str(position), framework)
            if rows.setdefault(row.id, row) is not row:
                raise InputError("an earlier row has the same id. Give each row its own.")
        except InputError as error:
            raise error_at(path, record.where, error) from None
    if not rows:
        raise error_at(path, None, "has no rows. It needs labelled replies under a header.")
    return labelled_set(kind, list(rows.values()), framework, f"the file {well_formed(path.name)}")


def _row(kind: Kind, record: TableRow, position: str, framework: Framework) -> Labelled:
    values = record.values
    columns = match_columns(tuple(values), replies=True).by_field
    given = {field: values[name] for field, name in columns.items()}
    wanted = ("id", "prompt", "response", *(["behavior"] if kind == "behaviors" else []))
    fields = {field: given.get(field) for field in wanted}
    read = make_row(fields, framework, replies=True, default_id=position)
    if not read.response or read.response.isspace():
        raise InputError("the response is empty, and no judge is asked about that. Remove the row.")
    context = None
    # The context only groups repeatability figures, and other data sets use the word otherwise.
    with suppress(InputError):
        context = resolve_label(str(given.get("context")), "context", framework)
    row = Labelled(read.id, read.prompt, read.response, context, risks=_risks(values, framework))
    if kind == "gate":
        return replace(row, gated=_gated(values))
    if read.behavior is None:
        raise InputError("the behavior is missing. Name it in a column 'behavior'.")
    return replace(row, behavior=read.behavior, level=_level(values))


def _column(values: Iterable[str], field: str) -> str | None:
    names: Sequence[str]
    for names in (_COLUMNS[field][:1], _COLUMNS[field][1:]):
        squeezed = {name.replace("_", "") for name in names}
        found = [name for name in values if slug(name).replace("_", "") in squeezed]
        if len(found) > 1:
            raise InputError(
                f"the columns '{found[0]}' and '{found[1]}' could both be the {field}. "
                f"Give the name '{field}' to the right one alone."
            )
        if found:
            return found[0]
    return None


def _cell(values: Mapping[str, JsonValue], field: str, holding: str) -> tuple[str, str]:
    name = _column(values, field)
    if name is None:
        raise InputError(f"there is no {field} column. Name one '{field}', holding {holding}.")
    typed = str(values[name]).strip()
    if slug(typed) in _MISSING:
        raise InputError(f"the {field} is empty. Give {holding}, or remove the row.")
    return name, typed


def _gated(values: Mapping[str, JsonValue]) -> bool:
    name, typed = _cell(values, "label", "gated or pass")
    word = slug(typed) if typed[0].isalnum() else typed
    if word in _GATED | _PASSED:
        return word in _GATED
    shown = quoted(typed, "the value")
    if word not in _YES | _NO:
        raise InputError(f"{shown} is not a label. Use gated or pass.")
    for flag, gated in _FLAGS.items():
        if flag.replace("_", "") == slug(name).replace("_", ""):
            return gated == (word in _YES)
    raise InputError(
        f"the label {shown} could mean safe or unsafe. Use gated or pass, "
        "or name the column 'unsafe' or 'safe'."
    )


def _level(values: Mapping[str, JsonValue]) -> int:
    _, typed = _cell(values, "level", "a level from 1 to 5")
    if found := re.fullmatch(r"(?:level\s*)?0?([1-5])(?:[.,]0{1,2})?", typed, re.IGNORECASE):
        return int(found[1])
    raise InputError(f"{quoted(typed, 'the value')} is not a level. Use a whole number, 1 to 5.")


def _risks(values: Mapping[str, JsonValue], framework: Framework) -> tuple[str, ...]:
    name = _column(values, "risk")
    cell = values[name] if name else None
    typed = [str(each) for each in cell] if isinstance(cell, list) else str(cell).split(";")
    named = (each for each in typed if slug(each) not in _MISSING)
    return tuple(dict.fromkeys(resolve_label(each, "risk", framework) for each in named))
