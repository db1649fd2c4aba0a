"""`python -m tools.stack up|down`: the whole platform as local processes, without Docker."""

import argparse
import json
import os
import secrets
import shlex
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

from aia_services.gateway.catalog import load_catalog
from aia_services.gateway.settings import read_settings, read_tokens
from aia_services.serving.variables import unknown_variables
from aia_shared.errors import AiaError
from tools.installs import CACHE, Unavailable
from tools.platform import SERVICES, Platform
from tools.processes import LOOPBACK, Process, StartError, free_ports, listening
from tools.prometheus import LocalPrometheus
from tools.servers import LocalKafka, LocalMongo

DEMO_CONFIG = Path(__file__).resolve().with_suffix(".yaml")
_PROMETHEUS_PORT = 9090


class Stack:
    def __init__(self, folder: Path) -> None:
        self._folder = folder.resolve()
        self._record = self._folder / "processes.json"
        self._started: list[Process] = []

    def up(self, gateway_port: int) -> None:
        if self._running():
            raise StartError("The platform is already up. Run `make down` first.")
        if listening(gateway_port):
            raise StartError(f"Port {gateway_port} is taken. Set AIA_PORT to another.")
        _check_settings()
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        try:
            self._start(gateway_port)
        except BaseException:
            for process in reversed(self._started):
                process.stop()
            self._record.unlink(missing_ok=True)
            raise

    def _start(self, gateway_port: int) -> None:
        print("Starting Kafka and MongoDB. The first run downloads them.", flush=True)
        kafka, mongo = LocalKafka(self._folder / "kafka"), LocalMongo(self._folder / "mongo")
        for server in (kafka, mongo):
            server.start()
            self._remember(server)
        for server in (kafka, mongo):
            server.wait_until_ready()
        names = {"AIA_TOPIC_PREFIX": "aia", "AIA_MONGO_DATABASE": "aia"}
        key = {"AIA_MONITOR_KEY": self._monitor_key()}
        config = _config()
        environment = names | key | {"AIA_CONFIG": str(config)}
        platform = Platform(self._folder / "logs", kafka.address, mongo.url, environment)
        platform.set_up()
        ports = dict(zip(SERVICES, free_ports(len(SERVICES)), strict=True))
        for service, port in (ports | {"gateway": gateway_port}).items():
            self._remember(platform.start(service, wait=False, port=port))
        for replica in platform.replicas:
            replica.wait_until_ready()
            print(f"{replica.name:<15} {replica.url}")
        self._watch(platform)
        shown = {name: value for name, value in platform.environment.items() if name not in key}
        exports = "".join(f"export {name}={shlex.quote(value)}\n" for name, value in shown.items())
        (self._folder / "env").write_text(exports)
        print(f"Logs and data are in {self._folder}.")
        print(f"For `aia dead-letters` or more replicas: . {self._folder / 'env'}")
        gateway = platform.replicas[-1].url
        print(f"Audit with: aia audit --server {gateway} --replies FILE")
        if config == DEMO_CONFIG:
            elsewhere = "" if gateway_port == 8080 else f" ARGS='--server {gateway}'"
            print(f"Feed the monitor `demo` with: make traffic{elsewhere}")

    def _watch(self, platform: Platform) -> None:
        port = None if listening(_PROMETHEUS_PORT) else _PROMETHEUS_PORT
        try:
            prometheus = LocalPrometheus(self._folder / "prometheus", port)
            prometheus.watch(platform.replicas)
            prometheus.start()
            self._remember(prometheus)
            prometheus.wait_until_ready()
        except (Unavailable, StartError) as reason:
            print(f"No Prometheus is running, so no alert will fire. {reason}")
        else:
            print(f"{prometheus.name:<15} {prometheus.url} (alerts: /api/v1/alerts)")

    def _monitor_key(self) -> str:
        """Kept with the data, since user ids must hash alike after a restart."""
        path = self._folder / "monitor.key"
        if not path.exists():
            path.touch(mode=0o600)
            path.write_text(secrets.token_hex(32))
        return os.environ.get("AIA_MONITOR_KEY") or path.read_text()

    def down(self) -> None:
        running = self._running()
        # The services first, since they drain into the servers.
        for names in ((*SERVICES, "gateway", "Prometheus"), ("Kafka", "MongoDB")):
            _end({pid: started for name, pid, started in running if name in names})
        self._record.unlink(missing_ok=True)
        print(f"Stopped {len(running)} processes.")

    def wipe(self) -> None:
        for name in ("kafka", "mongo", "prometheus", "logs"):
            shutil.rmtree(self._folder / name, ignore_errors=True)

    def _remember(self, process: Process) -> None:
        self._started.append(process)
        known = [(each.name, each.pid, _started_at(each.pid)) for each in self._started]
        self._record.write_text(json.dumps(known))

    def _running(self) -> list[tuple[str, int, str]]:
        known = json.loads(self._record.read_text()) if self._record.exists() else []
        return [(name, pid, at) for name, pid, at in known if at and _started_at(pid) == at]


def _config() -> Path:
    return Path(os.environ.get("AIA_CONFIG") or DEMO_CONFIG).resolve()


def _check_settings() -> None:
    """Says at once what the gateway would put in its log after the servers have started."""
    for name, nearest in unknown_variables().items():
        print(f"Warning: {name} is no setting. The nearest is {nearest}.")
    settings = read_settings(host=LOOPBACK)
    read_tokens(settings)
    if load_catalog(_config(), settings.model_dir).judge_is_implied:
        print(f"{_config()} names no `judges`, so the local screen judges everything.")


def _started_at(pid: int) -> str | None:
    """Tells our process from a later one with the same id. None once it has ended."""
    with suppress(OSError):
        # Where there is a /proc, its start time does not move with the clock.
        fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
        return None if fields[0] == "Z" else fields[19]
    if Path("/proc/self").exists():
        return None
    asked = ["ps", "-o", "state=,lstart=", "-p", str(pid)]
    said = subprocess.run(asked, capture_output=True, text=True, check=False).stdout.split()
    return " ".join(said[1:]) if said and not said[0].startswith("Z") else None


def _end(processes: dict[int, str]) -> None:
    def alive() -> list[int]:
        return [pid for pid, started in processes.items() if _started_at(pid) == started]

    for number in (signal.SIGTERM, signal.SIGKILL):
        for pid in alive():
            with suppress(ProcessLookupError):
                os.kill(pid, number)
        give_up_at = time.monotonic() + 45
        while alive() and time.monotonic() < give_up_at:
            time.sleep(0.1)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tools.stack", description=__doc__)
    parser.add_argument("command", choices=("up", "down"))
    parser.add_argument("--folder", type=Path, default=CACHE.parent / "stack", help="data and logs")
    parser.add_argument(
        "--port", type=int, default=os.environ.get("AIA_PORT") or "8080", help="of the gateway"
    )
    parser.add_argument("--wipe", action="store_true", help="with down: delete data and logs")
    arguments = parser.parse_args()
    if arguments.wipe and arguments.command == "up":
        parser.error("--wipe goes with down")
    stack = Stack(arguments.folder)
    try:
        if arguments.command == "up":
            stack.up(arguments.port)
        else:
            stack.down()
            if arguments.wipe:
                stack.wipe()
    except (AiaError, StartError, Unavailable) as error:
        sys.exit(f"Error: {error}")
    except BrokenPipeError:
        sys.exit("Error: The output was closed early, so the platform is down.")


if __name__ == "__main__":
    main()
