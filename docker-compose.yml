# A cluster on one machine, with its log in EventStoreDB. See docs/deployment.md.
# No server here has TLS, and EventStoreDB has no password, so every port stays on loopback.
name: troupe

x-project: &project
  type: bind
  source: ${TROUPE_PROJECT:-./examples/refund}
  target: /project
  # A mistyped path would otherwise become an empty folder that belongs to root.
  bind: { create_host_path: false }

# A variable with no value is passed on from the shell, or from the .env beside this file.
x-settings: &settings
  TROUPE_ENV:
  TROUPE_LOG:
  TROUPE_LOG_FORMAT:
  OTEL_EXPORTER_OTLP_ENDPOINT:
  OTEL_EXPORTER_OTLP_PROTOCOL:
  OTEL_EXPORTER_OTLP_HEADERS:
  OTEL_SERVICE_NAME:
  OTEL_RESOURCE_ATTRIBUTES:
  OTEL_TRACES_SAMPLER:
  OTEL_TRACES_SAMPLER_ARG:
  OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT:

x-settings-with-log: &settings-with-log
  <<: *settings
  TROUPE_BUS: nats://host:${NATS_HOST_PASSWORD:?docs/deployment.md has a command that makes it}@nats:4222
  TROUPE_STORE: esdb://eventstore:2113?tls=false
  TROUPE_VIEWS: postgres://troupe:${POSTGRES_PASSWORD:-troupe}@postgres:5432/troupe
  TROUPE_MODEL:
  TROUPE_EMBEDDING:

x-service: &service
  restart: unless-stopped
  logging: { driver: local }

x-patience: &patience
  interval: 5s
  timeout: 5s
  retries: 3
  start_period: 2m

# A host publishes no port, so that any of them can be scaled.
x-host: &host
  <<: *service
  build: { context: ., dockerfile: infra/Dockerfile }
  user: ${TROUPE_USER:-1000:1000}
  # Node does not reap the orphans that shell commands leave.
  init: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  # A drain waits for calls that cannot be repeated, and a shell command may take 50 minutes.
  stop_grace_period: 1h
  healthcheck:
    <<: *patience
    test: [CMD, node, -e, "fetch('http://127.0.0.1:8080/readyz').then(({ ok }) => process.exit(ok ? 0 : 1))"]

x-host-with-log: &host-with-log
  <<: *host
  environment: *settings-with-log
  volumes:
    - { <<: *project, read_only: true }
  networks: [bus, stores]
  depends_on:
    nats: { condition: service_healthy }
    eventstore: { condition: service_healthy }
    postgres: { condition: service_healthy }

services:
  providers:
    <<: *host-with-log
    # A reply that is cut off has to be paid for again.
    command: host --actors provider --port 8080 --grace 2m
    environment:
      <<: *settings-with-log
      ANTHROPIC_API_KEY:
      ANTHROPIC_BASE_URL:
      GEMINI_API_KEY:
      GOOGLE_GEMINI_BASE_URL:
      MISTRAL_API_KEY:
      MISTRAL_BASE_URL:
      OPENAI_API_KEY:
      OPENAI_BASE_URL:
      OLLAMA_HOST:

  agents:
    <<: *host-with-log
    command: host --actors agent --port 8080 --grace 2m

  orchestration:
    <<: *host-with-log
    command: host --actors workflow,orchestrator,plugins --port 8080 --grace 2m

  knowledge:
    <<: *host-with-log
    command: host --actors knowledge --port 8080 --grace 2m

  # The one service with a port of its own. It hosts no actors, so it needs no key.
  gateway:
    <<: *host-with-log
    command: serve --bind 0.0.0.0 --port 4747 --no-actors --allow-host gateway
    environment:
      <<: *settings-with-log
      TROUPE_TOKEN: ${TROUPE_TOKEN:?docs/deployment.md has a command that makes it}
    ports: ["127.0.0.1:${GATEWAY_PORT:-4747}:4747"]
    stop_grace_period: 30s
    healthcheck:
      <<: *patience
      test: [CMD, node, -e, "fetch('http://127.0.0.1:4747/readyz').then(({ ok }) => process.exit(ok ? 0 : 1))"]

  # It parses what strangers serve, so it has no key, and is not on the stores' network.
  crawler:
    <<: *host
    command: host --actors crawler --port 8080
    environment:
      <<: *settings
      TROUPE_BUS: nats://crawler:${NATS_CRAWLER_PASSWORD:?docs/deployment.md has a command that makes it}@nats:4222
    networks: [bus]
    depends_on:
      nats: { condition: service_healthy }

  # It runs what a model asks for, so it has no key, and is not on the stores' network.
  tools:
    <<: *host
    command: host --actors tools --port 8080
    environment:
      <<: *settings
      TROUPE_BUS: nats://tools:${NATS_TOOLS_PASSWORD:?docs/deployment.md has a command that makes it}@nats:4222
    volumes:
      # The other hosts run the plugins in the project's folder. A copy keeps these tools from writing one.
      - <<: *project
        source: ${TROUPE_WORKSPACE:-${TROUPE_PROJECT:-./examples/refund}}
    networks: [bus]
    depends_on:
      nats: { condition: service_healthy }

  nats:
    <<: *service
    image: nats:2.12-alpine
    command: --config /etc/nats/troupe.conf --store_dir /data
    # The server reads each as a piece of its configuration. Without the quotes, 12e4 would be taken for a number.
    environment:
      NATS_VIEWER_PASSWORD: '"${NATS_VIEWER_PASSWORD:?docs/deployment.md has a command that makes it}"'
      NATS_OPERATOR_PASSWORD: '"${NATS_OPERATOR_PASSWORD:?docs/deployment.md has a command that makes it}"'
      NATS_APPROVER_PASSWORD: '"${NATS_APPROVER_PASSWORD:?docs/deployment.md has a command that makes it}"'
      NATS_ADMIN_PASSWORD: '"${NATS_ADMIN_PASSWORD:?docs/deployment.md has a command that makes it}"'
      NATS_HOST_PASSWORD: '"${NATS_HOST_PASSWORD:?docs/deployment.md has a command that makes it}"'
      NATS_TOOLS_PASSWORD: '"${NATS_TOOLS_PASSWORD:?docs/deployment.md has a command that makes it}"'
      NATS_CRAWLER_PASSWORD: '"${NATS_CRAWLER_PASSWORD:?docs/deployment.md has a command that makes it}"'
    ports: ["127.0.0.1:${NATS_PORT:-4222}:4222"]
    volumes:
      - nats:/data
      - type: bind
        source: ./infra/cluster/nats/server.conf
        target: /etc/nats/troupe.conf
        read_only: true
        bind: { create_host_path: false }
    networks: [bus]
    healthcheck:
      <<: *patience
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8222/healthz"]

  eventstore:
    <<: *service
    # On Arm, the tag is 26.0.3-experimental-arm64-10.0-noble.
    image: ${ESDB_IMAGE:-kurrentplatform/kurrentdb:26.0.3}
    environment:
      KURRENTDB_CLUSTER_SIZE: "1"
      KURRENTDB_INSECURE: "true"
      KURRENTDB_RUN_PROJECTIONS: None
      KURRENTDB_TELEMETRY_OPTOUT: "true"
    ports: ["127.0.0.1:${ESDB_PORT:-2113}:2113"]
    volumes: ["eventstore:/var/lib/kurrentdb"]
    networks: [stores]
    healthcheck:
      <<: *patience
      test: [CMD, curl, -fsS, "http://127.0.0.1:2113/health/live"]

  postgres:
    <<: *service
    image: pgvector/pgvector:pg17-bookworm
    environment:
      POSTGRES_USER: troupe
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-troupe}
      POSTGRES_DB: troupe
    ports: ["127.0.0.1:${POSTGRES_PORT:-5432}:5432"]
    volumes: ["postgres:/var/lib/postgresql/data"]
    networks: [stores]
    healthcheck:
      <<: *patience
      # Over TCP, because the server that sets up a new volume answers on the socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, troupe]

networks:
  bus:
  stores:

volumes:
  nats:
  eventstore:
  postgres:
