# The whole service on one machine, with its ports on loopback. docs/team.md says how to start it.
name: uidebug

x-service: &service
  UIDEBUG_TEMPORAL_ADDRESS: temporal:7233
  UIDEBUG_S3_ENDPOINT: http://minio:9000
  UIDEBUG_S3_PUBLIC_ENDPOINT: http://localhost:9000
  UIDEBUG_S3_ACCESS_KEY: uidebug
  UIDEBUG_S3_SECRET_KEY: ${MINIO_PASSWORD:?set it to at least 8 characters}
  UIDEBUG_SEAL_KEY: ${SEAL_KEY:-${MINIO_PASSWORD}}

services:
  postgres:
    image: postgres:16-alpine
    restart: unless-stopped
    environment:
      POSTGRES_USER: temporal
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck: {test: [CMD, pg_isready, -U, temporal], interval: 3s, retries: 20}

  temporal:
    image: temporalio/auto-setup:1.28.1
    restart: unless-stopped
    depends_on: {postgres: {condition: service_healthy}}
    environment:
      DB: postgres12
      DB_PORT: 5432
      POSTGRES_SEEDS: postgres
      POSTGRES_USER: temporal
      POSTGRES_PWD: ${POSTGRES_PASSWORD}
      DYNAMIC_CONFIG_FILE_PATH: /etc/temporal/uidebug.yml
    volumes: ["./docker/temporal.yml:/etc/temporal/uidebug.yml:ro"]
    ports: ["127.0.0.1:7233:7233"]

  temporal-ui:
    image: temporalio/ui:2.39.0
    restart: unless-stopped
    environment: {TEMPORAL_ADDRESS: "temporal:7233"}
    ports: ["127.0.0.1:8233:8080"]

  minio:
    # MinIO has withdrawn its own images. Silo is a maintained fork, with the same variables and the same format on disk.
    image: ${MINIO_IMAGE:-pgsty/silo:RELEASE.2026-11-12T00-00-00Z}
    restart: unless-stopped
    command: [server, /data]
    environment:
      MINIO_ROOT_USER: uidebug
      MINIO_ROOT_PASSWORD: ${MINIO_PASSWORD}
    volumes: ["minio:/data"]
    ports: ["127.0.0.1:9000:9000"]

  server:
    build: {context: ., dockerfile: docker/Dockerfile, target: server}
    restart: unless-stopped
    environment: *service
    configs: [{source: tokens, target: /etc/uidebug/tokens/tokens}]
    volumes: ["./docker/projects:/etc/uidebug/projects:ro"]
    ports: ["127.0.0.1:8080:8080"]

  worker:
    build: {context: ., dockerfile: docker/Dockerfile, target: worker-web}
    # It exits if Temporal's namespace is not there yet.
    restart: unless-stopped
    command: [worker, --projects=/etc/uidebug/projects, "--listen=:8081", --slots=2, --drain=60s]
    stop_grace_period: 80s
    environment:
      <<: *service
      ANTHROPIC_API_KEY: ${ANTHROPIC_API_KEY:-}
      GEMINI_API_KEY: ${GEMINI_API_KEY:-}
      OPENAI_API_KEY: ${OPENAI_API_KEY:-}
      OPENAI_BASE_URL: ${OPENAI_BASE_URL:-}
      OPENROUTER_API_KEY: ${OPENROUTER_API_KEY:-}
    volumes: ["./docker/projects:/etc/uidebug/projects:ro"]
    deploy: {replicas: 2}

  demo:
    build: {context: ., dockerfile: docker/Dockerfile, target: server}
    command: [demo, --serve, "--listen=:3000"]

  prometheus:
    image: prom/prometheus:v3.5.0
    restart: unless-stopped
    volumes:
      - ./docker/prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - ./charts/uidebug/files/alerts.yml:/etc/prometheus/alerts.yml:ro
      - prometheus:/prometheus
    ports: ["127.0.0.1:9090:9090"]

  grafana:
    image: grafana/grafana:12.1.0
    restart: unless-stopped
    environment:
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/uidebug.json
    volumes:
      - ./docker/grafana/datasource.yml:/etc/grafana/provisioning/datasources/uidebug.yml:ro
      - ./docker/grafana/dashboards.yml:/etc/grafana/provisioning/dashboards/uidebug.yml:ro
      - ./charts/uidebug/files/dashboard.json:/etc/grafana/dashboards/uidebug.json:ro
    ports: ["127.0.0.1:3001:3000"]

configs:
  tokens:
    content: demo ${UIDEBUG_TOKEN:?set it to a long random text}

volumes: {postgres: {}, minio: {}, prometheus: {}}
