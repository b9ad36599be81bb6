import { createRoute } from "@hono/zod-openapi";
import { z } from "zod";
import { DeconflictError } from "../../../model/errors.js";
import { VERSION } from "../../../model/version.js";
import { PROBLEMS } from "../problem.js";
import { createRouter, jsonContent } from "../router.js";

const Health = z.object({ status: z.literal("ok"), version: z.string() }).meta({ id: "Health" });
const Readiness = z.object({ status: z.literal("ready"), ready: z.literal(true) }).meta({ id: "Readiness" });

const ALIVE = { status: "ok", version: VERSION } as const;
const READY = { status: "ready", ready: true } as const;

const health = createRoute({
  method: "get",
  path: "/health",
  operationId: "getHealth",
  tags: ["Service"],
  summary: "Is the process alive?",
  description: "Touches neither git nor the database.",
  responses: { 200: { description: "It is", content: jsonContent(Health, { alive: ALIVE }) } },
});

const ready = createRoute({
  method: "get",
  path: "/ready",
  operationId: "getReadiness",
  tags: ["Service"],
  summary: "Can it answer checks?",
  description: "Ready when the database and every served repository can be read.",
  responses: { 200: { description: "It can", content: jsonContent(Readiness, { ready: READY }) }, 503: PROBLEMS[503] },
});

export const healthRoutes = createRouter()
  .openapi(health, (c) => c.json(ALIVE, 200))
  .openapi(ready, async (c) => {
    const readiness = await c.var.services.readiness();
    // This route is open to all, and the causes name repositories and their addresses.
    const cause = c.var.needsToken
      ? "the database or a repository cannot be read; see /repos"
      : readiness.problems.join("; ");
    if (!readiness.ready) throw new DeconflictError("unavailable", cause);
    return c.json(READY, 200);
  });
