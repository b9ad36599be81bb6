import { z } from "zod";
import { LIMITS } from "../../model/limits.js";
import { Task } from "../../model/task.js";
import { rows } from "./task-examples.js";

export const TaskParams = z.object({
  id: z.string().max(LIMITS.idLength).describe("The task's id, percent-encoded: `tag/1` is `tag%2F1`"),
});

/**
 * Tasks come in many spellings, and the service reads them. So these are plain JSON Schemas, which the router
 * documents but does not enforce.
 */
const { $schema: _, ...fields } = z.toJSONSchema(Task.partial(), { io: "input" });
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
};

export function taskContent(example: Partial<Task>) {
  return { "application/json": { schema: row, example } };
}
