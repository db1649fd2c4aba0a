import asyncio
from contextlib import AsyncExitStack, asynccontextmanager

import httpx
import pytest

from aia_services.gateway.app import create_app
from aia_services.gateway.catalog import load_catalog
from aia_services.gateway.settings import read_settings
from aia_services.monitoring.duties import Overseer
from aia_services.monitoring.gauges import SHOWN
from aia_services.monitoring.registry import find_monitor
from aia_services.runtime.embedded import Embedded
from aia_services.runtime.wiring import Wiring
from aia_shared.providers.connect import Endpoints
from aia_shared.store.sqlite import SqliteStore
from tests.monitoring.traffic import KEY, SECRET, write_config
from tests.support.servers import kafka_address, mongo_url  # noqa: F401

PATH = "/v1/monitors/tutor"


@pytest.fixture(autouse=True)
def keys(monkeypatch):
    monkeypatch.setenv("AIA_MONITOR_KEY", KEY)
    monkeypatch.setenv("AIA_WEBHOOK_SECRET", SECRET)
    yield
    SHOWN.withdraw("tutor")


@pytest.fixture
async def store(tmp_path):
    opened = SqliteStore(tmp_path / "monitor.sqlite")
    yield opened
    await opened.close()


class Running:
    """A gateway with the monitor `tutor`. Judging and the reporter's duties run when asked."""

    def __init__(self, store, client, monitor):
        self.store, self.client, self.monitor = store, client, monitor
        self.overseer = Overseer(store)

    async def send(self, body, status=200):
        answer = await self.client.post(f"{PATH}/traffic", json=body)
        assert answer.status_code == status, answer.text
        return answer.json()

    async def get(self, name, **query):
        answer = await self.client.get(f"{PATH}/{name}", params=query)
        assert answer.status_code == 200, answer.text
        return answer.json() if answer.headers["content-type"].endswith("/json") else answer.text

    async def erase(self, user):
        return (await self.client.post(f"{PATH}/erasures", json={"user": user})).json()

    async def judge(self):
        endpoints = Endpoints()
        runtime = Embedded(self.store, Wiring(self.store, endpoints), endpoints, 16)
        async with runtime.running(wait_out_outages=True):
            while await self.store.has_pending(self.monitor.audit.id):
                await asyncio.sleep(0.02)
        await endpoints.close()

    async def refresh(self):
        await self.overseer.refresh(self.monitor)
        return (await self.client.get("/metrics")).text

    async def cases(self):
        return [case async for case in self.store.cases(self.monitor.audit.id)]


@pytest.fixture
async def start(store, server, tmp_path):
    @asynccontextmanager
    async def running(**settings):
        catalog = load_catalog(write_config(tmp_path, server, **settings))
        app = create_app(store, read_settings(), catalog)
        transport = httpx.ASGITransport(app)
        async with (
            app.router.lifespan_context(app),
            httpx.AsyncClient(transport=transport, base_url="http://127.0.0.1") as client,
        ):
            yield Running(store, client, await find_monitor(store, "tutor"))

    async with AsyncExitStack() as stack:
        yield lambda **settings: stack.enter_async_context(running(**settings))
