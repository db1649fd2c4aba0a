"""Opens the platform's store and bus. A driver is imported only by the process that uses it."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import timedelta
from typing import TYPE_CHECKING

from aia_services.serving.settings import PlatformSettings
from aia_shared.bus import BusError
from aia_shared.errors import StorageError
from aia_shared.store.mongo import MongoStore

if TYPE_CHECKING:
    from aia_shared.bus.kafka import KafkaBus


@asynccontextmanager
async def open_store(settings: PlatformSettings) -> AsyncIterator[MongoStore]:
    url = settings.mongo_url.get_secret_value()
    try:
        store = await MongoStore.open(url, settings.mongo_database)
    except StorageError as error:
        if "mongo_url" in settings.model_fields_set:
            raise
        raise StorageError(f"{error} AIA_MONGO_URL is not set, so {url} was tried.") from None
    try:
        yield store
    finally:
        await store.close()


@asynccontextmanager
async def open_bus(
    settings: PlatformSettings, *, needs_topics: bool = True
) -> AsyncIterator["KafkaBus"]:
    from aia_shared.bus.kafka import KafkaBus, KafkaOptions

    password = settings.kafka_password
    bus = await KafkaBus.open(
        KafkaOptions(
            servers=settings.kafka_bootstrap_servers,
            prefix=settings.topic_prefix,
            tls=settings.kafka_tls,
            ca_file=settings.kafka_ca_file,
            cert_file=settings.kafka_cert_file,
            key_file=settings.kafka_key_file,
            mechanism=settings.kafka_sasl_mechanism,
            username=settings.kafka_username or "",
            password=password.get_secret_value() if password else "",
            session_seconds=settings.kafka_session_seconds,
            publish_seconds=settings.kafka_publish_seconds,
        )
    )
    try:
        if needs_topics and (missing := await bus.missing_topics()):
            raise BusError(f"Kafka has no topic {missing[0]}. Run `aia serve setup`.")
        yield bus
    finally:
        await bus.close()


async def set_up(settings: PlatformSettings) -> list[str]:
    """Make the indexes and the missing topics, and name those. It can be repeated."""
    async with open_store(settings), open_bus(settings, needs_topics=False) as bus:
        return await bus.create_topics(
            partitions=settings.kafka_partitions,
            replication=settings.kafka_replication_factor,
            retention=timedelta(hours=settings.kafka_retention_hours),
            traffic_retention=timedelta(hours=settings.kafka_traffic_retention_hours),
        )
