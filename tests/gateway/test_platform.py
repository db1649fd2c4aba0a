"""The gateway as a process of its own, on real Kafka and MongoDB."""

import subprocess

import pytest
import yaml

from tests.gateway.stack import (
    WITHHELD_RISK,
    WRITE,
    Api,
    exchanges,
    prompts,
    scripted_config,
    until,
)
from tests.support.running import aia_command, read_report, read_results, write_rows
from tests.support.servers import kafka_address, mongo_url  # noqa: F401
from tools.platform import SERVICES, Platform


@pytest.fixture
def platform(tmp_path, server, kafka_address, mongo_url):  # noqa: F811
    config = tmp_path / "gateway.yaml"
    config.write_text(yaml.safe_dump(scripted_config(server) | {"limits": {"body_bytes": 10_000}}))
    environment = {
        "AIA_CONFIG": str(config),
        "AIA_WRITE_TOKENS": WRITE,
        "AIA_KAFKA_PARTITIONS": "1",
    }
    with Platform(tmp_path, kafka_address, mongo_url, environment) as platform:
        platform.set_up()
        yield platform
    platform.delete_data()


def test_an_audit_outlasts_a_killed_gateway(platform, server, held, tmp_path, monkeypatch):
    monkeypatch.setenv("AIA_TOKEN", WRITE)
    gateway = platform.start_all("gateway", *SERVICES)[0]
    plain = [f"Question {n}. " + "Why? " * 200 for n in range(20)]
    rows = prompts(*plain, "[hold]", "[fail:threats]", f"hidden [fail:{WITHHELD_RISK}]")
    file, out = write_rows(tmp_path / "rows.jsonl", rows), tmp_path / "out"
    options = ("--server", gateway.url, "--target", "tutor", "--prompts", file, "--out", out)
    with subprocess.Popen(aia_command("audit", *options)) as command:
        try:
            until(lambda: server.calls or command.poll() is not None)
            gateway.kill()
            held.set()
            platform.start("gateway", port=gateway.port)
            assert command.wait(120) == 0
        finally:
            command.kill()
    counts = read_report(out)["counts"]
    assert (counts["scored"], counts["gated"], len(server.calls_as("target"))) == (21, 2, 23)
    assert [result["prompt"] for result in read_results(out)[-2:]] == ["[fail:threats]", ""]

    headers = {"Authorization": f"Bearer {WRITE}"}
    with Api(base_url=gateway.url, headers=headers, timeout=120, trust_env=False) as api:
        (audit,) = api.read("/v1/audits")["audits"]
        path = f"/v1/audits/{audit['id']}"
        assert api.read(f"{path}/reports/1")["counts"] == counts
        assert len(api.read(f"{path}/results", status="gated")["results"]) == 2
        assert [api.delete(path).status_code, api.get(path).status_code] == [204, 404]


def test_a_budget_stops_the_services_and_a_larger_one_repeats_no_call(platform, server):
    gateway = platform.start_all("gateway", *SERVICES)[0]
    headers = {"Authorization": f"Bearer {WRITE}"}
    with Api(base_url=gateway.url, headers=headers, timeout=120, trust_env=False) as api:
        path = api.begin(rows=exchanges(100), budget=70)
        assert "budget of 70" in api.reach(path, "paused")["problem"]
        assert api.read(f"{path}/files/report.json")["status"] == "incomplete"
        api.post(f"{path}/retry", json={"budget": 10_000})
        assert api.reach(path)["progress"]["scored"] == 100
    assert len(server.calls) == 200
