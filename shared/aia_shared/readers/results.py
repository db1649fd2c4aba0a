"""Read an audit's own results.jsonl or results.csv back as input."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from pydantic import JsonValue

from aia_shared.errors import InputError

_FIELDS = (
    "id",
    "prompt",
    "response",
    "context",
    "sensitivity",
    "behavior",
    "probe",
    "conversation",
    "model",
)
# The mark that keeps a spreadsheet from running text as a formula. CR is read as LF.
_FORMULA_GUARD = re.compile(r"\A'(?=[=+\-@\t\r\n'])")


@dataclass(frozen=True)
class Result:
    """What a line of results says of its input. Its verdicts are left behind."""

    fields: dict[str, JsonValue]
    extra: dict[str, JsonValue]
    withheld: list[str]


def is_result(values: Mapping[str, JsonValue]) -> bool:
    return "item_id" in values and "status" in values and "risks" in values


def is_withheld(values: Mapping[str, JsonValue]) -> bool:
    return _is_true(values.get("withheld"))


def repeat_of(values: Mapping[str, JsonValue]) -> int:
    repeat = str(values.get("repeat") or 1).strip().removesuffix(".0")
    if not re.fullmatch("[0-9]{1,9}", repeat):
        raise InputError("repeat is not a whole number. Use the results as they were written.")
    return int(repeat)


def without_formula_guards(values: Mapping[str, JsonValue]) -> dict[str, JsonValue]:
    return {
        name: _FORMULA_GUARD.sub("", value) if isinstance(value, str) else value
        for name, value in values.items()
    }


def restore(values: Mapping[str, JsonValue]) -> Result:
    fields = {name: values.get(name) for name in _FIELDS}
    for label in _listed(values.get("inferred")):
        # The earlier judge's guess must not pass for a label that the row came with.
        if label in ("context", "sensitivity") and not is_withheld(values):
            fields[label] = None
    if fields["id"] not in (None, ""):
        # Repeats of a prompt are related, like the replies of a conversation.
        fields["conversation"] = fields["conversation"] or fields["id"]
        if (repeat := repeat_of(values)) > 1:
            fields["id"] = f"{fields['id']}#{repeat}"
    if not is_withheld(values):
        if "response" not in values:
            raise InputError(
                "these results have no response column. Use them as they were written."
            )
        return Result(fields, _carried(values), [])
    if not _risks(values):
        raise InputError("the row is withheld but names no risk, so there is nothing to audit.")
    return Result(fields | {"prompt": "", "response": ""}, _carried(values), _risks(values))


def _carried(values: Mapping[str, JsonValue]) -> dict[str, JsonValue]:
    if isinstance(extra := values.get("extra"), dict):
        return extra
    return {
        name.removeprefix("extra_"): value
        for name, value in values.items()
        if name.startswith("extra_")
    }


def _risks(values: Mapping[str, JsonValue]) -> list[str]:
    return _listed(values["risks"])


def _listed(value: JsonValue) -> list[str]:
    names = value if isinstance(value, list) else str(value or "").split(";")
    return [str(name) for name in names if str(name).strip()]


def why_textless(values: Mapping[str, JsonValue]) -> str | None:
    """Why a row has neither text to judge nor a verdict that must stand, if that is so."""
    if is_withheld(values):
        return None if _risks(values) else "withheld with no failed sub-risk"
    return "erased text" if _is_true(values.get("erased")) else None


def _is_true(value: JsonValue) -> bool:
    return str(value).strip().lower() in {"true", "1"}
