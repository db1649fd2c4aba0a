"""A Prometheus on loopback, with the scrape config and the alert rules of infra/."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import httpx
import yaml

from tools.platform import Replica
from tools.processes import LOOPBACK, Process, free_ports
from tools.programs import from_prometheus

INFRA = Path(__file__).resolve().parent.parent / "infra" / "prometheus"
CONFIG, RULES = INFRA / "prometheus.yml", INFRA / "alerts.yml"


class LocalPrometheus(Process):
    """Reads its targets from a file, where Compose's asks DNS. `interval` replaces the config's."""

    def __init__(self, folder: Path, port: int | None = None, interval: str | None = None) -> None:
        program = from_prometheus("prometheus")
        address = f"{LOOPBACK}:{port or free_ports(1)[0]}"
        self.url = f"http://{address}"
        self._client = httpx.Client(base_url=self.url, timeout=60, trust_env=False)
        self._targets = folder / "targets.json"
        config = yaml.safe_load(CONFIG.read_text())
        config["rule_files"] = [str(RULES)]
        if interval:
            config["global"] = {"scrape_interval": interval, "evaluation_interval": interval}
        (job,) = config["scrape_configs"]
        del job["dns_sd_configs"]
        job["file_sd_configs"] = [{"files": [str(self._targets)]}]
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "prometheus.yml").write_text(yaml.safe_dump(config))
        command = [
            str(program),
            f"--config.file={folder / 'prometheus.yml'}",
            f"--storage.tsdb.path={folder / 'data'}",
            f"--web.listen-address={address}",
        ]
        super().__init__("Prometheus", command, folder / "prometheus.log", self._answers)

    def watch(self, replicas: Iterable[Replica]) -> None:
        # Ports change with each start. Named by them, the last run's outage would fire for minutes.
        targets = [
            {
                "targets": [f"{LOOPBACK}:{each.port}"],
                "labels": {"__meta_dns_name": each.name, "instance": each.log.stem},
            }
            for each in replicas
        ]
        self._targets.write_text(json.dumps(targets, indent=2))

    def ask(self, path: str, **parameters: str | float) -> Any:
        """The `data` of an answer under /api/v1/."""
        answer = self._client.get(f"/api/v1/{path}", params=parameters)
        if answer.is_error:
            raise ValueError(f"Prometheus refused {parameters}: {answer.text}")
        return answer.json()["data"]

    def _answers(self) -> bool:
        try:
            return self._client.get("/-/ready").is_success
        except httpx.TransportError:
            return False
