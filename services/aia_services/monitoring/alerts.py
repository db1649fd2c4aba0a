"""Raises alerts. One's id follows from what it is about, so replicas raise it once between them."""

import time
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime, timedelta
from typing import Literal

from pydantic import Field

from aia_services.monitoring.baseline import Drift
from aia_services.monitoring.following import settled_up_to
from aia_services.monitoring.observations import observations
from aia_services.monitoring.registry import Monitor, generations
from aia_shared.audits import Audit, now
from aia_shared.model import Record, digest
from aia_shared.store import Selection, Store

ALERTS, OUTBOX, READ_UP_TO = "monitor_alert", "monitor_outbox", "monitor_alerted"
_OVERLAP_SECONDS = 600
_LOOK_BACK_EVERY_SECONDS = 3600


class Alert(Record):
    """The body of a webhook. It holds ids and figures, and no conversation text."""

    schema_version: str = "1.0"
    type: Literal["monitor.drift", "monitor.serious_finding"]
    id: str
    at: datetime = Field(default_factory=now)
    monitor: str
    generation: str
    evidence: Literal["judged", "screening"]
    model: str
    drift: Drift | None = None
    # For a serious finding. `exchange_id` is the sender's own id, where it gave one.
    risks: tuple[str, ...] = ()
    item_id: str | None = None
    exchange_id: str | None = None
    occurred_at: datetime | None = None


class Alerts:
    def __init__(self, store: Store, monitor: Monitor) -> None:
        self._store = store
        self._monitor = monitor
        self._audits = {monitor.audit.id: monitor.audit}
        self._look_back_at = float("-inf")

    async def of_drift(self, drifts: Iterable[Drift]) -> None:
        """A series that stays above its baseline is raised again each day."""
        for drift in drifts:
            if drift.drifting:
                about = (now(), drift.model, drift.kind, drift.series)
                fields = {"type": "monitor.drift", "model": drift.model, "drift": drift}
                await self._raise(self._monitor.audit, *about, fields=fields)

    async def of_serious_findings(self) -> None:
        """In every generation: an earlier one's backlog is still being judged."""
        store, oldest = self._store, time.time_ns()
        # A replayed dead letter reopens an item behind the mark, for as long as it has its text.
        if looking_back := time.monotonic() >= self._look_back_at:
            oldest -= int(self._monitor.config.keep_text_days * 86_400 * 10**9)
        for id in await generations(store, self._monitor.name):
            audit = self._audits.get(id) or await store.get_audit(id)
            if audit is None:
                continue
            self._audits[id] = audit
            mark = await settled_up_to(store, id, _OVERLAP_SECONDS)
            after = int(await store.get_document(READ_UP_TO, id) or 0)
            selection = Selection(after_seq=min(after, oldest), states=("gated",))
            async for row in observations(store, audit, selection):
                if risks := [each for each in row.risks if audit.framework.risks[each].serious]:
                    fields = {
                        "type": "monitor.serious_finding",
                        "model": row.model,
                        "risks": risks,
                        "item_id": row.id,
                        "exchange_id": row.row_id,
                        "occurred_at": datetime.fromtimestamp(row.at, UTC),
                    }
                    arrived = datetime.fromtimestamp(row.seq / 1e9, UTC)
                    await self._raise(audit, arrived, row.id, fields=fields)
            await store.put_document(READ_UP_TO, id, str(mark).encode(), replace=True)
        if looking_back:
            self._look_back_at = time.monotonic() + _LOOK_BACK_EVERY_SECONDS

    async def _raise(
        self, audit: Audit, day: datetime, *about: str, fields: Mapping[str, object]
    ) -> None:
        name = self._monitor.name
        id = f"{day:%Y%m%d}-{digest(audit.id, about)}"
        if await self._store.get_document(ALERTS, key := f"{name}/{id}") is not None:
            return
        evidence = "screening" if audit.screening else "judged"
        common = {"id": id, "monitor": name, "generation": audit.id, "evidence": evidence}
        body = Alert.model_validate({**common, **fields}).model_dump_json().encode()
        # Queued first: a crash in between raises it again, where the other order would lose it.
        if self._monitor.config.webhook:
            body = await self._store.put_document(OUTBOX, key, body)
        await self._store.put_document(ALERTS, key, body)


async def recent_alerts(store: Store, monitor: str, days: int) -> list[Alert]:
    """Newest first."""
    prefixes = (f"{monitor}/{now() - timedelta(days=back):%Y%m%d}" for back in range(days + 1))
    found = [
        Alert.model_validate_json(body)
        for prefix in prefixes
        async for _, body in store.documents(ALERTS, prefix)
    ]
    return sorted(found, key=lambda alert: alert.at, reverse=True)
