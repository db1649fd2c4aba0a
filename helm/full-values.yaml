# An example that turns on every part of the chart. `make check-deploy` runs the services from it.
image:
  repository: registry.example.org/aia-safety-builder
  pullSecrets: [registry]

existingSecret: aia-secrets

mongo:
  database: audits

kafka:
  bootstrapServers: kafka-0.data:9094,kafka-1.data:9094
  topicPrefix: safety
  partitions: 4
  replicationFactor: 3
  retentionHours: 72
  trafficRetentionHours: 6
  tls: {enabled: true, caSecret: kafka-ca, clientSecret: kafka-client}
  sasl: {mechanism: PLAIN, existingSecret: kafka-login}

config:
  targets:
    tutor: {kind: openai, model: chatbot, url: "https://llm.example.org/v1", api_key_env: TUTOR_KEY}
  # Paths are relative to /etc/aia/config.
  frameworks:
    caliber: caliber
    ours: {source: caliber, thresholds: ../thresholds/panel.yaml}
  monitors:
    tutor:
      sampling: {hourly_cap: 1000000}

drainSeconds: 60

services:
  collector:
    keySecrets: [tutor-key]
    env: {AIA_IN_FLIGHT: 500}
  content-gate:
    replicas: 2
    nodeSelector: {pool: compute}
    tolerations: [{key: compute, operator: Exists}]

pods:
  labels: {team: safety}
  annotations: {example.org/owner: safety}
  volumes:
    - name: thresholds
      configMap: {name: thresholds}
  volumeMounts:
    - {name: thresholds, mountPath: /etc/aia/thresholds, readOnly: true}

networkPolicy:
  gatewayFrom:
    - namespaceSelector:
        matchLabels: {kubernetes.io/metadata.name: ingress}
  mongo:
    to: &data
      - namespaceSelector:
          matchLabels: {kubernetes.io/metadata.name: data}
  kafka:
    to: *data
  endpoints:
    to:
      - ipBlock: {cidr: 203.0.113.0/24}

ingress:
  enabled: true
  className: public
  host: aia.example.org
  tlsSecret: aia-tls

serviceMonitor:
  enabled: true
  labels: {release: prometheus}
alerts:
  enabled: true
  labels: {release: prometheus}
dashboards:
  enabled: true

autoscaling:
  enabled: true
  prometheusUrl: http://prometheus-operated.monitoring:9090
  maxReplicas: 4
