"""`docker compose up` as local processes, from the file as Compose itself reads it."""

import json
from contextlib import contextmanager
from pathlib import Path

from deploy_checks.packaged.commands import ROOT, program, run
from deploy_checks.packaged.containers import Container, Place, loopback_addresses
from deploy_checks.packaged.mongo import GuardedMongo
from tests.support.servers import skip_if_unavailable
from tools.installs import kafka_classpath
from tools.platform import SERVICES
from tools.processes import Process
from tools.servers import running

SERVING = (*SERVICES, "gateway")


def read_compose(file=ROOT / "docker-compose.yml"):
    # Without --no-env-resolution it would read the developer's own keys.
    options = ["--no-env-resolution", "--format", "json"]
    return json.loads(run(program("docker-compose"), "-f", file, "config", *options))


class Project:
    def __init__(self, compose, image, folder):
        self._services, self._image, self._folder = compose["services"], image, folder
        self._volumes = {name: folder / "volumes" / name for name in compose["volumes"]}
        for volume in self._volumes.values():
            volume.mkdir(parents=True)
        addresses = loopback_addresses()
        self.places = {
            name: Place(name, folder, addresses, self._mounts(service))
            for name, service in self._services.items()
        }
        ours = ("secrets", "setup", *SERVING)
        self.containers = {name: self._container(name) for name in ours}

    def _mounts(self, service):
        return {
            mount["target"]: self._volumes.get(mount["source"]) or Path(mount["source"])
            for mount in service["volumes"]
        }

    def _container(self, name):
        service = self._services[name]
        command = service["entrypoint"] + service["command"]
        container = Container(self.places[name], self._image, command, self._environment(name))
        if check := service.get("healthcheck"):
            assert check["test"][0] == "CMD"
            container.probe = lambda: container.succeeds(*check["test"][1:])
        return container

    def _environment(self, name):
        return self._services[name].get("environment", {})

    def read(self, name, path):
        """A file as that service sees it."""
        return Path(self.places[name].local(path)).read_text()

    @contextmanager
    def up(self):
        self.containers["secrets"].run_to_end()
        place, environment = self.places["mongo"], self._environment("mongo")
        data = Path(place.local("/data/db"))
        self.mongo = GuardedMongo(data, place.address, self._services["mongo"]["command"])
        with running(self._kafka(), self.mongo):
            password = self.read("mongo", environment["MONGO_INITDB_ROOT_PASSWORD_FILE"])
            self.mongo.create_root(environment["MONGO_INITDB_ROOT_USERNAME"], password)
            self.containers["setup"].run_to_end()
            with running(*(self.containers[name] for name in SERVING)):
                yield self

    def _kafka(self):
        """The image turns each variable KAFKA_A_B into the property a.b."""
        place, environment = self.places["kafka"], dict(self._environment("kafka"))
        heap = environment.pop("KAFKA_HEAP_OPTS").split()
        config = self._folder / "kafka.properties"
        config.write_text(
            "".join(
                f"{name.removeprefix('KAFKA_').lower().replace('_', '.')}={place.local(value)}\n"
                for name, value in environment.items()
            )
        )
        with skip_if_unavailable():
            java = ["java", *heap, "-XX:TieredStopAtLevel=1", "-cp", kafka_classpath()]
        run(
            *java, "kafka.tools.StorageTool", "format", "-t", "c2VydmVyLWZvci1jaGVjaw", "-c", config
        )

        def started():
            return "Kafka Server started" in place.log.read_text()

        return Process("Kafka", [*java, "kafka.Kafka", config], place.log, started)
