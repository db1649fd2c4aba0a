"""Metrics of the platform. Every reporter gives the same figures for the store: take their max."""

from collections import Counter as Tally
from contextlib import suppress
from typing import get_args

from prometheus_client import REGISTRY, Counter, Gauge

from aia_services.runtime.stages import WRITERS
from aia_services.runtime.worker import DEAD_LETTERS
from aia_shared.audits import AuditState, Stage
from aia_shared.events import REASONS, Topic
from aia_shared.store.mongo import MongoStore
from aia_shared.telemetry import metrics

READY = Gauge("aia_service_ready", "1 while /readyz answers 200.", ["stage"])
RECONNECTS = Counter(
    "aia_service_reconnects", "Times that the store or the bus failed.", ["stage", "cause"]
)
ITEMS_WAITING = Gauge("aia_items_waiting", "Unfinished items of running audits.", ["state"])
AUDITS = Gauge("aia_audits", "Audits and monitors in the store.", ["phase"])
# Registered once measured: a process that has not counted them must not say 0.
DEAD_LETTERS_STORED = Gauge("aia_dead_letters_stored", "Dead letters in the store.", registry=None)

_PHASES = get_args(AuditState.model_fields["phase"].annotation)


def count_from_zero(stage: Stage) -> None:
    """Prometheus sees no increase in a counter that first appears above zero."""
    metrics.DEAD_LETTERS.labels(stage)
    for cause in ("store", "bus"):
        RECONNECTS.labels(stage, cause)
    for topic, writer in WRITERS.items():
        if writer == stage:
            metrics.OUTCOMES.labels(stage, topic.value, "")
    for reason in REASONS if stage in WRITERS.values() else ():
        metrics.OUTCOMES.labels(stage, Topic.INCONCLUSIVE.value, reason)


async def measure_store(store: MongoStore) -> None:
    audits = await store.list_audits()
    backlog = await store.backlog([id for id, state in audits.items() if state.phase == "running"])
    for state in ("waiting", "released", "parked"):
        ITEMS_WAITING.labels(state).set(getattr(backlog, state))
    phases = Tally(state.phase for state in audits.values())
    for phase in _PHASES:
        AUDITS.labels(phase).set(phases[phase])
    DEAD_LETTERS_STORED.set(await store.count_documents(DEAD_LETTERS))
    with suppress(ValueError):
        REGISTRY.register(DEAD_LETTERS_STORED)


def forget_store() -> None:
    """Figures from before an outage must not pass for current ones."""
    ITEMS_WAITING.clear()
    AUDITS.clear()
    with suppress(KeyError):
        REGISTRY.unregister(DEAD_LETTERS_STORED)
