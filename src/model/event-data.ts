import { z } from "zod";
import { GateVerdict, PredispatchVerdict } from "./check.js";
import { Conflict, ConflictSource, Resolution } from "./conflict.js";
import { Finding } from "./finding.js";
import { Handoff, Scan, Signal, SignalOrigin } from "./scan.js";
import { Lease, Task } from "./task.js";
import { VerifyVerdict } from "./verification.js";

const Ids = z.array(z.string());

const ONLY_IN_THE_RECORD = { schema: true, findings: true, warnings: true, coverage: true } as const;
const checkShape = { request: z.record(z.string(), z.unknown()), conflict_ids: Ids, record_digest: z.string() };

export const TaskChangeData = z
  .object({ task_id: z.string(), field: Task.keyof(), from: z.unknown(), to: z.unknown() })
  .meta({ id: "TaskChange", description: "One field of one task. Null stands for no value" });

/** The `data` of each event about one conflict, besides its `agents`. */
export const CONFLICT_EVENT_DATA = {
  "conflict.detected": Finding.omit({ evidence: true, recommendation: true, actions: true, task_ids: true }).extend({
    source: ConflictSource,
    seen_by: ConflictSource,
    wp_id: z.string().optional(),
    blocking: z.boolean(),
    reopened: z.boolean(),
  }),
  "conflict.escalated": z.object({ conflict: Conflict, wp_id: z.string() }),
  "conflict.changed": Conflict.pick({
    revision: true,
    description: true,
    files: true,
    refs: true,
    severity: true,
    uncommitted: true,
  }),
  "conflict.updated": z.object({ still_present: z.boolean(), reason: z.string().optional() }),
  "conflict.resolved": z.object({ resolution: Resolution, note: z.string() }),
  "conflict.cleared": z.object({ reason: z.string() }),
};

export const OTHER_EVENT_DATA = {
  "check.merge_gate": GateVerdict.omit(ONLY_IN_THE_RECORD).extend(checkShape),
  "check.predispatch": PredispatchVerdict.omit(ONLY_IN_THE_RECORD).extend(checkShape),
  "signal.received": z.object({ scan_id: z.string(), signal: Signal, origin: SignalOrigin }),
  "signal.rejected": z.object({
    cause: z.string(),
    origin: SignalOrigin,
    text: z.string(),
    agent: z.string().optional(),
  }),
  "scan.completed": Scan.pick({
    scan_id: true,
    status: true,
    outcome: true,
    conflict_ids: true,
    blocked_wp_ids: true,
  }).extend({ wp_id: z.string(), duration_ms: z.number(), error: z.string() }),
  "verification.completed": VerifyVerdict.pick({
    verification_id: true,
    status: true,
    outcome: true,
    runs: true,
    reused: true,
    origin: true,
    base_sha: true,
    conflict_ids: true,
    error: true,
  }).extend({ failing: z.array(Ids).describe("The refs of each set that failed"), duration_ms: z.number() }),
  "handoff.recorded": Handoff.omit({ repo: true, at: true }),
  "task.blocked": z.object({ blocked_wp_ids: Ids, reason: z.string() }),
  "task.unblocked": z.object({
    unblocked_wp_ids: Ids,
    freed_wp_ids: Ids,
    still_blocked_wp_ids: Ids,
    reason: z.string(),
  }),
  "tasks.replaced": z.object({
    task_count: z.int(),
    added: Ids,
    changed: Ids,
    removed: Ids,
    changes: z.array(TaskChangeData),
    change_count: z.int(),
    origin: z.enum(["http", "file"]),
  }),
  "task.updated": z.object({ task: Task, created: z.boolean(), changes: z.array(TaskChangeData) }),
  "task.deleted": z.object({}),
  "task.claimed": Lease.omit({ claimed_at: true }),
  "task.released": Lease.pick({ owner: true, files: true }).extend({
    reason: z.enum(["released", "expired", "finished", "removed"]),
  }),
  "history.archived": z.object({
    first_seq: z.int(),
    last_seq: z.int(),
    last_hash: z.string(),
    latest_at: z.string().optional().describe("The greatest `at` up to `last_seq`"),
    file: z.string(),
    records_file: z.string().optional(),
    records_digest: z.string().optional(),
  }),
};
