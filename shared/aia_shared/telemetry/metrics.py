"""Metrics of the pipeline. Label values come from settings and fixed lists, never from input."""

import time

from prometheus_client import Counter, Gauge, Histogram

_SECONDS = (0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 20, 40, 80, 160)

JUDGE_LATENCY = Histogram(
    "aia_judge_latency_seconds",
    "Time that a judge took to answer one request.",
    ["stage", "judge"],
    buckets=_SECONDS,
)
PARSE_FAILURES = Counter(
    "aia_judge_parse_failures", "Judge answers that were no valid verdict.", ["stage", "judge"]
)
OUTCOMES = Counter(
    "aia_outcomes",
    "Outcomes that this process stored. Reports count from the store instead.",
    ["stage", "outcome", "reason"],
)
LAST_OUTCOME = Gauge(
    "aia_monitor_last_outcome_timestamp_seconds",
    "When this process last stored such an outcome for a monitor.",
    ["monitor", "outcome"],
)
TOKENS = Counter("aia_tokens", "Tokens that endpoints reported.", ["stage", "endpoint", "kind"])
RETRIES = Counter("aia_retries", "Requests that were sent again.", ["stage", "endpoint", "cause"])
CALLS_IN_FLIGHT = Gauge("aia_calls_in_flight", "Requests under way.", ["stage", "endpoint"])
ENDPOINT_UP = Gauge(
    "aia_endpoint_up",
    "0 while an endpoint is in an outage, or lacks its key or encoder.",
    ["endpoint"],
)
ENDPOINT_NEXT_TRY = Gauge(
    "aia_endpoint_next_try_timestamp_seconds",
    "When an endpoint that failed is tried again. It stops moving once no item needs it.",
    ["endpoint"],
)
DEAD_LETTERS = Counter("aia_dead_letters", "Messages that were set aside.", ["stage"])


def mark_down(endpoint: str, probe_interval: float) -> None:
    ENDPOINT_UP.labels(endpoint).set(0)
    ENDPOINT_NEXT_TRY.labels(endpoint).set(time.time() + probe_interval)
