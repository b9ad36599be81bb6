import { createRoute } from "@hono/zod-openapi";
import { pageOf } from "../../../model/page.js";
import { WorkItem, WorkQuery } from "../../../model/work.js";
import * as examples from "../examples.js";
import { PROBLEMS } from "../problem.js";
import { createRouter, jsonContent } from "../router.js";

const example: WorkItem = {
  work_id: "wk-6f1e0a9c3b7d52e48a10",
  repo: "app",
  ref: "agent/b",
  sha: examples.AGENT_B,
  state: "in_flight",
  uncommitted: true,
  worktree: "/srv/worktrees/agent-b",
  task_ids: ["9"],
  agent: "agent-2",
  pull_request: 41,
  pull_request_url: "https://github.com/acme/app/pull/41",
  target: "main",
  changed_files: 3,
  compared: true,
  conflict_ids: [examples.conflict.conflict_id],
  moved_at: examples.AT,
  warnings: [],
};

const list = createRoute({
  method: "get",
  path: "/work",
  operationId: "listWork",
  tags: ["Work"],
  summary: "List work",
  description: "The work in flight by default, by repository and ref, as the refs and worktrees are now.",
  request: { query: WorkQuery.strict() },
  responses: {
    200: { description: "One page", content: jsonContent(pageOf(WorkItem), { one: { items: [example], next: null } }) },
    400: PROBLEMS[400],
    404: PROBLEMS[404],
  },
});

export const workRoutes = createRouter().openapi(list, async (c) =>
  c.json(await c.var.services.work.list(c.req.valid("query")), 200),
);
