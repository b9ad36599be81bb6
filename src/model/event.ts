import { z } from "zod";
import type { Actor } from "./access.js";
import type { GateVerdict, PredispatchVerdict } from "./check.js";
import { RepoSelector } from "./check.js";
import type { Conflict, ConflictSource, Resolution } from "./conflict.js";
import type { Finding } from "./finding.js";
import { PageQuery, pageOf } from "./page.js";
import type { Handoff, Scan, Signal, SignalOrigin } from "./scan.js";
import type { Lease, Task } from "./task.js";
import { TimeRange } from "./time-range.js";
import type { Verification } from "./verification.js";

export const HistoryEvent = z
  .object({
    seq: z.int().describe("The event's place in the log, from 1 and without gaps"),
    at: z.iso.datetime(),
    repo: z.string(),
    type: z.string().describe("An open set").meta({ example: "check.merge_gate" }),
    actor: z.string().describe("Who caused it: `deconflict` for the service itself, empty when nobody is named"),
    task_ids: z.array(z.string()),
    conflict_id: z.string().describe("Empty unless the event is about one conflict"),
    data: z.record(z.string(), z.unknown()),
    hash: z.string().describe("SHA-256 over the hash before it and every other field"),
    damaged: z
      .literal(true)
      .optional()
      .describe("Its row cannot be decoded. `data.damaged` has the stored text of each field that is at fault"),
  })
  .meta({ id: "HistoryEvent" });
export type HistoryEvent = z.infer<typeof HistoryEvent>;

type CheckSummary<Verdict> = Omit<Verdict, "schema" | "findings" | "warnings" | "coverage"> & {
  request: Record<string, unknown>;
  conflict_ids: string[];
  record_digest: string;
};

/** The `data` of each event about one conflict, besides its `agents`. */
export interface ConflictEventData {
  "conflict.detected": Omit<Finding, "evidence" | "recommendation" | "actions" | "task_ids"> & {
    source: ConflictSource;
    seen_by: ConflictSource;
    wp_id?: string;
    blocking: boolean;
    reopened: boolean;
  };
  "conflict.escalated": { conflict: Conflict; wp_id: string };
  "conflict.changed": Pick<Conflict, "revision" | "description" | "files" | "refs" | "severity" | "uncommitted">;
  "conflict.updated": { still_present: boolean; reason?: string };
  "conflict.resolved": { resolution: Resolution; note: string };
  "conflict.cleared": { reason: string };
}

/** One field of one task. Null stands for no value. */
export interface TaskChange {
  task_id: string;
  field: keyof Task;
  from: unknown;
  to: unknown;
}

/** Whether a task set came by a request, or from a followed file or folder. */
export type TaskSetOrigin = "http" | "file";

/** The `data` of each type of event. */
export type EventData = { [Type in keyof ConflictEventData]: ConflictEventData[Type] & { agents: string[] } } & {
  "check.merge_gate": CheckSummary<GateVerdict>;
  "check.predispatch": CheckSummary<PredispatchVerdict>;
  "signal.received": { scan_id: string; signal: Signal; origin: SignalOrigin };
  "signal.rejected": { cause: string; origin: SignalOrigin; text: string; agent?: string };
  "scan.completed": Pick<Scan, "scan_id" | "status" | "outcome" | "conflict_ids" | "blocked_wp_ids"> & {
    wp_id: string;
    duration_ms: number;
    error: string;
  };
  "verification.completed": Pick<Verification, "verification_id" | "status" | "outcome" | "runs" | "reused"> & {
    origin: Verification["origin"];
    base_sha: string;
    /** The refs of each set that failed. */
    failing: string[][];
    conflict_ids: string[];
    duration_ms: number;
    error: string;
  };
  "handoff.recorded": Omit<Handoff, "repo" | "at">;
  "task.blocked": { blocked_wp_ids: string[]; reason: string };
  "task.unblocked": {
    unblocked_wp_ids: string[];
    freed_wp_ids: string[];
    still_blocked_wp_ids: string[];
    reason: string;
  };
  "tasks.replaced": {
    task_count: number;
    added: string[];
    changed: string[];
    removed: string[];
    changes: TaskChange[];
    change_count: number;
    origin: TaskSetOrigin;
  };
  "task.updated": { task: Task; created: boolean; changes: TaskChange[] };
  "task.deleted": Record<string, never>;
  "task.claimed": Omit<Lease, "claimed_at">;
  "task.released": Pick<Lease, "owner" | "files"> & { reason: "released" | "expired" | "finished" | "removed" };
  "history.archived": {
    first_seq: number;
    last_seq: number;
    last_hash: string;
    /** The greatest `at` up to `last_seq`. */
    latest_at?: string;
    file: string;
    records_file?: string;
    records_digest?: string;
  };
};
export type EventType = keyof EventData;

/** An event to append, but for its repository. */
export type EventBody = {
  [Type in EventType]: { type: Type; data: EventData[Type]; actor?: Actor; task_ids?: string[]; conflict_id?: string };
}[EventType];
export type NewEvent = EventBody & { repo: string };

/** A stored event that is known to be of one type. */
export type EventOf<Type extends EventType> = HistoryEvent & { type: Type; data: EventData[Type] };

export const HistoryQuery = z.object({
  ...RepoSelector.shape,
  type: z.string().min(1).optional().describe("Only events of this type, such as `conflict.detected`"),
  task_id: z.string().min(1).optional().describe("Only events that involve this task"),
  conflict_id: z.string().min(1).optional().describe("Only events about this conflict"),
  actor: z.string().min(1).optional().describe("Only events with this `actor`"),
  file: z
    .string()
    .trim()
    .transform((text) => text.replace(/^(?:\.\/)+|(?::\d+){1,2}$|\/$/g, ""))
    .pipe(z.string().min(1, "must be a path, a folder or a file's name"))
    .optional()
    .describe(
      "Only events that name this path, a file of this name or one in this folder, and those of their conflicts",
    ),
  ...TimeRange.shape,
  limit: PageQuery.shape.limit,
  after: z
    .string()
    .regex(/^\d{1,15}$/, "must be the `next` of a page or the `seq` of an event")
    .optional()
    .describe("The `next` of the page before, or the `seq` of the last event read"),
  order: z
    .enum(["asc", "desc"])
    .default("asc")
    .describe("`desc` pages from the newest event. Exports are always oldest first"),
  format: z
    .enum(["json", "ndjson", "csv"])
    .default("json")
    .describe("`ndjson` and `csv` stream every match, and ignore `limit`"),
});
export type HistoryQuery = z.infer<typeof HistoryQuery>;

export type EventFilter = Pick<
  HistoryQuery,
  "repo" | "type" | "task_id" | "conflict_id" | "actor" | "file" | "since" | "until"
>;

export const ArchivedEvents = z
  .object({
    last_seq: z.int().describe("This event and all before it have left the database"),
    latest_at: z.iso.datetime().optional().describe("None of them is later than this"),
    files: z
      .array(z.object({ file: z.string(), first_seq: z.int(), last_seq: z.int() }))
      .describe("Oldest first. Any earlier archives are named by the `history.archived` events in these"),
  })
  .meta({ id: "ArchivedEvents", description: "Present when events that might match are in archives" });
export type ArchivedEvents = z.infer<typeof ArchivedEvents>;

export const HistoryPage = pageOf(HistoryEvent).extend({ archived: ArchivedEvents.optional() });
export type HistoryPage = z.infer<typeof HistoryPage>;

export const ChainReport = z
  .object({
    ok: z.boolean(),
    count: z.int().describe("How many events verified"),
    first_seq: z.int().describe("The first event that verified; 0 when there is none"),
    head: z.string().describe("The hash of the last event that verified; empty when there is none"),
    seq: z.int().optional().describe("The first broken event; absent when `ok`"),
    reason: z.string().optional().describe("What is wrong with it; absent when `ok`"),
  })
  .meta({ id: "ChainReport" });
export type ChainReport = z.infer<typeof ChainReport>;

/** The events after which a conflict's report and note are written again. */
export const ESCALATION_CHANGES: EventType[] = [
  "conflict.detected",
  "conflict.changed",
  "conflict.updated",
  "conflict.resolved",
  "conflict.cleared",
  "task.blocked",
  "task.unblocked",
];
