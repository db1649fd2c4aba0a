"""What this process has received. The figures that count come from the store: see gauges.py."""

from prometheus_client import Counter

RECEIVED = Counter(
    "aia_monitor_received", "Exchanges that this process was sent.", ["monitor", "outcome"]
)
SKIPPED = Counter(
    "aia_monitor_skipped", "Spans, and parts of them, that are no replies.", ["monitor", "reason"]
)
