import { z } from "zod";
import { Block } from "./block.js";
import { RepoSelector } from "./check.js";
import { Finding, Warning } from "./finding.js";
import { LIMITS } from "./limits.js";
import { PageQuery, pageOf } from "./page.js";

export const TaskStatus = z.enum([
  "pending",
  "in_progress",
  "in_review",
  "completed",
  "failed",
  "blocked",
  "cancelled",
]);
export type TaskStatus = z.infer<typeof TaskStatus>;

export const Task = z.object({
  id: z.string(),
  status: TaskStatus,
  files: z.array(z.string()).describe("The claim: paths, directories and globs"),
  blocked_by: z.array(z.string()).describe("The ids of the tasks that it waits for"),
  title: z.string().optional(),
  description: z.string().optional(),
  owner: z.string().optional(),
  branch: z.string().optional(),
  priority: z.number().optional().describe("Lower first, missing last"),
  resolves: z.array(z.string()).describe("The ids of the conflicts that it is meant to fix"),
  on_hold: z.enum(["deferred", "pinned"]).optional().describe("Why the plan leaves it waiting, though it is pending"),
  defer_until: z.iso.datetime().optional().describe("The plan leaves it waiting until then"),
  child_of: z.array(z.string()).optional().describe("Its parents. It waits while one of them is blocked or deferred"),
  former_id: z
    .string()
    .optional()
    .describe("Set by the service: its id before a Task Master tag came or went. It still answers to it"),
});
export type Task = z.infer<typeof Task>;

/** What a `Content-Type` or a file's extension says that a task set is, where that is not JSON. */
export type BoardFormat = "markdown" | "csv";

/** A file in a board's folder. `text` is undefined when its bytes are not text. */
export interface BoardFile {
  path: string;
  text: string | undefined;
}

/** What one request says of a task. Null removes an optional field. */
export type TaskFields = { [Key in keyof Task]?: undefined extends Task[Key] ? Task[Key] | null : Task[Key] };

export function isActive({ status }: Pick<Task, "status">): boolean {
  return status === "in_progress" || status === "in_review";
}

export function isFinished({ status }: Pick<Task, "status">): boolean {
  return status === "completed" || status === "failed" || status === "cancelled";
}

/** Its work will never land. */
export function isAbandoned({ status }: Pick<Task, "status">): boolean {
  return status === "failed" || status === "cancelled";
}

export const Lease = z
  .object({
    owner: z.string(),
    files: z.array(z.string()),
    branch: z.string().optional(),
    claimed_at: z.iso.datetime(),
    expires_at: z.iso.datetime(),
  })
  .meta({ id: "Lease", description: "Lies over the stored task, and sets its status, owner, files and branch" });
export type Lease = z.infer<typeof Lease>;

export const PredictedFile = z.object({ path: z.string(), why: z.string() });
export type PredictedFile = z.infer<typeof PredictedFile>;

export const TaskView = Task.extend({
  repo: z.string(),
  blocked: z.boolean().describe("Whether a conflict holds it back. A block never changes `status`"),
  blocks: z.array(Block),
  lease: Lease.optional().describe("Present while the task is claimed"),
  predicted_files: z
    .array(PredictedFile)
    .optional()
    .describe("For an unfinished task with no `files`: what it is likely to change, likeliest first. It only advises"),
  work_id: z.string().optional().describe("Its work in `GET /work`, once it has a branch"),
  landed: z
    .boolean()
    .optional()
    .describe("Whether its work is in the base. Absent until it has a branch or a completion"),
}).meta({ id: "Task" });
export type TaskView = z.infer<typeof TaskView>;

export const TaskAnswer = TaskView.extend({ warnings: z.array(Warning) }).meta({ id: "TaskAnswer" });
export type TaskAnswer = z.infer<typeof TaskAnswer>;

export const ClaimAnswer = TaskAnswer.extend({
  expires_at: z.iso.datetime().describe("When the claim ends, unless its owner claims again"),
  findings: z.array(Finding).describe("Its overlaps with what other work in flight has changed"),
}).meta({ id: "ClaimAnswer" });
export type ClaimAnswer = z.infer<typeof ClaimAnswer>;

export const ClaimPair = z
  .object({
    task_a: z.string().describe("The smaller id, as strings compare"),
    task_b: z.string(),
    shared_files: z.array(z.string()).describe("The narrower of two claims, or both where neither contains the other"),
    repo: z.string().optional().describe("Only in a list that spans several repositories"),
  })
  .meta({ id: "FileConflict", description: "Two tasks in progress whose claims overlap" });
export type ClaimPair = z.infer<typeof ClaimPair>;

export const TaskSetSummary = z
  .object({
    task_count: z.int(),
    file_conflicts: z.array(ClaimPair),
    file_conflicts_truncated: z.boolean().describe(`True when there are more than ${LIMITS.claimPairs} pairs`),
    warnings: z.array(Warning),
  })
  .meta({ id: "TaskSetSummary" });
export type TaskSetSummary = z.infer<typeof TaskSetSummary>;

export const TaskList = pageOf(TaskView).extend(TaskSetSummary.shape).meta({ id: "TaskList" });
export type TaskList = z.infer<typeof TaskList>;

export const TaskQuery = z.object({
  ...RepoSelector.shape,
  status: TaskStatus.optional().describe("Only tasks in this state"),
  owner: z.string().min(1).optional().describe("Only tasks of this owner"),
  ...PageQuery.shape,
});
export type TaskQuery = z.infer<typeof TaskQuery>;

const Owner = z.string().trim().min(1).max(LIMITS.idLength);

export const ClaimRequest = z
  .strictObject({
    ...RepoSelector.shape,
    owner: Owner.describe("Who takes the task. The same owner renews by claiming again"),
    files: z
      .union([z.array(z.string()), z.string()])
      .nullish()
      .describe("In place of the task's own files"),
    add_files: z
      .union([z.array(z.string()), z.string()])
      .nullish()
      .describe("Added to the claim, which `files` replaces"),
    strict: z.boolean().optional().describe("Refuse a file that other work in flight has changed"),
    branch: z.string().min(1).max(LIMITS.refLength).optional(),
    ttl_seconds: z.number().positive().max(LIMITS.leaseSeconds).default(1800),
  })
  .meta({ id: "ClaimRequest" });
export type ClaimRequest = z.infer<typeof ClaimRequest>;

export const ReleaseRequest = z
  .strictObject({ ...RepoSelector.shape, owner: Owner.optional().describe("When given, it must hold the claim") })
  .meta({ id: "ReleaseRequest" });
export type ReleaseRequest = z.infer<typeof ReleaseRequest>;
