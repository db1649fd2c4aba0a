"""The Helm chart as Helm renders it, and as a real API server judges it."""

import json

import pytest
import yaml

from deploy_checks.packaged.chart import CHART, FULL, by_component, helm, pods, render
from deploy_checks.packaged.cluster import restricted_cluster
from deploy_checks.packaged.commands import PROJECT, ROOT, Refused
from deploy_checks.packaged.settings import unread
from tools.platform import SERVICES

SERVING = {*SERVICES, "gateway"}
ALWAYS = {"ConfigMap", "Deployment", "Job", "NetworkPolicy", "PodDisruptionBudget", "Service"}
OPTIONAL = {"Ingress", "PrometheusRule", "ScaledObject", "ServiceMonitor"}
both = pytest.mark.parametrize("values", [(), FULL], ids=["default", "full"])


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with restricted_cluster(tmp_path_factory.mktemp("cluster")) as started:
        yield started


def as_pod(name, template):
    metadata = template["metadata"] | {"name": name}
    return {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": template["spec"]}


def ports(rules):
    return {port["port"] for rule in rules for port in rule["ports"]}


@pytest.mark.parametrize(("values", "kinds"), [((), ALWAYS), (FULL, ALWAYS | OPTIONAL)])
def test_it_lints_and_renders(values, kinds):
    helm("lint", "--strict", CHART, *values)
    assert {manifest["kind"] for manifest in render(*values)} == kinds


def test_it_has_the_product_s_version():
    chart = yaml.safe_load((CHART / "Chart.yaml").read_text())
    assert chart["version"] == chart["appVersion"] == PROJECT["version"]


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ("kafka.bootstrapServer=kafka:9092", "bootstrapServer"),
        ("kafka.bootstrapServers=kafka", "bootstrapServers"),
        ("kafka.sasl.mechanism=PLAIN", "existingSecret"),
        ("kafka.tls.caSecret=ca", "caSecret"),
        ("services.judge.replicas=2", "judge"),
        ("services.reporter.env.AIA_PORT=1", "the chart sets AIA_PORT"),
        ("config.monitor.demo.concurrency=1", "monitor"),
        ("ingress.enabled=true", "host"),
        ("autoscaling.enabled=true", "prometheusUrl"),
        ("autoscaling.enabled=true,autoscaling.prometheusUrl=http://p", "serviceMonitor.enabled"),
    ],
)
def test_bad_values_are_refused_by_name(setting, cause):
    with pytest.raises(Refused, match=cause):
        render("--set", setting)


def test_it_does_not_scale_beyond_the_partitions():
    with pytest.raises(Refused, match=r"above kafka\.partitions"):
        render(*FULL, "--set", "autoscaling.maxReplicas=5")


@pytest.mark.parametrize(
    ("release", "values"),
    [
        ("aia", ()),
        ("aia", FULL),
        ("a" * 53, (*FULL, "--set", f"pods.runAs=null,image.digest=sha256:{'0' * 64}")),
    ],
    ids=["default", "full", "edges"],
)
def test_the_api_server_accepts_it_and_its_pods_as_restricted(cluster, release, values):
    manifests = render(*values, release=release)
    manifests += [as_pod(name, template) for name, template in pods(manifests).items()]
    assert len(set(cluster.dry_run(manifests))) == len(manifests)


def test_the_api_server_refuses_what_is_not_restricted(cluster):
    deployment = by_component(render(), "Deployment")["gateway"]
    template = deployment["spec"]["template"]
    del template["spec"]["containers"][0]["securityContext"]["capabilities"]
    with pytest.raises(Refused, match='forbidden: violates PodSecurity "restricted'):
        cluster.dry_run([as_pod("gateway", template)])
    with pytest.raises(Refused, match='would violate PodSecurity "restricted'):
        cluster.dry_run([deployment])


@pytest.mark.parametrize(
    ("kind", "field"),
    [
        ("Deployment", "readinessProbe"),
        ("ServiceMonitor", "relabelings"),
        ("PrometheusRule", "annotations"),
        ("ScaledObject", "maxReplicaCount"),
    ],
)
def test_the_api_server_refuses_a_misspelt_field(cluster, kind, field):
    manifest, *_ = by_component(render(*FULL), kind).values()
    with pytest.raises(Refused, match=f"unknown field.*{field}x"):
        cluster.dry_run([json.loads(json.dumps(manifest).replace(f'"{field}"', f'"{field}x"'))])


def test_it_installs_upgrades_with_a_new_job_and_uninstalls(cluster):
    def jobs():
        return cluster.kubectl("get", "jobs", "-o", "name").split()

    there = ("--kubeconfig", cluster.config)
    assert "port-forward service/live-aia-gateway" in helm("install", "live", CHART, *there)
    (first,) = jobs()
    helm("upgrade", "live", CHART, *FULL, *there)
    (second,) = jobs()
    assert second != first
    helm("uninstall", "live", *there)
    assert jobs() == []


@both
def test_each_selector_finds_its_own_pods_only(values):
    manifests = render(*values)
    labels = {name: pod["metadata"]["labels"] for name, pod in pods(manifests).items()}
    for kind in ("Service", "PodDisruptionBudget", "NetworkPolicy"):
        found = by_component(manifests, kind)
        assert set(found) == (set(labels) if kind == "NetworkPolicy" else SERVING)
        for name, manifest in found.items():
            selector = manifest["spec"].get("selector") or manifest["spec"]["podSelector"]
            wanted = selector.get("matchLabels", selector).items()
            assert [pod for pod in labels if wanted <= labels[pod].items()] == [name]


@both
def test_pods_get_only_variables_that_they_read_and_time_to_drain(values):
    for name, pod in pods(render(*values)).items():
        (container,) = pod["spec"]["containers"]
        variables = {each["name"]: each.get("value") for each in container["env"]}
        assert not unread(name, variables)
        assert pod["spec"]["enableServiceLinks"] is False
        assert container["resources"]["limits"]["memory"]
        if name in SERVICES:
            drain = int(variables["AIA_DRAIN_SECONDS"])
            assert pod["spec"]["terminationGracePeriodSeconds"] >= drain + 15


def test_network_policies_open_what_each_pod_needs():
    policies = {name: p["spec"] for name, p in by_component(render(*FULL), "NetworkPolicy").items()}
    store, bus, callers = {53, 27017}, {53, 27017, 9094}, {53, 27017, 9094, 443}
    assert {name: ports(policy["egress"]) for name, policy in policies.items()} == {
        **dict.fromkeys(SERVICES, callers),
        "gateway": store,
        "interpreter": bus,
        "setup": bus,
    }
    for name, pod in pods(render(*FULL)).items():
        listening = {
            port["containerPort"] for port in pod["spec"]["containers"][0].get("ports", ())
        }
        assert ports(policies[name].get("ingress", ())) == listening


def test_an_empty_list_of_peers_admits_nobody():
    nobody = 'networkPolicy={"gatewayFrom": [], "metricsFrom": []}'
    policies = by_component(render("--set-json", nobody), "NetworkPolicy").values()
    assert [policy["spec"].get("ingress") for policy in policies] == [None] * 7


def test_a_new_config_restarts_the_gateway_alone():
    before, after = pods(render()), pods(render("--set", "config.limits.items=10"))
    assert [name for name in before if before[name] != after[name]] == ["gateway"]


def test_keda_alone_sets_the_replicas_of_what_it_scales():
    manifests = render(*FULL)
    deployments = by_component(manifests, "Deployment").values()
    free = {each["metadata"]["name"] for each in deployments if "replicas" not in each["spec"]}
    scalers = by_component(manifests, "ScaledObject").values()
    assert {each["spec"]["scaleTargetRef"]["name"] for each in scalers} == free
    assert len(free) == 3


def test_the_ingress_leads_to_every_route_but_those_without_a_token():
    (rule,) = by_component(render(*FULL), "Ingress")["gateway"]["spec"]["rules"]
    prefixes = tuple(each["path"] for each in rule["http"]["paths"])
    routes = json.loads((ROOT / "docs/reference/openapi.json").read_text())["paths"]
    hidden = {route for route in routes if not route.startswith(prefixes)}
    assert hidden == {"/healthz", "/readyz", "/metrics"}


def test_a_packaged_chart_has_the_alerts_and_dashboards_of_infra(tmp_path):
    helm("package", CHART, "--destination", tmp_path)
    manifests = render(*FULL, chart=next(tmp_path.glob("*.tgz")))
    rules = yaml.safe_load((ROOT / "infra/prometheus/alerts.yml").read_text())
    assert by_component(manifests, "PrometheusRule")["alerts"]["spec"] == rules
    assert by_component(manifests, "ConfigMap")["dashboards"]["data"] == {
        f"aia-{name}.json": (ROOT / f"infra/grafana/dashboards/{name}.json").read_text()
        for name in ("pipeline", "safety")
    }
