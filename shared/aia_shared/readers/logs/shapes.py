"""Look into JSON whose shape nobody promised."""

from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

from aia_shared.errors import InputError
from aia_shared.text import well_formed

Object = Mapping[str, Any]


def as_object(value: object) -> Object:
    return value if isinstance(value, Mapping) else {}


def as_objects(value: object) -> list[Object]:
    return [item for item in value if isinstance(item, Mapping)] if isinstance(value, list) else []


def first(source: Object, *keys: str) -> Any:
    return next((source[key] for key in keys if source.get(key) not in (None, "")), None)


def name_in(source: Object, *keys: str) -> str | None:
    """The first of these keys to hold an id or a name."""
    for key in keys:
        value = source.get(key)
        if isinstance(value, str | int) and (name := str(value).strip()):
            return well_formed(name)
    return None


def time_in(source: Object, *keys: str) -> str | None:
    """The first of these keys to hold a time, as ISO 8601 in UTC. No zone is taken as UTC."""
    for key in keys:
        value = source.get(key)
        if not value or not isinstance(value, str | int | float):
            continue
        try:
            moment = _moment(str(value).strip().removesuffix(" UTC"))
        except (ValueError, OverflowError):
            raise InputError(
                f"its {key} cannot be read as a time. Write it like 2025-01-31T09:30:00Z."
            ) from None
        if moment:
            return moment.isoformat().replace("+00:00", "Z")
    return None


def _moment(text: str) -> datetime | None:
    try:
        number = float(text)
    except ValueError:
        moment = datetime.fromisoformat(text)
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    # Seconds, milliseconds, microseconds or nanoseconds: only one lands between 1973 and 5138.
    for per_second in (1, 1e3, 1e6, 1e9):
        if 1e8 <= number / per_second < 1e11:
            return datetime.fromtimestamp(number / per_second, UTC)
    return None
