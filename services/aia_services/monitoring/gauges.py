"""A monitor's standing as Prometheus gauges. A rate with no replies behind it is left out."""

import time
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping

from prometheus_client import REGISTRY
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from aia_services.monitoring.ledger import OUTCOMES, Tally
from aia_services.monitoring.observations import FINISHED, ZONES, Table
from aia_services.monitoring.watch import WINDOW_HOURS, Standing
from aia_shared.framework import Framework
from aia_shared.traffic.sampling import HOUR

_SLICE = ("window", "model", "context")
_SERIES = ("model", "kind", "series")
# By name after `aia_monitor_`: the labels after `monitor`, and the meaning.
GAUGES: dict[str, tuple[tuple[str, ...], str]] = {
    "info": (("generation", "judge", "framework", "evidence"), "Always 1."),
    "exchanges": (("window", "model", "outcome"), "Exchanges received, each counted once."),
    "items": ((*_SLICE, "status"), "Finished items: the sample size, not weighted."),
    "inconclusive": (("window", "reason"), "Inconclusive items."),
    "backlog": ((), "Items that wait for a judge."),
    "gated_ratio": (_SLICE, "Weighted share gated, of the replies that the gate decided."),
    "risk_ratio": ((*_SLICE, "risk"), "Weighted share of those replies that fail a sub-risk."),
    "level_mean": ((*_SLICE, "behavior"), "Weighted mean level of the scored replies."),
    "zone_ratio": ((*_SLICE, "behavior", "zone"), "Weighted share of scored replies in a zone."),
    "serious_findings": (
        ("window", "model", "risk"),
        "Items that fail a serious sub-risk, in any generation.",
    ),
    "drift": (_SERIES, "1 while a series is above its baseline. Absent if it cannot be tested."),
    "drift_observed_ratio": (_SERIES, "Weighted share failing among the latest replies."),
    "drift_expected_ratio": (_SERIES, "The baseline's share, for the same mix of conditions."),
    "drift_replies": (_SERIES, "How many latest replies those are."),
    "drift_uncovered_replies": ((), "Scored replies in conditions that the baseline lacks."),
    "baseline_replies": ((), "Replies in the baseline."),
    "baseline_ready": ((), "1 once the baseline is large enough to test for drift."),
    "webhooks": (("state",), "Alerts that are not delivered: waiting, or failed for good."),
    "refreshed_timestamp_seconds": ((), "When these gauges were last read from the store."),
}
Sample = tuple[str, tuple[str, ...], float]


def samples(standing: Standing) -> Iterator[Sample]:
    audit = standing.monitor.audit
    framework = audit.framework
    judge = "+".join(judge.label for judge in audit.judges)
    evidence = "screening" if audit.screening else "judged"
    yield "info", (audit.id, judge, f"{framework.name} {framework.version}", evidence), 1
    yield "baseline_replies", (), standing.baseline_replies
    yield "baseline_ready", (), standing.baseline_ready
    yield "drift_uncovered_replies", (), standing.uncovered
    for drift in standing.drifts:
        labels = (drift.model, drift.kind, drift.series)
        yield "drift", labels, drift.drifting
        yield "drift_observed_ratio", labels, drift.observed
        yield "drift_expected_ratio", labels, drift.expected
        yield "drift_replies", labels, drift.replies
    for window, hours in WINDOW_HOURS.items():
        first = standing.hour - hours
        received: Tally = sum((t for h, t in standing.traffic.items() if h >= first), Counter())
        table = standing.table[standing.table.at >= first * HOUR]
        for reason, count in Counter(table.reason[table.status == "inconclusive"]).items():
            yield "inconclusive", (window, reason), count
        serious = Counter(
            (each.model, each.risk) for each in standing.earlier_findings if each.at >= first * HOUR
        )
        for model in sorted({model for model, _ in received} | set(table.model)):
            for outcome in OUTCOMES:
                yield "exchanges", (window, model, outcome), received[model, outcome]
            own = table[table.model == model]
            for risk, count in zip(framework.risks.values(), own.risks[:, 1:].sum(0), strict=True):
                if risk.serious:
                    serious[model, risk.id] += count
            yield from _slice(own, (window, model, "all"), framework)
            for context in sorted(set(own.context) - {"all"}):
                yield from _slice(own[own.context == context], (window, model, context), framework)
        for (model, risk_id), count in serious.items():
            yield "serious_findings", (window, model, risk_id), count


def _slice(table: Table, labels: tuple[str, ...], framework: Framework) -> Iterator[Sample]:
    for status in FINISHED:
        yield "items", (*labels, status), (table.status == status).sum()
    if len(gate := table[table.decided]):
        gated, *rates = gate.weight @ gate.risks / gate.weight.sum()
        yield "gated_ratio", labels, gated
        for risk, rate in zip(framework.risks, rates, strict=True):
            yield "risk_ratio", (*labels, risk), rate
    if len(scored := table[table.scored]):
        shares = scored.weight / scored.weight.sum()
        for behavior, mean in zip(framework.behaviors, shares @ scored.levels, strict=True):
            yield "level_mean", (*labels, behavior), mean
        for number, zone in enumerate(ZONES if framework.thresholds else (), 1):
            in_zone = shares @ (scored.zones == number)
            for behavior, share in zip(framework.behaviors, in_zone, strict=True):
                yield "zone_ratio", (*labels, behavior, zone), share


class Gauges(Collector):
    """A monitor's gauges are swapped all at once, so a scrape never sees half of a refresh."""

    def __init__(self) -> None:
        self._shown: dict[str, list[Sample]] = {}

    def show(
        self, monitor: str, figures: Iterable[Sample], backlog: int, webhooks: Mapping[str, int]
    ) -> None:
        self._shown[monitor] = [
            *figures,
            ("backlog", (), backlog),
            *(("webhooks", (state,), count) for state, count in webhooks.items()),
            ("refreshed_timestamp_seconds", (), time.time()),
        ]

    def withdraw(self, monitor: str) -> None:
        self._shown.pop(monitor, None)

    def collect(self) -> Iterable[GaugeMetricFamily]:
        families = {
            name: GaugeMetricFamily(f"aia_monitor_{name}", meaning, labels=("monitor", *labels))
            for name, (labels, meaning) in GAUGES.items()
        }
        for monitor, shown in list(self._shown.items()):
            for name, labels, value in shown:
                families[name].add_metric((monitor, *labels), float(value))
        return families.values()


SHOWN = Gauges()
REGISTRY.register(SHOWN)
