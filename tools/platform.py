"""The platform's services as local processes."""

import asyncio
import http.client
import sys
import uuid
from collections.abc import Mapping
from pathlib import Path
from typing import Self

from aia_services.serving import PlatformSettings, open_bus, open_store, read_settings, set_up
from tools.processes import LOOPBACK, Process, free_ports

SERVICES = ("collector", "content-gate", "behavior-judge", "interpreter", "reporter")


class Replica(Process):
    def __init__(self, service: str, port: int, log: Path, environment: Mapping[str, str]) -> None:
        self.port = port
        self.url = f"http://{LOOPBACK}:{port}"
        command = [sys.executable, "-m", "aia_safety", "serve", service]
        environment = {**environment, "AIA_HOST": LOOPBACK, "AIA_PORT": str(port)}
        super().__init__(service, command, log, lambda: self.get("/readyz")[0] == 200, environment)

    def get(self, path: str) -> tuple[int, str]:
        """Status and body. The status is 0 when nothing answers."""
        connection = http.client.HTTPConnection(LOOPBACK, self.port, timeout=10)
        try:
            connection.request("GET", path)
            answer = connection.getresponse()
            return answer.status, answer.read().decode()
        except (OSError, http.client.HTTPException):
            return 0, ""
        finally:
            connection.close()


class Platform:
    """Has topics and a database of its own, unless `environment` names them.

    As a context manager, it kills its replicas at the end.
    """

    def __init__(
        self,
        folder: Path,
        kafka_address: str,
        mongo_url: str,
        environment: Mapping[str, str] | None = None,
    ) -> None:
        name = f"aia-{uuid.uuid4().hex[:12]}"
        self.environment = {
            "AIA_KAFKA_BOOTSTRAP_SERVERS": kafka_address,
            "AIA_MONGO_URL": mongo_url,
            "AIA_TOPIC_PREFIX": name,
            "AIA_MONGO_DATABASE": name,
            **(environment or {}),
        }
        given = {key.removeprefix("AIA_").lower(): v for key, v in self.environment.items()}
        known = PlatformSettings.model_fields
        self.settings = read_settings(**{key: v for key, v in given.items() if key in known})
        self.replicas: list[Replica] = []
        self._folder = folder

    def set_up(self) -> None:
        asyncio.run(set_up(self.settings))

    def start(self, service: str, *, wait: bool = True, port: int | None = None) -> Replica:
        log = self._folder / f"{service}-{len(self.replicas)}.log"
        replica = Replica(service, port or free_ports(1)[0], log, self.environment)
        self.replicas.append(replica)
        replica.start()
        if wait:
            replica.wait_until_ready()
        return replica

    def start_all(self, *services: str) -> list[Replica]:
        """By default, one of each of the five."""
        names = services or SERVICES
        ports = zip(names, free_ports(len(names)), strict=True)
        started = [self.start(name, wait=False, port=port) for name, port in ports]
        for replica in started:
            replica.wait_until_ready()
        return started

    def running(self, service: str) -> list[Replica]:
        return [each for each in self.replicas if each.name == service and each.running]

    def delete_data(self) -> None:
        async def delete() -> None:
            async with open_store(self.settings) as store, open_bus(self.settings) as bus:
                await store.drop()
                await bus.delete_topics()

        asyncio.run(delete())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for replica in self.replicas:
            replica.kill()
