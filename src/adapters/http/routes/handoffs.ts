import { createRoute } from "@hono/zod-openapi";
import { PageQuery, pageOf } from "../../../model/page.js";
import { Handoff, HandoffRequest } from "../../../model/scan.js";
import { jsonBody } from "../json-body.js";
import { PROBLEMS } from "../problem.js";
import { createRouter, jsonContent } from "../router.js";
import { handoff, handoffRequest } from "../scan-examples.js";
import { RepoQuery, withRepo, withRepoFilter } from "../selector.js";

const refusals = { 400: PROBLEMS[400], 404: PROBLEMS[404] };

const record = createRoute({
  method: "post",
  path: "/handoffs",
  operationId: "recordHandoff",
  tags: ["Scans"],
  summary: "Say that two tasks or agents coordinate",
  description:
    "Later scans find no `concurrent_edit` between the two, and their `merge_conflict` is `medium` and does not " +
    "block. A handoff holds in both directions, and does not expire.",
  middleware: jsonBody,
  request: {
    query: RepoQuery,
    body: { required: true, content: jsonContent(HandoffRequest, { file: handoffRequest }) },
  },
  responses: {
    200: { description: "The handoff", content: jsonContent(Handoff, { file: handoff }) },
    ...refusals,
    413: PROBLEMS[413],
  },
});

const list = createRoute({
  method: "get",
  path: "/handoffs",
  operationId: "listHandoffs",
  tags: ["Scans"],
  summary: "List handoffs",
  description: "Those of `POST /handoffs`; coordination that a signal or a task declares is not listed.",
  request: { query: RepoQuery.extend(PageQuery.shape) },
  responses: {
    200: { description: "One page", content: jsonContent(pageOf(Handoff), { one: { items: [handoff], next: null } }) },
    ...refusals,
  },
});

export const handoffRoutes = createRouter()
  .openapi(record, async (c) => {
    return c.json(await c.var.services.handoffs.record(withRepo(c.req.valid("json"), c.req.valid("query"))), 200);
  })
  .openapi(list, async (c) => {
    const { services } = c.var;
    return c.json(services.handoffs.list(await withRepoFilter(services, c.req.valid("query"))), 200);
  });
