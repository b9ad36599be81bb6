import { createRoute } from "@hono/zod-openapi";
import { ClaimAnswer, ClaimRequest, ReleaseRequest, TaskAnswer } from "../../../model/task.js";
import { jsonBody, optionalJsonBody } from "../json-body.js";
import { PROBLEMS } from "../problem.js";
import { createRouter, jsonContent } from "../router.js";
import { RepoQuery, withRepo } from "../selector.js";
import * as examples from "../task-examples.js";
import { TaskParams } from "../task-input.js";

const refusals = { 400: PROBLEMS[400], 404: PROBLEMS[404], 409: PROBLEMS[409], 413: PROBLEMS[413] };

const claim = createRoute({
  method: "post",
  path: "/tasks/{id}/claim",
  operationId: "claimTask",
  tags: ["Tasks"],
  summary: "Check and start a task in one step",
  description:
    "Of several claims that race for one task or one file, exactly one wins. The same owner renews by calling again.",
  middleware: jsonBody,
  request: {
    params: TaskParams,
    query: RepoQuery,
    body: {
      required: true,
      content: jsonContent(ClaimRequest, { start: { owner: "agent-1", files: ["src/retry.ts"] } }),
    },
  },
  responses: {
    200: { description: "The task, under its lease", content: jsonContent(ClaimAnswer, { claimed: examples.claimed }) },
    ...refusals,
  },
});

const release = createRoute({
  method: "post",
  path: "/tasks/{id}/release",
  operationId: "releaseTask",
  tags: ["Tasks"],
  summary: "Give a claim up",
  description: "The stored task shows again. Releasing a task that has no lease changes nothing.",
  middleware: optionalJsonBody,
  request: {
    params: TaskParams,
    query: RepoQuery,
    body: { required: false, content: jsonContent(ReleaseRequest, { own: { owner: "agent-1" } }) },
  },
  responses: {
    200: { description: "The stored task", content: jsonContent(TaskAnswer, { released: examples.released }) },
    ...refusals,
  },
});

export const claimRoutes = createRouter()
  .openapi(claim, async (c) => {
    const request = withRepo(c.req.valid("json"), c.req.valid("query"));
    return c.json(await c.var.services.tasks.claim(c.req.valid("param").id, request), 200);
  })
  .openapi(release, async (c) => {
    const request = withRepo(c.req.valid("json"), c.req.valid("query"));
    return c.json(await c.var.services.tasks.release(c.req.valid("param").id, request), 200);
  });
