import { z } from "zod";
import { RepoSelector } from "./check.js";
import { ConflictSource, ConflictStatus } from "./conflict.js";
import { FindingType, Severity } from "./finding.js";
import { PageQuery } from "./page.js";
import { TimeRange } from "./time-range.js";

/** A query carries it as text, and a client knows it as a boolean. */
const Flag = z.enum(["true", "false"]).meta({ type: "boolean", enum: [true, false] });

/** `since` and `until` apply to `first_seen`, which also orders the list. */
export const ConflictQuery = z.object({
  ...RepoSelector.shape,
  status: z
    .enum([...ConflictStatus.options, "all"])
    .default("open")
    .describe("Only conflicts in this state"),
  type: FindingType.optional().describe("Only findings of this type"),
  severity: Severity.optional().describe("Only findings of exactly this severity"),
  source: ConflictSource.optional().describe("Only conflicts first seen here"),
  blocking: Flag.optional().describe("Only those that wait for a person, or only the others"),
  task_id: z.string().min(1).optional().describe("Only conflicts that involve this task"),
  task: z.string().trim().min(1).optional().describe("Only conflicts that involve this task or block it"),
  agent: z.string().min(1).optional().describe("Only conflicts that involve this agent"),
  cause_id: z.string().min(1).optional().describe("Only conflicts with this cause"),
  file: z.string().min(1).optional().describe("Only conflicts in exactly this path"),
  path: z
    .string()
    .min(1)
    .optional()
    .describe("Only conflicts in a path with these whole parts, such as `m0.ts`, `src/` or `./src/m0.ts:1`"),
  count: Flag.optional().describe("Whether to give `total`"),
  ...TimeRange.shape,
  ...PageQuery.shape,
});
export type ConflictQuery = z.infer<typeof ConflictQuery>;

export type ConflictFilter = Omit<ConflictQuery, "repo_dir" | "count" | "limit" | "after">;
