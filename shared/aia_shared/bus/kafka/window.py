"""Many deliveries at once from one consumer, with commits only up to finished work.

FastStream's own policies either commit past unfinished records or run one at a time for each
partition, so this reads from its consumer directly.
"""

import asyncio
import time
from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from aiokafka import AIOKafkaConsumer, ConsumerRebalanceListener, TopicPartition
from aiokafka.errors import KafkaError
from prometheus_client import Gauge

from aia_shared.bus.base import BusError, Delivery, Message
from aia_shared.events import Topic

LAG = Gauge(
    "aia_consumer_lag",
    "Messages not yet finished, on the partitions that this process holds.",
    ["stage", "topic"],
)
IN_FLIGHT = Gauge("aia_messages_in_flight", "Messages that this process is working on.", ["stage"])

_TICK = 0.25
_COMMIT_EVERY = 0.5
_LOOK_EVERY = 2
_REQUEST_SECONDS = 4
# Without word from the broker for this long a consumer is not ready, and then it is replaced.
_SILENT_SECONDS = 10
_LOST_SECONDS = 90


@dataclass
class _Partition:
    # The offset after the last record that was started.
    next: int
    committed: int | None = None
    unfinished: dict[int, asyncio.Task[None]] = field(default_factory=dict)

    @property
    def finished_up_to(self) -> int:
        return min(self.unfinished, default=self.next)


class Window(ConsumerRebalanceListener):  # type: ignore[misc]
    def __init__(
        self, group: str, topics: Mapping[str, Topic], deliver: Delivery, size: int
    ) -> None:
        self._group = group
        self._topics = topics
        self._deliver = deliver
        self._size = size
        self._consumer: AIOKafkaConsumer = None
        self._partitions: dict[TopicPartition, _Partition] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        self._changed = asyncio.Event()
        self._failure: BaseException | None = None
        self._assigned = False
        self._heard_at = time.monotonic()
        self._in_flight = IN_FLIGHT.labels(group)

    @property
    def ready(self) -> bool:
        """It is a member of its group, and the broker answers."""
        return self._assigned and time.monotonic() < self._heard_at + _SILENT_SECONDS

    async def run(self, consumer: AIOKafkaConsumer, stop: asyncio.Event) -> None:
        self._consumer = consumer
        running = True

        async def keep_committing() -> None:
            while running:
                await asyncio.sleep(_COMMIT_EVERY)
                await self._commit()

        async def keep_looking() -> None:
            while running:
                await self._look_at_broker()
                await asyncio.sleep(_LOOK_EVERY)

        chores = [asyncio.create_task(keep_committing()), asyncio.create_task(keep_looking())]
        try:
            while self._failure is None and (self._tasks or not stop.is_set()):
                await self._poll(0 if stop.is_set() else self._size - len(self._tasks))
                if time.monotonic() > self._heard_at + _LOST_SECONDS:
                    raise BusError(f"Kafka has not served this consumer for {_LOST_SECONDS} s.")
            if self._failure:
                raise self._failure
        finally:
            running = False
            for task in (left := [*chores, *self._tasks]):
                task.cancel()
            await asyncio.wait(left, timeout=_REQUEST_SECONDS)
            await self._commit()
            for topic in self._topics.values():
                with suppress(KeyError):
                    LAG.remove(self._group, topic.value)

    async def _poll(self, room: int) -> None:
        if room > 0:
            for partition, records in (await self._fetch(_TICK, room)).items():
                for record in records:
                    self._start(partition, record)
            return
        self._changed.clear()
        try:
            async with asyncio.timeout(_TICK):
                await self._changed.wait()
        except TimeoutError:
            # A member that stops polling is put out of its group, so a full one polls paused.
            self._consumer.pause(*self._consumer.assignment())
            for partition, records in (await self._fetch(0, 1)).items():
                self._consumer.seek(partition, records[0].offset)  # It was assigned meanwhile.
            self._consumer.resume(*self._consumer.assignment())

    async def _fetch(self, seconds: float, most: int) -> dict[TopicPartition, list[Any]]:
        try:
            # In a rebalance the call waits, whatever its own timeout, and takes no record.
            async with asyncio.timeout(seconds + 1):
                found = await self._consumer.getmany(timeout_ms=seconds * 1000, max_records=most)
        except TimeoutError:
            return {}
        except KafkaError as error:
            raise BusError(f"Cannot read from Kafka: {error}") from error
        return {partition: records for partition, records in found.items() if records}

    def _start(self, partition: TopicPartition, record: Any) -> None:
        state = self._partitions.setdefault(partition, _Partition(record.offset))
        state.next = record.offset + 1
        if record.offset in state.unfinished:
            return
        message = Message(
            self._topics[record.topic],
            (record.key or b"").decode(errors="replace"),
            record.value or b"",
            f"{record.topic}[{record.partition}]@{record.offset}",
        )
        state.unfinished[record.offset] = task = asyncio.ensure_future(self._deliver(message))
        self._tasks.add(task)
        self._in_flight.inc()
        task.add_done_callback(partial(self._ended, state, record.offset))

    def _ended(self, state: _Partition, offset: int, task: asyncio.Task[None]) -> None:
        self._tasks.discard(task)
        self._in_flight.dec()
        self._changed.set()
        if task.cancelled():
            if any(state is held for held in self._partitions.values()):
                self._failure = self._failure or BusError("A delivery was cancelled.")
        elif error := task.exception():
            self._failure = self._failure or error
        else:
            del state.unfinished[offset]

    async def _commit(self) -> None:
        # A commit between revocation and assignment would reset this member's identity.
        if self._assigned:
            await self._commit_finished()

    async def _commit_finished(self) -> None:
        states = dict(self._partitions)
        offsets = {
            partition: offset
            for partition, state in states.items()
            if (offset := state.finished_up_to) != state.committed
        }
        if not offsets:
            return
        # A commit that fails only means that some messages may be delivered again.
        with suppress(KafkaError, TimeoutError):
            async with asyncio.timeout(_REQUEST_SECONDS):
                await self._consumer.commit(offsets)
            for partition, offset in offsets.items():
                states[partition].committed = offset

    async def _look_at_broker(self) -> None:
        """Measure the lag. Fetching alone would not tell a dead broker from an empty topic."""
        if not self._assigned:
            return
        lag: Counter[str] = Counter()
        with suppress(KafkaError, TimeoutError):
            async with asyncio.timeout(_REQUEST_SECONDS):
                if held := list(self._consumer.assignment()):
                    for partition, end in (await self._consumer.end_offsets(held)).items():
                        lag[partition.topic] += max(
                            end - await self._consumer.position(partition), 0
                        )
                        if state := self._partitions.get(partition):
                            lag[partition.topic] += len(state.unfinished)
                else:
                    await self._consumer.topics()
            self._heard_at = time.monotonic()
            for name, topic in self._topics.items():
                LAG.labels(self._group, topic.value).set(lag[name])

    async def on_partitions_revoked(self, revoked: Iterable[TopicPartition]) -> None:
        # Every partition is revoked, even one that comes straight back, so work goes on.
        assigned, self._assigned = self._assigned, False
        if assigned:
            await self._commit_finished()

    async def on_partitions_assigned(self, assigned: Iterable[TopicPartition]) -> None:
        for partition in self._partitions.keys() - set(assigned):
            for task in self._partitions.pop(partition).unfinished.values():
                task.cancel()
        for partition, state in self._partitions.items():
            self._consumer.seek(partition, state.next)
        self._assigned = True
        self._heard_at = time.monotonic()
