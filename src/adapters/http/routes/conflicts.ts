import { createRoute } from "@hono/zod-openapi";
import { etag } from "hono/etag";
import { z } from "zod";
import { Conflict, ConflictPage, ResolvedConflict, ResolveRequest } from "../../../model/conflict.js";
import { ConflictQuery } from "../../../model/conflict-query.js";
import * as examples from "../examples.js";
import { jsonBody } from "../json-body.js";
import { PROBLEMS } from "../problem.js";
import { createRouter, jsonContent } from "../router.js";
import { resolvedConflict } from "../scan-examples.js";
import { inRepo, RepoQuery, withRepo, withRepoFilter } from "../selector.js";

const ConflictParams = z.object({ id: z.string().describe("A `conflict_id`") });

const list = createRoute({
  method: "get",
  path: "/conflicts",
  operationId: "listConflicts",
  tags: ["Conflicts"],
  summary: "List conflicts",
  description: "Open ones by default, newest first.",
  middleware: [etag()],
  request: {
    query: ConflictQuery.strict(),
    headers: z.object({ "If-None-Match": z.string().optional().describe("The `ETag` of an earlier answer") }),
  },
  responses: {
    200: {
      description: "One page",
      headers: { ETag: { description: "Changes whenever the page does", schema: { type: "string" } } },
      content: jsonContent(ConflictPage, { one: { items: [examples.conflict], next: null } }),
    },
    304: { description: "The page has not changed" },
    400: PROBLEMS[400],
    404: PROBLEMS[404],
  },
});

const read = createRoute({
  method: "get",
  path: "/conflicts/{id}",
  operationId: "getConflict",
  tags: ["Conflicts"],
  summary: "Read a conflict",
  description: "Whatever its status.",
  request: { params: ConflictParams, query: RepoQuery },
  responses: {
    200: { description: "The conflict", content: jsonContent(Conflict, { open: examples.conflict }) },
    400: PROBLEMS[400],
    404: PROBLEMS[404],
  },
});

const resolve = createRoute({
  method: "post",
  path: "/conflicts/{id}/resolve",
  operationId: "resolveConflict",
  tags: ["Conflicts"],
  summary: "Resolve a conflict",
  description:
    "Records a person's decision, and lifts the blocks of this conflict only, or with `whole_cause` of all that share its cause. Nothing in the repository changes. " +
    "The conflict reopens only when the clashing text does.",
  middleware: jsonBody,
  request: {
    params: ConflictParams,
    query: RepoQuery,
    body: {
      required: true,
      content: jsonContent(ResolveRequest, { fixed: { actor: "lead", resolution: "fixed", note: "Kept both checks" } }),
    },
  },
  responses: {
    200: {
      description: "The resolved conflict",
      content: jsonContent(ResolvedConflict, {
        resolved: { ...resolvedConflict, resolved_ids: [resolvedConflict.conflict_id], warnings: [] },
      }),
    },
    400: PROBLEMS[400],
    404: PROBLEMS[404],
    409: PROBLEMS.notOpen,
    413: PROBLEMS[413],
  },
});

export const conflictRoutes = createRouter()
  .openapi(list, async (c) => {
    const { services } = c.var;
    return c.json(services.conflicts.list(await withRepoFilter(services, c.req.valid("query"))), 200);
  })
  .openapi(read, async (c) => {
    const { services } = c.var;
    const conflict = services.conflicts.get(c.req.valid("param").id);
    return c.json(await inRepo(services, c.req.valid("query"), conflict), 200);
  })
  .openapi(resolve, async (c) => {
    const { services } = c.var;
    const { id } = c.req.valid("param");
    const request = withRepo(c.req.valid("json"), c.req.valid("query"));
    await inRepo(services, request, services.conflicts.get(id));
    return c.json(await services.conflicts.resolve(id, request), 200);
  });
