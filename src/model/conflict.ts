import { z } from "zod";
import { Finding } from "./finding.js";

export const ConflictSource = z.enum(["tasks", "predispatch", "merge_gate", "scan"]);
export type ConflictSource = z.infer<typeof ConflictSource>;

export const ConflictStatus = z.enum(["open", "cleared", "resolved"]);
export type ConflictStatus = z.infer<typeof ConflictStatus>;

export const Conflict = z
  .object({
    conflict_id: z.string().describe("The same for the same repository, rule, symbol and two sides"),
    repo: z.string(),
    ...Finding.shape,
    source: ConflictSource.describe("Where it was first seen"),
    status: ConflictStatus,
    blocking: z.boolean(),
    agents: z.array(z.string()),
    blocked_wp_ids: z.array(z.string()),
    first_seen: z.iso.datetime(),
    last_seen: z.iso.datetime(),
  })
  .meta({ id: "Conflict", description: "A stored finding of medium or high severity" });
export type Conflict = z.infer<typeof Conflict>;

/** One of the two parties to a finding. Its identity is `task_id` when it has one, else `ref`. */
export interface Side {
  /** Empty for a claim that has no branch. */
  ref: string;
  sha: string;
  task_id?: string;
  agent?: string;
}

/** What was compared, kept with a conflict so that it can be checked again. */
export interface Subject {
  /** Absent for two claims, which involve no commits. */
  base?: Side;
  /** The side that lands first (the base itself, when it is a side), then the candidate. */
  sides: [Side, Side];
}

/** A finding together with the two sides that it is between. */
export interface Sighting {
  finding: Finding;
  subject: Subject;
}
