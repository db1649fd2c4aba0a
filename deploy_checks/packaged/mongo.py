"""A MongoDB that demands a login."""

import socket

from pymongo import MongoClient

from tests.support.servers import skip_if_unavailable
from tools.installs import mongod
from tools.processes import Process

PORT = 27017


class GuardedMongo(Process):
    def __init__(self, folder, address, arguments=()):
        self.address = address
        with skip_if_unavailable():
            command = [mongod(), *arguments, "--auth", "--nounixsocket", "--dbpath", folder]
        folder.mkdir(parents=True, exist_ok=True)
        command += ["--bind_ip", address, "--port", PORT]
        super().__init__("MongoDB", command, folder / "mongod.log", self._listening)

    def _listening(self):
        with socket.socket() as probe:
            return probe.connect_ex((self.address, PORT)) == 0

    def client(self, user=None, password=None):
        return MongoClient(self.address, PORT, username=user, password=password)

    def create_root(self, user, password):
        """MongoDB lets a local client create the first user."""
        with self.client() as client:
            client.admin.command("createUser", user, pwd=password, roles=["root"])
