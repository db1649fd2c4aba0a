"""/healthz, /readyz and /metrics. They are served from a thread, so a stuck event loop shows."""

import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import orjson
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from aia_shared.errors import InputError

_STUCK_SECONDS = 120


class Health:
    """An outage makes a service unready and leaves it alive, since a restart would not help.

    A consumer that stalls is replaced by the service itself, for which its loop has to turn.
    """

    def __init__(self, why_not_ready: Callable[[], str | None]) -> None:
        self.why_not_ready = why_not_ready
        self._turned_at = time.monotonic()

    def beat(self) -> None:
        self._turned_at = time.monotonic()

    def why_not_alive(self) -> str | None:
        stuck = time.monotonic() > self._turned_at + _STUCK_SECONDS
        return f"The service has been stuck for over {_STUCK_SECONDS} s." if stuck else None


@contextmanager
def serving_health(health: Health, host: str, port: int) -> Iterator[None]:
    checks = {"/healthz": health.why_not_alive, "/readyz": health.why_not_ready}

    class Handler(BaseHTTPRequestHandler):
        timeout = 10

        def do_GET(self) -> None:
            path = self.path.partition("?")[0]
            if path == "/metrics":
                self._answer(200, generate_latest(), CONTENT_TYPE_LATEST)
            elif path not in checks:
                self._answer(404, orjson.dumps({"detail": "Try /healthz, /readyz or /metrics."}))
            elif problem := checks[path]():
                self._answer(503, orjson.dumps({"detail": problem}))
            else:
                self._answer(200, orjson.dumps({"status": "ok"}))

        def _answer(self, status: int, body: bytes, kind: str = "application/json") -> None:
            self.send_response(status)
            self.send_header("Content-Type", kind)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_: object) -> None:
            """Probes would drown the log."""

    class Server(ThreadingHTTPServer):
        address_family = socket.AF_INET6 if ":" in host else socket.AF_INET

        def handle_error(self, *_: object) -> None:
            """A prober that hung up is no fault of ours."""

    try:
        server = Server((host, port), Handler)
    except OSError as error:
        raise InputError(
            f"Cannot listen on {host}:{port}: {error.strerror}. Set AIA_HOST and AIA_PORT."
        ) from None
    threading.Thread(target=server.serve_forever, args=(0.2,), daemon=True).start()
    try:
        yield
    finally:
        server.shutdown()
        server.server_close()
