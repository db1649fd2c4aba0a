"""Connections, topics and publishing."""

import asyncio
from collections.abc import Coroutine, Sequence
from datetime import timedelta
from typing import Any, Self

from aiokafka.admin import NewTopic
from aiokafka.errors import KafkaError, TopicAlreadyExistsError, for_code
from faststream import AckPolicy
from faststream.kafka import KafkaBroker

from aia_shared.bus.base import BusError, Delivery, Message
from aia_shared.bus.kafka.options import KafkaOptions
from aia_shared.bus.kafka.window import Window
from aia_shared.events import Topic

_CONNECT_SECONDS = 60
_CLOSE_SECONDS = 3
_closing: set[asyncio.Task[None]] = set()


class KafkaBus:
    def __init__(self, options: KafkaOptions) -> None:
        self._options = options
        self._names = {topic: topic.named(options.prefix) for topic in Topic}
        self._windows: list[Window] = []
        self._broker = KafkaBroker(
            [server.strip() for server in options.servers.split(",")],
            client_id="aia",
            security=options.security(),
            enable_idempotence=True,
            acks="all",
            # One request for all that a turn of the event loop publishes.
            linger_ms=2,
            max_batch_size=262_144,
            retry_backoff_ms=200,
            allow_auto_create_topics=False,
            logger=None,
        )

    @classmethod
    async def open(cls, options: KafkaOptions) -> Self:
        bus = cls(options)
        try:
            async with asyncio.timeout(_CONNECT_SECONDS):
                await bus._broker.connect()
        except BaseException as error:
            await bus.close()
            if not isinstance(error, KafkaError | OSError):
                raise
            raise BusError(
                f"Cannot connect to Kafka at {options.servers} ({type(error).__name__}). "
                "Check the address, and the TLS and SASL settings."
            ) from error
        return bus

    @property
    def consuming(self) -> bool:
        """Every consumer is a member of its group, and hears from the broker."""
        return bool(self._windows) and all(window.ready for window in self._windows)

    async def publish(self, message: Message) -> None:
        name, seconds = self._names[message.topic], self._options.publish_seconds
        try:
            # An idempotent producer would wait for ever.
            async with asyncio.timeout(seconds):
                await self._broker.publish(
                    message.body, name, key=message.key.encode(), correlation_id="-"
                )
        except TimeoutError:
            raise BusError(f"Kafka did not take a message for {name} in {seconds:g} s.") from None
        except KafkaError as error:
            raise BusError(f"Kafka refused a message for {name}: {error}") from error

    async def consume(
        self,
        group: str,
        topics: Sequence[Topic],
        deliver: Delivery,
        *,
        in_flight: int,
        stop: asyncio.Event,
    ) -> None:
        named = {self._names[topic]: topic for topic in topics}
        window = Window(group, named, deliver, in_flight)
        session_ms = int(self._options.session_seconds * 1000)
        subscriber = self._broker.subscriber(
            *named,
            group_id=f"{self._options.prefix}.{group}",
            ack_policy=AckPolicy.MANUAL,
            listener=window,
            auto_offset_reset="earliest",
            session_timeout_ms=session_ms,
            # Members learn of a rebalance from a heartbeat, and all wait for the last.
            heartbeat_interval_ms=min(session_ms // 4, 1000),
            no_reply=True,
            persistent=False,
        )
        self._windows.append(window)
        try:
            try:
                async with asyncio.timeout(_CONNECT_SECONDS):
                    await subscriber.start()
            except (KafkaError, OSError) as error:
                cause = type(error).__name__
                raise BusError(f"Cannot join the Kafka group of {group} ({cause}).") from error
            await window.run(subscriber.consumer, stop)
        finally:
            self._windows.remove(window)
            await _close(subscriber.stop())

    async def missing_topics(self) -> list[str]:
        try:
            present = await self._broker.config.admin_client.list_topics()
        except (KafkaError, OSError) as error:
            raise BusError(f"Cannot list Kafka's topics ({type(error).__name__}).") from error
        return [name for name in self._names.values() if name not in present]

    async def create_topics(
        self,
        *,
        partitions: int,
        replication: int | None = None,
        retention: timedelta = timedelta(days=7),
        traffic_retention: timedelta = timedelta(days=1),
    ) -> list[str]:
        """Create the topics that are missing, and name them. Others are left as they are."""
        wanted = []
        for topic, name in self._names.items():
            kept = traffic_retention if topic is Topic.TRAFFIC else retention
            milliseconds = int(kept.total_seconds() * 1000)
            # Only a closed segment is deleted, so a quiet topic must close its segments too.
            config = {"retention.ms": str(milliseconds), "segment.ms": str(milliseconds // 4)}
            count = 1 if topic in (Topic.REPORTS, Topic.DEAD_LETTERS) else partitions
            new = NewTopic(name, count, 1, topic_configs=config)
            new.replication_factor = replication or -1  # The broker's default; NewTopic bars it.
            wanted.append(new)
        try:
            answer = await self._broker.config.admin_client.create_topics(wanted)
        except (KafkaError, OSError) as error:
            raise BusError(f"Cannot create Kafka's topics ({type(error).__name__}).") from error
        created = []
        for name, code, *said in answer.topic_errors:
            if code == 0:
                created.append(name)
            elif code != TopicAlreadyExistsError.errno:
                cause = said[0] if said else for_code(code).__name__
                raise BusError(f"Kafka refused to create {name}: {cause}")
        for _ in range(100):
            if not await self.missing_topics():
                return created
            await asyncio.sleep(0.2)
        raise BusError("Kafka accepted the topics, and does not list them.")

    async def delete_topics(self) -> None:
        await self._broker.config.admin_client.delete_topics(list(self._names.values()))

    async def close(self) -> None:
        await _close(self._broker.stop())


async def _close(closing: Coroutine[Any, Any, None]) -> None:
    """A client cannot close while its broker is away. It then finishes in the background."""

    def forget(task: asyncio.Task[None]) -> None:
        _closing.discard(task)
        if not task.cancelled():
            task.exception()  # The failure that led here has been raised already.

    _closing.add(task := asyncio.create_task(closing))
    task.add_done_callback(forget)
    await asyncio.wait([task], timeout=_CLOSE_SECONDS)
