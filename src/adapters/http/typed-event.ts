import { z } from "zod";
import { Conflict } from "../../model/conflict.js";
import { HistoryEvent } from "../../model/event.js";
import { CONFLICT_EVENT_DATA, OTHER_EVENT_DATA } from "../../model/event-data.js";

/** A stored event never changes, so one of an earlier version lacks the fields that came later. */
const ABOUT_A_CONFLICT = {
  ...CONFLICT_EVENT_DATA,
  "conflict.escalated": CONFLICT_EVENT_DATA["conflict.escalated"].extend({
    conflict: Conflict.partial({ uncommitted: true, cause_id: true, revision: true }),
  }),
};
const OTHERS = {
  ...OTHER_EVENT_DATA,
  "tasks.replaced": OTHER_EVENT_DATA["tasks.replaced"].partial({ changes: true, change_count: true, origin: true }),
  "task.updated": OTHER_EVENT_DATA["task.updated"].partial({ created: true, changes: true }),
  "task.unblocked": OTHER_EVENT_DATA["task.unblocked"].partial({ freed_wp_ids: true, still_blocked_wp_ids: true }),
};

const variant = (type: string, data: z.ZodObject) => z.object({ type: z.literal(type), data });

const Variants = z.union([
  ...Object.entries(ABOUT_A_CONFLICT).map(([type, data]) =>
    variant(type, z.object({ ...data.shape, agents: z.array(z.string()) })),
  ),
  ...Object.entries(OTHERS).map(([type, data]) => variant(type, data)),
]);

/** For the document only: what is stored is answered as it is. */
export const TypedEvent: z.ZodType<HistoryEvent, HistoryEvent> = HistoryEvent.and(Variants).meta({
  id: "TypedEvent",
  description:
    "An event with the `data` of its `type`. Later versions may add types. The `data` of a `damaged` event does not fit",
});
