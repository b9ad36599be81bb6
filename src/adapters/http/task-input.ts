import { z } from "zod";
import { LIMITS } from "../../model/limits.js";
import { type BoardFormat, Task } from "../../model/task.js";
import { rows } from "./task-examples.js";

export const TaskParams = z.object({
  id: z.string().max(LIMITS.idLength).describe("The task's id, percent-encoded: `tag/1` is `tag%2F1`"),
});

/**
 * Tasks come in many spellings, and the service reads them. So these are plain JSON Schemas, which the router
 * documents but does not enforce.
 */
const { $schema: _, ...fields } = z.toJSONSchema(Task.omit({ former_id: true }).partial(), { io: "input" });
const row: object = { ...fields, description: "Common other spellings are read too, and unknown fields are ignored" };
const rowList = { type: "array" as const, items: { ...row, required: ["id"] } };

export const taskSetContent = {
  "application/json": {
    schema: { anyOf: [{ type: "object" as const, properties: { tasks: rowList } }, rowList] },
    example: { tasks: rows },
  },
  "application/x-ndjson": {
    schema: { type: "string" as const, description: "One task a line" },
    example: rows.map((task) => JSON.stringify(task)).join("\n"),
  },
  "text/markdown": {
    schema: { type: "string" as const, description: "A spec-kit or Kiro list, a GSD plan, or a Backlog.md task" },
    example: "- [x] T001 Add retries in src/retry.ts\n- [ ] T002 Use them in src/client.ts (depends on T001)\n",
  },
  "text/csv": {
    schema: { type: "string" as const, description: "An export from Linear or Jira" },
    example: "ID,Title,Status,Assignee\nAPP-7,Add retries,In Progress,agent-1\n",
  },
};

export function formatOfType(contentType = ""): BoardFormat | undefined {
  if (/^text\/(?:x-)?markdown\b/i.test(contentType)) return "markdown";
  return /^text\/(?:csv|tab-separated-values)\b/i.test(contentType) ? "csv" : undefined;
}

export function taskContent(example: Partial<Task>) {
  return { "application/json": { schema: row, example } };
}
