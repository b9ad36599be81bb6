import { z } from "zod";
import type { Actor } from "./access.js";
import { RepoSelector } from "./check.js";
import type { CONFLICT_EVENT_DATA, OTHER_EVENT_DATA, TaskChangeData } from "./event-data.js";
import { PageQuery, pageOf } from "./page.js";
import { TimeRange } from "./time-range.js";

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

type DataOf<Schemas> = { [Type in keyof Schemas]: z.infer<Schemas[Type]> };

/** The `data` of each event about one conflict, besides its `agents`. */
export type ConflictEventData = DataOf<typeof CONFLICT_EVENT_DATA>;

export type TaskChange = z.infer<typeof TaskChangeData>;

/** Whether a task set came by a request, or from a followed file or folder. */
export type TaskSetOrigin = EventData["tasks.replaced"]["origin"];

/** The `data` of each type of event. */
export type EventData = DataOf<typeof OTHER_EVENT_DATA> & {
  [Type in keyof ConflictEventData]: ConflictEventData[Type] & { agents: string[] };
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
