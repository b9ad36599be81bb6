import type { Context } from "hono";
import { z } from "zod";
import { RepoSelector } from "../../model/check.js";
import { failed } from "../../model/errors.js";
import { parseBody, textOf } from "./json-body.js";
import type { AppEnv } from "./router.js";
import { signal } from "./scan-examples.js";
import { withRepo } from "./selector.js";

const Completion = z.object({
  wp_id: z.string().optional().describe("The task that finished. This or `task_id` is required"),
  task_id: z.string().optional().describe("Stands in for a missing `wp_id`"),
  agent: z.string().describe("Who did it"),
  files: z.array(z.string()).optional().describe("What it says it changed. git decides, where there is a commit"),
  timestamp: z
    .union([z.string(), z.number()])
    .optional()
    .describe("ISO-8601 (UTC when it has no offset), or epoch seconds or milliseconds; the time of arrival by default"),
  commit_hash: z.string().optional().describe("The work's last commit; a short id will do"),
  branch: z.string().optional().describe("Completions that give the same one share that branch"),
  base_commit: z.string().optional().describe("The commit that the work started from"),
  coordinated_with: z.array(z.string()).optional().describe("Task ids or agents that know of this work"),
  ...RepoSelector.shape,
});

/** A plain JSON Schema, which the router documents but does not enforce: the service records what it refuses. */
const { $schema: _, ...fields } = z.toJSONSchema(Completion, { io: "input" });
const schema: object = fields;

export const signalContent = { "application/json": { schema, example: signal } };

/** The body of a completion. One that cannot even be handed to the service is recorded as rejected here. */
export async function signalOf(c: Context<AppEnv>, selector: RepoSelector): Promise<unknown> {
  let text: string | undefined;
  try {
    text = textOf(c);
    const payload = parseBody(text);
    withRepo(RepoSelector.safeParse(payload).data ?? {}, selector);
    return payload;
  } catch (error) {
    if (failed(error)) c.var.services.scans.reject(error.message, { origin: "http", selector, text });
    throw error;
  }
}
