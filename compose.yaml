# REPO=/path/to/repo DECONFLICT_TOKEN=ROLE:NAME:SECRET docker compose up --build
# If its linked worktrees are not inside it, also set WORKTREES to a folder that holds them.
# With a worker, also set CONFIG (a file with top-level verifiers), WORKER_SECRET and REDIS_PASSWORD, and add --profile workers.
services:
  deconflict:
    build: .
    restart: unless-stopped
    # Requests in progress get the git time limit plus 5 s to finish.
    stop_grace_period: 40s
    environment:
      DECONFLICT_REPO: ${REPO_NAME:-app}=${REPO}
      DECONFLICT_TOKEN: ${DECONFLICT_TOKEN:?set DECONFLICT_TOKEN to ROLE:NAME:SECRET}${WORKER_SECRET:+,worker:compose:${WORKER_SECRET}}
      DECONFLICT_REDIS_URL: &redis redis://${REDIS_PASSWORD:+:${REDIS_PASSWORD}@}redis:6379
      DECONFLICT_CONFIG: ${CONFIG:+/etc/deconflict.yaml}
      # No agent's code runs in this container, so it keeps Docker's default confinement.
      DECONFLICT_VERIFY_CONCURRENCY: 0
    ports:
      - 127.0.0.1:7420:7420
    volumes:
      # git records the host's paths, and hooks send them, so each folder is at the same path as on the host.
      - ${REPO:?set REPO to the absolute path of a git repository}:${REPO}:ro
      - ${WORKTREES:-${REPO}}:${WORKTREES:-${REPO}}:ro
      # For paths in the config file.
      - ${REPO}:/repo:ro
      - ${CONFIG:-/dev/null}:/etc/deconflict.yaml:ro
      - data:/data
    depends_on:
      - redis

  # Each has a data volume of its own, so `--scale worker=N` works.
  worker:
    profiles: [workers]
    build: .
    command: [worker]
    restart: unless-stopped
    environment:
      DECONFLICT_URL: http://deconflict:7420
      DECONFLICT_TOKEN_SECRET: ${WORKER_SECRET:-}
      DECONFLICT_REDIS_URL: *redis
    # Docker's defaults refuse bubblewrap its user namespace, its mounts and a new /proc.
    security_opt:
      - seccomp=unconfined
      - apparmor=unconfined
      - systempaths=unconfined
    # The image's check is for the service's port.
    healthcheck:
      disable: true
    depends_on:
      deconflict:
        condition: service_healthy

  redis:
    image: redis:7-alpine
    restart: unless-stopped
    command: [redis-server, --appendonly, "yes", --requirepass, "${REDIS_PASSWORD:-}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:-}
    # Whoever reaches Redis can send signals without a token, and a verifier's setup has the network.
    ports:
      - 127.0.0.1:6379:6379
    volumes:
      - redis:/data
    healthcheck:
      test: [CMD, redis-cli, ping]

volumes:
  data:
  redis:
