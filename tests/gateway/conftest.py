import asyncio
import os
import threading

import pytest

from tests.gateway.stack import READ, WRITE, Stack, scripted_config


@pytest.fixture(autouse=True)
def no_gateway_settings(monkeypatch):
    ours = ("AIA_HOST", "AIA_PORT", "AIA_CONFIG", "AIA_TOKEN", "AIA_READ_", "AIA_WRITE_")
    for name in list(os.environ):
        if name.startswith(ours):
            monkeypatch.delenv(name)


@pytest.fixture
def start(server, tmp_path):
    """Starts a gateway. Keywords are sections of its config file."""
    stacks = []

    def start(*, tokens=True, services=True, **config):
        settings = {"read_tokens": READ, "write_tokens": WRITE} if tokens else {}
        config = scripted_config(server) | config
        stacks.append(Stack(tmp_path, config, services, **settings))
        return stacks[-1]

    yield start
    for stack in stacks:
        stack.close()


@pytest.fixture
def stack(start):
    return start()


@pytest.fixture
def api(stack):
    return stack.api


@pytest.fixture
def held(server):
    """Until it is set, the chatbot keeps every prompt that says [hold] waiting."""
    released = threading.Event()

    async def script(call):
        while call.role == "target" and "[hold]" in call.prompt and not released.is_set():
            await asyncio.sleep(0.01)

    server.script = script
    yield released
    released.set()
