"""The chart's pods as local processes, with full values: Kafka with TLS, a client certificate and a
login, and a MongoDB user who may only read and write one database.
"""

import json
import secrets
import signal
from types import SimpleNamespace

import httpx
import pytest
import yaml

from aia_shared.framework import framework_folder
from deploy_checks.packaged import work
from deploy_checks.packaged.chart import (
    FULL,
    NAMESPACE,
    Kubelet,
    by_component,
    port_named,
    probe,
    render,
)
from deploy_checks.packaged.commands import run
from deploy_checks.packaged.containers import loopback_addresses
from deploy_checks.packaged.image import built
from deploy_checks.packaged.mongo import PORT, GuardedMongo
from tests.support.scripted import ScriptedServer
from tests.support.servers import skip_if_unavailable
from tools.platform import SERVICES
from tools.processes import LOOPBACK, Process, free_ports, listening
from tools.programs import from_prometheus
from tools.servers import LocalKafka, running

pytestmark = pytest.mark.timeout(900)

SERVING = (*SERVICES, "gateway")
PROBES = ("startup", "liveness", "readiness")
PASSWORD, WRITE_TOKEN, READ_TOKEN, MONITOR_KEY = (secrets.token_hex(16) for _ in range(4))


def guarded_kafka(folder, address):
    """The broker, and the Secrets that let a client in."""
    key, cert, both = (folder / name for name in ("key.pem", "cert.pem", "both.pem"))
    subject = ["-subj", "/CN=kafka", "-addext", f"subjectAltName=IP:{address}"]
    run(
        "openssl",
        "req",
        "-x509",
        "-newkey",
        "rsa:2048",
        "-nodes",
        *subject,
        "-keyout",
        key,
        "-out",
        cert,
    )
    both.write_text(key.read_text() + cert.read_text())
    module = "org.apache.kafka.common.security.plain.PlainLoginModule"
    properties = {
        "listeners": f"GUARDED://{address}:9094",
        "advertised.listeners": f"GUARDED://{address}:9094",
        "listener.security.protocol.map": "GUARDED:SASL_SSL",
        "sasl.enabled.mechanisms": "PLAIN",
        "listener.name.guarded.plain.sasl.jaas.config": f'{module} required user_aia="{PASSWORD}";',
        "listener.name.guarded.ssl.client.auth": "required",
        "ssl.keystore.type": "PEM",
        "ssl.keystore.location": both,
        "ssl.truststore.type": "PEM",
        "ssl.truststore.location": cert,
    }
    with skip_if_unavailable():
        broker = LocalKafka(folder, properties=properties)
    return broker, {
        "kafka-ca": {"ca.crt": cert.read_text()},
        "kafka-client": {"tls.crt": cert.read_text(), "tls.key": key.read_text()},
        "kafka-login": {"username": "aia", "password": PASSWORD},
    }


@pytest.fixture(scope="module")
def chatbot():
    scripted = ScriptedServer()
    yield scripted
    scripted.close()


@pytest.fixture(scope="module")
def release(tmp_path_factory, chatbot):
    image, folder = built(tmp_path_factory), tmp_path_factory.mktemp("release")
    addresses = loopback_addresses()
    kafka, objects = guarded_kafka(tmp_path_factory.mktemp("kafka"), addresses["kafka"])
    mongo = GuardedMongo(folder / "mongo", addresses["mongo"])
    mongo_url = f"mongodb://aia:{PASSWORD}@{mongo.address}:{PORT}/?authSource=admin"
    objects |= {
        "aia-secrets": {
            "mongo-url": mongo_url,
            "write-tokens": WRITE_TOKEN,
            "read-tokens": READ_TOKEN,
            "monitor-key": MONITOR_KEY,
        },
        "tutor-key": {"TUTOR_KEY": "the-tutor-s-key"},
        "thresholds": {"panel.yaml": (framework_folder("caliber") / "thresholds.yaml").read_text()},
    }
    here = "kafka.bootstrapServers=kafka:9094,kafka.replicationFactor=1"
    manifests = render(*FULL, "--set", f"{here},config.targets.tutor.url={chatbot.url}")
    kubelet = Kubelet(manifests, objects, image, folder, addresses)
    pods = {name: kubelet.container(name) for name in SERVING}
    with running(kafka, mongo):
        mongo.create_root("root", PASSWORD)
        with mongo.client("root", PASSWORD) as client:
            roles = [{"role": "readWrite", "db": "audits"}]
            client.admin.command("createUser", "aia", pwd=PASSWORD, roles=roles)
        # As in a cluster, the services start before the job has made their topics.
        setup = kubelet.container("setup")
        try:
            for pod in pods.values():
                pod.start()
            work.until(lambda: "aia serve setup" in pods["reporter"].log.read_text())
            early = {kind: probe(pods["reporter"], f"{kind}Probe") for kind in PROBES}
            setup.run_to_end()
            for pod in pods.values():
                pod.wait_until_ready()
            yield SimpleNamespace(
                manifests=manifests, pods=pods, early=early, mongo_url=mongo_url, kafka=kafka
            )
        finally:
            for pod in pods.values():
                pod.kill()


def address_of(release, name):
    (port,) = by_component(release.manifests, "Service")[name]["spec"]["ports"]
    return f"{release.pods[name].address}:{port_named(release.pods[name], port['targetPort'])}"


def test_a_pod_that_waits_for_the_job_is_alive_and_not_ready(release):
    assert release.early == {"startup": 200, "liveness": 200, "readiness": 503}


@pytest.mark.parametrize("name", SERVING)
def test_every_probe_passes_on_a_port_that_the_image_exposes(release, name, tmp_path_factory):
    pod = release.pods[name]
    assert [probe(pod, f"{kind}Probe") for kind in ("startup", "liveness")] == [200, 200]
    # A pod is rightly not ready while one of its consumers joins a group.
    work.until(lambda: probe(pod, "readinessProbe") == 200)
    assert port_named(pod, "http") in built(tmp_path_factory).ports


def test_the_job_makes_topics_as_the_values_say(release):
    partitions = (release.kafka.log.parent / "data").glob("*prompts*")
    assert {each.name for each in partitions} == {f"safety.prompts.v1-{n}" for n in range(4)}


def test_an_audit_and_a_monitor_work(release, chatbot, tmp_path):
    gateway = f"http://{address_of(release, 'gateway')}"
    assert httpx.get(f"{gateway}/v1/audits", timeout=60).status_code == 401
    assert httpx.get(f"{gateway}/v1/audits", auth=("", READ_TOKEN), timeout=60).status_code == 200
    options = ["--target", "tutor", "--framework", "ours", "--limit", "2"]
    statuses = work.audit(gateway, WRITE_TOKEN, tmp_path / "out", *options)
    assert len(statuses) == 2
    assert set(statuses) <= {"scored", "gated"}
    assert work.monitor(gateway, WRITE_TOKEN, "tutor") == "scored"


def test_the_default_gateway_needs_only_two_secrets(release, tmp_path, tmp_path_factory):
    objects = {"aia": {"mongo-url": release.mongo_url, "write-tokens": WRITE_TOKEN}}
    manifests, image = render("--set", "mongo.database=audits"), built(tmp_path_factory)
    gateway = Kubelet(manifests, objects, image, tmp_path, loopback_addresses()).container(
        "gateway"
    )
    with running(gateway):
        assert gateway.status(8080, "/v1/catalog", auth=("", WRITE_TOKEN)) == 200


def scrape_config(release):
    """The ServiceMonitor as a job, with the target labels that the Prometheus Operator gives."""
    spec = by_component(release.manifests, "ServiceMonitor")["metrics"]["spec"]
    (endpoint,) = spec["endpoints"]
    targets = []
    for name, service in by_component(release.manifests, "Service").items():
        metadata, (port,) = service["metadata"], service["spec"]["ports"]
        assert spec["selector"]["matchLabels"].items() <= metadata["labels"].items()
        assert port["name"] == endpoint["port"]
        labels = {"job": metadata["name"], "service": metadata["name"], "endpoint": port["name"]}
        labels["namespace"] = NAMESPACE
        labels["__meta_kubernetes_service_label_app_kubernetes_io_component"] = name
        targets.append({"targets": [address_of(release, name)], "labels": labels})
    rules = json.dumps(endpoint["relabelings"])
    rules = rules.replace("targetLabel", "target_label").replace("sourceLabels", "source_labels")
    return {
        "job_name": "serviceMonitor",
        "scrape_interval": "1s",
        "metrics_path": endpoint["path"],
        "static_configs": targets,
        "relabel_configs": json.loads(rules),
    }


def test_the_service_monitor_gives_the_labels_of_compose_and_keda_s_query_answers(
    release, tmp_path
):
    (port,), config = free_ports(1), tmp_path / "prometheus.yml"
    config.write_text(yaml.safe_dump({"scrape_configs": [scrape_config(release)]}))
    with skip_if_unavailable():
        command = [from_prometheus("prometheus"), f"--config.file={config}"]
    command += [f"--storage.tsdb.path={tmp_path}/data", f"--web.listen-address={LOOPBACK}:{port}"]

    def query(text):
        url = f"http://{LOOPBACK}:{port}/api/v1/query"
        answer = httpx.get(url, params={"query": text}, timeout=60)
        return answer.json()["data"]["result"] if answer.is_success else []

    with running(Process("Prometheus", command, tmp_path / "log", lambda: listening(port))):
        work.until(lambda: query(f"count(up == 1) == {len(SERVING)}"))
        labels = [each["metric"] for each in query('up{job="aia", endpoint=""}')]
        assert sorted(each["service"] for each in labels) == sorted(SERVING)
        for scaler in by_component(release.manifests, "ScaledObject").values():
            (trigger,) = scaler["spec"]["triggers"]
            # KEDA takes exactly one series.
            assert len(work.until(lambda text=trigger["metadata"]["query"]: query(text))) == 1


def test_every_pod_ends_cleanly_on_sigterm(release):
    for pod in release.pods.values():
        pod.send(signal.SIGTERM)
    for pod in release.pods.values():
        pod.wait()
        assert pod.exit_code == 0, pod.log.read_text()
