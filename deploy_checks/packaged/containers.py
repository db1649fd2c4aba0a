"""A container as a local process.

It has a loopback address of its own, so that it keeps its ports, and a folder in place of `/`.
It gets the variables of its image and its manifest, and none of ours.
"""

import random
import re
from collections import defaultdict
from pathlib import Path

import httpx

from deploy_checks.packaged.commands import Refused, run
from deploy_checks.packaged.image import SYSTEM_PATH
from tools.processes import Process


def loopback_addresses():
    """An address for each name that is looked up."""
    network = f"127.{random.randrange(1, 255)}.{random.randrange(255)}"
    addresses = defaultdict(lambda: f"{network}.{len(addresses) + 1}")
    return addresses


class Place:
    """One container's view of the files and the network."""

    def __init__(self, name, folder, addresses, mounts):
        self.name, self.address, self._addresses = name, addresses[name], addresses
        self.root, self.log = folder / name, folder / f"{name}.log"
        (self.root / "tmp").mkdir(parents=True)
        for target, source in mounts.items():
            link = Path(self.local(target))
            link.parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(source.resolve(strict=True))

    def local(self, text):
        """A path, or text with addresses in it, as it is on this machine."""
        if text.startswith("/"):
            return f"{self.root}{text}"
        text = text.replace("0.0.0.0", self.address).replace("127.0.0.1", self.address)
        names = "|".join(map(re.escape, self._addresses))
        return re.sub(rf"(?<![\w.-])({names})(?=:\d)", lambda m: self._addresses[m[1]], text)


class Container(Process):
    def __init__(self, place, image, command, environment, secrets=None):
        """`secrets` are variables that are passed on as they are."""
        self.place, self.address = place, place.address
        given = image.environment | environment
        assert given["AIA_HOST"] == "0.0.0.0", "no other container could reach it"
        (place.root / "opt").symlink_to(image.path("/opt"))
        path = place.local(given["PATH"].removesuffix(f":{SYSTEM_PATH}"))
        self.environment = {name: place.local(value) for name, value in given.items()}
        self.environment |= {"PATH": f"{path}:{SYSTEM_PATH}", **(secrets or {})}
        self._workdir = place.local(image.workdir)
        self.probe = lambda: False
        super().__init__(place.name, self._inside(command), place.log, lambda: self.probe())

    def _inside(self, command):
        variables = [f"{name}={value}" for name, value in self.environment.items()]
        return ["env", "-i", "-C", self._workdir, *variables, *map(self.place.local, command)]

    def execute(self, *command):
        return run(*self._inside(command))

    def succeeds(self, *command):
        try:
            self.execute(*command)
        except Refused:
            return False
        return True

    def run_to_end(self):
        self.start()
        self.wait(180)
        assert self.exit_code == 0, self.log.read_text()

    def status(self, port, path, **options):
        """0 when nothing answers."""
        try:
            url = f"http://{self.address}:{port}{path}"
            return httpx.get(url, timeout=60, **options).status_code
        except httpx.TransportError:
            return 0
