"""Real Kafka and MongoDB for tests, benchmarks and `make up`."""

import base64
import os
import shutil
import subprocess
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tools import installs
from tools.processes import LOOPBACK, Process, StartError, free_ports, listening

KAFKA_IMAGE = "confluentinc/cp-kafka:7.6.0"
MONGO_IMAGE = "mongo:8.0"

# The quick compiler alone starts sooner, and leaves more of a small machine to the services.
_JAVA = ["java", "-Xmx512m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"]


class LocalKafka(Process):
    """One broker in KRaft mode. `properties` add to its settings or replace them."""

    def __init__(
        self, folder: Path, port: int | None = None, properties: dict[str, str] | None = None
    ) -> None:
        spare, controller_port = free_ports(2)
        self.port = port or spare
        self.address = f"{LOOPBACK}:{self.port}"
        listeners = f"PLAINTEXT://{self.address},CONTROLLER://{LOOPBACK}:{controller_port}"
        settings = {
            "process.roles": "broker,controller",
            "node.id": "1",
            "controller.quorum.voters": f"1@{LOOPBACK}:{controller_port}",
            "listeners": listeners,
            "advertised.listeners": listeners,
            "controller.listener.names": "CONTROLLER",
            "inter.broker.listener.name": "PLAINTEXT",
            "listener.security.protocol.map": "CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT",
            "log.dirs": str(folder / "data"),
            "auto.create.topics.enable": "false",
            "offsets.topic.replication.factor": "1",
            "offsets.topic.num.partitions": "2",
            "group.initial.rebalance.delay.ms": "0",
            "group.min.session.timeout.ms": "1000",
            # After a crash the broker cannot register again until its old session has ended.
            "broker.session.timeout.ms": "4000",
            "broker.heartbeat.interval.ms": "500",
            "log.index.size.max.bytes": "65536",
        }
        for name, value in (properties or {}).items():
            joins = name.endswith(("listeners", "protocol.map")) and name in settings
            settings[name] = f"{settings[name]},{value}" if joins else value
        folder.mkdir(parents=True, exist_ok=True)
        config = folder / "server.properties"
        config.write_text("".join(f"{name}={value}\n" for name, value in settings.items()))
        java = [*_JAVA, "-cp", installs.kafka_classpath()]
        if not (folder / "data" / "meta.properties").exists():
            _format_storage(java, config)
        self._log_start = 0
        command = [*java, "kafka.Kafka", str(config)]
        super().__init__("Kafka", command, folder / "kafka.log", self._started)

    def start(self) -> None:
        self._log_start = self.log.stat().st_size if self.log.exists() else 0
        super().start()

    def _started(self) -> bool:
        # The port accepts connections well before the broker serves them.
        with self.log.open("rb") as log:
            log.seek(self._log_start)
            return b"Kafka Server started" in log.read()


def _format_storage(java: list[str], config: Path) -> None:
    cluster = base64.urlsafe_b64encode(uuid.uuid4().bytes).decode().rstrip("=")
    tool = ["kafka.tools.StorageTool", "format", f"--cluster-id={cluster}", "-c", str(config)]
    done = subprocess.run([*java, *tool], capture_output=True, text=True, check=False)
    if done.returncode:
        raise StartError(f"Kafka could not format its storage:\n{done.stdout}{done.stderr}")


class LocalMongo(Process):
    def __init__(
        self, folder: Path, port: int | None = None, replica_set: str | None = None
    ) -> None:
        self.port = port or free_ports(1)[0]
        self.url = f"mongodb://{LOOPBACK}:{self.port}"
        (folder / "data").mkdir(parents=True, exist_ok=True)
        command: list[str | Path] = [installs.mongod(), "--dbpath", folder / "data"]
        command += ["--bind_ip", LOOPBACK, "--port", str(self.port), "--nounixsocket", "--quiet"]
        command += ["--wiredTigerCacheSizeGB", "1"]
        command += ["--replSet", replica_set] if replica_set else []
        super().__init__("MongoDB", command, folder / "mongod.log", lambda: listening(self.port))


@contextmanager
def kafka() -> Iterator[str]:
    """The address in AIA_TEST_KAFKA, else a container's, else a local process's."""
    if address := os.environ.get("AIA_TEST_KAFKA"):
        yield address
    elif _docker_runs():
        from testcontainers.community.kafka import KafkaContainer

        with KafkaContainer(KAFKA_IMAGE).with_kraft() as container:
            yield container.get_bootstrap_server()
    else:
        with tempfile.TemporaryDirectory(prefix="aia-kafka-") as folder:
            server = LocalKafka(Path(folder))
            with running(server):
                yield server.address


@contextmanager
def mongo() -> Iterator[str]:
    """The URL in AIA_TEST_MONGO, else a container's, else a local process's."""
    if url := os.environ.get("AIA_TEST_MONGO"):
        yield url
    elif _docker_runs():
        from testcontainers.community.mongodb import MongoDbContainer

        with MongoDbContainer(MONGO_IMAGE) as container:
            yield container.get_connection_url()
    else:
        with tempfile.TemporaryDirectory(prefix="aia-mongo-") as folder:
            server = LocalMongo(Path(folder))
            with running(server):
                yield server.url


@contextmanager
def running(*processes: Process) -> Iterator[None]:
    """For processes whose data is thrown away: they are killed at the end."""
    try:
        for process in processes:
            process.start()
        for process in processes:
            process.wait_until_ready()
        yield
    finally:
        for process in processes:
            process.kill()


def _docker_runs() -> bool:
    if os.environ.get("AIA_TEST_SERVERS") == "local" or not shutil.which("docker"):
        return False
    try:
        asked = subprocess.run(["docker", "info"], capture_output=True, timeout=20, check=False)
    except subprocess.TimeoutExpired:
        return False
    return asked.returncode == 0
