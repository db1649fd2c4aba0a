"""One prompt and its reply as a sender gave them. The text and the user's id are still raw."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta

from pydantic import JsonValue

from aia_shared.audits import now
from aia_shared.errors import InputError
from aia_shared.framework import Framework
from aia_shared.readers import make_row
from aia_shared.readers.logs.shapes import name_in, time_in
from aia_shared.redaction.redactor import USER_COLUMNS
from aia_shared.rows import Row
from aia_shared.text import slug

# How far a sender's clock may be ahead of ours.
CLOCK_SKEW = timedelta(minutes=10)
_TIME_FIELDS = ("timestamp", "occurredat", "createdat")
# A sender's names for things. They are stored, so they must not be as long as a text.
_LONGEST_ID = 300
_LONGEST_NAME = 30


@dataclass(frozen=True, slots=True)
class Exchange:
    prompt: str
    response: str
    id: str | None = None
    conversation: str | None = None
    model: str | None = None
    user: str | None = None
    timestamp: datetime | None = None
    context: str | None = None
    sensitivity: str | None = None

    def as_json(self) -> dict[str, JsonValue]:
        """What `read_exchange` reads."""
        fields = {name: getattr(self, name) for name in self.__slots__}
        fields["timestamp"] = self.timestamp and self.timestamp.isoformat()
        return {name: value for name, value in fields.items() if value is not None}


def read_exchange(values: object, framework: Framework) -> Exchange:
    """The rules are those of a row in a file. An InputError quotes no conversation."""
    if not isinstance(values, Mapping):
        raise InputError("an exchange is a JSON object with a prompt and a response.")
    return exchange_of(make_row(values, framework, replies=True, default_id=""))


def exchange_of(row: Row) -> Exchange:
    if row.withheld:
        raise InputError("its text was withheld by an audit, so there is nothing to judge.")
    if len(row.id) > _LONGEST_ID:
        raise InputError(f"its id is over {_LONGEST_ID} characters. Shorten it.")
    times, users = _named(row, _TIME_FIELDS), _named(row, USER_COLUMNS)
    written = time_in(times, *times)
    timestamp = datetime.fromisoformat(written) if written else None
    if timestamp is None and any(times.values()):
        raise InputError("its timestamp is no time. Write it like 2025-01-31T09:30:00Z.")
    if timestamp and timestamp > now() + CLOCK_SKEW:
        raise InputError("its timestamp is in the future. Check the clock and the time zone.")
    if timestamp and timestamp.year < 2000:
        raise InputError("its timestamp is before the year 2000. Leave it out if it is unknown.")
    user = name_in(users, *users)
    # Taken as nobody's, the exchange could never be erased.
    if user is None and any(users.values()):
        raise InputError("its user is not an id. Give a string or a whole number.")
    return Exchange(
        prompt=row.prompt,
        response=row.response or "",
        id=row.id or None,
        conversation=row.conversation,
        model=row.model,
        user=user,
        timestamp=timestamp,
        context=row.context,
        sensitivity=row.sensitivity,
    )


def _named(row: Row, names: tuple[str, ...]) -> dict[str, JsonValue]:
    """The carried fields that have these names in any spelling, in the order of the names."""
    spelt = {key: slug(key).replace("_", "") for key in row.extra if len(key) <= _LONGEST_NAME}
    found = {key: row.extra[key] for name in names for key in spelt if spelt[key] == name}
    # pandas turns whole numbers into floats when one of them is missing.
    return {k: int(v) if isinstance(v, float) and v.is_integer() else v for k, v in found.items()}
