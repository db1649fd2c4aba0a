"""Real Kafka and MongoDB. Tests that share them take a topic prefix and a database of their own."""

import os
import uuid
from contextlib import ExitStack, contextmanager

import pytest

from tools import servers
from tools.installs import Unavailable

_STARTED = pytest.StashKey()


@contextmanager
def skip_if_unavailable():
    try:
        yield
    except Unavailable as reason:
        if os.environ.get("AIA_REQUIRE_SERVERS") == "1":
            pytest.fail(f"AIA_REQUIRE_SERVERS is set. {reason}", pytrace=False)
        pytest.skip(str(reason))


def _once(config, server):
    """Each conftest that imports a fixture gets a copy of it, and all must share one server."""
    started = config.stash.setdefault(_STARTED, {})
    if server not in started:
        stack = ExitStack()
        config.add_cleanup(stack.close)
        with skip_if_unavailable():
            started[server] = stack.enter_context(server())
    return started[server]


@pytest.fixture(scope="session")
def kafka_address(pytestconfig):
    return _once(pytestconfig, servers.kafka)


@pytest.fixture(scope="session")
def mongo_url(pytestconfig):
    return _once(pytestconfig, servers.mongo)


def unique_name():
    return f"test-{uuid.uuid4().hex[:12]}"
