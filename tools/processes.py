"""Child processes that log to a file and are waited for."""

import os
import signal
import socket
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

LOOPBACK = "127.0.0.1"


class StartError(Exception):
    """A process ended, or did not become ready. The message ends with its log."""


def free_ports(count: int) -> list[int]:
    sockets = [socket.create_server((LOOPBACK, 0)) for _ in range(count)]
    ports = [int(each.getsockname()[1]) for each in sockets]
    for each in sockets:
        each.close()
    return ports


def listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((LOOPBACK, port)) == 0


class Process:
    """Can be started again after it was stopped or killed."""

    def __init__(
        self,
        name: str,
        command: Sequence[str | Path],
        log: Path,
        ready: Callable[[], bool],
        environment: Mapping[str, str] | None = None,
    ) -> None:
        self.name = name
        self.log = log
        self._command = [str(part) for part in command]
        self._ready = ready
        self._environment = {**os.environ, **(environment or {})}
        self._child: subprocess.Popen[bytes] | None = None

    @property
    def pid(self) -> int:
        assert self._child, f"{self.name} was not started"
        return self._child.pid

    @property
    def exit_code(self) -> int | None:
        return self._child.poll() if self._child else None

    @property
    def running(self) -> bool:
        return self._child is not None and self._child.poll() is None

    def start(self) -> None:
        self.log.parent.mkdir(parents=True, exist_ok=True)
        with self.log.open("ab") as log:
            self._child = subprocess.Popen(
                self._command,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                env=self._environment,
                start_new_session=True,
            )

    def wait_until_ready(self, timeout: float = 600) -> None:
        give_up_at = time.monotonic() + timeout
        while not (self.running and self._ready()):
            if not self.running or time.monotonic() > give_up_at:
                what = "did not become ready" if self.running else "ended"
                tail = self.log.read_text(errors="replace")[-2000:]
                raise StartError(f"{self.name} {what}. The end of {self.log}:\n{tail}")
            time.sleep(0.1)

    def send(self, number: signal.Signals) -> None:
        if self._child:
            self._child.send_signal(number)

    def kill(self) -> None:
        if self._child:
            self._child.kill()
            self._child.wait()

    def stop(self, timeout: float = 60) -> None:
        self.send(signal.SIGTERM)
        self.wait(timeout)

    def wait(self, timeout: float = 60) -> None:
        """Kill it if it has not ended by then."""
        try:
            if self._child:
                self._child.wait(timeout)
        except subprocess.TimeoutExpired:
            self.kill()
