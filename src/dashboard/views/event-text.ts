import type { HistoryEvent } from "../../model/event.js";

function some(names: string[], most: number): string {
  return names.slice(0, most).join(", ") + (names.length > most ? ` and ${names.length - most} more` : "");
}

/** One line for a reader. An event of a type not known here still shows its name. */
export function describeEvent({ type, actor, task_ids, data }: HistoryEvent): string {
  const tasks = some(task_ids, 6);
  const request = (data.request ?? {}) as Record<string, unknown>;
  const lines: Record<string, string> = {
    "check.merge_gate": `Gate for ${request.topic_ref}: ${data.outcome}`,
    "check.predispatch": `Predispatch for ${data.topic_ref || tasks || "a list of files"}: ${data.outcome}`,
    "conflict.detected": `${data.reopened ? "Reopened" : "Detected"}: ${data.description}`,
    "conflict.escalated": "Escalated to a person",
    "conflict.changed": `The clashing lines changed (revision ${data.revision}): ${data.description}`,
    "conflict.updated": data.still_present ? "The clash is back" : "New commits have removed the clash",
    "conflict.cleared": `Cleared: ${data.reason}`,
    "conflict.resolved": `${actor} resolved it as ${data.resolution}${data.note ? `: ${data.note}` : ""}`,
    "task.blocked": `Blocked ${tasks}`,
    "task.unblocked": `Unblocked ${tasks}`,
    "task.claimed": `${actor} claimed ${tasks}`,
    "task.released": `The claim on ${tasks} ended: ${data.reason}`,
    "task.updated": `Task ${tasks} changed`,
    "task.deleted": `Task ${tasks} was removed`,
    "tasks.replaced": `The task set changed: ${tasks}`,
    "signal.received": `${actor} completed ${tasks}`,
    "signal.rejected": `A signal was rejected: ${data.cause}`,
    "scan.completed": `Scan of ${tasks || "the repository"}: ${data.outcome}`,
    "verification.completed": `Verification in ${data.runs} runs: ${data.outcome}`,
    "history.archived": "Older events were moved to an archive",
    "handoff.recorded": `Handoff from ${data.from} to ${data.to}`,
  };
  return lines[type] ?? type;
}
