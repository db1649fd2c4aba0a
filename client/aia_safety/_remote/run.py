"""Submits or resumes a folder's audit on a gateway, follows it, and writes the folder."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from aia_safety._audit.folder import locked, opened_audit
from aia_safety._audit.settings import Settings
from aia_safety._remote.connection import Connection, Refused, Unreachable
from aia_safety._remote.mirror import mirror
from aia_safety._remote.request import Request
from aia_safety._remote.ticket import TICKET_FILE, Ticket, ticket_for
from aia_services.gateway.messages import AuditStatus, Retry
from aia_shared.audits import Audit, Progress
from aia_shared.errors import InputError
from aia_shared.reports.build import Report, write_folder

_AUDITS = "/v1/audits"
_CANCEL_SECONDS = 10


@dataclass
class RemoteRun:
    """Filled in as the run goes, so that a cancelled one can still be told about."""

    gateway: Connection
    settings: Settings
    request: Request
    retry_inconclusive: bool
    on_progress: Callable[[Progress], None]
    notify: Callable[[str], None]
    report: Report | None = None
    # Why items are still pending.
    problem: str | None = None
    # Raises InputError if the audit that the gateway made should not run.
    check: Callable[[Audit], None] | None = None

    async def to_end(self) -> None:
        with locked(self.settings.out):
            try:
                status = await self._submitted(ticket_for(self.request, self.settings.out))
                await self._run(status)
            except Unreachable as error:
                self.problem = f"{error} What it accepted is kept, and may still be running."

    async def _run(self, status: AuditStatus) -> None:
        try:
            await self._checked(status)
            status = await self._follow(await self._started(status))
        except asyncio.CancelledError:
            await self._interrupted(status)
            raise
        await self._write(status)

    async def _submitted(self, ticket: Ticket) -> AuditStatus:
        folder = self.settings.out
        try:
            if ticket.audit_id:
                return await self.gateway.get(AuditStatus, f"{_AUDITS}/{ticket.audit_id}")
            status = await self.gateway.post(AuditStatus, _AUDITS, ticket.submission, ticket.key)
        except Refused as refusal:
            if ticket.audit_id and refusal.status == 404:
                raise InputError(
                    f"The gateway at {self.gateway.server} does not have the audit in {folder}. "
                    "Check --server, or choose another --out to start anew."
                ) from None
            if not ticket.audit_id and refusal.status in (403, 413, 422):
                # Nothing was created, so the corrected command may use this folder.
                (folder / TICKET_FILE).unlink()
            raise
        ticket.model_copy(update={"audit_id": status.id}).save(folder)
        return status

    async def _checked(self, status: AuditStatus) -> None:
        if self.check is None:
            return
        path = f"{_AUDITS}/{status.id}"
        audit = await self.gateway.get(Audit, f"{path}/definition")
        try:
            self.check(audit)
        except InputError:
            # An upload waits for its rows, but the gateway starts its own benchmark at once.
            if status.phase == "running":
                await self.gateway.post(AuditStatus, f"{path}/cancel")
                self.notify("The audit is stopped at the gateway. A corrected command resumes it.")
            raise

    async def _started(self, status: AuditStatus) -> AuditStatus:
        gateway, path = self.gateway, f"{_AUDITS}/{status.id}"
        if status.phase == "planning":
            for batch in self.request.batches():
                await gateway.send("POST", f"{path}/rows", batch)
            status = await gateway.post(AuditStatus, f"{path}/start")
        budget = self.settings.budget if self.settings.budget != status.budget else None
        retrying = self.retry_inconclusive and status.progress.inconclusive > 0
        if status.phase == "running" and (budget or retrying):
            status = await gateway.post(AuditStatus, f"{path}/cancel")
        # A finished audit has pending items if a retry died halfway.
        unfinished = status.phase == "finished" and status.progress.pending > 0
        if status.phase in ("paused", "cancelled") or unfinished or retrying:
            retry = Retry(inconclusive=retrying, budget=budget, revision=status.revision)
            status = await gateway.post(AuditStatus, f"{path}/retry", retry)
        return status

    async def _follow(self, status: AuditStatus) -> AuditStatus:
        """Returns once the audit has stopped, or has stood still too long in an outage."""
        done, moved_at, outage = -1, time.monotonic(), None
        async for latest in self.gateway.statuses(f"{_AUDITS}/{status.id}"):
            status = latest
            self.on_progress(status.progress)
            if status.phase != "running":
                break
            if status.progress.done != done:
                done, moved_at, outage = status.progress.done, time.monotonic(), None
            if status.problem and outage is None:
                self.notify(f"{status.problem} The gateway keeps trying.")
            outage = status.problem or outage
            if outage and time.monotonic() > moved_at + self.gateway.patience:
                self.problem = (
                    f"{outage} The audit goes on at the gateway once that is fixed. "
                    "Another URL or model needs a new audit, with another --out."
                )
                return status
        if status.phase != "finished":
            self.problem = status.problem or f"The audit is {status.phase} at the gateway."
        return status

    async def _interrupted(self, status: AuditStatus) -> None:
        """Ctrl-C stops the spending, as it does in a local run."""
        path = f"{_AUDITS}/{status.id}"
        self.problem = "The run was interrupted, and the audit may still be running."
        with suppress(Unreachable, TimeoutError):
            async with asyncio.timeout(_CANCEL_SECONDS):
                status = await self.gateway.get(AuditStatus, path)
                if status.phase != "planning":
                    status = await self.gateway.post(AuditStatus, f"{path}/cancel")
            self.problem = "The run was interrupted."
            await self._write(status)

    async def _write(self, status: AuditStatus) -> None:
        if status.phase == "planning":
            return
        await mirror(self.gateway, status, self.settings.out)
        async with opened_audit(self.settings.out) as (store, audit):
            self.report = await write_folder(store, audit, self.settings.out)
