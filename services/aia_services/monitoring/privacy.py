"""Removes conversation text: when it expires, and when a user asks. Verdicts and counts stay."""

import base64
import json
import time
from datetime import datetime, timedelta

import orjson

from aia_services.monitoring.registry import Monitor, generations, keyed_hash
from aia_services.runtime.worker import DEAD_LETTERS
from aia_shared.audits import now
from aia_shared.errors import InputError
from aia_shared.events import DeadLettered
from aia_shared.model import Record
from aia_shared.store import Selection, Store
from aia_shared.text import well_formed
from aia_shared.traffic.exchange import CLOCK_SKEW

_TOMBSTONES, EXPIRED, _CACHE = "monitor_tombstone", "monitor_expired", "answer"
_DAY_NS = 86_400 * 10**9


class Erasure(Record):
    # Exchanges whose text this request deleted, and all that the user has among the items.
    erased: int
    found: int
    dead_letters: int


async def erased_until(store: Store, monitor: str, user_hash: str) -> datetime | None:
    """The user's exchanges up to this time are not taken in, however late they come."""
    body = await store.get_document(_TOMBSTONES, f"{monitor}/{user_hash}")
    return None if body is None else datetime.fromisoformat(body.decode())


async def erase_items(
    store: Store, monitor: str, user_hash: str, *, up_to_tombstone: bool = False
) -> int:
    until = await erased_until(store, monitor, user_hash) if up_to_tombstone else None
    selection = Selection(user=user_hash, until=until and until + timedelta(seconds=1))
    return sum([await store.erase_text(id, selection) for id in await generations(store, monitor)])


async def erase_user(store: Store, monitor: str, user: str) -> Erasure:
    """Can be repeated, and must be if it fails halfway."""
    if not (user := well_formed(user).strip()):
        raise InputError("Give the user's id as it was sent with the traffic.")
    user_hash = (await keyed_hash(store, monitor))("user", user)
    # The tombstone comes first, so that nothing slips in behind the deletion.
    until = (now() + CLOCK_SKEW).isoformat().encode()
    await store.put_document(_TOMBSTONES, f"{monitor}/{user_hash}", until, replace=True)
    items: set[str] = set()
    for id in await generations(store, monitor):
        cases = store.cases(id, Selection(user=user_hash), text=False)
        if own := {case.item.id async for case in cases}:
            await _drop_cache_entries(store, id, own)
        items |= own
    dead_letters = await _blank_dead_letters(store, user)
    erased = await erase_items(store, monitor, user_hash)
    return Erasure(erased=erased, found=len(items), dead_letters=dead_letters)


async def _drop_cache_entries(store: Store, audit_id: str, items: set[str]) -> None:
    # A cache entry is empty without its item's text, but its key is a hash of that text.
    async for key, pointer in store.documents(_CACHE, f"{audit_id}/"):
        if pointer.decode().split()[0] in items:
            await store.delete_document(_CACHE, key)


async def _blank_dead_letters(store: Store, user: str) -> int:
    """Traffic that was produced to the wrong topic is set aside whole, user's id and all."""
    spellings = {orjson.dumps(user), json.dumps(user).encode()}
    if user.isdecimal():
        spellings |= {
            f'"{name}":{gap}{user}'.encode() for name in ("user", "user_id") for gap in ("", " ")
        }
    blanked = 0
    async for key, stored in store.documents(DEAD_LETTERS):
        letter = DeadLettered.model_validate_json(stored)
        body = base64.b64decode(letter.body_base64)
        # A letter that names an item holds one of our own events, and those have no text.
        if not letter.item_id and (letter.key == user or any(each in body for each in spellings)):
            blank = letter.model_copy(update={"key": "", "body_base64": ""}).encode()
            await store.put_document(
                DEAD_LETTERS, key, blank, audit_id=letter.audit_id, replace=True
            )
            blanked += 1
    return blanked


async def expire(store: Store, monitor: Monitor) -> int:
    """Erase the text that arrived longer ago than it may be kept, and count the items."""
    cutoff = time.time_ns() - int(monitor.config.keep_text_days * _DAY_NS)
    erased = 0
    for id in await generations(store, monitor.name):
        reached = int(await store.get_document(EXPIRED, id) or 0)
        # A day is gone over again, for items that a slow clock put behind the mark.
        selection = Selection(after_seq=min(reached, cutoff) - _DAY_NS, before_seq=cutoff)
        erased += await store.erase_text(id, selection)
        await store.put_document(EXPIRED, id, str(cutoff).encode(), replace=True)
    return erased
