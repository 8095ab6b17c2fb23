name: rea-engine

x-rea: &rea
  build: .
  init: true
  restart: unless-stopped
  environment:
    REA_SECRETS_DIR: /secrets
    REA_PUBLIC_URL: ${REA_PUBLIC_URL:-http://localhost:${REA_PORT:-8000}}
    # A proxy on this machine reaches a port on loopback through Docker's network, and nobody else can.
    REA_TRUSTED_PROXIES: ${REA_TRUSTED_PROXIES:-${REA_HOST:-172.16.0.0/12}}
    REA_WEB_PROCESSES: ${REA_WEB_PROCESSES:-}
    REA_LOG_FORMAT: ${REA_LOG_FORMAT:-}
    REA_LOG_LEVEL: ${REA_LOG_LEVEL:-}
    REA_JOB_LEASE_SECONDS: ${REA_JOB_LEASE_SECONDS:-}
    REA_DETECTOR: ${REA_DETECTOR:-}
    REA_SEGMENTER: ${REA_SEGMENTER:-}
    REA_NAMER: ${REA_NAMER:-}
    REA_BACKBONE: ${REA_BACKBONE:-}
    REA_TEXT_ENCODER: ${REA_TEXT_ENCODER:-}
    REA_FULL_TEXT_ENCODER: ${REA_FULL_TEXT_ENCODER:-}
    REA_VLM_BASE_URL: ${REA_VLM_BASE_URL:-}
    REA_VLM_MODEL: ${REA_VLM_MODEL:-}
    REA_VLM_API_KEY: ${REA_VLM_API_KEY:-}
    REA_VLM_CONCURRENCY: ${REA_VLM_CONCURRENCY:-}
    REA_VLM_TIMEOUT_SECONDS: ${REA_VLM_TIMEOUT_SECONDS:-}
    REA_VLM_CAP_FIELD: ${REA_VLM_CAP_FIELD:-}
    HF_ENDPOINT:
    HF_TOKEN:
  logging: { driver: local } # It rotates, which the default does not.
  volumes:
    - data:/data
    - secrets:/secrets:ro

x-worker: &worker
  <<: *rea
  depends_on:
    web: { condition: service_healthy }

x-after-secrets: &after-secrets
  secrets: { condition: service_completed_successfully }

services:
  # Makes the passwords on the first start, and keeps them after that.
  secrets:
    build: .
    command: [rea, secrets, /secrets]
    volumes: ["secrets:/secrets"]

  postgres:
    image: postgres:18
    restart: unless-stopped
    depends_on: *after-secrets
    environment:
      POSTGRES_USER: rea
      POSTGRES_PASSWORD_FILE: /secrets/postgres_password
    volumes:
      - postgres:/var/lib/postgresql
      - secrets:/secrets:ro
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, rea]
      interval: 3s
      retries: 20

  # It carries only job ids, which are sent again if they are lost, so it needs no volume.
  redis:
    image: redis:8
    restart: unless-stopped
    depends_on: *after-secrets
    command: [redis-server, /secrets/redis.conf]
    volumes: ["secrets:/secrets:ro"]
    healthcheck:
      test: [CMD-SHELL, 'REDISCLI_AUTH=$$(cat /secrets/redis_password) redis-cli ping | grep -q PONG']
      interval: 3s
      retries: 20

  web:
    <<: *rea
    command: [rea, serve, --host, 0.0.0.0, --port, "8000", --no-workers]
    ports: ["${REA_HOST:-127.0.0.1}:${REA_PORT:-8000}:8000"]
    depends_on:
      postgres: { condition: service_healthy }
      redis: { condition: service_healthy }
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/api/health')"]
      interval: 5s
      retries: 20

  interactive:
    <<: *worker
    command: [rea, worker, interactive]

  files:
    <<: *worker
    command: [rea, worker, files]

  batch:
    <<: *worker
    command: [rea, worker, batch]

  language:
    <<: *worker
    command: [rea, worker, language]

  training:
    <<: *worker
    command: [rea, worker, training]

  beat:
    <<: *worker
    command: [rea, worker, beat]

volumes:
  data:
  postgres:
  secrets:
