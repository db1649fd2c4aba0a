"""All that is stored about one item, and the keys that it is stored under.

Each key may have a record (verdicts and figures, kept) and a text (erasable):

    input                                   the prompt, a recorded reply, carried columns
    call/ROLE/JUDGE/ATTEMPT/TRY             one answer of the chatbot or of a judge
    outcome/ATTEMPT/STAGE                   a service's event, and its notes
"""

from collections.abc import Iterator
from dataclasses import dataclass

from aia_shared.audits import Item, ItemText, Stage
from aia_shared.calls import Answer, Call, Role
from aia_shared.events import AnyEvent, decode
from aia_shared.model import Record

INPUT = "input"


def outcome_key(attempt: int, stage: Stage) -> str:
    return f"outcome/{attempt}/{stage}"


def call_prefix(role: Role, judge: int = 0, attempt: int | None = None) -> str:
    return f"call/{role}/{judge}/" + ("" if attempt is None else f"{attempt}/")


class Notes(Record):
    """The text that goes with an outcome."""

    reply: str | None = None
    rationale: str | None = None
    # Quotes that were found in the reply, by sub-risk or behavior.
    evidence: dict[str, str] = {}
    # What exactly made the item inconclusive.
    detail: str | None = None


@dataclass(slots=True)
class Case:
    item: Item
    attempt: int
    # A field name of `Progress`.
    state: str
    erased: bool
    records: dict[str, bytes]
    texts: dict[str, bytes]

    def input(self) -> ItemText | None:
        stored = self.texts.get(INPUT)
        return None if stored is None else ItemText.model_validate_json(stored)

    def outcome(self, stage: Stage, attempt: int | None = None) -> AnyEvent | None:
        stored = self.records.get(outcome_key(attempt or self.attempt, stage))
        return None if stored is None else decode(stored)

    def notes(self, stage: Stage, attempt: int | None = None) -> Notes:
        stored = self.texts.get(outcome_key(attempt or self.attempt, stage))
        return _NO_NOTES if stored is None else Notes.model_validate_json(stored)

    def answers(self, prefix: str) -> Iterator[Answer]:
        """Oldest first. An answer whose text was erased has an empty one."""
        keys = [key for key in self.records if key.startswith(prefix)]
        for key in sorted(keys, key=lambda key: [*map(int, key.split("/")[2:]), key]):
            call = Call.model_validate_json(self.records[key])
            yield Answer(call, self.texts.get(key, b"").decode())


_NO_NOTES = Notes()
