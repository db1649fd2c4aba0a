"""Keeps two tasks from paying for the same work at once."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager


class OneAtATime:
    """Makes work on one key wait for the work on that key that is under way."""

    def __init__(self) -> None:
        self._running: dict[object, asyncio.Event] = {}

    @asynccontextmanager
    async def __call__(self, key: object) -> AsyncIterator[None]:
        while done := self._running.get(key):
            await done.wait()
        self._running[key] = done = asyncio.Event()
        try:
            yield
        finally:
            del self._running[key]
            done.set()
