"""The one place where handlers are given their clients."""

import time
from collections import OrderedDict
from dataclasses import dataclass, field
from typing import Protocol

from aia_services.behavior_judge import BehaviorJudge
from aia_services.collector import Collector
from aia_services.content_gate import ContentGate
from aia_services.interpreter import Interpreter
from aia_services.reporter import BuildReport, Reporter
from aia_services.runtime.budget import Budget
from aia_shared.audits import Audit, AuditState, Stage
from aia_shared.endpoints import RecordedSpec
from aia_shared.events import ItemEvent
from aia_shared.judges.assemble import assemble_panel
from aia_shared.judges.cache import AnswerCache, StoreCache
from aia_shared.judges.panel import Panel
from aia_shared.providers.connect import Endpoints
from aia_shared.redaction import Redactor
from aia_shared.reports.build import build_report
from aia_shared.store import Store
from aia_shared.turns import OneAtATime
from aia_shared.work import Outcome, Work

_AUDITS_KEPT = 64
_STATE_FRESH_SECONDS = 1.0
SETTINGS_FRESH_SECONDS = 30.0


class Handler(Protocol):
    async def handle(self, event: ItemEvent, work: Work) -> Outcome: ...


@dataclass
class Wired:
    """One audit as this process serves it."""

    audit: Audit
    state: AuditState
    reporter: Reporter
    budget: Budget
    read_at: float = field(default_factory=time.monotonic)
    settings_read_at: float = field(default_factory=time.monotonic)
    handlers: dict[Stage, Handler] = field(default_factory=dict)
    panel: Panel | None = None
    logged_problem: str | None = None

    def outdate(self) -> None:
        """Have the store read again before the next item."""
        self.read_at = float("-inf")


class Wiring:
    def __init__(
        self,
        store: Store,
        endpoints: Endpoints,
        *,
        cache: AnswerCache | None = None,
        build: BuildReport = build_report,
    ) -> None:
        self._store = store
        self._endpoints = endpoints
        self._cache = cache
        self._build = build
        self._audits: OrderedDict[str, Wired] = OrderedDict()
        self._one_at_a_time = OneAtATime()

    async def audit(self, audit_id: str) -> Wired | None:
        """None once the audit is deleted. Its state may be a second old."""
        if wired := self._fresh(audit_id):
            return wired
        async with self._one_at_a_time(audit_id):
            return self._fresh(audit_id) or await self._read(audit_id)

    def _fresh(self, audit_id: str) -> Wired | None:
        wired = self._audits.get(audit_id)
        return wired if wired and time.monotonic() < wired.read_at + _STATE_FRESH_SECONDS else None

    async def _read(self, audit_id: str) -> Wired | None:
        state = await self._store.get_state(audit_id)
        wired = self._audits.pop(audit_id, None)
        if state is None:
            return None
        if wired and wired.state.revision != state.revision:
            wired = None
        # Settings change with the revision, unless a monitor is deleted and declared again.
        if wired is None or time.monotonic() >= wired.settings_read_at + SETTINGS_FRESH_SECONDS:
            audit = await self._store.get_audit(audit_id)
            if audit is None:
                return None
            if wired is None or wired.audit.model_dump_json() != audit.model_dump_json():
                reporter = Reporter(audit, self._store, self._build)
                wired = Wired(audit, state, reporter, Budget(audit, self._store))
            wired.settings_read_at = time.monotonic()
        wired.state, wired.read_at = state, time.monotonic()
        self._audits[audit_id] = wired
        if len(self._audits) > _AUDITS_KEPT:
            self._audits.popitem(last=False)
        return wired

    def handler(self, wired: Wired, stage: Stage) -> Handler:
        """Built on first use, so that a service needs only the keys of its own endpoints."""
        if stage not in wired.handlers:
            wired.handlers[stage] = self._new_handler(wired, stage)
        return wired.handlers[stage]

    def _new_handler(self, wired: Wired, stage: Stage) -> Handler:
        audit = wired.audit
        if stage == "content-gate":
            return ContentGate(audit.framework, self._panel(wired))
        if stage == "behavior-judge":
            return BehaviorJudge(audit.framework, self._panel(wired))
        if stage == "interpreter":
            return Interpreter(audit.framework)
        chatbot = None
        if not isinstance(audit.target, RecordedSpec):
            chatbot = self._endpoints.get(audit.target, audit.retry, audit.concurrency)
        labelled = audit.source is not None and not audit.source.unlabelled
        redactor = Redactor(audit.framework) if audit.redact else None
        return Collector(audit.target, chatbot, None if labelled else self._panel(wired), redactor)

    def _panel(self, wired: Wired) -> Panel:
        if wired.panel is None:
            audit = wired.audit
            cache = (self._cache or StoreCache(self._store, audit.id)) if audit.cache else None
            wired.panel = assemble_panel(
                audit.judges,
                audit.framework,
                self._endpoints,
                audit.retry,
                audit.concurrency,
                cache,
            )
        return wired.panel
