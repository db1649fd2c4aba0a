"""Divides one service process among the audits that it serves."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

from aia_shared.audits import Audit
from aia_shared.calls import Outage


class Crowded(Outage):
    """The audit has its share of this process. The item waits in the store."""


@dataclass
class _Share:
    turns: asyncio.Semaphore
    held: int = 0


class Shares:
    def __init__(self, places: int) -> None:
        """`places` is how many messages the process takes from the bus at a time."""
        self._free = places
        self._shares: dict[str, _Share] = {}

    @asynccontextmanager
    async def turn(self, audit: Audit) -> AsyncIterator[None]:
        # An audit has only so many items in its endpoint's queue, so that another audit of the
        # same endpoint is served next, and a cancelled one stops soon.
        share = self._shares.get(audit.id) or _Share(asyncio.Semaphore(2 * audit.concurrency))
        # No audit holds more places than it leaves free, so one that hangs never fills them all.
        if share.held >= max(self._free, 1):
            raise Crowded
        self._shares[audit.id] = share
        share.held += 1
        self._free -= 1
        try:
            async with share.turns:
                yield
        finally:
            share.held -= 1
            self._free += 1
            if not share.held:
                del self._shares[audit.id]
