"""Copies SQLite's log into its file on another thread, since that waits for the disk."""

import sqlite3
import threading
import time
from contextlib import closing, suppress
from pathlib import Path

_SECONDS_APART = 0.5


class Checkpoints:
    """Leaves little for the writer's own checkpoint, which halts the event loop."""

    def __init__(self, path: Path) -> None:
        self._uri = f"{path.resolve().as_uri()}?mode=rw"
        self._due_at = time.monotonic() + _SECONDS_APART
        self._thread: threading.Thread | None = None

    def start_if_due(self) -> None:
        now = time.monotonic()
        if now >= self._due_at and not (self._thread and self._thread.is_alive()):
            self._due_at = now + _SECONDS_APART
            self._thread = threading.Thread(target=self._copy, name="checkpoint")
            self._thread.start()

    def wait(self) -> None:
        if self._thread:
            self._thread.join()

    def _copy(self) -> None:
        # The log keeps what was not copied, and the writer reports a fault that lasts.
        with suppress(sqlite3.Error), closing(sqlite3.connect(self._uri, uri=True)) as db:
            db.execute("PRAGMA wal_checkpoint(PASSIVE)")
