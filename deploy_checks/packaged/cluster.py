"""A real Kubernetes API server. With no controller and no node, nothing that it stores runs."""

import json
import secrets
from contextlib import contextmanager

import yaml

from deploy_checks.packaged.chart import NAMESPACE
from deploy_checks.packaged.commands import Refused, program, run
from tests.support.servers import skip_if_unavailable
from tools.processes import LOOPBACK, Process, free_ports, listening
from tools.programs import go_module
from tools.servers import running

_DEFINITIONS = {
    "github.com/kedacore/keda/v2@v2.17.2": ["config/crd/bases/keda.sh_scaledobjects.yaml"],
    "github.com/prometheus-operator/prometheus-operator@v0.85.0": [
        "example/prometheus-operator-crd/monitoring.coreos.com_prometheusrules.yaml",
        "example/prometheus-operator-crd/monitoring.coreos.com_servicemonitors.yaml",
    ],
}


class Cluster:
    def __init__(self, config):
        self.config = config

    def kubectl(self, *arguments, **options):
        own = ["--kubeconfig", self.config, "--cache-dir", self.config.parent / "cache"]
        return run(program("kubectl"), *own, "--namespace", NAMESPACE, *arguments, **options)

    def dry_run(self, manifests):
        """Names what was accepted. Pod Security only warns about a workload, so warnings fail."""
        strictly = ["--dry-run=server", "--validate=strict", "--warnings-as-errors"]
        text = yaml.safe_dump_all(manifests)
        return self.kubectl("create", *strictly, "-o", "name", "-f", "-", input=text).split()

    def ready(self):
        try:
            return self.kubectl("get", "--raw", "/readyz") == "ok"
        except Refused:
            return False


@contextmanager
def restricted_cluster(folder):
    with skip_if_unavailable():
        crds = [go_module(name) / file for name, files in _DEFINITIONS.items() for file in files]
    port, etcd_port, peer_port = free_ports(3)
    cluster = Cluster(_write_credentials(folder, port))
    etcd = [program("etcd"), f"--data-dir={folder}/etcd"]
    etcd += [
        f"--{kind}-client-urls=http://{LOOPBACK}:{etcd_port}" for kind in ("listen", "advertise")
    ]
    etcd += [f"--listen-peer-urls=http://{LOOPBACK}:{peer_port}"]
    api = [
        program("kube-apiserver"),
        f"--etcd-servers=http://{LOOPBACK}:{etcd_port}",
        f"--bind-address={LOOPBACK}",
        f"--advertise-address={LOOPBACK}",
        "--endpoint-reconciler-type=none",
        f"--secure-port={port}",
        f"--cert-dir={folder}",
        f"--token-auth-file={folder}/tokens.csv",
        "--authorization-mode=RBAC",
        "--service-account-issuer=aia",
        f"--service-account-key-file={folder}/accounts.key",
        f"--service-account-signing-key-file={folder}/accounts.key",
        "--service-cluster-ip-range=10.0.0.0/24",
    ]

    def serving():
        return listening(port) and cluster.ready()

    with running(
        Process("etcd", etcd, folder / "etcd.log", lambda: listening(etcd_port)),
        Process("kube-apiserver", api, folder / "api.log", serving),
    ):
        cluster.kubectl("create", *(f"--filename={file}" for file in crds))
        cluster.kubectl("create", "namespace", NAMESPACE)
        levels = [f"pod-security.kubernetes.io/{mode}=restricted" for mode in ("enforce", "warn")]
        cluster.kubectl("label", "namespace", NAMESPACE, *levels)
        cluster.kubectl("create", "serviceaccount", "default")
        cluster.kubectl("wait", "--for=condition=Established", "crd", "--all", "--timeout=120s")
        yield cluster


def _write_credentials(folder, port):
    token = secrets.token_hex(16)
    (folder / "tokens.csv").write_text(f"{token},admin,admin,system:masters\n")
    run("openssl", "genrsa", "-out", folder / "accounts.key", "2048")
    server = {
        "server": f"https://{LOOPBACK}:{port}",
        "certificate-authority": str(folder / "apiserver.crt"),
    }
    config = folder / "kubeconfig"
    config.touch(mode=0o600)
    config.write_text(
        json.dumps(
            {
                "apiVersion": "v1",
                "kind": "Config",
                "clusters": [{"name": "local", "cluster": server}],
                "users": [{"name": "admin", "user": {"token": token}}],
                "contexts": [{"name": "local", "context": {"cluster": "local", "user": "admin"}}],
                "current-context": "local",
            }
        )
    )
    return config
