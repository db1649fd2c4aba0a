"""What the runtime needs from a message bus."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

from aia_shared.errors import AiaError
from aia_shared.events import Topic


class BusError(AiaError):
    """The broker cannot be used just now. A message that was being published may still arrive."""


@dataclass(frozen=True, slots=True)
class Message:
    topic: Topic
    key: str
    body: bytes
    # Where the bus read it, such as a partition and an offset.
    origin: str = ""


Delivery = Callable[[Message], Awaitable[None]]


class Bus(Protocol):
    """Delivers each message at least once, in no promised order."""

    async def publish(self, message: Message) -> None:
        """Return once the bus has the message. May wait for room, or raise BusError."""

    async def consume(
        self,
        group: str,
        topics: Sequence[Topic],
        deliver: Delivery,
        *,
        in_flight: int,
        stop: asyncio.Event,
    ) -> None:
        """Run up to `in_flight` deliveries at a time. Consumers of one group share the messages.

        A message is acknowledged when `deliver` returns. If `deliver` raises, so does this call,
        and the group gets the message again. Once `stop` is set, deliveries under way finish.
        """
