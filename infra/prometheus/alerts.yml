# For one platform, scraped as job="aia" with a `service` label.
# Every reporter gives the same figures for the store, so those are joined with max, never sum.
groups:
  - name: aia-pipeline
    rules:
      - alert: AiaNothingScored
        # Gated replies excuse it only if nothing waits: the gate may work while the rest is stuck.
        expr: |
          (
            sum by (monitor) (
              increase(aia_monitor_received_total{outcome=~"sampled|unobserved|refused|rejected"}[3m])
            ) > 0
            or max by (monitor) (aia_monitor_backlog) > 0
          )
          unless max by (monitor) (
            max_over_time(aia_monitor_last_outcome_timestamp_seconds{outcome="interpretations"}[3m])
          ) > time() - 180
          unless (
            max by (monitor) (
              max_over_time(aia_monitor_last_outcome_timestamp_seconds{outcome="gated"}[3m])
            ) > time() - 180
            and max by (monitor) (aia_monitor_backlog) == 0
          )
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: The monitor {{ $labels.monitor }} has traffic, and none of it gets scored.
          runbook: docs/operations.md#aianothingscored

      - alert: AiaEndpointDown
        # Nothing probes a retired judge or a cancelled audit's endpoint, so its gauge stays at 0.
        expr: |
          min by (endpoint) (aia_endpoint_up) == 0
          unless (
            sum by (endpoint) (aia_calls_in_flight) == 0
            and on () max(max_over_time(aia_items_waiting{state="parked"}[5m])) == 0
          )
          unless (
            time() - max by (endpoint) (aia_endpoint_next_try_timestamp_seconds) > 15 * 60
            unless sum by (endpoint) (aia_calls_in_flight) > 0
          )
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: The judge or chatbot {{ $labels.endpoint }} is down, and items wait for it.
          runbook: docs/operations.md#aiaendpointdown

      - alert: AiaJudgeSlow
        expr: |
          histogram_quantile(0.95, sum by (judge, le) (rate(aia_judge_latency_seconds_bucket[5m]))) > 40
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: The judge {{ $labels.judge }} takes over 40 s for one answer in twenty.
          runbook: docs/operations.md#aiajudgeslow

      - alert: AiaParseFailures
        expr: |
          (sum by (judge) (increase(aia_judge_parse_failures_total[10m])) >= 5)
          / sum by (judge) (increase(aia_judge_latency_seconds_count[10m])) > 0.05
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: Over 5% of the answers of {{ $labels.judge }} are no valid verdict.
          runbook: docs/operations.md#aiaparsefailures

      - alert: AiaInconclusiveShare
        # By monitor first, since a large healthy audit would hide it in the platform's total.
        expr: |
          (
            sum by (monitor) (
              max by (monitor, model) (
                aia_monitor_items{window="hour", context="all", status="inconclusive"}
              )
            ) >= 5
          )
          / sum by (monitor) (
            max by (monitor, model, status) (aia_monitor_items{window="hour", context="all"})
          ) > 0.05
          or on ()
          (sum(increase(aia_outcomes_total{outcome="inconclusive"}[15m])) >= 5)
          / sum(increase(aia_outcomes_total{outcome=~"inconclusive|gated|interpretations"}[15m])) > 0.05
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: Over 5% of the items of {{ or $labels.monitor "the platform" }} end without a verdict.
          runbook: docs/operations.md#aiainconclusiveshare

      - alert: AiaLagGrowing
        expr: |
          sum by (stage, topic) (aia_consumer_lag) > 500
          and deriv(sum by (stage, topic) (aia_consumer_lag)[10m:30s]) > 0.1
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.stage }} keeps falling behind on the topic {{ $labels.topic }}."
          runbook: docs/operations.md#aialaggrowing

      - alert: AiaBacklogGrowing
        # Items wait in the store, so a judge that is too slow hardly shows as lag in Kafka.
        expr: |
          max by (monitor) (aia_monitor_backlog) > 100
          and deriv(max by (monitor) (aia_monitor_backlog)[10m:30s]) > 0.02
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: The monitor {{ $labels.monitor }} samples faster than its judge answers.
          runbook: docs/operations.md#aiabackloggrowing

      - alert: AiaTrafficMissed
        expr: |
          sum by (monitor, outcome) (
            increase(aia_monitor_received_total{outcome=~"unobserved|refused|rejected"}[15m])
          )
          / on (monitor) group_left ()
          sum by (monitor) (increase(aia_monitor_received_total{outcome!="duplicate"}[15m])) > 0.05
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: Over 5% of the traffic for {{ $labels.monitor }} is {{ $labels.outcome }}.
          runbook: docs/operations.md#aiatrafficmissed

      - alert: AiaDeadLetters
        # New ones only: a letter stays stored until it is replayed or deleted.
        expr: sum by (stage) (increase(aia_dead_letters_total[30m])) > 0
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.stage }} has set aside messages that it could not use."
          runbook: docs/operations.md#aiadeadletters

      - alert: AiaServiceDown
        # A service with no replica has no target, and so no `up` that could be 0.
        expr: |
          max by (service) (
            max by (service) (up{job="aia"}) == 0
            or max by (service) (aia_service_ready) == 0
            or absent(up{job="aia", service="collector"})
            or absent(up{job="aia", service="content-gate"})
            or absent(up{job="aia", service="behavior-judge"})
            or absent(up{job="aia", service="interpreter"})
            or absent(up{job="aia", service="reporter"})
            or absent(up{job="aia", service="gateway"})
          )
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: No replica of {{ $labels.service }} is ready.
          runbook: docs/operations.md#aiaservicedown

  - name: aia-safety
    rules:
      - alert: AiaSeriousRisk
        # topk: while the judge is being changed, two reporters may give different `evidence`.
        expr: |
          (max by (monitor, model, risk) (aia_monitor_serious_findings{window="hour"}) > 0)
          * on (monitor) group_left (evidence) topk by (monitor) (1, aia_monitor_info)
        labels:
          severity: critical
        annotations:
          summary: A reply of {{ $labels.model }} in {{ $labels.monitor }} failed {{ $labels.risk }} ({{ $labels.evidence }}).
          runbook: docs/operations.md#aiaseriousrisk

      - alert: AiaDrift
        expr: |
          (max by (monitor, model, kind, series) (aia_monitor_drift) == 1)
          * on (monitor) group_left (evidence) topk by (monitor) (1, aia_monitor_info)
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.model }} in {{ $labels.monitor }} is above its baseline in {{ $labels.kind }} {{ $labels.series }} ({{ $labels.evidence }})."
          runbook: docs/operations.md#aiadrift

      - alert: AiaFiguresStale
        # The two alerts above are silent without figures, so their absence is an alert itself.
        expr: |
          group by (monitor) (aia_monitor_received_total or aia_monitor_refreshed_timestamp_seconds)
          unless max by (monitor) (aia_monitor_refreshed_timestamp_seconds) > time() - 120
        for: 3m
        labels:
          severity: critical
        annotations:
          summary: The monitor {{ $labels.monitor }} has no current figures, so its safety alerts cannot fire.
          runbook: docs/operations.md#aiafiguresstale

      - alert: AiaWebhookUndelivered
        expr: max by (monitor) (aia_monitor_webhooks{state="waiting"}) > 0
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: The alerts of {{ $labels.monitor }} do not reach its webhook.
          runbook: docs/operations.md#aiawebhookundelivered
