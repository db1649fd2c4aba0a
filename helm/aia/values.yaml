image:
  # No image is published. Build the Dockerfile, push it, and name it here.
  repository: aia-safety-builder
  # Empty means the chart's appVersion. A digest goes before a tag.
  tag: ""
  digest: ""
  pullPolicy: IfNotPresent
  # Names of Secrets.
  pullSecrets: []

# A Secret that you make, with the keys mongo-url and write-tokens, monitor-key if there are
# monitors, and read-tokens if you want any.
existingSecret: aia

mongo:
  database: aia

kafka:
  bootstrapServers: kafka:9092
  topicPrefix: aia
  # These four apply only to topics that do not exist yet.
  partitions: 12
  # 0 means the broker's default.
  replicationFactor: 0
  retentionHours: 168
  trafficRetentionHours: 24
  tls:
    enabled: false
    # A Secret with ca.crt. Empty means the system's authorities.
    caSecret: ""
    # A Secret with tls.crt and tls.key.
    clientSecret: ""
  sasl:
    # PLAIN, SCRAM-SHA-256 or SCRAM-SHA-512. Empty means no login.
    mechanism: ""
    # A Secret with username and password.
    existingSecret: ""

# The gateway's config file: targets, judges, frameworks, limits and monitors. See docs/gateway.md.
config: {}

logLevel: INFO
# How long calls under way may take once a pod is told to stop. Pods get 20 s more than this.
drainSeconds: 25

# Each service also takes:
#   keySecrets: names of Secrets whose keys become variables, such as OPENAI_API_KEY
#   env: more variables, as NAME: value
#   nodeSelector, tolerations: in place of those under `pods`
services:
  collector:
    replicas: 1
    resources:
      requests: {cpu: 250m, memory: 384Mi}
      limits: {memory: 1Gi}
  content-gate:
    replicas: 1
    resources:
      requests: {cpu: 500m, memory: 384Mi}
      limits: {memory: 1Gi}
  behavior-judge:
    replicas: 1
    resources:
      requests: {cpu: 500m, memory: 384Mi}
      limits: {memory: 1Gi}
  interpreter:
    replicas: 1
    resources:
      requests: {cpu: 100m, memory: 192Mi}
      limits: {memory: 512Mi}
  reporter:
    replicas: 1
    resources:
      requests: {cpu: 250m, memory: 384Mi}
      limits: {memory: 2Gi}
  gateway:
    replicas: 2
    resources:
      requests: {cpu: 250m, memory: 384Mi}
      limits: {memory: 2Gi}

# The job that creates topics and indexes.
setup:
  resources:
    requests: {cpu: 100m, memory: 192Mi}
    limits: {memory: 512Mi}

# For every pod, the job's too.
pods:
  annotations: {}
  labels: {}
  nodeSelector: {}
  tolerations: []
  # The user and group. null leaves them to a cluster that assigns its own.
  runAs: 10001
  # For a framework's folder or MongoDB's certificates.
  volumes: []
  volumeMounts: []

networkPolicy:
  enabled: true
  # Who may connect, as NetworkPolicy peers. An empty list admits nobody.
  gatewayFrom:
    - podSelector: {}
  metricsFrom:
    - namespaceSelector:
        matchLabels: {kubernetes.io/metadata.name: monitoring}
  # Where pods may connect, beside DNS. An empty `to` means any address.
  mongo: {to: [], ports: [27017]}
  # The ports of kafka.bootstrapServers are always allowed.
  kafka: {to: [], ports: []}
  # Chatbots, judges and webhooks. Never for the gateway, the interpreter or the job.
  endpoints: {to: [], ports: [443]}

ingress:
  enabled: false
  className: ""
  annotations: {}
  host: ""
  # A TLS Secret. Without one, end TLS elsewhere: requests carry tokens and conversations.
  tlsSecret: ""

# These two need the Prometheus Operator. `labels` are those that your Prometheus selects by.
serviceMonitor:
  enabled: false
  labels: {}
  interval: 15s
alerts:
  enabled: false
  labels: {}

# A ConfigMap for Grafana's dashboard sidecar.
dashboards:
  enabled: false
  labels: {grafana_dashboard: "1"}

# Needs KEDA, and a Prometheus that scrapes through the ServiceMonitor.
autoscaling:
  enabled: false
  prometheusUrl: ""
  # Each goes from its `replicas` up to maxReplicas.
  services: [collector, content-gate, behavior-judge]
  maxReplicas: 6
  # Unfinished items for which one replica is wanted.
  itemsPerReplica: 2000
