import { z } from "zod";
import { RepoSelector } from "./check.js";
import { Warning } from "./finding.js";
import { PageQuery } from "./page.js";

export const WorkState = z
  .enum(["in_flight", "idle", "landed", "gone"])
  .describe("Only work `in_flight` takes part in default comparisons");
export type WorkState = z.infer<typeof WorkState>;

export const WorkItem = z
  .object({
    work_id: z.string().describe("The same through new commits, amends, rebases, renames and restarts"),
    repo: z.string(),
    ref: z.string().describe("The branch's name, or `worktree:NAME` when detached"),
    sha: z.string().describe("Its last commit"),
    state: WorkState,
    uncommitted: z.boolean().describe("Whether its worktree differs from that commit"),
    worktree: z.string().describe("The path of the worktree that has it checked out; empty when none has"),
    task_ids: z.array(z.string()),
    agent: z.string().describe("Empty when no task or completion names one"),
    pull_request: z.int().nullable().describe("Its number; null when it has none"),
    pull_request_url: z.string().describe("Its page; empty when it has none"),
    target: z.string().describe("The branch that it is compared with: its pull request's target, else the base"),
    changed_files: z.int().describe("How many files it would change by landing"),
    compared: z.boolean().describe("Whether watching has caught up with it, so that `conflict_ids` is current"),
    conflict_ids: z.array(z.string()).describe("Its open conflicts"),
    moved_at: z.iso.datetime().describe("When its commit or its files last changed"),
    warnings: z.array(Warning).describe("What of it could not be read"),
  })
  .meta({ id: "Work", description: "One line of change: a branch, with its worktree, tasks and completions" });
export type WorkItem = z.infer<typeof WorkItem>;

export const WorkQuery = z.object({
  ...RepoSelector.shape,
  state: z
    .enum([...WorkState.options, "all"])
    .default("in_flight")
    .describe("Only work in this state"),
  task_id: z.string().min(1).optional().describe("Only the work of this task"),
  agent: z.string().min(1).optional().describe("Only the work of this agent"),
  ...PageQuery.shape,
});
export type WorkQuery = z.infer<typeof WorkQuery>;

/** How long work that has landed or gone is listed, and a completed task that is in no set is remembered. */
export const ENDED_WORK_KEPT_MS = 30 * 86_400_000;

/** What the service remembers of a piece of work, by its id. */
export interface WorkRecord {
  /** Every name that it has had, the present one last. */
  refs: string[];
  sha: string;
  /** With its uncommitted changes. */
  tree: string;
  state: WorkState;
  moved_at: number;
  /** The last commit that was seen to be its own, and not the base's. */
  own?: string;
  /** The label of the worktree that last had it. */
  worktree?: string;
  /** The pattern that made it work, if one did. */
  watched_by?: string;
  /** Its pull request, which is kept after it closes until the work moves again. */
  pull?: { number: number; url: string; target: string; closed?: boolean };
  task_ids: string[];
  /** The last few that it had before, after which its conflicts may be named. */
  past_task_ids?: string[];
  agent?: string;
}

/** The branch that a task's lease or completion last named, which outlives both. */
export interface TaskBranch {
  branch: string;
  agent: string;
  /** It stays when the task leaves the set. */
  completed?: boolean;
  at: number;
}
