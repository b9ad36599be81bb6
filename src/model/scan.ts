import { z } from "zod";
import { Outcome, RepoSelector, TaskId } from "./check.js";
import { Coverage } from "./coverage.js";
import { Finding, Warning } from "./finding.js";
import { LIMITS } from "./limits.js";

/** A completion signal, as it is kept. */
export const Signal = z
  .object({
    wp_id: z.string(),
    agent: z.string(),
    files: z.array(z.string()),
    timestamp: z.iso.datetime().describe("When the work was finished; the time of arrival, if the signal gave none"),
    commit_hash: z.string().optional(),
    branch: z.string().optional(),
    base_commit: z.string().optional(),
    coordinated_with: z.array(z.string()),
  })
  .meta({ id: "Signal" });
export type Signal = z.infer<typeof Signal>;

/** The way by which a signal came. */
export const SignalOrigin = z.enum(["http", "redis", "file"]);
export type SignalOrigin = z.infer<typeof SignalOrigin>;

export const ScanStatus = z.enum(["queued", "done", "failed"]);
export type ScanStatus = z.infer<typeof ScanStatus>;

export const ScanResult = z.object({
  outcome: Outcome,
  findings: z.array(Finding),
  conflict_ids: z.array(z.string()),
  blocked_wp_ids: z.array(z.string()).describe("The tasks that those conflicts held back when the scan ended"),
  warnings: z.array(Warning),
  coverage: Coverage,
});
export type ScanResult = z.infer<typeof ScanResult>;

export const Scan = z
  .object({
    scan_id: z.string(),
    status: ScanStatus.describe("A `failed` scan is tried again by itself"),
    repo: z.string(),
    signal: Signal.optional().describe("Absent for an audit"),
    received_at: z.iso.datetime(),
    finished_at: z.iso.datetime().optional(),
    ...ScanResult.shape,
  })
  .meta({ id: "Scan", description: "Until it has run, its outcome is `unknown`" });
export type Scan = z.infer<typeof Scan>;

export const AuditRequest = z.strictObject(RepoSelector.shape).meta({ id: "AuditRequest" });

export const HandoffRequest = z
  .strictObject({
    ...RepoSelector.shape,
    from: TaskId.describe("A task id or an agent"),
    to: TaskId.describe("A task id or an agent"),
    files: z
      .union([z.array(z.string()), z.string()])
      .nullish()
      .describe("The paths, directories and globs that it covers; all by default"),
    note: z.string().max(LIMITS.noteLength).optional(),
  })
  .meta({ id: "HandoffRequest" });
export type HandoffRequest = z.infer<typeof HandoffRequest>;

export const Handoff = z
  .object({
    handoff_id: z.string(),
    repo: z.string(),
    from: z.string(),
    to: z.string(),
    files: z.array(z.string()).describe("Empty for every file"),
    note: z.string(),
    at: z.iso.datetime(),
  })
  .meta({ id: "Handoff", description: "Says that two tasks or agents know of each other's work" });
export type Handoff = z.infer<typeof Handoff>;
