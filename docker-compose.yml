# docker compose up -d --build --wait
# A setting with no value here is passed on from the shell or from .env. See docs/guides/compose.md.
name: replyslip

x-confined: &confined
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-service: &service
  <<: *confined
  restart: unless-stopped
  # Outlasts a webhook with the longest timeout, and the recording of its outcome.
  stop_grace_period: 60s
  networks: [default, database]
  depends_on:
    migrate: {condition: service_completed_successfully}

# On Linux, a container has this name for its host only if it asks.
x-host: &host ["host.docker.internal:host-gateway"]

x-health: &health
  interval: 5s
  timeout: 6s
  start_period: 30s

x-settings: &settings
  REPLYSLIP_SETTINGS_DIR: /run/replyslip
  REPLYSLIP_METRICS_LISTEN: ":9090"
  OTEL_EXPORTER_OTLP_ENDPOINT:
  OTEL_EXPORTER_OTLP_HEADERS:
  OTEL_EXPORTER_OTLP_PROTOCOL:
  OTEL_EXPORTER_OTLP_TRACES_ENDPOINT:
  REPLYSLIP_DRAIN_DELAY:
  REPLYSLIP_LOG_FORMAT:
  REPLYSLIP_LOG_LEVEL:
  REPLYSLIP_MAX_CALLS:
  REPLYSLIP_MAX_HELD_CALLS:
  REPLYSLIP_CALL_MEMORY_MIB:

services:
  secrets:
    <<: *confined
    build: {context: ., dockerfile: deploy/Dockerfile, target: setup}
    command: [replyslip, setup, secrets, /secrets]
    network_mode: none
    environment:
      DATABASE_URL: postgres://replyslip@postgres:5432/replyslip?sslmode=disable
    volumes:
      - migrate-secrets:/secrets/migrate
      - auth-secrets:/secrets/auth
      - tasks-secrets:/secrets/tasks
      - dispatcher-secrets:/secrets/dispatcher
      - gateway-secrets:/secrets/gateway

  postgres:
    image: postgres:17
    # Each replica of auth, tasks and the dispatcher takes up to 18 connections.
    command: [postgres, -c, max_connections=300]
    restart: unless-stopped
    stop_grace_period: 1m
    shm_size: 256mb
    networks: [database]
    depends_on:
      secrets: {condition: service_completed_successfully}
    environment:
      POSTGRES_USER: replyslip
      POSTGRES_DB: replyslip
      POSTGRES_PASSWORD_FILE: /run/replyslip/POSTGRES_PASSWORD
    volumes:
      - database:/var/lib/postgresql/data
      - migrate-secrets:/run/replyslip:ro
    healthcheck:
      <<: *health
      # Over TCP, since the server that initialises a new database listens only on its socket.
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, replyslip]

  migrate:
    <<: *confined
    build: {context: ., dockerfile: deploy/Dockerfile, target: setup}
    networks: [database]
    depends_on:
      postgres: {condition: service_healthy}
    environment:
      REPLYSLIP_SETTINGS_DIR: /run/replyslip
    volumes: ["migrate-secrets:/run/replyslip:ro"]

  # It runs only when asked: see docs/guides/backup.md.
  backup:
    <<: *confined
    profiles: [backup]
    build: {context: ., dockerfile: deploy/Dockerfile, target: setup}
    command: [replyslip, backup, "-"]
    # Its output is the backup, with the secrets, which Docker must not keep as a log.
    logging: {driver: none}
    networks: [default, database]
    extra_hosts: *host
    depends_on:
      postgres: {condition: service_healthy}
    environment:
      REPLYSLIP_SETTINGS_DIR: /run/replyslip
      REPLYSLIP_DATA_DIR: /auth
      ENCRYPTION_KEY:
      REPLYSLIP_ACCEPTED_ENCRYPTION_KEYS:
      REPLYSLIP_FILES_URL:
      UNSUBSCRIBE_SECRET:
    volumes: ["migrate-secrets:/run/replyslip:ro", "auth-secrets:/auth/secrets:ro"]

  auth:
    <<: *service
    build: {context: ., dockerfile: deploy/Dockerfile, target: auth}
    extra_hosts: *host
    environment:
      <<: *settings
      REPLYSLIP_DEFAULT_PLAN: ${REPLYSLIP_DEFAULT_PLAN:-unlimited}
      ALERT_EMAIL:
      EMAIL_FROM:
      ENCRYPTION_KEY:
      REPLYSLIP_ACCEPTED_ENCRYPTION_KEYS:
      REPLYSLIP_ALLOW_PRIVATE_WEBHOOKS:
      REPLYSLIP_ALLOWED_EMAILS:
      REPLYSLIP_NOTIFICATION_MAILS:
      REPLYSLIP_OIDC_CLIENT_ID:
      REPLYSLIP_OIDC_CLIENT_SECRET:
      REPLYSLIP_OIDC_ISSUER:
      REPLYSLIP_SIGN_IN:
      RESEND_API_KEY:
      RESEND_BASE_URL:
      SMTP_URL:
      STATS_EXCLUDE_WORKSPACE_IDS:
      REPLYSLIP_KEEP_AUDIT_LOG:
      UNSUBSCRIBE_SECRET:
    volumes: ["auth-secrets:/run/replyslip:ro"]
    healthcheck:
      <<: *health
      test: [CMD, replyslip-auth, ready]

  tasks:
    <<: *service
    build: {context: ., dockerfile: deploy/Dockerfile, target: tasks}
    extra_hosts: *host
    environment:
      <<: *settings
      REPLYSLIP_AUTH_ADDR: auth:4001
      REPLYSLIP_FILES_URL:
      REPLYSLIP_KEEP_AUDIT_LOG:
      REPLYSLIP_KEEP_CLOSED_TASKS:
      # Docker keeps all volumes on one disk, so this one shows how full the database's is.
      REPLYSLIP_DATABASE_DIR: ${REPLYSLIP_DATABASE_DIR:-/run/replyslip}
      REPLYSLIP_MAX_FILE_BYTES:
      REPLYSLIP_MIN_FREE_MIB:
    volumes: ["tasks-secrets:/run/replyslip:ro"]
    healthcheck:
      <<: *health
      test: [CMD, replyslip-tasks, ready]

  dispatcher:
    <<: *service
    build: {context: ., dockerfile: deploy/Dockerfile, target: dispatcher}
    extra_hosts: *host
    environment:
      <<: *settings
      REPLYSLIP_AUTH_ADDR: auth:4001
      REPLYSLIP_ALLOW_PRIVATE_WEBHOOKS:
      REPLYSLIP_KEEP_AUDIT_LOG:
      REPLYSLIP_KEEP_WAKES:
      REPLYSLIP_RETRY_BASE:
      REPLYSLIP_URL:
      REPLYSLIP_WEBHOOK_CONCURRENCY:
    volumes: ["dispatcher-secrets:/run/replyslip:ro"]
    healthcheck:
      <<: *health
      test: [CMD, replyslip-dispatcher, ready]

  gateway:
    <<: *service
    build: {context: ., dockerfile: deploy/Dockerfile, target: gateway}
    ports: ["${REPLYSLIP_PUBLISH:-127.0.0.1:3000}:3000"]
    networks: [default]
    depends_on:
      auth: {condition: service_healthy}
      tasks: {condition: service_healthy}
      dispatcher: {condition: service_healthy}
    environment:
      <<: *settings
      REPLYSLIP_AUTH_ADDR: auth:4001
      REPLYSLIP_TASKS_ADDR: tasks:4002
      REPLYSLIP_DISPATCHER_ADDR: dispatcher:4003
      CRON_SECRET:
      OTEL_TRACES_SAMPLER:
      OTEL_TRACES_SAMPLER_ARG:
      REPLYSLIP_OAUTH:
      REPLYSLIP_PUBLISH: ${REPLYSLIP_PUBLISH:-127.0.0.1:3000}
      REPLYSLIP_TRUSTED_PROXIES:
      REPLYSLIP_URL:
      STATS_API_KEY:
    volumes: ["gateway-secrets:/run/replyslip:ro"]
    healthcheck:
      <<: *health
      test: [CMD, replyslip-gateway, ready]

networks:
  database: {internal: true}

volumes:
  database:
  migrate-secrets:
  auth-secrets:
  tasks-secrets:
  dispatcher-secrets:
  gateway-secrets:
