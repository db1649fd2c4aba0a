"""Deletes a monitor with all its generations."""

import asyncio

from aia_services.monitoring import alerts, intake, ledger, meter, privacy, registry, webhooks
from aia_shared.store import Store

_AT_ONCE = 500


async def delete_monitor(store: Store, name: str) -> bool:
    """False if there is none. Can be repeated, and must be if it fails halfway.

    Tombstones stay, so that a later monitor of this name takes no erased user's old traffic.
    """
    known = await registry.generations(store, name)
    if not known:
        return False
    # Text goes while the monitor is still listed, since nothing would expire it afterwards.
    for id in known:
        await store.delete_audit(id)
    await store.delete_document(registry.MONITORS, name)
    # A collector goes on taking from the topic until it next reads the monitor.
    await asyncio.sleep(intake.FRESH_SECONDS)
    for id in known:
        await store.delete_audit(id)
        for kind in (*ledger.BY_GENERATION, alerts.READ_UP_TO, privacy.EXPIRED):
            await _delete_all(store, kind, id)
    for kind in (*ledger.BY_MONITOR, *webhooks.KINDS, alerts.ALERTS, alerts.OUTBOX, meter.SHARES):
        await _delete_all(store, kind, f"{name}/")
    await store.delete_document(registry.KEY_CHECKS, name)
    await _delete_all(store, registry.GENERATIONS, f"{name}/")
    return True


async def _delete_all(store: Store, kind: str, prefix: str) -> None:
    keys: list[str] = []
    async for key, _ in store.documents(kind, prefix):
        keys.append(key)
        if len(keys) == _AT_ONCE:
            await asyncio.gather(*(store.delete_document(kind, each) for each in keys))
            keys = []
    await asyncio.gather(*(store.delete_document(kind, each) for each in keys))
