import { createRoute } from "@hono/zod-openapi";
import { z } from "zod";
import { CheckRecord, GateRequest, GateVerdict, PredispatchRequest, PredispatchVerdict } from "../../../model/check.js";
import * as examples from "../examples.js";
import { jsonBody, jsonBodyWithTasks } from "../json-body.js";
import { PROBLEMS } from "../problem.js";
import { createRouter, jsonContent } from "../router.js";
import { inRepo, RepoQuery, withRepo } from "../selector.js";

const refusals = { 400: PROBLEMS[400], 404: PROBLEMS[404], 413: PROBLEMS[413] };

const gate = createRoute({
  method: "post",
  path: "/merge-gate",
  operationId: "mergeGate",
  tags: ["Checks"],
  summary: "Can this branch land?",
  description:
    "Merges `topic_ref` into `base_ref` outside the repository. Fails closed: any error gives `clean: false`.",
  middleware: jsonBody,
  request: {
    query: RepoQuery,
    body: { required: true, content: jsonContent(GateRequest, { branch: { base_ref: "main", topic_ref: "agent/b" } }) },
  },
  responses: {
    200: { description: "The verdict, also for a bad ref", content: jsonContent(GateVerdict, examples.gateVerdicts) },
    ...refusals,
  },
});

const predispatch = createRoute({
  method: "post",
  path: "/predispatch",
  operationId: "predispatch",
  tags: ["Checks"],
  summary: "Will this work collide with work in flight?",
  description:
    "Checks the candidate against the base, then against each in-flight ref as if that one had landed first. " +
    "Its claim is checked against the claims of active tasks, and against the files that those refs changed. " +
    "Fails open unless `advisory` is false.",
  middleware: jsonBodyWithTasks,
  request: {
    query: RepoQuery,
    body: {
      required: true,
      content: jsonContent(PredispatchRequest, {
        fleet: { topic_ref: "agent/b", in_flight_refs: ["agent/*"] },
        claim: { files: ["src/retry.ts", "test/retry/"] },
        task: { task_id: "9" },
      }),
    },
  },
  responses: {
    200: {
      description: "The verdict, also for a bad ref",
      content: jsonContent(PredispatchVerdict, { conflict: examples.predispatchVerdict }),
    },
    ...refusals,
  },
});

const record = createRoute({
  method: "get",
  path: "/checks/{check_id}",
  operationId: "getCheck",
  tags: ["Checks"],
  summary: "Read a past check",
  description: "The request, every resolved commit, the git version and the verdict.",
  request: { params: z.object({ check_id: z.string().describe("From a verdict") }), query: RepoQuery },
  responses: {
    200: { description: "The record", content: jsonContent(CheckRecord, { gate: examples.checkRecord }) },
    400: PROBLEMS[400],
    404: PROBLEMS[404],
  },
});

export const checkRoutes = createRouter()
  .openapi(gate, async (c) => {
    const request = withRepo(c.req.valid("json"), c.req.valid("query"));
    return c.json(await c.var.services.checks.gate(request), 200);
  })
  .openapi(predispatch, async (c) => {
    const request = withRepo(c.req.valid("json"), c.req.valid("query"));
    return c.json(await c.var.services.checks.predispatch(request), 200);
  })
  .openapi(record, async (c) => {
    const { services } = c.var;
    const check = services.checks.get(c.req.valid("param").check_id);
    return c.json(await inRepo(services, c.req.valid("query"), check), 200);
  });
