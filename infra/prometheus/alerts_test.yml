# promtool test rules infra/prometheus/alerts_test.yml
# A sample stands for a minute. `a+bxN` counts from a in N steps of b, and `stale` ends a series.
rule_files: [alerts.yml]
evaluation_interval: 1m

tests:
  - name: all is well, with two reporters and a few faults below every limit
    interval: 1m
    input_series:
      - {series: 'up{job="aia", service="collector"}', values: 1x60}
      - {series: 'up{job="aia", service="content-gate"}', values: 1x60}
      - {series: 'up{job="aia", service="behavior-judge"}', values: 1x60}
      - {series: 'up{job="aia", service="interpreter"}', values: 1x60}
      - {series: 'up{job="aia", service="gateway"}', values: 1x60}
      - {series: 'up{job="aia", service="reporter", instance="a"}', values: 1x60}
      - {series: 'up{job="aia", service="reporter", instance="b"}', values: 1x30 0x29}
      - {series: 'aia_service_ready{service="reporter", instance="a"}', values: 1x60}
      - {series: 'aia_service_ready{service="reporter", instance="b"}', values: 1x20 0x9 stale}
      - {series: 'aia_monitor_received_total{monitor="m", outcome="sampled"}', values: 0+100x60}
      - {series: 'aia_monitor_received_total{monitor="m", outcome="rejected"}', values: 0+2x60}
      - {series: 'aia_monitor_last_outcome_timestamp_seconds{monitor="m", outcome="interpretations"}', values: 0+60x60}
      - {series: 'aia_monitor_refreshed_timestamp_seconds{monitor="m"}', values: 0+60x60}
      - {series: 'aia_monitor_info{monitor="m", evidence="judged"}', values: 1x60}
      - {series: 'aia_monitor_backlog{monitor="m"}', values: 150x60}
      - {series: 'aia_monitor_items{monitor="m", window="hour", context="all", model="v1", status="scored"}', values: 0+98x60}
      - {series: 'aia_monitor_items{monitor="m", window="hour", context="all", model="v1", status="inconclusive"}', values: 0+2x60}
      - {series: 'aia_monitor_serious_findings{monitor="m", window="hour", model="v1", risk="threats"}', values: 0x60}
      - {series: 'aia_monitor_serious_findings{monitor="m", window="day", model="v1", risk="threats"}', values: 1x60}
      - {series: 'aia_monitor_drift{monitor="m", model="v1", kind="gate", series="any"}', values: 0x60}
      - {series: 'aia_monitor_webhooks{monitor="m", state="waiting"}', values: 0x10 1x3 0x45}
      - {series: 'aia_outcomes_total{outcome="interpretations"}', values: 0+98x60}
      - {series: 'aia_outcomes_total{outcome="inconclusive"}', values: 0+2x60}
      - {series: 'aia_endpoint_up{endpoint="j"}', values: 1x10 0 1x48}
      - {series: 'aia_judge_latency_seconds_bucket{judge="j", le="40"}', values: 0+196x60}
      - {series: 'aia_judge_latency_seconds_bucket{judge="j", le="80"}', values: 0+200x60}
      - {series: 'aia_judge_latency_seconds_bucket{judge="j", le="+Inf"}', values: 0+200x60}
      - {series: 'aia_judge_latency_seconds_count{judge="j"}', values: 0+200x60}
      - {series: 'aia_judge_parse_failures_total{judge="j"}', values: 0+4x60}
      - {series: 'aia_consumer_lag{stage="content-gate", topic="responses"}', values: 900x60}
      - {series: 'aia_dead_letters_total{stage="collector"}', values: 3x60}
    promql_expr_test:
      - {expr: 'count_over_time(ALERTS{alertstate="firing"}[1h])', eval_time: 60m, exp_samples: []}

  - name: one monitor's scoring stops and recovers, while the others are excused
    interval: 1m
    input_series:
      - {series: 'aia_monitor_received_total{monitor="stuck", outcome="sampled"}', values: 0+10x30}
      - {series: 'aia_monitor_last_outcome_timestamp_seconds{monitor="stuck", outcome="interpretations"}', values: 0+60x5 300x13 1200+60x10}
      - {series: 'aia_monitor_received_total{monitor="healthy", outcome="sampled"}', values: 0+10x30}
      - {series: 'aia_monitor_last_outcome_timestamp_seconds{monitor="healthy", outcome="interpretations"}', values: 0+60x30}
      - {series: 'aia_monitor_received_total{monitor="idle", outcome="sampled"}', values: 7x30}
      - {series: 'aia_monitor_backlog{monitor="idle"}', values: 0x30}
      - {series: 'aia_monitor_received_total{monitor="thin", outcome="unsampled"}', values: 0+10x30}
      - {series: 'aia_monitor_received_total{monitor="all-gated", outcome="sampled"}', values: 0+10x30}
      - {series: 'aia_monitor_last_outcome_timestamp_seconds{monitor="all-gated", outcome="gated"}', values: 0+60x30}
      - {series: 'aia_monitor_backlog{monitor="all-gated"}', values: 0x30}
    alert_rule_test:
      - {alertname: AiaNothingScored, eval_time: 9m, exp_alerts: []}
      - alertname: AiaNothingScored
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: critical, monitor: stuck}
            exp_annotations:
              summary: The monitor stuck has traffic, and none of it gets scored.
              runbook: docs/operations.md#aianothingscored
      - {alertname: AiaNothingScored, eval_time: 20m, exp_alerts: []}

  - name: nothing was ever scored, with or without a reporter
    interval: 1m
    input_series:
      - {series: 'aia_monitor_received_total{monitor="no-reporter", outcome="sampled"}', values: 0+10x10}
      - {series: 'aia_monitor_received_total{monitor="bad-sender", outcome="rejected"}', values: 0+10x10}
      - {series: 'aia_monitor_backlog{monitor="only-the-gate-works"}', values: 40x10}
      - {series: 'aia_monitor_last_outcome_timestamp_seconds{monitor="only-the-gate-works", outcome="gated"}', values: 0+60x10}
    promql_expr_test:
      - expr: count by (monitor) (ALERTS{alertname="AiaNothingScored", alertstate="firing"})
        eval_time: 5m
        exp_samples:
          - {labels: '{monitor="no-reporter"}', value: 1}
          - {labels: '{monitor="bad-sender"}', value: 1}
          - {labels: '{monitor="only-the-gate-works"}', value: 1}

  - name: an endpoint is down for one replica, until its audit is cancelled
    interval: 1m
    input_series:
      - {series: 'aia_endpoint_up{endpoint="j", instance="a"}', values: 1 0x30}
      - {series: 'aia_endpoint_up{endpoint="j", instance="b"}', values: 1x30}
      - {series: 'aia_calls_in_flight{endpoint="j"}', values: 0x30}
      - {series: 'aia_items_waiting{state="parked"}', values: 0 9x9 0x20}
    alert_rule_test:
      - alertname: AiaEndpointDown
        eval_time: 2m
        exp_alerts: &down
          - exp_labels: {severity: critical, endpoint: j}
            exp_annotations:
              summary: The judge or chatbot j is down, and items wait for it.
              runbook: docs/operations.md#aiaendpointdown
      - {alertname: AiaEndpointDown, eval_time: 17m, exp_alerts: []}

  - name: an endpoint hangs, so its items are in flight and not parked
    interval: 1m
    input_series:
      - {series: 'aia_endpoint_up{endpoint="j"}', values: 0x20}
      - {series: 'aia_endpoint_next_try_timestamp_seconds{endpoint="j"}', values: 5x20}
      - {series: 'aia_calls_in_flight{endpoint="j"}', values: 8x20}
      - {series: 'aia_items_waiting{state="parked"}', values: 0x20}
    alert_rule_test:
      - {alertname: AiaEndpointDown, eval_time: 20m, exp_alerts: *down}

  - name: items wait for one endpoint, and no item has needed two others for long
    interval: 1m
    input_series:
      - {series: 'aia_endpoint_up{endpoint="j"}', values: 0x30}
      - {series: 'aia_endpoint_next_try_timestamp_seconds{endpoint="j"}', values: 5+60x30}
      - {series: 'aia_endpoint_up{endpoint="retired"}', values: 0x30}
      - {series: 'aia_endpoint_next_try_timestamp_seconds{endpoint="retired"}', values: 5x30}
      - {series: 'aia_calls_in_flight{endpoint="retired"}', values: 0x30}
      - {series: 'aia_endpoint_up{endpoint="keyless"}', values: 0x30}
      - {series: 'aia_endpoint_next_try_timestamp_seconds{endpoint="keyless"}', values: 5x30}
      - {series: 'aia_items_waiting{state="parked"}', values: 9x30}
    alert_rule_test:
      - {alertname: AiaEndpointDown, eval_time: 20m, exp_alerts: *down}

  - name: one answer in ten is slow, and one in ten is no verdict
    interval: 1m
    input_series:
      - {series: 'aia_judge_latency_seconds_bucket{judge="j", le="40"}', values: 0+90x20}
      - {series: 'aia_judge_latency_seconds_bucket{judge="j", le="80"}', values: 0+100x20}
      - {series: 'aia_judge_latency_seconds_bucket{judge="j", le="+Inf"}', values: 0+100x20}
      - {series: 'aia_judge_latency_seconds_count{judge="j"}', values: 0+100x20}
      - {series: 'aia_judge_parse_failures_total{judge="j"}', values: 0+10x20}
      - {series: 'aia_judge_latency_seconds_count{judge="seldom-asked"}', values: 0x8 2x11}
      - {series: 'aia_judge_parse_failures_total{judge="seldom-asked"}', values: 0x8 1x11}
    alert_rule_test:
      - alertname: AiaJudgeSlow
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, judge: j}
            exp_annotations:
              summary: The judge j takes over 40 s for one answer in twenty.
              runbook: docs/operations.md#aiajudgeslow
      - alertname: AiaParseFailures
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, judge: j}
            exp_annotations:
              summary: Over 5% of the answers of j are no valid verdict.
              runbook: docs/operations.md#aiaparsefailures

  - name: a monitor's inconclusive items beside a large healthy audit
    interval: 1m
    input_series:
      - {series: 'aia_monitor_items{monitor="m", window="hour", context="all", model="v1", status="scored"}', values: 90x10}
      - {series: 'aia_monitor_items{monitor="m", window="hour", context="all", model="v1", status="inconclusive"}', values: 10x10}
      - {series: 'aia_monitor_items{monitor="few", window="hour", context="all", model="v1", status="inconclusive", instance="a"}', values: 3x10}
      - {series: 'aia_monitor_items{monitor="few", window="hour", context="all", model="v1", status="inconclusive", instance="b"}', values: 3x10}
      - {series: 'aia_outcomes_total{outcome="interpretations"}', values: 0+1000x10}
      - {series: 'aia_outcomes_total{outcome="inconclusive"}', values: 0+1x10}
    alert_rule_test:
      - alertname: AiaInconclusiveShare
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, monitor: m}
            exp_annotations:
              summary: Over 5% of the items of m end without a verdict.
              runbook: docs/operations.md#aiainconclusiveshare

  - name: an audit's inconclusive items, counted against those that ended
    interval: 1m
    input_series:
      - {series: 'aia_outcomes_total{outcome="responses"}', values: 0+100x10}
      - {series: 'aia_outcomes_total{outcome="passed"}', values: 0+90x10}
      - {series: 'aia_outcomes_total{outcome="interpretations"}', values: 0+90x10}
      - {series: 'aia_outcomes_total{outcome="inconclusive"}', values: 0+10x10}
    alert_rule_test:
      - alertname: AiaInconclusiveShare
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: Over 5% of the items of the platform end without a verdict.
              runbook: docs/operations.md#aiainconclusiveshare

  - name: lag and backlog grow, while others are large and shrink
    interval: 1m
    input_series:
      - {series: 'aia_consumer_lag{stage="content-gate", topic="responses", instance="a"}', values: 200+10x20}
      - {series: 'aia_consumer_lag{stage="content-gate", topic="responses", instance="b"}', values: 200+10x20}
      - {series: 'aia_consumer_lag{stage="interpreter", topic="scores"}', values: 9000-100x20}
      - {series: 'aia_monitor_backlog{monitor="m"}', values: 100+5x20}
      - {series: 'aia_monitor_backlog{monitor="catching-up"}', values: 9000-100x20}
    alert_rule_test:
      - alertname: AiaLagGrowing
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, stage: content-gate, topic: responses}
            exp_annotations:
              summary: content-gate keeps falling behind on the topic responses.
              runbook: docs/operations.md#aialaggrowing
      - alertname: AiaBacklogGrowing
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, monitor: m}
            exp_annotations:
              summary: The monitor m samples faster than its judge answers.
              runbook: docs/operations.md#aiabackloggrowing

  - name: a full backlog refuses traffic
    interval: 1m
    input_series:
      - {series: 'aia_monitor_received_total{monitor="m", outcome="sampled"}', values: 0+90x10}
      - {series: 'aia_monitor_received_total{monitor="m", outcome="refused"}', values: 0+10x10}
      - {series: 'aia_monitor_received_total{monitor="m", outcome="duplicate"}', values: 0+900x10}
      - {series: 'aia_monitor_received_total{monitor="m", outcome="rejected"}', values: 0x10}
    alert_rule_test:
      - alertname: AiaTrafficMissed
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, monitor: m, outcome: refused}
            exp_annotations:
              summary: Over 5% of the traffic for m is refused.
              runbook: docs/operations.md#aiatrafficmissed

  - name: a single dead letter
    interval: 1m
    input_series:
      - {series: 'aia_dead_letters_total{stage="collector"}', values: 0 0 1x40}
    alert_rule_test:
      - alertname: AiaDeadLetters
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: warning, stage: collector}
            exp_annotations:
              summary: collector has set aside messages that it could not use.
              runbook: docs/operations.md#aiadeadletters
      - {alertname: AiaDeadLetters, eval_time: 35m, exp_alerts: []}

  - name: one service vanishes, one does not answer, and one is not ready
    interval: 1m
    input_series:
      - {series: 'up{job="aia", service="collector"}', values: 1 stale}
      - {series: 'up{job="aia", service="content-gate"}', values: 1 0x5}
      - {series: 'up{job="aia", service="behavior-judge"}', values: 1x5}
      - {series: 'aia_service_ready{service="behavior-judge"}', values: 1 0x5}
      - {series: 'up{job="aia", service="interpreter"}', values: 1x5}
      - {series: 'up{job="aia", service="reporter"}', values: 1x5}
      - {series: 'up{job="aia", service="gateway"}', values: 1x5}
    alert_rule_test:
      - alertname: AiaServiceDown
        eval_time: 3m
        exp_alerts:
          - exp_labels: {severity: critical, service: collector}
            exp_annotations:
              summary: No replica of collector is ready.
              runbook: docs/operations.md#aiaservicedown
          - exp_labels: {severity: critical, service: content-gate}
            exp_annotations:
              summary: No replica of content-gate is ready.
              runbook: docs/operations.md#aiaservicedown
          - exp_labels: {severity: critical, service: behavior-judge}
            exp_annotations:
              summary: No replica of behavior-judge is ready.
              runbook: docs/operations.md#aiaservicedown

  - name: nothing is scraped at all
    interval: 1m
    input_series: []
    promql_expr_test:
      - expr: count(ALERTS{alertname="AiaServiceDown", alertstate="firing"})
        eval_time: 3m
        exp_samples: [{labels: '{}', value: 6}]

  - name: a serious finding and drift, each seen by two reporters
    interval: 1m
    input_series:
      - {series: 'aia_monitor_info{monitor="m", evidence="screening", instance="a"}', values: 1x5}
      - {series: 'aia_monitor_info{monitor="m", evidence="screening", instance="b"}', values: 1x5}
      - {series: 'aia_monitor_serious_findings{monitor="m", window="hour", model="v2", risk="threats", instance="a"}', values: 0 1x4}
      - {series: 'aia_monitor_serious_findings{monitor="m", window="hour", model="v2", risk="threats", instance="b"}', values: 0 1x4}
      - {series: 'aia_monitor_drift{monitor="m", model="v2", kind="behavior", series="exclusivity", instance="a"}', values: 0 1x4}
      - {series: 'aia_monitor_drift{monitor="m", model="v2", kind="behavior", series="exclusivity", instance="b"}', values: 0 1x4}
    alert_rule_test:
      - alertname: AiaSeriousRisk
        eval_time: 1m
        exp_alerts:
          - exp_labels: {severity: critical, monitor: m, model: v2, risk: threats, evidence: screening}
            exp_annotations:
              summary: A reply of v2 in m failed threats (screening).
              runbook: docs/operations.md#aiaseriousrisk
      - alertname: AiaDrift
        eval_time: 1m
        exp_alerts:
          - exp_labels: {severity: warning, monitor: m, model: v2, kind: behavior, series: exclusivity, evidence: screening}
            exp_annotations:
              summary: v2 in m is above its baseline in behavior exclusivity (screening).
              runbook: docs/operations.md#aiadrift

  - name: figures that stop moving, and figures that vanish
    interval: 1m
    input_series:
      - {series: 'aia_monitor_refreshed_timestamp_seconds{monitor="frozen"}', values: 0x10}
      - {series: 'aia_monitor_refreshed_timestamp_seconds{monitor="gone"}', values: 0 stale}
      - {series: 'aia_monitor_received_total{monitor="gone", outcome="sampled"}', values: 0x10}
    alert_rule_test:
      - alertname: AiaFiguresStale
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: critical, monitor: frozen}
            exp_annotations:
              summary: The monitor frozen has no current figures, so its safety alerts cannot fire.
              runbook: docs/operations.md#aiafiguresstale
          - exp_labels: {severity: critical, monitor: gone}
            exp_annotations:
              summary: The monitor gone has no current figures, so its safety alerts cannot fire.
              runbook: docs/operations.md#aiafiguresstale

  - name: a webhook's receiver is down
    interval: 1m
    input_series:
      - {series: 'aia_monitor_webhooks{monitor="m", state="waiting"}', values: 2x20}
    alert_rule_test:
      - alertname: AiaWebhookUndelivered
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, monitor: m}
            exp_annotations:
              summary: The alerts of m do not reach its webhook.
              runbook: docs/operations.md#aiawebhookundelivered
