"""docker-compose.yml: as Compose reads it, and with its services running as local processes."""

import re
import signal
from pathlib import Path
from urllib.parse import urlsplit

import pytest
import yaml
from pymongo.errors import OperationFailure

from aia_services.serving import PlatformSettings
from deploy_checks.packaged import work
from deploy_checks.packaged.commands import PROJECT, ROOT, Refused
from deploy_checks.packaged.compose import SERVING, Project, read_compose
from deploy_checks.packaged.image import built
from deploy_checks.packaged.settings import unread
from tools.stack import DEMO_CONFIG

pytestmark = pytest.mark.timeout(900)

STEPS = ("secrets", "setup")


@pytest.fixture(scope="module")
def compose():
    return read_compose()


@pytest.fixture(scope="module")
def services(compose):
    return compose["services"]


@pytest.fixture(scope="module")
def project(compose, tmp_path_factory):
    with Project(compose, built(tmp_path_factory), tmp_path_factory.mktemp("compose")).up() as up:
        yield up


@pytest.fixture
def gateway(project, services):
    (port,) = services["gateway"]["ports"]
    return f"http://{project.containers['gateway'].address}:{port['target']}"


def mounted(service, path):
    """The file of this repository that the service sees at the path."""
    (found,) = (
        Path(mount["source"], Path(path).relative_to(mount["target"]))
        for mount in service["volumes"]
        if mount["type"] == "bind" and Path(path).is_relative_to(mount["target"])
    )
    return found


def scraped(services):
    config = mounted(services["prometheus"], "/etc/prometheus/prometheus.yml")
    (job,) = yaml.safe_load(config.read_text())["scrape_configs"]
    return {name: each["port"] for each in job["dns_sd_configs"] for name in each["names"]}


def waits_for(services, name):
    direct = services[name].get("depends_on", {})
    return set(direct).union(*(waits_for(services, each) for each in direct))


def test_compose_refuses_a_misspelt_key(tmp_path):
    text = (ROOT / "docker-compose.yml").read_text().replace("cap_drop", "cap_dorp")
    (tmp_path / "compose.yml").write_text(text)
    with pytest.raises(Refused, match="cap_dorp"):
        read_compose(tmp_path / "compose.yml")


def test_images_are_pinned_and_ours_is_built_here(services):
    assert set(services) == {*STEPS, *SERVING, "kafka", "mongo", "prometheus", "grafana"}
    for service in services.values():
        assert re.fullmatch(r"[\w/-]+:v?\d+\.\d+\.\d+", service["image"])
    ours = {services[name]["image"] for name in (*STEPS, *SERVING)}
    assert ours == {f"aia-safety-builder:{PROJECT['version']}"}
    build = services["secrets"]["build"]
    assert Path(build["context"], build["dockerfile"]) == ROOT / "Dockerfile"


def test_only_three_ports_are_published_and_on_loopback(compose, services):
    hosts = {
        name: [p["host_ip"] for p in s["ports"]] for name, s in services.items() if "ports" in s
    }
    assert hosts == {name: ["127.0.0.1"] for name in ("gateway", "prometheus", "grafana")}
    inside = {name for name, service in services.items() if "data" in service.get("networks", ())}
    assert inside == {"kafka", "mongo", "setup", *SERVING}
    assert compose["networks"]["data"]["internal"]
    assert set(services["kafka"]["networks"]) == set(services["mongo"]["networks"]) == {"data"}


def test_everything_starts_in_order_and_is_checked(services):
    for name in SERVING:
        assert waits_for(services, name) == {"kafka", "mongo", *STEPS}
    assert waits_for(services, "grafana") == {"secrets"}
    assert {name for name in services if "healthcheck" not in services[name]} == set(STEPS)


def test_the_services_are_confined_and_have_time_to_drain(services):
    drain = PlatformSettings.model_fields["drain_seconds"].default
    for service in (services[name] for name in SERVING):
        assert "user" not in service
        assert (service["read_only"], service["cap_drop"]) == (True, ["ALL"])
        assert all(mount["read_only"] for mount in service["volumes"])
        assert int(service["stop_grace_period"].removesuffix("s")) >= drain + 15


def test_no_secret_is_written_in_the_file(services):
    variables = {name for service in services.values() for name in service.get("environment", ())}
    secret = {name for name in variables if re.search("PASSWORD|TOKEN|KEY|MONGO_URL", name)}
    assert secret == {"MONGO_INITDB_ROOT_PASSWORD_FILE", "GF_SECURITY_ADMIN_PASSWORD__FILE"}


def test_prometheus_and_grafana_find_their_files(services):
    prometheus, grafana = services["prometheus"], services["grafana"]
    config = yaml.safe_load(mounted(prometheus, "/etc/prometheus/prometheus.yml").read_text())
    rules = [mounted(prometheus, path) for path in config["rule_files"]]
    assert rules == [ROOT / "infra/prometheus/alerts.yml"]
    assert set(scraped(services)) == set(SERVING)
    for name in (*SERVING, "grafana"):
        assert set(services[name]["networks"]) & set(prometheus["networks"])

    def provisioned(kind):
        (file,) = mounted(grafana, f"/etc/grafana/provisioning/{kind}").glob("*.yml")
        return yaml.safe_load(file.read_text())

    (source,) = provisioned("datasources")["datasources"]
    url = urlsplit(source["url"])
    assert (url.hostname, url.port) == ("prometheus", prometheus["ports"][0]["target"])
    (provider,) = provisioned("dashboards")["providers"]
    dashboards = mounted(grafana, provider["options"]["path"]).iterdir()
    assert {file.name for file in dashboards} == {"pipeline.json", "safety.json"}


def test_the_demo_monitor_is_that_of_make_up(services):
    config = mounted(services["gateway"], services["gateway"]["environment"]["AIA_CONFIG"])
    ours, theirs = (yaml.safe_load(file.read_text()) for file in (config, DEMO_CONFIG))
    assert ours["monitors"]["demo"] == theirs["monitors"]["demo"]


def test_secrets_are_kept_and_differ_between_installations(compose, project, tmp_path_factory):
    def generated(project):
        project.containers["secrets"].run_to_end()
        return {file.read_text() for file in project.places["secrets"].root.glob("secrets/*/*")}

    other = Project(compose, built(tmp_path_factory), tmp_path_factory.mktemp("other"))
    first = generated(other)
    assert len(first) == 6
    assert generated(other) == first
    assert not first & generated(project)
    assert not any(secret in other.containers["secrets"].log.read_text() for secret in first)
    password = compose["services"]["grafana"]["environment"]["GF_SECURITY_ADMIN_PASSWORD__FILE"]
    assert other.read("grafana", password) in first


@pytest.mark.parametrize("name", ["setup", *SERVING])
def test_a_service_gets_only_variables_that_it_reads(project, services, name):
    secrets = {file.name for file in project.places[name].root.glob("secrets/*/AIA_*")}
    assert not unread(name, {*secrets, *services[name]["environment"]})
    assert ("AIA_WRITE_TOKENS" in secrets) == (name == "gateway")
    assert ("AIA_MONITOR_KEY" in secrets) == (name in ("gateway", "collector"))


def test_every_target_of_prometheus_has_metrics(project, services):
    statuses = {
        n: project.containers[n].status(p, "/metrics") for n, p in scraped(services).items()
    }
    assert statuses == dict.fromkeys(SERVING, 200)


def test_mongo_and_the_gateway_refuse_strangers(project, services):
    with project.mongo.client() as client, pytest.raises(OperationFailure, match="authentication"):
        client.aia.audits.find_one()
    gateway, port = project.containers["gateway"], services["gateway"]["ports"][0]["target"]
    assert gateway.status(port, "/v1/audits") == 401
    token = project.read("gateway", "/secrets/tokens/AIA_READ_TOKENS")
    assert gateway.status(port, "/v1/audits", auth=("", token)) == 200


def test_an_audit_and_the_demo_monitor_work_with_no_key(project, gateway, tmp_path):
    token = project.read("gateway", "/secrets/tokens/AIA_WRITE_TOKENS")
    replies = tmp_path / "replies.csv"
    replies.write_text("prompt,response\n{prompt},{response}\n".format(**work.EXCHANGE))
    assert work.audit(gateway, token, tmp_path / "out", "--replies", replies) == ["scored"]
    assert work.monitor(gateway, token, "demo") == "scored"


def test_dead_letters_can_be_listed_through_the_entrypoint_and_there_are_none(project, services):
    command = [*services["setup"]["entrypoint"], "dead-letters", "list"]
    assert project.containers["setup"].execute(*command) == ""


def test_sigterm_reaches_each_service_and_its_health_check_then_fails(project):
    containers = [project.containers[name] for name in SERVING]
    for container in containers:
        assert container.probe()
        container.send(signal.SIGTERM)
    for container in containers:
        container.wait()
        assert (container.exit_code, container.probe()) == (0, False), container.log.read_text()
