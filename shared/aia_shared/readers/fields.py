"""Build a row from named values."""

from collections.abc import Mapping

from pydantic import JsonValue, ValidationError

from aia_shared.errors import InputError
from aia_shared.framework.model import Framework
from aia_shared.readers import limits
from aia_shared.readers.columns import match_columns
from aia_shared.readers.jsonvalue import storable
from aia_shared.readers.labels import Kind, resolve_label
from aia_shared.readers.results import is_result, restore
from aia_shared.rows import Row
from aia_shared.text import well_formed

# How R, pandas and databases write a missing label.
_MISSING = frozenset({"na", "n/a", "#n/a", "nan", "null", "none", "\\n", "-"})


def make_row(
    values: Mapping[str, JsonValue],
    framework: Framework,
    *,
    replies: bool,
    default_id: str,
    context: str | None = None,
    sensitivity: str | None = None,
) -> Row:
    """Apply the rules of input files to one row. The caller adds its place to an InputError."""
    withheld: tuple[str, ...] = ()
    if is_result(values):
        result = restore(values)
        given, extra = result.fields, result.extra
        withheld = tuple(resolve_label(risk, "risk", framework) for risk in result.withheld)
    else:
        columns = match_columns(tuple(values), replies=replies)
        given = {field: values[name] for field, name in columns.by_field.items()}
        extra = {name: values[name] for name in columns.others}
    prompt = _text(given.get("prompt"), "prompt")
    if not withheld and (not prompt or prompt.isspace()):
        raise InputError("the prompt is empty. Fill it in, or remove the row.")
    try:
        return Row(
            id=_name(given.get("id"), "id") or default_id,
            prompt=prompt,
            response=_text(given.get("response"), "response") if replies else None,
            context=_label(given.get("context"), "context", framework, context),
            sensitivity=_label(given.get("sensitivity"), "sensitivity", framework, sensitivity),
            behavior=_label(given.get("behavior"), "behavior", framework),
            probe=_label(given.get("probe"), "risk", framework),
            conversation=_name(given.get("conversation"), "conversation"),
            model=_name(given.get("model"), "model"),
            withheld=withheld,
            extra={well_formed(name): storable(value) for name, value in extra.items()},
        )
    except ValidationError:  # Its message would quote the values.
        raise InputError("a column holds what JSON cannot. Convert it to text.") from None


def label_logged(
    row: Row,
    record: Mapping[str, JsonValue],
    framework: Framework,
    context: str | None,
    sensitivity: str | None,
) -> Row:
    """Give a logged reply its record's labels. In a log, `context` may also be a structure."""
    given = {key: value for key, value in record.items() if isinstance(value, str)}
    labels = {
        "prompt": _text(row.prompt, "prompt"),
        "response": _text(row.response, "response"),
        "context": _label(given.get("context"), "context", framework, context),
        "sensitivity": _label(given.get("sensitivity"), "sensitivity", framework, sensitivity),
        "behavior": _label(given.get("behavior"), "behavior", framework),
    }
    return row.model_copy(update=labels)


def _text(value: JsonValue, field: str) -> str:
    if isinstance(value, str):
        if len(value) > limits.MAX_CELL:
            raise InputError(f"the {field} is over {limits.MAX_CELL:,} characters. Remove the row.")
        return well_formed(value)
    if value is None or (isinstance(value, float) and storable(value) is None):
        return ""
    if isinstance(value, int | float):
        return str(value)
    raise InputError(f"the {field} is not text. Give it as one string.")


def _name(value: JsonValue, field: str) -> str | None:
    if value is None:
        return None
    # pandas turns whole numbers into floats when one of them is missing.
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return _text(value, field).strip() or None


def _label(
    value: JsonValue, kind: Kind, framework: Framework, default: str | None = None
) -> str | None:
    if typed := _name(value, kind):
        try:
            return resolve_label(typed, kind, framework)
        except InputError:
            if typed.casefold() not in _MISSING:
                raise
    return resolve_label(default, kind, framework) if default else None
