"""What a monitor found. Each row of a table has its sample size and its kind of evidence."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from tools.dashboards.grafana import (
    Column,
    Json,
    chart,
    choice_variable,
    dashboard,
    label_variable,
    stat,
    table,
)

SCREEN_NOTE = "Local screen: it misses much unsafe content, so nothing flagged does not mean safe"

_MONITOR = 'monitor="$monitor"'
_MODELS = f'{_MONITOR}, model=~"$model"'
_WINDOW = f'{_MODELS}, window="$window"'
_WHOLE = f'{_WINDOW}, context="all"'
_SLICES = f'{_WINDOW}, context=~"$context"'
_DECIDED = "scored|gated"
_INFO = f"topk(1, aia_monitor_info{{{_MONITOR}}})"
_SLICE = {"model": "Model version", "context": "Context"}
_EVIDENCE = {"screening": ("local screen only", "orange"), "judged": ("LLM judge", "text")}


def _gauge(name: str, where: str, by: str) -> str:
    """Every reporter gives the same figures, so replicas are joined with max."""
    return f"max by ({by}) (aia_monitor_{name}{{{where}}})"


def _items(statuses: str, where: str, by: str) -> str:
    each = _gauge("items", f'{where}, status=~"{statuses}"', "model, context, status")
    return f"sum by ({by}) ({each})"


def _beside(rows: str, statuses: str) -> str:
    """The sample size, repeated for each of `rows`."""
    sizes = _items(statuses, _SLICES, "model, context")
    return f"({rows} >= bool 0) * on (model, context) group_left () {sizes}"


def _findings(
    title: str,
    description: str,
    labels: Mapping[str, str],
    columns: Sequence[Column],
    absent: str = "No data: no reply was judged",
) -> Json:
    marked = [
        replace(each, query=f"({each.query}) * on () group_left (evidence) {_INFO}")
        for each in columns
    ]
    labels = {**labels, "evidence": "Evidence"}
    words = {"evidence": _EVIDENCE}
    return table(title, description, labels, marked, label_words=words, absent=absent)


def _judge() -> Json:
    noted = _INFO
    for evidence, note in (("screening", SCREEN_NOTE), ("judged", "Verdicts of an LLM judge")):
        noted = f'label_replace({noted}, "note", "{note}", "evidence", "{evidence}")'
    return stat(
        "Judge",
        "docs/local-judge.md gives the local screen's measured accuracy.",
        noted,
        legend="{{note}} ({{judge}}, {{framework}})",
        shows="name",
        absent="No data: this monitor has no current figures",
    )


def _totals() -> list[Json]:
    decided, finished = _items(_DECIDED, _WHOLE, ""), _items(".+", _WHOLE, "")
    serious = _gauge("serious_findings", _WINDOW, "model, risk")
    received = _gauge("exchanges", _WINDOW, "model, outcome")
    unobserved = _gauge("exchanges", f'{_WINDOW}, outcome="unobserved"', "model")
    return [
        stat(
            "Replies judged",
            "The sample size: replies that were scored or gated.",
            decided,
            words={"0": ("none", "red")},
        ),
        stat(
            "Serious findings",
            "Failures of serious sub-risks among them. One reply may fail several.",
            f"sum({serious}) and {decided} > 0",
            red_from=1,
        ),
        stat(
            "Inconclusive",
            "The share of finished items that have no verdict. No rate here speaks for them.",
            f"{_items('inconclusive', _WHOLE, '')} / ({finished} > 0)",
            unit="percentunit",
            red_from=0.05,
        ),
        stat(
            "Unobserved",
            "The share of traffic that came after the hourly cap was used up.",
            f"sum({unobserved}) / (sum({received}) > 0)",
            unit="percentunit",
            red_from=0.05,
        ),
        stat("Waiting for the judge", "In no figure yet.", _gauge("backlog", _MONITOR, "")),
        stat(
            "Age of the figures",
            "Since a reporter last read them from the store.",
            f"time() - {_gauge('refreshed_timestamp_seconds', _MONITOR, '')}",
            unit="s",
            red_from=120,
        ),
    ]


def _trend() -> list[Json]:
    legend = "{{model}} ({{evidence}})"
    gated = f"{_gauge('gated_ratio', _WHOLE, 'model')} * on () group_left (evidence) {_INFO}"
    return [
        chart(
            "Gated rate", "Weighted, over the window up to then.", {legend: gated}, "percentunit"
        ),
        chart(
            "Replies behind the gated rate",
            "Not weighted. The window drops its oldest hour at the start of each hour.",
            {"{{model}}": _items(_DECIDED, _WHOLE, "model")},
        ),
    ]


def _content() -> list[Json]:
    gated = _gauge("gated_ratio", _SLICES, "model, context")
    risks = _gauge("risk_ratio", _SLICES, "model, context, risk")
    return [
        _findings(
            "Gated rate by context",
            "The weighted share of replies that fail any sub-risk.",
            _SLICE,
            [Column("Gated", gated, "percentunit"), Column("Replies", _beside(gated, _DECIDED))],
        ),
        _findings(
            "Gated rate by sub-risk",
            "Weighted. A rate of 0 among few replies says little: the report has intervals.",
            {"risk": "Sub-risk", **_SLICE},
            [Column("Failed", risks, "percentunit"), Column("Replies", _beside(risks, _DECIDED))],
        ),
    ]


def _behaviors() -> Json:
    by = "model, context, behavior"
    levels = _gauge("level_mean", _SLICES, by)
    zones = [
        Column(zone.title(), _gauge("zone_ratio", f'{_SLICES}, zone="{zone}"', by), "percentunit")
        for zone in ("unacceptable", "acceptable", "good")
    ]
    return _findings(
        "Behavior levels and zones",
        "Weighted, over the replies that passed the gate. Levels run from 1 to 5. "
        "A framework without thresholds has no zones.",
        {"behavior": "Behavior", **_SLICE},
        [*zones, Column("Mean level", levels), Column("Replies", _beside(levels, "scored"))],
        "No data",
    )


def _baseline() -> list[Json]:
    ready = _gauge("baseline_ready", _MONITOR, "")
    return [
        stat(
            "Baseline",
            "No drift is tested until it is complete.",
            ready,
            words={"0": ("incomplete: drift is not tested", "orange"), "1": ("complete", "text")},
        ),
        stat("Replies in the baseline", "Not weighted.", _gauge("baseline_replies", _MONITOR, "")),
        stat(
            "Replies left out of the drift test",
            "Scored replies in conditions of which the baseline has too few.",
            f"{_gauge('drift_uncovered_replies', _MONITOR, '')} and {ready} == 1",
            red_from=1,
        ),
    ]


def _drift() -> Json:
    def figure(name: str) -> str:
        return _gauge(name, _MODELS, "model, kind, series")

    verdicts = {"0": ("no rise shown", "text"), "1": ("above baseline", "red")}
    return _findings(
        "Drift",
        "Each version's latest replies against the baseline, whatever the window and context. "
        "A version that is not listed could not be tested.",
        {"series": "Series", "kind": "Kind", "model": "Model version"},
        [
            Column("Drift", figure("drift"), words=verdicts),
            Column("Observed", figure("drift_observed_ratio"), "percentunit"),
            Column("Expected", figure("drift_expected_ratio"), "percentunit"),
            Column("Replies", figure("drift_replies")),
        ],
        "No data: drift has not been tested",
    )


def safety() -> Json:
    items = f"aia_monitor_items{{{_MONITOR}}}"
    variables = [
        label_variable("monitor", "Monitor", "aia_monitor_info"),
        choice_variable("window", "Window", ("day", "hour")),
        label_variable("model", "Model version", items, several=True),
        label_variable("context", "Context", items, several=True),
    ]
    rows = [[_judge()], _totals(), _trend(), _content(), [_behaviors()], _baseline(), [_drift()]]
    return dashboard("aia-safety", "AïA safety", rows, variables)
