"""A write that MongoDB has acknowledged is on its disk."""

import pytest
from pymongo import MongoClient

from aia_shared.store.mongo import MongoStore
from tests.support.platform import eventually
from tests.support.servers import skip_if_unavailable
from tools.servers import LocalMongo, running

WRITES = 300


def flushes_and_waits_for_members(client):
    status = client.admin.command("serverStatus")
    waits = status["metrics"]["getLastError"]["wtime"]["num"]
    return status["wiredTiger"]["log"]["log sync operations"], waits


@pytest.mark.parametrize("replica_set", [None, "one"])
async def test_each_write_waits_for_the_journal(tmp_path, replica_set):
    with skip_if_unavailable():
        mongo = LocalMongo(tmp_path, replica_set=replica_set)
    with running(mongo), MongoClient(mongo.url, directConnection=True) as client:
        if replica_set:
            client.admin.command("replSetInitiate")
            await eventually(lambda: client.admin.command("hello")["isWritablePrimary"])
        store = await MongoStore.open(mongo.url, "journal")
        flushed, waited = flushes_and_waits_for_members(client)
        for number in range(WRITES):
            await store.put_document("kind", str(number), b"body")
        await store.close()
        flushes, waits = flushes_and_waits_for_members(client)
    assert flushes - flushed >= WRITES
    assert (waits - waited >= WRITES) == bool(replica_set)
