"""Lets many callers share one round trip."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from typing import Generic, TypeVar

Asked = TypeVar("Asked")
Given = TypeVar("Given")


class Batched(Generic[Asked, Given]):
    """Requests that arrive while a batch is under way form the next, so a lone one never waits.

    A request is always served by a round trip that starts after it was made.
    """

    def __init__(
        self, run: Callable[[list[Asked]], Awaitable[Sequence[Given]]], most: int = 250
    ) -> None:
        self._run = run
        self._most = most
        self._queue: list[tuple[Asked, asyncio.Future[Given]]] = []
        self._runner: asyncio.Task[None] | None = None

    async def __call__(self, request: Asked) -> Given:
        answer: asyncio.Future[Given] = asyncio.get_running_loop().create_future()
        self._queue.append((request, answer))
        if self._runner is None or self._runner.done():
            self._runner = asyncio.create_task(self._serve())
        return await answer

    async def _serve(self) -> None:
        while self._queue:
            batch, self._queue = self._queue[: self._most], self._queue[self._most :]
            try:
                results = await self._run([request for request, _ in batch])
            except Exception as error:
                for _, answer in batch:
                    if not answer.done():
                        answer.set_exception(error)
            else:
                for (_, answer), result in zip(batch, results, strict=True):
                    if not answer.done():
                        answer.set_result(result)
