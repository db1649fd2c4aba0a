"""Renders the chart, and turns its pods into local processes."""

from functools import cache

import yaml

from deploy_checks.packaged.commands import ROOT, program, run
from deploy_checks.packaged.containers import Container, Place

CHART = ROOT / "helm" / "aia"
FULL = ("--values", ROOT / "helm" / "full-values.yaml")
NAMESPACE = "safety"


def helm(*arguments):
    return run(program("helm"), *arguments, "--namespace", NAMESPACE)


def render(*options, release="aia", chart=CHART):
    text = _template(release, chart, *options)
    return list(filter(None, yaml.load_all(text, yaml.CSafeLoader)))


@cache
def _template(*arguments):
    return helm("template", *arguments)


def by_component(manifests, *kinds):
    return {
        each["metadata"]["labels"]["app.kubernetes.io/component"]: each
        for each in manifests
        if each["kind"] in kinds
    }


def pods(manifests):
    workloads = by_component(manifests, "Deployment", "Job")
    return {name: workload["spec"]["template"] for name, workload in workloads.items()}


class Kubelet:
    """`objects` are the operator's own Secrets and ConfigMaps, by name."""

    def __init__(self, manifests, objects, image, folder, addresses):
        self._pods, self._image = pods(manifests), image
        self._folder, self._addresses = folder, addresses
        maps = by_component(manifests, "ConfigMap").values()
        self._objects = objects | {each["metadata"]["name"]: each["data"] for each in maps}

    def container(self, name):
        pod = self._pods[name]["spec"]
        (spec,) = pod["containers"]
        volumes = {volume["name"]: volume for volume in pod["volumes"]}
        mounts = {
            mount["mountPath"]: self._fill(name, volumes[mount["name"]])
            for mount in spec["volumeMounts"]
            if mount["mountPath"] != "/tmp"
        }
        place = Place(name, self._folder, self._addresses, mounts)
        command = spec.get("command", self._image.entrypoint) + spec["args"]
        plain = {each["name"]: each["value"] for each in spec["env"] if "value" in each}
        container = Container(place, self._image, command, plain, self._secrets(spec))
        container.spec = spec
        container.probe = lambda: probe(container, "readinessProbe") == 200
        return container

    def _secrets(self, spec):
        found = {}
        for source in spec.get("envFrom", ()):
            found |= self._objects[source["secretRef"]["name"]]
        for variable in spec["env"]:
            if wanted := variable.get("valueFrom", {}).get("secretKeyRef"):
                secret = self._objects[wanted["name"]]
                if wanted["key"] in secret or not wanted["optional"]:
                    found[variable["name"]] = secret[wanted["key"]]
        return found

    def _fill(self, pod, volume):
        source = volume.get("secret") or volume["configMap"]
        data = self._objects[source.get("secretName") or source["name"]]
        folder = self._folder / "volumes" / pod / volume["name"]
        folder.mkdir(parents=True)
        for item in source.get("items") or [{"key": key, "path": key} for key in data]:
            (folder / item["path"]).write_text(data[item["key"]])
        return folder


def port_named(container, name):
    return {port["name"]: port["containerPort"] for port in container.spec["ports"]}[name]


def probe(container, kind):
    request = container.spec[kind]["httpGet"]
    return container.status(port_named(container, request["port"]), request["path"])
