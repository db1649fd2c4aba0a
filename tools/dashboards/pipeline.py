"""Whether the platform does its work."""

from tools.dashboards.grafana import Column, Json, chart, dashboard, stat, table


def _rate(series: str, by: str) -> str:
    return f"sum by ({by}) (rate({series}[$__rate_interval]))"


def _latency(quantile: float) -> str:
    buckets = _rate("aia_judge_latency_seconds_bucket", "stage, judge, le")
    # The comparison drops the NaN of a judge that gave no answer.
    return f"histogram_quantile({quantile}, {buckets}) >= 0"


def _share(part: str, whole: str, by: str) -> str:
    return f"{_rate(part, by)} / ({_rate(whole, by)} > 0)"


_FINISHED = 'aia_outcomes_total{outcome=~"interpretations|gated|inconclusive"}'
_INCONCLUSIVE = 'aia_outcomes_total{outcome="inconclusive"}'

_STATE = [
    stat(
        "Services ready, of 6",
        "Services with a ready replica. The gateway counts while it answers.",
        'count(max by (service) (aia_service_ready or up{job="aia", service="gateway"}) == 1)',
        words={str(ready): (str(ready), "red") for ready in range(1, 6)},
    ),
    stat(
        "Judges and chatbots",
        "The outcome of the latest call. The local judge makes no calls, and is not listed.",
        "min by (endpoint) (aia_endpoint_up)",
        legend="{{endpoint}}",
        shows="value_and_name",
        words={"0": ("down", "red"), "1": ("answered", "text")},
        absent="No data: none has been called",
    ),
    stat(
        "Since the last scored reply",
        "By monitor. It grows while there is no traffic, or nothing gets scored.",
        "time() - max by (monitor) "
        '(aia_monitor_last_outcome_timestamp_seconds{outcome="interpretations"})',
        legend="{{monitor}}",
        shows="value_and_name",
        unit="s",
        red_from=300,
    ),
    stat(
        "Dead letters stored",
        "See `aia dead-letters list`.",
        "max(aia_dead_letters_stored)",
        red_from=1,
    ),
]
_ALERTS = table(
    "Firing alerts",
    "docs/operations.md has a section on each.",
    {"alertname": "Alert", "severity": "Severity"},
    [
        Column(
            "Instances",
            'count by (alertname, severity) (ALERTS{alertname=~"Aia.*", alertstate="firing"})',
        )
    ],
    label_words={"severity": {"critical": ("critical", "red"), "warning": ("warning", "orange")}},
    absent="No data: none is firing, or the rules are not loaded",
)
_THROUGHPUT = chart(
    "Throughput",
    "Items that end each second, in audits and monitors.",
    {
        "{{outcome}}": f"label_replace({_rate(_FINISHED, 'outcome')}, "
        '"outcome", "scored", "outcome", "interpretations")'
    },
    "ops",
)
_TRAFFIC = chart(
    "Traffic received",
    "Exchanges each second. Only sampled ones are judged.",
    {"{{monitor}} {{outcome}}": _rate("aia_monitor_received_total", "monitor, outcome")},
    "ops",
)
_STAGES = chart(
    "Throughput by service",
    "Outcomes stored each second. The first service that is at zero is the one that is stuck.",
    {"{{stage}}": _rate("aia_outcomes_total", "stage")},
    "ops",
)
_LAG = chart(
    "Lag",
    "Unfinished messages in Kafka. A service with no running replica has no line.",
    {"{{stage}} {{topic}}": "sum by (stage, topic) (aia_consumer_lag)"},
)
_BACKLOG = chart(
    "Backlog",
    "Unfinished items in the store. Parked ones wait for an endpoint, or for their turn.",
    {
        "{{state}}": "max by (state) (aia_items_waiting)",
        "monitor {{monitor}}": "max by (monitor) (aia_monitor_backlog)",
    },
)
_LATENCY = chart(
    "Judge latency",
    "Of single requests that were answered. One that timed out shows under Retries.",
    {f"p{n} {{{{stage}}}} {{{{judge}}}}": _latency(n / 100) for n in (50, 95, 99)},
    "s",
)
_RETRIES = chart(
    "Retries",
    "Requests sent again each second.",
    {"{{endpoint}} {{cause}}": _rate("aia_retries_total", "endpoint, cause")},
    "ops",
)
_PARSE_FAILURES = chart(
    "Parse failures",
    "The share of a judge's answers that were no valid verdict.",
    {
        "{{stage}} {{judge}}": _share(
            "aia_judge_parse_failures_total", "aia_judge_latency_seconds_count", "stage, judge"
        )
    },
    "percentunit",
)
_REASONS = chart(
    "Inconclusive items by reason",
    "As a share of the items that ended. There is no line while none ends.",
    {
        "all reasons": _share(_INCONCLUSIVE, _FINISHED, ""),
        "{{reason}}": f"({_rate(_INCONCLUSIVE, 'reason')} > 0) "
        f"/ on () group_left () {_rate(_FINISHED, '')}",
    },
    "percentunit",
)
_TOKENS = chart(
    "Tokens a minute",
    "As endpoints report them. Input includes the cached part. The local judge uses none.",
    {"{{endpoint}} {{kind}}": f"60 * {_rate('aia_tokens_total', 'endpoint, kind')}"},
    "short",
)
_DEAD_LETTERS = chart(
    "Dead letters a minute",
    "Messages that a service set aside.",
    {"{{stage}}": f"60 * {_rate('aia_dead_letters_total', 'stage')}"},
)
_REQUESTS = chart(
    "Gateway requests",
    "By status, without health checks and scrapes.",
    {"{{status}}": _rate('aia_http_requests_total{route!~"/healthz|/readyz|/metrics"}', "status")},
    "reqps",
)
_MEMORY = chart(
    "Memory",
    "Resident memory of each service's largest replica.",
    {"{{service}}": 'max by (service) (process_resident_memory_bytes{job="aia"})'},
    "bytes",
)


def pipeline() -> Json:
    rows = [
        _STATE,
        [_ALERTS, _THROUGHPUT],
        [_TRAFFIC, _STAGES],
        [_LAG, _BACKLOG],
        [_LATENCY, _RETRIES],
        [_PARSE_FAILURES, _REASONS],
        [_TOKENS, _DEAD_LETTERS],
        [_REQUESTS, _MEMORY],
    ]
    return dashboard("aia-pipeline", "AïA pipeline health", rows)
