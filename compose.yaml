# REPO=/path/to/repo DECONFLICT_TOKEN=ROLE:NAME:SECRET docker compose up --build
services:
  deconflict:
    build: .
    restart: unless-stopped
    # Requests in progress get the git time limit plus 5 s to finish.
    stop_grace_period: 40s
    environment:
      DECONFLICT_REPO: ${REPO_NAME:-app}=/repo
      DECONFLICT_TOKEN: ${DECONFLICT_TOKEN:?set DECONFLICT_TOKEN to ROLE:NAME:SECRET}
      DECONFLICT_REDIS_URL: redis://redis:6379
    ports:
      - 127.0.0.1:7420:7420
    volumes:
      - ${REPO:?set REPO to the absolute path of a git repository}:/repo:ro
      - data:/data
    depends_on:
      - redis

  redis:
    image: redis:7-alpine
    restart: unless-stopped
    command: [redis-server, --appendonly, "yes"]
    # Whoever reaches Redis can send signals without a token.
    ports:
      - 127.0.0.1:6379:6379
    volumes:
      - redis:/data
    healthcheck:
      test: [CMD, redis-cli, ping]

volumes:
  data:
  redis:
