"""Runs a prepared audit in this process, and writes its folder however the run ends."""

import asyncio
from collections.abc import Callable
from contextlib import AsyncExitStack
from dataclasses import dataclass
from pathlib import Path

from aia_safety._audit.folder import locked, opened_store
from aia_safety._audit.prepare import Prepared
from aia_safety._audit.resume import start_or_resume
from aia_services.runtime.embedded import Embedded
from aia_services.runtime.lifecycle import plan, reopen
from aia_services.runtime.wiring import Wiring
from aia_shared.audits import Audit, Progress
from aia_shared.endpoints import RecordedSpec
from aia_shared.errors import InputError
from aia_shared.judges.assemble import assemble_panel
from aia_shared.judges.file_cache import FileCache
from aia_shared.providers.connect import Endpoints
from aia_shared.reports.build import Report, write_folder
from aia_shared.store import Store


@dataclass
class Run:
    """Filled in as the run goes, so that a cancelled one can still be told about."""

    prepared: Prepared
    retry_inconclusive: bool = False
    on_progress: Callable[[Progress], None] | None = None
    report: Report | None = None
    # Why items are still pending.
    problem: str | None = None
    # Items that an earlier run on this folder had finished.
    reused: int = 0

    @property
    def folder(self) -> Path:
        return self.prepared.settings.out

    async def to_end(self) -> Report:
        async with AsyncExitStack() as stack:
            endpoints = Endpoints(self.prepared.function)
            stack.push_async_callback(endpoints.close)
            _check_endpoints(self.prepared.audit, endpoints)
            stack.enter_context(locked(self.folder))
            if (self.folder / "remote.json").exists():
                raise InputError(
                    f"{self.folder} holds a server's audit. Add --server, or choose another --out."
                )
            store = await stack.enter_async_context(opened_store(self.folder))
            cache = None
            if isinstance(path := self.prepared.settings.cache, Path):
                stack.callback((cache := FileCache(path)).close)
            audit = await start_or_resume(store, self.prepared.audit, self.folder)
            await plan(store, audit, self.prepared.input.rows())
            await reopen(store, audit.id, retry_inconclusive=self.retry_inconclusive)
            self.reused = (await store.progress(audit.id)).done
            wiring = Wiring(store, endpoints, cache=cache, build=self._write)
            runtime = Embedded(store, wiring, endpoints, audit.concurrency)
            try:
                if await store.has_pending(audit.id):
                    await runtime.finish(audit, self.on_progress)
            except asyncio.CancelledError:
                self.problem = "The run was interrupted."
                await self._write(store, audit)
                raise
            self.problem = str(runtime.outage) if runtime.outage else None
            return self.report or await self._write(store, audit)

    async def _write(self, store: Store, audit: Audit) -> Report:
        self.report = await write_folder(store, audit, self.folder)
        return self.report


def _check_endpoints(audit: Audit, endpoints: Endpoints) -> None:
    """A missing key or model shows before anything is stored or paid for."""
    if not isinstance(audit.target, RecordedSpec):
        endpoints.get(audit.target, audit.retry, audit.concurrency)
    assemble_panel(audit.judges, audit.framework, endpoints, audit.retry, audit.concurrency)
