# The whole platform on one host: docker compose up --wait. See docs/deployment.md.
name: aia

x-server: &server
  restart: unless-stopped
  security_opt: ["no-new-privileges:true"]
  logging:
    driver: local

x-mounts:
  - &entrypoint ./infra/compose/with_secrets.py:/etc/aia/with_secrets.py:ro
  - &mongo-secrets mongo-secrets:/secrets/mongo:ro
  - &monitor-secrets monitor-secrets:/secrets/monitor:ro

x-aia: &aia
  <<: *server
  image: &image aia-safety-builder:0.2.0
  # The `secrets` step builds it.
  pull_policy: never
  entrypoint: [python, /etc/aia/with_secrets.py, /secrets, aia]
  environment:
    AIA_KAFKA_BOOTSTRAP_SERVERS: kafka:9092
  volumes: [*entrypoint, *mongo-secrets]
  networks: [default, data]
  read_only: true
  tmpfs: ["/tmp:mode=1777"]
  cap_drop: [ALL]

x-health: &health
  interval: 10s
  timeout: 10s
  retries: 3
  start_period: 120s

x-service: &service
  <<: *aia
  depends_on:
    setup: {condition: service_completed_successfully}
  # AIA_DRAIN_SECONDS, and time to park, commit and leave the group.
  stop_grace_period: 45s
  healthcheck:
    <<: *health
    test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/readyz')"]

# For the services that call chatbots, judges and webhooks.
x-caller: &caller
  <<: *service
  env_file:
    - {path: infra/compose/keys.env, required: false}

services:
  secrets:
    build: .
    image: *image
    pull_policy: build
    entrypoint: [python, /etc/aia/make_secrets.py]
    command: [/secrets, --mongo-user, &mongo-user aia, --mongo-address, "mongo:27017"]
    # A new volume belongs to root.
    user: "0:0"
    volumes:
      - ./infra/compose/make_secrets.py:/etc/aia/make_secrets.py:ro
      - grafana-secrets:/secrets/grafana
      - mongo-secrets:/secrets/mongo
      - monitor-secrets:/secrets/monitor
      - token-secrets:/secrets/tokens
    network_mode: none
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

  kafka:
    <<: *server
    image: apache/kafka:4.1.1
    environment:
      KAFKA_HEAP_OPTS: -Xmx512m
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: PLAINTEXT://0.0.0.0:9092,CONTROLLER://127.0.0.1:9093
      KAFKA_ADVERTISED_LISTENERS: PLAINTEXT://kafka:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@127.0.0.1:9093
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_OFFSETS_TOPIC_NUM_PARTITIONS: 2
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
    volumes: ["kafka-data:/var/lib/kafka/data"]
    networks: [data]
    stop_grace_period: 60s
    healthcheck:
      <<: *health
      # Each check starts a JVM.
      interval: 30s
      timeout: 25s
      test: [CMD, /opt/kafka/bin/kafka-broker-api-versions.sh, --bootstrap-server, "kafka:9092"]

  mongo:
    <<: *server
    image: mongo:8.0.17
    command: [--quiet, --wiredTigerCacheSizeGB, "1"]
    environment:
      MONGO_INITDB_ROOT_USERNAME: *mongo-user
      MONGO_INITDB_ROOT_PASSWORD_FILE: /secrets/mongo/password
    volumes: ["mongo-data:/data/db", *mongo-secrets]
    networks: [data]
    depends_on:
      secrets: {condition: service_completed_successfully}
    stop_grace_period: 60s
    healthcheck:
      <<: *health
      # By name, since the server that creates the user answers on loopback before the real one.
      test: [CMD, mongosh, --quiet, --host, "mongo:27017", --eval, "db.adminCommand('ping')"]

  setup:
    <<: *aia
    command: [serve, setup]
    restart: "no"
    networks: [data]
    depends_on:
      kafka: {condition: service_healthy}
      mongo: {condition: service_healthy}

  collector:
    <<: *caller
    command: [serve, collector]
    volumes: [*entrypoint, *mongo-secrets, *monitor-secrets]

  content-gate:
    <<: *caller
    command: [serve, content-gate]

  behavior-judge:
    <<: *caller
    command: [serve, behavior-judge]

  interpreter:
    <<: *service
    command: [serve, interpreter]

  reporter:
    <<: *caller
    command: [serve, reporter]

  gateway:
    <<: *service
    command: [serve, gateway]
    environment:
      AIA_CONFIG: /etc/aia/gateway.yaml
    volumes:
      - *entrypoint
      - *mongo-secrets
      - *monitor-secrets
      - token-secrets:/secrets/tokens:ro
      - ./infra/compose/gateway.yaml:/etc/aia/gateway.yaml:ro
    ports: ["127.0.0.1:8080:8080"]
    healthcheck:
      <<: *health
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8080/readyz')"]

  prometheus:
    <<: *server
    image: prom/prometheus:v3.5.0
    volumes:
      - ./infra/prometheus/prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - ./infra/prometheus/alerts.yml:/etc/prometheus/alerts.yml:ro
      - prometheus-data:/prometheus
    ports: ["127.0.0.1:9090:9090"]
    cap_drop: [ALL]
    healthcheck:
      <<: *health
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:9090/-/ready"]

  grafana:
    <<: *server
    image: grafana/grafana:12.1.1
    environment:
      GF_SECURITY_ADMIN_PASSWORD__FILE: /secrets/grafana/password
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_ANALYTICS_CHECK_FOR_UPDATES: "false"
      GF_ANALYTICS_CHECK_FOR_PLUGIN_UPDATES: "false"
      GF_NEWS_NEWS_FEED_ENABLED: "false"
      GF_PLUGINS_PREINSTALL_DISABLED: "true"
      GF_SECURITY_DISABLE_GRAVATAR: "true"
    volumes:
      - ./infra/grafana/provisioning/datasources:/etc/grafana/provisioning/datasources:ro
      - ./infra/grafana/provisioning/dashboards:/etc/grafana/provisioning/dashboards:ro
      - ./infra/grafana/dashboards:/etc/grafana/dashboards:ro
      - grafana-secrets:/secrets/grafana:ro
      - grafana-data:/var/lib/grafana
    ports: ["127.0.0.1:3000:3000"]
    cap_drop: [ALL]
    depends_on:
      secrets: {condition: service_completed_successfully}
    healthcheck:
      <<: *health
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:3000/api/health"]

networks:
  # Kafka has no login, so only the services may reach it.
  data:
    internal: true

volumes:
  kafka-data:
  mongo-data:
  prometheus-data:
  grafana-data:
  grafana-secrets:
  mongo-secrets:
  monitor-secrets:
  token-secrets:
