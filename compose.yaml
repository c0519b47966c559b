# A server and a worker on PostgreSQL. Put POSTGRES_PASSWORD (letters and digits),
# WEATHERWAKE_HTTP_TOKEN and your targets in .env, then run: docker compose up
name: weatherwake

x-weatherwake: &weatherwake
  build: .
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  security_opt: [no-new-privileges:true]
  env_file:
    - { path: .env, required: false }
  environment:
    WEATHERWAKE_DATABASE_URL: postgres://weatherwake:${POSTGRES_PASSWORD:?set it in .env}@postgres/weatherwake
    WEATHERWAKE_HTTP_TOKEN: ${WEATHERWAKE_HTTP_TOKEN:?set it in .env}
  depends_on:
    postgres: { condition: service_healthy }

services:
  server: # MCP at /mcp, and the API at /v1
    <<: *weatherwake
    command: [serve, --http, "0.0.0.0:8080"]
    ports: ["127.0.0.1:8080:8080"]

  worker: # the page, and /metrics
    <<: *weatherwake
    command: [worker, --http, "0.0.0.0:8080"]
    ports: ["127.0.0.1:8081:8080"]

  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: weatherwake
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes: [database:/var/lib/postgresql/data]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, weatherwake]
      interval: 2s
      retries: 30

volumes:
  database:
