import { VERSION } from "../../model/version.js";
import { withDefaultsInWords } from "./generated-clients.js";
import { createRouter } from "./router.js";
import { blockRoutes } from "./routes/blocks.js";
import { checkRoutes } from "./routes/checks.js";
import { claimRoutes } from "./routes/claims.js";
import { conflictRoutes } from "./routes/conflicts.js";
import { eventRoutes } from "./routes/events.js";
import { fleetRoutes } from "./routes/fleet.js";
import { forgeRoutes } from "./routes/forges.js";
import { handoffRoutes } from "./routes/handoffs.js";
import { healthRoutes } from "./routes/health.js";
import { historyRoutes } from "./routes/history.js";
import { hookRoutes } from "./routes/hooks.js";
import { meRoutes } from "./routes/me.js";
import { metricsRoutes } from "./routes/metrics.js";
import { repoRoutes } from "./routes/repos.js";
import { runRoutes } from "./routes/runs.js";
import { scanRoutes } from "./routes/scans.js";
import { taskRoutes } from "./routes/tasks.js";
import { verificationRoutes } from "./routes/verifications.js";
import { workRoutes } from "./routes/work.js";
import { withAccess } from "./secured-document.js";

/** Every documented route. */
export const api = createRouter();
for (const routes of [
  checkRoutes,
  hookRoutes,
  fleetRoutes,
  taskRoutes,
  claimRoutes,
  scanRoutes,
  handoffRoutes,
  verificationRoutes,
  runRoutes,
  workRoutes,
  forgeRoutes,
  conflictRoutes,
  blockRoutes,
  historyRoutes,
  eventRoutes,
  repoRoutes,
  meRoutes,
  healthRoutes,
  metricsRoutes,
]) {
  api.route("/", routes);
}

const DESCRIPTION = `Finds collisions between coding agents that share a git repository, before their work lands.

A conflict, a bad ref and a git failure are all answers: each is a 200 verdict. \
Errors of the request itself are \`application/problem+json\` with a stable \`code\`.`;

export function apiDocument(): object {
  const document = withAccess(
    api.getOpenAPI31Document({
      openapi: "3.1.0",
      info: { title: "Deconflict", version: VERSION, description: DESCRIPTION },
      servers: [{ url: "/", description: "The service that serves this document" }],
      security: [],
      tags: [
        { name: "Checks", description: "Verdicts on work that is about to start or to land" },
        { name: "Agents", description: "What a coding agent is told as it edits, through its client's hooks" },
        { name: "Fleet", description: "All the work at once: what collides, what can start, and what can land" },
        { name: "Tasks", description: "What agents are working on, and the files that they claim" },
        { name: "Scans", description: "What finished work really changed, and whom it collides with" },
        { name: "Verifiers", description: "The project's own compiler and tests, run on merged work" },
        { name: "Workers", description: "How `deconflict worker` takes a verifier's run, and reports on it" },
        { name: "Work", description: "The branches and worktrees that are expected to land" },
        { name: "Conflicts", description: "Stored findings with stable ids, and the tasks that they block" },
        { name: "History", description: "The hash-chained log of what the service saw" },
        { name: "Service", description: "What is served, and whether it can answer" },
      ],
    }),
  );
  return withDefaultsInWords(document);
}
