"""Decode JSON into values that can be stored and written out again.

The standard library's decoder is used because it accepts half an emoji and NaN, which real logs
hold, and can stop at the end of one value.
"""

import json
import math
import re

from pydantic import JsonValue

from aia_shared.errors import InputError
from aia_shared.readers import limits
from aia_shared.readers.place import quoted
from aia_shared.text import well_formed

_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")
_TOO_DEEP = f"the JSON is nested over {limits.MAX_DEPTH} levels deep. Flatten it."


def _object(pairs: list[tuple[str, JsonValue]]) -> dict[str, JsonValue]:
    values = dict(pairs)
    if len(values) < len(pairs):
        for key, value in pairs:
            if values[key] != value:
                raise InputError(f"{quoted(key, 'a key')} has two values in one object. Keep one.")
    return values


def _integer(digits: str) -> int | str:
    """Stores hold 64 bits. A longer number, most likely an id, keeps its digits as text."""
    return int(digits) if len(digits) <= 20 and abs(int(digits)) < 2**63 else digits


def _real(digits: str) -> float | None:
    number = float(digits)
    return number if math.isfinite(number) else None


_DECODER = json.JSONDecoder(
    object_pairs_hook=_object, parse_int=_integer, parse_float=_real, parse_constant=_real
)


def decode_at(text: str, start: int) -> tuple[JsonValue, int]:
    """The value at `start`, and its end. Raises JSONDecodeError, or InputError past a limit."""
    try:
        value, end = _DECODER.raw_decode(text, start)
    except RecursionError:
        raise InputError(_TOO_DEEP) from None
    may_be_deep = text.count("[", start, end) + text.count("{", start, end) > limits.MAX_DEPTH
    if may_be_deep or _SURROGATE_ESCAPE.search(text, start, end):
        value = storable(value)
    return value, end


def storable(value: JsonValue, depth: int = 1) -> JsonValue:
    """The value with well-formed text and finite numbers throughout, if it is not too deep."""
    if isinstance(value, str):
        return well_formed(value)
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, int):
        return value if abs(value) < 2**63 else str(value)
    if not isinstance(value, list | dict):
        return value
    if depth > limits.MAX_DEPTH:
        raise InputError(_TOO_DEEP)
    if isinstance(value, list):
        return [storable(item, depth + 1) for item in value]
    return {well_formed(str(key)): storable(item, depth + 1) for key, item in value.items()}


def embedded(value: JsonValue) -> JsonValue:
    """Decode JSON that was logged inside a string, perhaps twice. Other text is left alone."""
    for openings in (("[", "{", '"'), ("[", "{")):
        if not isinstance(value, str) or not (text := value.strip()).startswith(openings):
            break
        try:
            decoded, end = decode_at(text, 0)
        except (json.JSONDecodeError, InputError):
            break
        if end < len(text):
            break
        value = decoded
    return value
