"""The embedded bus: bounded queues in one process."""

import asyncio
from collections import deque
from collections.abc import Mapping, Sequence

from aia_shared.bus.base import Delivery, Message
from aia_shared.events import Topic


class MemoryBus:
    """Its messages end with the process. The store is the backlog, so that loses nothing."""

    def __init__(self, groups: Mapping[str, Sequence[Topic]], capacity: int = 1000) -> None:
        self._queues = {group: asyncio.Queue[Message](capacity) for group in groups}
        self._unacknowledged = {group: deque[Message]() for group in groups}
        self._readers = {
            topic: [self._queues[group] for group, topics in groups.items() if topic in topics]
            for topic in Topic
        }

    async def publish(self, message: Message) -> None:
        for queue in self._readers[message.topic]:
            await queue.put(message)

    async def consume(
        self,
        group: str,
        topics: Sequence[Topic],
        deliver: Delivery,
        *,
        in_flight: int,
        stop: asyncio.Event,
    ) -> None:
        queue, unacknowledged = self._queues[group], self._unacknowledged[group]
        idle: set[int] = set(range(in_flight))

        async def work(slot: int) -> None:
            while not stop.is_set():
                message = unacknowledged.popleft() if unacknowledged else await queue.get()
                idle.discard(slot)
                try:
                    await deliver(message)
                except BaseException:
                    unacknowledged.append(message)
                    raise
                idle.add(slot)

        try:
            async with asyncio.TaskGroup() as tasks:
                slots = [tasks.create_task(work(slot)) for slot in range(in_flight)]
                await stop.wait()
                for slot in idle:
                    slots[slot].cancel()
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from None
