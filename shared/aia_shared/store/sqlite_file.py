"""One SQLite file: its format check, its errors, and commits that many writers share."""

import asyncio
import os
import sqlite3
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from aia_shared.errors import InputError, StorageError
from aia_shared.store.checkpoints import Checkpoints

_PATIENCE_SECONDS = 30


class SqliteFile:
    """Statements run on the event loop: each takes microseconds, less than a thread hop."""

    def __init__(self, path: Path, schema: str, format: int) -> None:
        self._path = path
        self._scheduled: asyncio.Handle | None = None
        self._waiting: list[asyncio.Future[None]] = []
        self._checkpoints = Checkpoints(path)
        try:
            if not path.exists():
                # Conversations may be a minor's, so only the owner reads the file.
                os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))
            self._db = sqlite3.connect(path, isolation_level=None, timeout=_PATIENCE_SECONDS)
            self._prepare(schema, format)
        except (OSError, sqlite3.Error) as error:
            raise self._failure(error) from error

    def _prepare(self, schema: str, format: int) -> None:
        (found,) = self._db.execute("PRAGMA user_version").fetchone()
        if found > format:
            self._db.close()
            raise InputError(
                f"{self._path} has format {found}, and this version reads up to format {format}. "
                "Upgrade aia-safety-builder."
            )
        # A commit to the write-ahead log survives a killed process without a disk flush.
        self._db.execute("PRAGMA journal_mode = WAL")
        self._db.execute("PRAGMA synchronous = NORMAL")
        self._db.execute("PRAGMA secure_delete = ON")
        self._db.execute("PRAGMA wal_autocheckpoint = 8000")
        # Ids are hashes, so writes land all over the indexes. The default holds only 2 MB of them.
        self._db.execute("PRAGMA cache_size = -32000")
        if found == 0:
            self._db.executescript(
                f"BEGIN IMMEDIATE; {schema} PRAGMA user_version = {format}; COMMIT;"
            )

    def read(self, sql: str, values: Sequence[object] = ()) -> list[Any]:
        try:
            return self._db.execute(sql, values).fetchall()
        except sqlite3.Error as error:
            raise self._failure(error) from error

    def write(self, sql: str, values: Sequence[object] = ()) -> int:
        """Count the rows changed. They are durable once `committed` has returned."""
        try:
            self._begin()
            return self._db.execute(sql, values).rowcount
        except sqlite3.Error as error:
            raise self._abandon(error) from error

    def write_many(self, sql: str, rows: Iterable[Sequence[object]]) -> int:
        try:
            self._begin()
            return self._db.executemany(sql, rows).rowcount
        except sqlite3.Error as error:
            raise self._abandon(error) from error

    async def committed(self) -> None:
        """Wait for the one commit that covers all writes of this turn of the event loop."""
        if self._db.in_transaction:
            self._waiting.append(waiter := asyncio.get_running_loop().create_future())
            await waiter

    def purge_log(self) -> None:
        """Drop old pages from the write-ahead log, where deleted text would linger."""
        self._flush()
        give_up_at = time.monotonic() + _PATIENCE_SECONDS
        # SQLite waits for readers and writers, but not for a checkpoint that is under way.
        while self.read("PRAGMA wal_checkpoint(TRUNCATE)")[0][0] and time.monotonic() < give_up_at:
            time.sleep(0.01)

    def close(self) -> None:
        self._flush()
        self._checkpoints.wait()
        self._db.close()

    def _begin(self) -> None:
        if not self._db.in_transaction:
            self._db.execute("BEGIN IMMEDIATE")
            self._scheduled = asyncio.get_running_loop().call_soon(self._flush)

    def _flush(self) -> None:
        if not self._db.in_transaction:
            return
        try:
            self._db.execute("COMMIT")
        except sqlite3.Error as error:
            self._abandon(error)
        self._wake(None)
        self._checkpoints.start_if_due()

    def _abandon(self, error: sqlite3.Error) -> StorageError:
        """Roll back, and fail every writer that shared the transaction."""
        failure = self._failure(error)
        if self._db.in_transaction:
            self._db.rollback()
        self._wake(failure)
        return failure

    def _wake(self, failure: StorageError | None) -> None:
        if self._scheduled:
            self._scheduled.cancel()
        waiting, self._waiting = self._waiting, []
        for waiter in waiting:
            if waiter.done():
                continue
            if failure:
                waiter.set_exception(failure)
            else:
                waiter.set_result(None)

    def _failure(self, error: Exception) -> StorageError:
        if getattr(error, "sqlite_errorname", None) == "SQLITE_NOTADB":
            return StorageError(
                f"Cannot use {self._path}: it is another kind of file, and was left as it is. "
                "Choose another path, or move the file away."
            )
        cause = getattr(error, "strerror", None) or error
        return StorageError(
            f"Cannot use {self._path}: {cause}. Check the disk's free space and the file, "
            "then run the same command: what was stored is kept."
        )
