"""Lets a reader follow an audit's items as they finish, without going over its history again."""

import time

from aia_services.monitoring.observations import UNFINISHED
from aia_shared.store import Selection, Store


async def settled_up_to(store: Store, audit_id: str, overlap_seconds: int) -> int:
    """Every item with a `seq` up to this has finished. Ask before reading, and go on from it.

    An item gets its number a little before it is stored, on a clock that may not be ours. The
    overlap allows for both.
    """
    mark = time.time_ns() - overlap_seconds * 10**9
    first = await anext(store.cases(audit_id, Selection(states=UNFINISHED), text=False), None)
    return min(mark, first.item.seq - 1) if first else mark
