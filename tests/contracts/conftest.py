import pytest

from aia_shared.bus.kafka import KafkaBus, KafkaOptions
from aia_shared.bus.memory import MemoryBus
from aia_shared.events import Topic
from aia_shared.store.mongo import MongoStore
from aia_shared.store.sqlite import SqliteStore
from tests.support.servers import kafka_address, mongo_url, unique_name  # noqa: F401


@pytest.fixture(params=["sqlite", "mongo"])
async def store(request, tmp_path):
    if request.param == "sqlite":
        opened = SqliteStore(tmp_path / "store.sqlite")
    else:
        opened = await MongoStore.open(request.getfixturevalue("mongo_url"), unique_name())
    yield opened
    if request.param == "mongo":
        await opened.drop()
    await opened.close()


@pytest.fixture(params=["memory", "kafka"])
async def bus(request):
    """The groups `first` and `second` read prompts and scores."""
    if request.param == "memory":
        yield MemoryBus(dict.fromkeys(["first", "second"], (Topic.PROMPTS, Topic.SCORES)))
        return
    options = KafkaOptions(request.getfixturevalue("kafka_address"), prefix=unique_name())
    opened = await KafkaBus.open(options)
    await opened.create_topics(partitions=2)
    yield opened
    await opened.delete_topics()
    await opened.close()
