import { z } from "zod";
import { RepoSelector } from "./check.js";
import { PageQuery } from "./page.js";
import { TimeRange } from "./time-range.js";

export const HistoryEvent = z
  .object({
    seq: z.int().describe("The event's place in the log, from 1 and without gaps"),
    at: z.iso.datetime(),
    repo: z.string(),
    type: z.string().meta({ example: "check.merge_gate" }),
    actor: z.string().describe("Who caused it: `deconflict` for the service itself, empty when nobody is named"),
    task_ids: z.array(z.string()),
    conflict_id: z.string().describe("Empty unless the event is about one conflict"),
    data: z.record(z.string(), z.unknown()),
    hash: z.string().describe("SHA-256 over the hash before it and every other field"),
  })
  .meta({ id: "HistoryEvent" });
export type HistoryEvent = z.infer<typeof HistoryEvent>;

export interface NewEvent {
  repo: string;
  type: string;
  actor?: string;
  task_ids?: string[];
  conflict_id?: string;
  data: Record<string, unknown>;
}

export const HistoryQuery = z.object({
  ...RepoSelector.shape,
  type: z.string().min(1).optional().describe("Only events of this type, such as `conflict.detected`"),
  task_id: z.string().min(1).optional().describe("Only events that involve this task"),
  conflict_id: z.string().min(1).optional().describe("Only events about this conflict"),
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

export type EventFilter = Pick<HistoryQuery, "repo" | "type" | "task_id" | "conflict_id" | "since" | "until">;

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
export const ESCALATION_CHANGES = [
  "conflict.detected",
  "conflict.updated",
  "conflict.resolved",
  "conflict.cleared",
  "task.blocked",
  "task.unblocked",
];
