"""Sizes each audit's window by the replicas that make calls, so that adding one adds work."""

import time
import uuid
from functools import partial

from aia_services.runtime.wiring import SETTINGS_FRESH_SECONDS
from aia_shared.audits import Stage
from aia_shared.store import Store

_REPLICAS = "replica"
# Long enough for missed beats, and for clocks that differ a little.
_GONE_AFTER_SECONDS = 30
_FRESH_SECONDS = 1


class Presence:
    """Tells the feeders that this replica is at work."""

    def __init__(self, stage: Stage, store: Store) -> None:
        key = f"{stage}/{uuid.uuid4().hex}"
        self._put = partial(store.put_document, _REPLICAS, key, replace=True)
        self.withdraw = partial(store.delete_document, _REPLICAS, key)

    async def announce(self) -> None:
        await self._put(str(time.time()).encode())


class Windows:
    def __init__(self, store: Store, factor: int) -> None:
        self._store = store
        self._factor = factor
        self._concurrency: dict[str, int] = {}
        self._forgotten_at = time.monotonic()
        self._replicas = 0
        self._counted_at = float("-inf")

    async def __call__(self, audit_id: str) -> int:
        if time.monotonic() >= self._forgotten_at + SETTINGS_FRESH_SECONDS:
            self._concurrency, self._forgotten_at = {}, time.monotonic()
        if audit_id not in self._concurrency:
            if (audit := await self._store.get_audit(audit_id)) is None:
                return 0
            self._concurrency[audit_id] = audit.concurrency
        if time.monotonic() > self._counted_at + _FRESH_SECONDS:
            self._replicas, self._counted_at = await self._count(), time.monotonic()
        # There are three calling services, even while one of them is down.
        return self._factor * self._concurrency[audit_id] * max(self._replicas, 3)

    async def _count(self) -> int:
        alive = 0
        async for key, seen_at in self._store.documents(_REPLICAS):
            if time.time() < float(seen_at) + _GONE_AFTER_SECONDS:
                alive += 1
            else:
                await self._store.delete_document(_REPLICAS, key)
        return alive
