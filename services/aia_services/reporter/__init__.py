"""Closes items, and stores an audit's report when its last item is closed."""

from collections.abc import Awaitable, Callable

import orjson

from aia_shared.audits import Audit, AuditState
from aia_shared.events import FINAL_STATUS, ItemEvent, ReportIssued
from aia_shared.reports.build import Report
from aia_shared.store import Store
from aia_shared.turns import OneAtATime

REPORTS = "report"

BuildReport = Callable[[Store, Audit], Awaitable[Report]]


def report_key(audit_id: str, revision: int) -> str:
    return f"{audit_id}/{revision}"


class Reporter:
    def __init__(self, audit: Audit, store: Store, build: BuildReport) -> None:
        self._audit = audit
        self._store = store
        self._build = build
        self._one_at_a_time = OneAtATime()

    async def handle(self, event: ItemEvent) -> ReportIssued | None:
        store, audit = self._store, self._audit
        await store.finish(event.item_id, event.attempt, FINAL_STATUS[type(event)])
        if audit.planned is None or await store.has_pending(audit.id):
            return None
        state = await store.get_state(audit.id)
        # Asked again, since a retry may have begun a new revision just before that read.
        if state is None or state.phase == "planning" or await store.has_pending(audit.id):
            return None
        key = report_key(audit.id, state.revision)
        async with self._one_at_a_time(key):
            stored = await store.get_document(REPORTS, key)
            if stored is None:
                report = (await self._build(store, audit)).model_dump_json().encode()
                stored = await store.put_document(REPORTS, key, report, audit_id=audit.id)
        finished = AuditState(phase="finished", revision=state.revision)
        # An audit that is back in planning is being deleted.
        over = ("finished", "planning")
        while state and state.revision == finished.revision and state.phase not in over:
            await store.swap_state(audit.id, state, finished)
            state = await store.get_state(audit.id)
        return ReportIssued(
            audit_id=audit.id,
            item_id=event.item_id,
            attempt=event.attempt,
            revision=finished.revision,
            status=orjson.loads(stored)["status"],
        )
