"""How many requests an endpoint gets at once, and per minute."""

import asyncio
import math
import time
from collections import deque

# Longer than the work on one answer takes, and too short for anyone to wait for.
_LONGEST_STAGGER = 0.01
# An event loop's timers are no finer.
_SHORTEST_SLEEP = 0.001


class AdaptiveLimit:
    """Calls in flight. Halves when the server pushes back, and regains one per round of calls."""

    def __init__(self, most: int, *, first_alone: bool = False) -> None:
        self._most = most
        self._limit = float(most)
        self._running = 0
        self._waiting: deque[asyncio.Future[None]] = deque()
        self._halved_at = 0.0
        # A provider's prompt cache is readable only once a first answer has begun.
        self._first_alone = first_alone

    @property
    def limit(self) -> int:
        return 1 if self._first_alone else int(self._limit)

    async def __aenter__(self) -> None:
        loop = asyncio.get_running_loop()
        if self._running < self.limit and not self._waiting:
            self._running += 1
            if self._first_alone:
                loop.call_later(15, self.open)  # A hung first call must not hold up the rest.
            return
        self._waiting.append(turn := loop.create_future())
        try:
            await turn
        except asyncio.CancelledError:
            if not turn.cancelled():
                await self.__aexit__()
            raise

    async def __aexit__(self, *_: object) -> None:
        self._running -= 1
        self._admit()

    def open(self) -> None:
        self._first_alone = False
        self._admit()

    def succeeded(self) -> None:
        self._limit = min(self._limit + 1 / self._limit, self._most)
        self.open()

    def pushed_back(self, sent_at: float) -> None:
        # Requests that were under way together tell of one overload, not of many.
        if sent_at >= self._halved_at:
            self._limit = max(self._limit / 2, 1)
            self._halved_at = time.monotonic()

    def _admit(self) -> None:
        while self._waiting and self._running < self.limit:
            turn = self._waiting.popleft()
            if not turn.done():
                self._running += 1
                turn.set_result(None)


class Pace:
    """Spaces requests evenly, so that no minute holds more than `per_minute` units."""

    def __init__(self, per_minute: int) -> None:
        self._seconds_each = 60 / per_minute
        self._free_at = 0.0

    def reserve(self, units: float) -> float:
        """Book the units, and return the seconds to wait for their turn."""
        now = time.monotonic()
        start = max(self._free_at, now)
        self._free_at = start + units * self._seconds_each
        return start - now

    def correct(self, units: float) -> None:
        """Book what was used beyond the estimate, or give back what was not."""
        self._free_at += units * self._seconds_each


class Stagger:
    """Starts calls a moment apart. Sent together, they return together and queue for the CPU."""

    def __init__(self, concurrency: int) -> None:
        self._concurrency = concurrency
        self._fastest = math.inf
        self._free_at = 0.0

    def answered(self, seconds: float) -> None:
        self._fastest = min(self._fastest, seconds)

    def reserve(self) -> float:
        """Book a start, and return the seconds to wait for it."""
        if self._fastest == math.inf:
            return 0
        now = time.monotonic()
        start = max(self._free_at, now)
        # Less than each call's share of a round, so that this never limits the rate.
        self._free_at = start + min(0.9 * self._fastest / self._concurrency, _LONGEST_STAGGER)
        return start - now if start - now > _SHORTEST_SLEEP else 0
