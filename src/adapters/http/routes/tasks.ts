import { createRoute } from "@hono/zod-openapi";
import { z } from "zod";
import { TaskAnswer, TaskList, TaskQuery, TaskSetSummary, TaskView } from "../../../model/task.js";
import { jsonBody, taskSetBody, textOf } from "../json-body.js";
import { PROBLEMS } from "../problem.js";
import { createRouter, jsonContent } from "../router.js";
import { RepoQuery } from "../selector.js";
import * as examples from "../task-examples.js";
import { formatOfType, TaskParams, taskContent, taskSetContent } from "../task-input.js";

const refusals = { 400: PROBLEMS[400], 404: PROBLEMS[404] };
const oneTask = { params: TaskParams, query: RepoQuery };
const answer = (description: string) => ({ description, content: jsonContent(TaskAnswer, { task: examples.answer }) });

const Strict = z
  .stringbool({ error: "must be true or false" })
  .optional()
  .meta({ type: "boolean", description: "Refuse the set if a row is unreadable, instead of skipping that row" });

const replace = createRoute({
  method: "put",
  path: "/tasks",
  operationId: "replaceTasks",
  tags: ["Tasks"],
  summary: "Replace the task set",
  description:
    'The body is `{"tasks": [...]}`, a bare array, JSON Lines, or a board in Markdown or CSV, whatever its ' +
    "`Content-Type`. An unreadable row is a warning, and a body with no readable row changes nothing. An unchanged set writes no event.",
  middleware: taskSetBody,
  request: { query: RepoQuery.extend({ strict: Strict }), body: { required: true, content: taskSetContent } },
  responses: {
    200: { description: "The set is stored", content: jsonContent(TaskSetSummary, { overlap: examples.summary }) },
    ...refusals,
    413: PROBLEMS[413],
  },
});

const list = createRoute({
  method: "get",
  path: "/tasks",
  operationId: "listTasks",
  tags: ["Tasks"],
  summary: "List tasks",
  description: "Each as its lease shows it, with the `file_conflicts` of the whole set.",
  request: { query: TaskQuery.strict() },
  responses: { 200: { description: "One page", content: jsonContent(TaskList, { two: examples.list }) }, ...refusals },
});

const read = createRoute({
  method: "get",
  path: "/tasks/{id}",
  operationId: "getTask",
  tags: ["Tasks"],
  summary: "Read a task",
  description: "While it is claimed, the lease sets its status, owner, files and branch.",
  request: oneTask,
  responses: { 200: { description: "The task", content: jsonContent(TaskView, { task: examples.task }) }, ...refusals },
});

const put = createRoute({
  method: "put",
  path: "/tasks/{id}",
  operationId: "putTask",
  tags: ["Tasks"],
  summary: "Create or replace a task",
  description: "A field that is left out takes its default.",
  middleware: jsonBody,
  request: {
    ...oneTask,
    body: {
      required: true,
      content: taskContent({ status: "in_progress", owner: "agent-1", files: ["src/retry.ts"] }),
    },
  },
  responses: { 200: answer("The task"), ...refusals, 413: PROBLEMS[413] },
});

const patch = createRoute({
  method: "patch",
  path: "/tasks/{id}",
  operationId: "patchTask",
  tags: ["Tasks"],
  summary: "Change some fields of a task",
  description: "A field that is left out keeps its value, and null removes an optional one.",
  middleware: jsonBody,
  request: { ...oneTask, body: { required: true, content: taskContent({ status: "in_progress" }) } },
  responses: { 200: answer("The task"), ...refusals, 413: PROBLEMS[413] },
});

const remove = createRoute({
  method: "delete",
  path: "/tasks/{id}",
  operationId: "deleteTask",
  tags: ["Tasks"],
  summary: "Remove a task",
  description: "Its lease ends, and the conflicts of its claim clear.",
  request: oneTask,
  responses: { 200: answer("The task that was removed"), ...refusals },
});

export const taskRoutes = createRouter()
  .openapi(replace, async (c) => {
    const { strict = false, ...selector } = c.req.valid("query");
    const format = formatOfType(c.req.header("Content-Type"));
    const text = textOf(c, "text in UTF-8 or UTF-16");
    return c.json(await c.var.services.tasks.replace(selector, text, { strict, format }), 200);
  })
  .openapi(list, async (c) => c.json(await c.var.services.tasks.list(c.req.valid("query")), 200))
  .openapi(read, async (c) => {
    return c.json(await c.var.services.tasks.get(c.req.valid("query"), c.req.valid("param").id), 200);
  })
  .openapi(put, async (c) => {
    const row: unknown = await c.req.json();
    return c.json(await c.var.services.tasks.put(c.req.valid("query"), c.req.valid("param").id, row), 200);
  })
  .openapi(patch, async (c) => {
    const row: unknown = await c.req.json();
    return c.json(await c.var.services.tasks.patch(c.req.valid("query"), c.req.valid("param").id, row), 200);
  })
  .openapi(remove, async (c) => {
    return c.json(await c.var.services.tasks.remove(c.req.valid("query"), c.req.valid("param").id), 200);
  });
