import { createRoute } from "@hono/zod-openapi";
import type { MiddlewareHandler } from "hono";
import { Matrix, MatrixRequest, Plan, PlanRequest, Train, TrainRequest } from "../../../model/fleet.js";
import * as examples from "../fleet-examples.js";
import { optionalJsonBody, optionalJsonBodyWithTasks } from "../json-body.js";
import { PROBLEMS } from "../problem.js";
import { createRouter, jsonContent } from "../router.js";
import { RepoQuery, withRepo } from "../selector.js";

const refusals = { 400: PROBLEMS[400], 404: PROBLEMS[404], 413: PROBLEMS[413] };

/** Reading the body replaces the request, and only the first one's signal follows the connection. */
const watchClient: MiddlewareHandler = (c, next) => {
  c.set("clientLeft", c.req.raw.signal);
  return next();
};

const matrix = createRoute({
  method: "post",
  path: "/matrix",
  operationId: "matrix",
  tags: ["Fleet"],
  summary: "Which pairs collide?",
  description: "Compares every pair of refs in both landing orders. Conflicts with the base alone are listed apart.",
  middleware: [watchClient, ...optionalJsonBody],
  request: {
    query: RepoQuery,
    body: { content: jsonContent(MatrixRequest, { branches: { refs: ["agent/*"] }, inFlight: {} }) },
  },
  responses: {
    200: { description: "The matrix, also with bad refs", content: jsonContent(Matrix, { conflict: examples.matrix }) },
    ...refusals,
  },
});

const train = createRoute({
  method: "post",
  path: "/merge-train",
  operationId: "mergeTrain",
  tags: ["Fleet"],
  summary: "Which refs land, one after another?",
  description: "Merges the refs in order outside the repository. One that conflicts is ejected, and the rest go on.",
  middleware: [watchClient, ...optionalJsonBody],
  request: {
    query: RepoQuery,
    body: { content: jsonContent(TrainRequest, { branches: { refs: ["agent/*"], reorder: true }, inFlight: {} }) },
  },
  responses: {
    200: { description: "The train, also with bad refs", content: jsonContent(Train, { conflict: examples.train }) },
    ...refusals,
  },
});

const plan = createRoute({
  method: "post",
  path: "/plan",
  operationId: "plan",
  tags: ["Fleet"],
  summary: "Which tasks can start together?",
  description: "Puts the pending tasks into waves with no overlapping claims, and says why each of the others waits.",
  middleware: [watchClient, ...optionalJsonBodyWithTasks],
  request: { query: RepoQuery, body: { content: jsonContent(PlanRequest, { stored: { max_parallel: 8 } }) } },
  responses: { 200: { description: "The plan", content: jsonContent(Plan, { waves: examples.plan }) }, ...refusals },
});

export const fleetRoutes = createRouter()
  .openapi(matrix, async (c) => {
    const request = withRepo(c.req.valid("json"), c.req.valid("query"));
    return c.json(await c.var.services.fleet.matrix(request, c.var.clientLeft), 200);
  })
  .openapi(train, async (c) => {
    const request = withRepo(c.req.valid("json"), c.req.valid("query"));
    return c.json(await c.var.services.fleet.train(request, c.var.clientLeft), 200);
  })
  .openapi(plan, async (c) => {
    const request = withRepo(c.req.valid("json"), c.req.valid("query"));
    return c.json(await c.var.services.fleet.plan(request, c.var.clientLeft), 200);
  });
