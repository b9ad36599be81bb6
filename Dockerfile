FROM node:24-trixie-slim AS build
# better-sqlite3 compiles where it cannot download a binary.
RUN apt-get update && apt-get install -y --no-install-recommends python3 make g++
WORKDIR /app
COPY package.json package-lock.json .npmrc ./
RUN npm ci --ignore-scripts && npm rebuild better-sqlite3
COPY tsconfig.json ./
COPY scripts scripts
COPY src src
RUN npm run build && npm prune --omit=dev --ignore-scripts

FROM node:24-trixie-slim
# ssh and the certificates are for remote repositories. tini reaps what a killed git leaves behind.
# bubblewrap confines verifiers, and works only with the security options of the worker in compose.yaml.
RUN apt-get update && apt-get install -y --no-install-recommends bubblewrap ca-certificates git openssh-client tini \
  && rm -rf /var/lib/apt/lists/* \
  && install -d -o node -g node /data /repo
COPY --from=build /app/package.json /app/
COPY --from=build /app/node_modules /app/node_modules
COPY --from=build /app/dist /app/dist
COPY migrations /app/migrations
# On 0.0.0.0 the service starts only with DECONFLICT_TOKEN or DECONFLICT_ALLOW_UNAUTHENTICATED.
ENV NODE_ENV=production DECONFLICT_HOST=0.0.0.0 DECONFLICT_PORT=7420 DECONFLICT_DATA_DIR=/data
USER node
# git records the host's paths, so a repository with linked worktrees cannot be served from /repo.
# Mount it and them where the host has them: -v /srv/code:/srv/code:ro -w /srv/code/app
WORKDIR /repo
VOLUME /data
EXPOSE 7420
HEALTHCHECK --start-period=30s --timeout=10s CMD ["node", "-e", "fetch(`http://127.0.0.1:${process.env.DECONFLICT_PORT}/health`).then((r) => process.exit(r.ok ? 0 : 1))"]
ENTRYPOINT ["tini", "--", "node", "/app/dist/main.js"]
CMD ["serve"]
