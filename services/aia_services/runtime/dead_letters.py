"""Lists the messages that were set aside, gives them another try, or deletes them."""

import base64
from collections.abc import AsyncIterator, Sequence
from typing import NamedTuple

from aia_services.runtime.lifecycle import ask_to_reread, reopen
from aia_services.runtime.stages import WRITERS
from aia_services.runtime.worker import DEAD_LETTERS
from aia_shared.bus import Bus, Message
from aia_shared.errors import InputError
from aia_shared.events import DeadLettered, ItemInconclusive, MalformedEvent
from aia_shared.store import Case, Store


class Replay(NamedTuple):
    letter: DeadLettered
    # A letter that was not replayed stays in the store.
    replayed: bool
    note: str


async def stored_letters(
    store: Store, *, audit_id: str | None = None, stage: str | None = None
) -> AsyncIterator[DeadLettered]:
    async for _, body in store.documents(DEAD_LETTERS):
        letter = DeadLettered.model_validate_json(body)
        if audit_id in (None, letter.audit_id) and stage in (None, letter.stage):
            yield letter


async def letters_named(store: Store, ids: Sequence[str]) -> list[DeadLettered]:
    letters = []
    for id in dict.fromkeys(ids):
        if (body := await store.get_document(DEAD_LETTERS, id)) is None:
            raise InputError(f"There is no dead letter {id}. See `aia dead-letters list`.")
        letters.append(DeadLettered.model_validate_json(body))
    return letters


async def replay(store: Store, bus: Bus, letters: Sequence[DeadLettered]) -> list[Replay]:
    """Letters are deleted last, so an interrupted replay can be repeated."""
    replays = [await _replay(store, bus, letter) for letter in letters]
    done = [each.letter for each in replays if each.replayed]
    for audit_id in {letter.audit_id for letter in done}:
        state = await store.get_state(audit_id)
        if state and state.phase == "finished" and await store.has_pending(audit_id):
            await reopen(store, audit_id, retry_inconclusive=False)
        elif (audit := await store.get_audit(audit_id)) and audit.planned is None:
            await ask_to_reread(store, audit)
    for letter in done:
        await store.delete_document(DEAD_LETTERS, letter.id)
    return replays


async def delete(store: Store, letters: Sequence[DeadLettered]) -> None:
    """An item that a letter made inconclusive stays so."""
    for letter in letters:
        await store.delete_document(DEAD_LETTERS, letter.id)


async def _replay(store: Store, bus: Bus, letter: DeadLettered) -> Replay:
    case = await store.load_case(letter.item_id)
    if case and case.attempt == letter.attempt and _ended_by_dead_letter(case):
        # The same event would only find the stored outcome, so the item needs a new attempt.
        audit, state = (
            await store.get_audit(letter.audit_id),
            await store.get_state(letter.audit_id),
        )
        # Its report may be being built, and would miss the new attempt.
        if audit and state and audit.planned is not None and state.phase == "running":
            return Replay(letter, False, "its audit is running; replay it once that has finished")
        if not await store.retry_inconclusive(letter.audit_id, letter.item_id):
            return Replay(letter, False, "its item's text is erased, or the item is not closed yet")
        return Replay(letter, True, "its item gets another attempt")
    if case and case.attempt > letter.attempt:
        return Replay(letter, True, "its item has had another attempt")
    if not letter.body_base64:
        return Replay(
            letter, False, "it has no body to send; remove it with `aia dead-letters delete`"
        )
    body = base64.b64decode(letter.body_base64)
    await bus.publish(Message(letter.source_topic, letter.key, body))
    return Replay(letter, True, f"sent to {letter.source_topic.value} again")


def _ended_by_dead_letter(case: Case) -> bool:
    try:
        outcomes = [case.outcome(stage) for stage in set(WRITERS.values())]
    except MalformedEvent:
        return True
    return any(isinstance(o, ItemInconclusive) and o.reason == "dead_letter" for o in outcomes)
