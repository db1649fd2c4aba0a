"""How much of what a sender had never became an exchange."""

from collections.abc import Mapping
from typing import Annotated, Self

from pydantic import Field

from aia_shared.model import Record
from aia_shared.readers.logs.exchanges import NO_TEXT

_Count = Annotated[int, Field(ge=0, le=10**12)]
# No reply is missing for these.
_NO_TRAFFIC = (
    "span that is not a model call",
    "model call inside a trace",
    "earlier reply in a request",
)


class LeftOut(Record):
    rejected: _Count = Field(default=0, description="Replies that were invalid or had no text.")
    skipped: _Count = Field(default=0, description="Tool calls, failed calls and the like.")
    unread: _Count = Field(default=0, description="Whole requests, of any number of exchanges.")

    @classmethod
    def of(cls, skipped: Mapping[str, int], rejected: int) -> Self:
        """`skipped` is by the readers' reasons."""
        lost = skipped.get(NO_TEXT, 0)  # The chatbot answered, and the log lacks the words.
        rest = sum(count for reason, count in skipped.items() if reason not in _NO_TRAFFIC) - lost
        return cls(rejected=rejected + lost, skipped=rest)
