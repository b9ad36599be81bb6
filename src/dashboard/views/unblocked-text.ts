import type { EventData, HistoryEvent } from "../../model/event.js";

/** An event of an earlier version does not say whether another conflict held its tasks. */
export function describeUnblocked({ task_ids, data }: HistoryEvent): string {
  const { freed_wp_ids: freed, still_blocked_wp_ids: held } = data as Partial<EventData["task.unblocked"]>;
  const sentence = (lead: string, ids: string[]) =>
    ids.length === 0
      ? []
      : `${lead} ${ids.slice(0, 6).join(", ")}${ids.length > 6 ? ` and ${ids.length - 6} more` : ""}`;
  if (!freed || !held) return `This conflict no longer holds ${task_ids.join(", ")}`;
  return [sentence("Freed", freed), sentence("Still held by another conflict:", held)].flat().join(". ");
}
