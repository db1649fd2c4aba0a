"""What a handler is given, and what it gives back."""

from typing import NamedTuple

from aia_shared.audits import Stage
from aia_shared.calls import Answer, Call, Role
from aia_shared.events import ItemEvent, ItemInconclusive, Vote
from aia_shared.store import Case, Notes, Store
from aia_shared.store.case import call_prefix


class Outcome(NamedTuple):
    event: ItemEvent
    notes: Notes | None = None


def inconclusive(
    event: ItemEvent,
    stage: Stage,
    reason: str,
    detail: str | None = None,
    *,
    votes: tuple[Vote, ...] = (),
    reply: str | None = None,
) -> Outcome:
    ended = ItemInconclusive(**event.carried(), stage=stage, reason=reason, votes=votes)
    return Outcome(ended, Notes(detail=detail, reply=reply))


class Erased(Exception):
    """The item's text is gone, so nothing more can be judged."""


class Work:
    """One item's text, and the answers already paid for. Handlers see no more of the store."""

    def __init__(self, case: Case, store: Store) -> None:
        self.item = case.item
        # What the answers kept through this object cost.
        self.cost = 0.0
        self._case = case
        self._store = store
        self._exchange: tuple[str, str | None] | None = None

    def exchange(self) -> tuple[str, str | None]:
        """The prompt, and the reply if there is one yet."""
        if self._exchange is None:
            if (text := self._case.input()) is None:
                raise Erased
            reply = self._case.notes("collector").reply if text.response is None else text.response
            self._exchange = text.prompt, reply
        return self._exchange

    def answers(self, role: Role, judge: int = 0, *, earlier: bool = False) -> list[Answer]:
        """The answers of this attempt, or of all attempts so far."""
        attempt = None if earlier else self._case.attempt
        return list(self._case.answers(call_prefix(role, judge, attempt)))

    async def keep(self, answer: Answer, judge: int = 0) -> Answer:
        """Store an answer. If another worker stored its own first, that one is returned."""
        case, call = self._case, answer.call
        prefix = call_prefix(call.role, judge, case.attempt)
        key = f"{prefix}{sum(key.startswith(prefix) for key in case.records)}"
        ours = call.model_dump_json(exclude_defaults=True).encode(), answer.text.encode()
        self.cost += call.cost or 0
        record, text = await self._store.put(self.item, key, *ours, cost=call.cost)
        if text is None:
            raise Erased
        case.records[key], case.texts[key] = record, text
        if (record, text) == ours:
            return answer
        return Answer(Call.model_validate_json(record), text.decode())
