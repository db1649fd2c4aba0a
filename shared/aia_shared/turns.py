"""Keeps two tasks from paying for the same work at once."""

import asyncio
from dataclasses import dataclass


class OneAtATime:
    """Makes work on one key wait for the work on that key that is under way."""

    def __init__(self) -> None:
        self._running: dict[object, asyncio.Event | None] = {}

    def __call__(self, key: object) -> "_Turn":
        return _Turn(self._running, key)


@dataclass(slots=True)
class _Turn:
    # A key has an event only once someone waits for it, which is rare.
    running: dict[object, asyncio.Event | None]
    key: object

    async def __aenter__(self) -> None:
        while self.key in self.running:
            done = self.running[self.key] = self.running[self.key] or asyncio.Event()
            await done.wait()
        self.running[self.key] = None

    async def __aexit__(self, *_: object) -> None:
        if done := self.running.pop(self.key):
            done.set()
