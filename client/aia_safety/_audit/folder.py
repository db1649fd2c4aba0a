"""An output folder: its lock, its store, and the one audit that it holds."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from aia_shared.audits import Audit
from aia_shared.errors import InputError, StorageError
from aia_shared.store import Store
from aia_shared.store.sqlite import SqliteStore

STORE_FILE = "audit.sqlite"


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """The system frees the lock when its process dies, so a crash leaves none behind."""
    lock = FileLock(folder / ".lock", timeout=0, thread_local=False)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except Timeout:
        raise InputError(
            f"Another run is using {folder}. Wait for it to end, or choose another --out."
        ) from None
    except OSError as error:
        raise InputError(
            f"Cannot write to {folder}: {error.strerror}. Choose another --out."
        ) from None
    try:
        yield
    except OSError as error:
        raise StorageError(
            f"Cannot write to {folder}: {error.strerror}. Fix that and run the same command: "
            "what was stored is kept."
        ) from error
    finally:
        lock.release()


@asynccontextmanager
async def opened_store(folder: Path) -> AsyncIterator[Store]:
    store = SqliteStore(folder / STORE_FILE)
    try:
        yield store
    finally:
        await store.close()


async def held_audit(store: Store) -> Audit | None:
    for audit_id in await store.list_audits():
        return await store.get_audit(audit_id)
    return None


@asynccontextmanager
async def opened_audit(folder: Path) -> AsyncIterator[tuple[Store, Audit]]:
    """The audit in a folder that `aia audit` wrote."""
    missing = InputError(f"{folder} holds no audit. Give a folder that `aia audit` wrote.")
    if not (folder / STORE_FILE).is_file():
        raise missing
    async with opened_store(folder) as store:
        audit = await held_audit(store)
        if audit is None:
            raise missing
        yield store, audit


def read_audit(folder: Path) -> Audit:
    async def read() -> Audit:
        async with opened_audit(folder) as (_, audit):
            return audit

    return asyncio.run(read())


async def forget_audit(folder: Path, like: Audit) -> None:
    """Drop the folder's audit if it has this one's name and input, so that it runs afresh."""
    if not (folder / STORE_FILE).is_file():
        return
    with locked(folder):
        async with opened_store(folder) as store:
            held = await held_audit(store)
            if held and (held.name, held.source) == (like.name, like.source):
                await store.delete_audit(held.id)
