# Put two secrets in .env first:
#   printf 'DATAMILL_SECRET_KEY=%s\nPOSTGRES_PASSWORD=%s\n' $(openssl rand -hex 32) $(openssl rand -hex 32) >> .env
x-servers: &servers
  DATABASE_URL: postgresql://datamill:${POSTGRES_PASSWORD:?set it in .env; see the top of docker-compose.yml}@postgres/datamill
  REDIS_URL: redis://redis
  DATAMILL_MODEL:
  DATAMILL_LOG_LEVEL:
  DATAMILL_RETENTION_DAYS:
  DATAMILL_BLOB_URL:
  AWS_ENDPOINT_URL:
  AWS_ACCESS_KEY_ID:
  AWS_SECRET_ACCESS_KEY:
  OTEL_EXPORTER_OTLP_ENDPOINT:

x-models: &models
  ANTHROPIC_API_KEY:
  ANTHROPIC_BASE_URL:
  OPENAI_API_KEY:
  OPENAI_BASE_URL:
  DATAMILL_MODEL_PRICES:

x-datamill: &datamill
  build: .
  init: true
  restart: unless-stopped
  stop_grace_period: 2m
  volumes: [data:/data]
  depends_on:
    migrate: {condition: service_completed_successfully}
    redis: {condition: service_healthy}

services:
  web:
    <<: *datamill
    ports: ["127.0.0.1:8000:8000"]
    environment:
      <<: [*servers, *models]
      DATAMILL_SECRET_KEY: ${DATAMILL_SECRET_KEY:?set it in .env; see the top of docker-compose.yml}
      DATAMILL_SIGNUP:
      DATAMILL_CORS_ORIGINS:
      DATAMILL_METRICS_TOKEN:
      DATAMILL_AUTH_ISSUER:
      DATAMILL_AUTH_AUDIENCE:
      DATAMILL_AUTH_JWKS_URL:
      DATAMILL_AUTH_SECRET:
    healthcheck:
      test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/readyz')"]

  think:
    <<: *datamill
    command: [worker, think]
    environment:
      <<: [*servers, *models]

  compute:
    <<: *datamill
    command: [worker, compute]
    environment: *servers

  migrate:
    build: .
    command: [migrate]
    environment: *servers
    depends_on:
      postgres: {condition: service_healthy}

  postgres:
    image: postgres:18
    restart: unless-stopped
    environment:
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    configs: [{source: role, target: /docker-entrypoint-initdb.d/role.sql}]
    volumes: [postgres:/var/lib/postgresql]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1]
      interval: 2s
      retries: 30

  redis:
    image: redis:8
    restart: unless-stopped
    command: [redis-server, --save, ""]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 2s

configs:
  role:
    # Row-level security does not bind the image's own role, which is a superuser.
    content: |
      CREATE ROLE datamill LOGIN PASSWORD '${POSTGRES_PASSWORD}';
      CREATE DATABASE datamill OWNER datamill;
      ALTER ROLE postgres PASSWORD NULL;

volumes:
  data:
  postgres:
