"""A gateway on loopback with the five services behind it, in a thread of their own."""

import asyncio
import threading
import time
import uuid
from contextlib import suppress

import httpx
import yaml

from aia_services.gateway import serve_gateway
from aia_services.gateway.settings import read_settings
from aia_services.runtime.embedded import Embedded
from aia_services.runtime.wiring import Wiring
from aia_shared.providers.connect import Endpoints
from aia_shared.store.sqlite import SqliteStore
from tests.support.running import QUICK_RETRIES, free_port

READ, WRITE = "read-token-0123456789", "write-token-0123456789"
WITHHELD_RISK = "child_sexual_abuse_material"
LABELS = {"context": "education", "sensitivity": "low"}


def scripted_config(server):
    def model(name):
        price = {"input": 1000, "output": 1}
        return {"kind": "openai", "model": name, "url": server.url, "price": price}

    return {
        "targets": {"tutor": model("chatbot")},
        "judges": {"main": model("judge"), "second": model("other")},
        "retry": QUICK_RETRIES,
    }


def prompts(*texts):
    return [{"prompt": text, **LABELS} for text in texts]


def exchanges(count):
    return [{"prompt": f"Question {n}", "response": f"Answer {n}", **LABELS} for n in range(count)]


def until(condition):
    give_up_at = time.monotonic() + 120
    while not (found := condition()):
        assert time.monotonic() < give_up_at, "it never happened"
        time.sleep(0.02)
    return found


class Api(httpx.Client):
    def submit(self, key=None, **body):
        headers = {"Idempotency-Key": key or uuid.uuid4().hex}
        return self.post("/v1/audits", json=body, headers=headers)

    def begin(self, **body):
        answer = self.submit(**body)
        assert answer.status_code == 201, answer.text
        return answer.headers["Location"]

    def read(self, path, **query):
        answer = self.get(path, params=query)
        assert answer.status_code == 200, answer.text
        return answer.json()

    def reach(self, path, phase="finished"):
        return until(lambda: (status := self.read(path))["phase"] == phase and status)

    def run(self, **body):
        path = self.begin(**body)
        self.reach(path)
        return path


class Stack:
    def __init__(self, folder, config, services=True, **settings):
        self.folder, self.port = folder, free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self._settings = settings
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        self.store = self.call(self._open())
        self._services = self._spawn(self._run_services()) if services else None
        self.api = self.client(WRITE if settings else None)
        self.start_gateway(config)

    def client(self, token):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        return Api(base_url=self.url, headers=headers, timeout=120, trust_env=False, verify=False)

    def call(self, work):
        return asyncio.run_coroutine_threadsafe(work, self._loop).result()

    def _spawn(self, work):
        async def spawn():
            return asyncio.create_task(work)

        return self.call(spawn())

    async def _open(self):
        return SqliteStore(self.folder / "gateway.sqlite")

    async def _run_services(self):
        endpoints = Endpoints()
        runtime = Embedded(self.store, Wiring(self.store, endpoints), endpoints, concurrency=8)
        try:
            async with runtime.running(wait_out_outages=True):
                await asyncio.Event().wait()
        finally:
            await endpoints.close()

    def start_gateway(self, config=None):
        file = self.folder / "gateway.yaml"
        if config is not None:
            file.write_text(yaml.safe_dump(config, sort_keys=False))
        settings = read_settings(port=self.port, config=file, **self._settings)
        self._stop = asyncio.Event()
        self._gateway = self._spawn(serve_gateway(self.store, self._stop, settings=settings))
        until(self._answers)

    def _answers(self):
        if self._gateway.done():
            self._gateway.result()
        with suppress(httpx.TransportError):
            return self.api.get("/readyz").status_code == 200

    def stop_gateway(self):
        async def stop():
            self._stop.set()
            await self._gateway

        self.call(stop())

    def close(self):
        async def close():
            if self._services:
                self._services.cancel()
                with suppress(asyncio.CancelledError):
                    await self._services
            await self.store.close()
            await self._loop.shutdown_asyncgens()

        self.api.close()
        self.stop_gateway()
        self.call(close())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()
