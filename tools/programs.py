"""Finds or installs the programs that watch and check a deployment, under .cache/programs/."""

import json
import shutil
import subprocess
from pathlib import Path

from filelock import FileLock

from tools.installs import CACHE, Unavailable

FOLDER = CACHE.parent / "programs"

# Never taken from the PATH: a check must mean the same on every machine.
_CONDA_PACKAGES = {
    "helm": "kubernetes-helm=4.2",
    "docker-compose": "docker-compose=5.5",
    "etcd": "etcd=3",
    "kube-apiserver": "kubernetes-server=1.34",
    "kubectl": "kubernetes-client=1.34",
}


def from_conda_forge(program: str) -> Path:
    folder = FOLDER / _CONDA_PACKAGES[program].replace("=", "-")
    FOLDER.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):
        if not (folder / "installed").exists():
            conda = next(filter(shutil.which, ("micromamba", "mamba", "conda")), None)
            if conda is None:
                raise Unavailable(f"{program} is fetched with micromamba, mamba or conda.")
            shutil.rmtree(folder, ignore_errors=True)
            create = [conda, "create", "-y", "-p", str(folder), "--override-channels"]
            _run([*create, "-c", "conda-forge", _CONDA_PACKAGES[program]], FOLDER)
            (folder / "installed").touch()
    return folder / "bin" / program


def from_prometheus(program: str) -> Path:
    """`prometheus` or `promtool`: the one on the PATH, else Debian's package, unpacked."""
    if found := shutil.which(program):
        return Path(found)
    folder = FOLDER / "prometheus"
    FOLDER.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):
        if not (folder / "installed").exists():
            if not (shutil.which("apt-get") and shutil.which("dpkg-deb")):
                raise Unavailable(f"`{program}` is not on the PATH. Install Prometheus.")
            shutil.rmtree(folder, ignore_errors=True)
            _unpack_debian_package(folder)
            (folder / "installed").touch()
    return folder / "usr" / "bin" / program


def go_module(name_and_version: str) -> Path:
    """The module's folder in Go's own cache. Kubernetes operators ship their CRDs there."""
    if not shutil.which("go"):
        raise Unavailable(f"{name_and_version} is fetched with Go, and `go` is not on the PATH.")
    FOLDER.mkdir(parents=True, exist_ok=True)
    return Path(
        json.loads(_run(["go", "mod", "download", "-json", name_and_version], FOLDER))["Dir"]
    )


def _unpack_debian_package(folder: Path) -> None:
    # With lists of its own, apt needs no root, and the system's may be empty or old.
    lists = folder / "lists"
    (lists / "partial").mkdir(parents=True)
    apt = ["apt-get", "-qq", "-o", f"Dir::State::Lists={lists}", "-o", f"Dir::Cache={lists}"]
    _run([*apt, "update"], folder)
    _run([*apt, "download", "prometheus"], folder)
    (package,) = folder.glob("*.deb")
    _run(["dpkg-deb", "--extract", str(package), "."], folder)
    if not (folder / "usr" / "bin" / "promtool").exists():
        # Later releases of Debian package it apart.
        package.unlink()
        _run([*apt, "download", "promtool"], folder)
        (package,) = folder.glob("*.deb")
        _run(["dpkg-deb", "--extract", str(package), "."], folder)
    package.unlink()
    shutil.rmtree(lists)


def _run(command: list[str], folder: Path) -> str:
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if done.returncode:
        raise Unavailable(f"`{' '.join(command)}` failed:\n{(done.stdout + done.stderr)[-1000:]}")
    return done.stdout
