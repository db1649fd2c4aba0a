"""Replays the Dockerfile in a folder. This machine's Python stands in for the base image."""

import json
import os
import re
import shlex
import shutil
import sys
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from string import Template

from docker.utils import exclude_paths

from deploy_checks.packaged.commands import ROOT, run

SYSTEM_PATH = "/usr/bin:/bin"


@dataclass
class Image:
    root: Path
    environment: dict = field(default_factory=lambda: {"PATH": SYSTEM_PATH})
    entrypoint: list = field(default_factory=list)
    command: list = field(default_factory=list)
    ports: list = field(default_factory=list)
    user: str = "root"
    workdir: str = "/"

    def path(self, inside):
        return self.root / os.path.normpath(os.path.join(self.workdir, inside)).lstrip("/")


def instructions():
    lines = (ROOT / "Dockerfile").read_text().replace("\\\n", "").splitlines()
    return [line.split(maxsplit=1) for line in lines if line and not line.startswith("#")]


def context_files(folder):
    lines = (ROOT / ".dockerignore").read_text().splitlines()
    kept = exclude_paths(str(folder), [line for line in lines if not line.startswith("#")])
    return sorted(name for name in kept if (folder / name).is_file())


def built(tmp_path_factory):
    """One build serves all checks of a run."""
    return _build(tmp_path_factory.getbasetemp() / "image")


@cache
def _build(folder):
    shutil.rmtree(folder, ignore_errors=True)
    # Both stages use one place, since a virtual environment cannot be moved.
    root, stages, stage = folder / "root", {}, None
    image = Image(root)
    for word, rest in instructions():
        match word, rest.split():
            case "FROM", [_, *alias]:
                if stage:
                    stages[stage] = root.rename(folder / stage)
                stage, image = alias[-1] if alias else None, Image(root)
                root.mkdir(parents=True)
            case "WORKDIR", [path]:
                image.workdir = path
                image.path(".").mkdir(parents=True, exist_ok=True)
            case "COPY", [".", target]:
                for name in context_files(ROOT):
                    (image.path(target) / name).parent.mkdir(parents=True, exist_ok=True)
                    shutil.copy(ROOT / name, image.path(target) / name)
            case "COPY", [origin, source, target] if origin.startswith("--from="):
                image.path(target).parent.mkdir(parents=True, exist_ok=True)
                (stages[origin.partition("=")[2]] / source.lstrip("/")).rename(image.path(target))
            case "RUN", _:
                _run_step(image, rest, folder)
            case "ENV", _:
                for name, value in (pair.split("=", 1) for pair in shlex.split(rest)):
                    image.environment[name] = Template(value).substitute(image.environment)
            case "USER", [user]:
                image.user = user
            case "EXPOSE", ports:
                image.ports = [int(port) for port in ports]
            case "ENTRYPOINT", _:
                image.entrypoint = json.loads(rest)
            case "CMD", _:
                image.command = json.loads(rest)
            case "LABEL", _:
                pass
            case _:
                raise NotImplementedError(f"The replay does not know: {word} {rest}")
    return image


def _run_step(image, step, folder):
    step = re.sub(r"(?<![\w/])/opt/", f"{image.root}/opt/", step)
    # The caller's variables say how to reach the registries. The encoder is downloaded anew.
    environment = os.environ | {
        "PATH": f"{Path(sys.executable).parent}:{SYSTEM_PATH}",
        "PYTHONPATH": "",
        "HF_HOME": str(folder / "hub"),
    }
    run("sh", "-c", step, cwd=image.path("."), env=environment)
