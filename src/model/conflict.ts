import { z } from "zod";
import { RepoSelector } from "./check.js";
import { Finding, Warning } from "./finding.js";
import { PullLink } from "./forge.js";
import { LIMITS } from "./limits.js";
import { pageOf } from "./page.js";

export const ConflictSource = z.enum(["tasks", "predispatch", "merge_gate", "scan", "watch", "verify"]);
export type ConflictSource = z.infer<typeof ConflictSource>;

export const ConflictStatus = z.enum(["open", "cleared", "resolved"]);
export type ConflictStatus = z.infer<typeof ConflictStatus>;

export const Resolution = z.enum(["fixed", "accepted", "false_positive"]);
export type Resolution = z.infer<typeof Resolution>;

export const ResolveRequest = z
  .strictObject({
    ...RepoSelector.shape,
    actor: z
      .string()
      .trim()
      .min(1)
      .max(LIMITS.idLength)
      .optional()
      .describe("Who decided. Required without tokens; with them it is the token's name"),
    resolution: Resolution,
    note: z.string().max(LIMITS.noteLength).default(""),
    revision: z.int().min(1).optional().describe("The one that was judged. Any other than the current one is refused"),
    whole_cause: z.boolean().optional().describe("Also resolve every other open conflict with its `cause_id`"),
  })
  .meta({ id: "ResolveRequest" });
export type ResolveRequest = z.infer<typeof ResolveRequest>;

export const ConflictSide = z
  .object({
    ref: z.string().describe("Empty for a claim that has no branch"),
    commit: z.string().optional().describe("Tells the quotations of two sides on one branch apart"),
    task_id: z.string().optional(),
    agent: z.string().optional(),
  })
  .meta({ id: "ConflictSide" });
export type ConflictSide = z.infer<typeof ConflictSide>;

export const Conflict = z
  .object({
    conflict_id: z.string().describe("The same for the same repository, rule, symbol and two sides"),
    repo: z.string(),
    ...Finding.shape,
    source: z.string().describe("Where it was first seen. An open set").meta({ example: "scan" }),
    status: ConflictStatus,
    cause_id: z.string().describe("Shared by the conflicts that have one cause"),
    revision: z.int().describe("Rises when the clashing text changes"),
    uncommitted: z.boolean().describe("True while the commits alone do not show it"),
    blocking: z.boolean(),
    agents: z.array(z.string()),
    sides: z.array(ConflictSide).optional().describe("Whose work was compared, the side that lands first in front"),
    pull_requests: z.array(PullLink).optional().describe("Those of its sides; absent when none has one"),
    blocked_wp_ids: z.array(z.string()),
    first_seen: z.iso.datetime(),
    last_seen: z.iso.datetime(),
    still_present: z.boolean().describe("False once the clash no longer shows, or a side has gone"),
    absent_reason: z
      .string()
      .optional()
      .describe("Why `still_present` is false. Absent where an earlier version noted it")
      .meta({ example: "task 7 has failed" }),
    resolution: Resolution.optional().describe("This and the next three are present while it is `resolved`"),
    resolution_note: z.string().optional(),
    resolved_by: z.string().optional(),
    resolved_at: z.iso.datetime().optional(),
  })
  .meta({ id: "Conflict", description: "A stored finding of medium or high severity" });
export type Conflict = z.infer<typeof Conflict>;

export const ConflictPage = pageOf(Conflict).extend({
  total: z.int().optional().describe("With `count=true`: how many match, on all pages together"),
});
export type ConflictPage = z.infer<typeof ConflictPage>;

export const ResolvedConflict = Conflict.extend({
  resolved_ids: z.array(z.string()).describe("This conflict, and with `whole_cause` the others that ended with it"),
  warnings: z.array(Warning),
}).meta({ id: "ResolvedConflict" });
export type ResolvedConflict = z.infer<typeof ResolvedConflict>;

/** A piece of work as a conflict remembers it. Its identity is `task_id` when it has one, else `ref`. */
export interface Side {
  /** Empty for a claim that has no branch. */
  ref: string;
  sha: string;
  task_id?: string;
  agent?: string;
  /** Set by a scan, for work that was already in the base. */
  landed?: boolean;
}

/** What was compared, kept with a conflict so that it can be checked again. */
export interface Subject {
  /** Absent for two claims, which involve no commits. */
  base?: Side;
  /** The side that lands first (the base itself, when it is a side), then the candidate. */
  sides: [Side, Side];
  /** The further work that it takes, where a verifier fails only on three or more together. */
  others?: Side[];
  /** The second side came after the first on a shared branch. */
  inSequence?: boolean;
}

export function everySide({ sides, others = [] }: Subject): Side[] {
  return [...sides, ...others];
}

/** A finding together with the two sides that it is between. */
export interface Sighting {
  finding: Finding;
  subject: Subject;
}
