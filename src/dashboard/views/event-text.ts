import type { EventData, EventType, HistoryEvent, TaskChange } from "../../model/event.js";

const MOST_CHARS = 60;

function some(names: string[], most = 6, separator = ", "): string {
  return names.slice(0, most).join(separator) + (names.length > most ? ` and ${names.length - most} more` : "");
}

const words = (code: string) => code.replaceAll("_", " ");

/** With tokens the actor is the token's name, which need not be the agent's. */
function agentOf(agent: string, actor: string): string {
  return actor && actor !== agent ? `${agent} (token ${actor})` : agent;
}

const callerOf = ({ actor }: HistoryEvent) => actor || "An unnamed caller";

function shortened(value: unknown): string {
  const text = (Array.isArray(value) ? some(value) : String(value ?? "")) || "none";
  return text.length > MOST_CHARS ? `${text.slice(0, MOST_CHARS)}…` : text;
}

function describeChange({ field, from, to }: TaskChange): string {
  if (Array.isArray(from) && Array.isArray(to)) {
    const only = (these: string[], those: Set<string>, sign: string) =>
      these.filter((item) => !those.has(item)).map((item) => sign + item);
    const differences = [...only(to, new Set(from), "+"), ...only(from, new Set(to), "−")];
    return `${words(field)} ${some(differences) || "reordered"}`;
  }
  return `${words(field)} ${shortened(from)} → ${shortened(to)}`;
}

/** Events of earlier versions lack `changes`. */
function describeUpdate({ task, created, changes }: EventData["task.updated"], event: HistoryEvent): string {
  if (created) return `${callerOf(event)} added task ${task.id} as ${words(task.status)}`;
  const what = changes?.map(describeChange).join("; ") || `it is now ${words(task.status)}`;
  return `${callerOf(event)} changed task ${task.id}: ${what}`;
}

function describeReplacement(data: EventData["tasks.replaced"], event: HistoryEvent): string {
  const { added, changed, removed, changes = [], origin } = data;
  const detailed = changed.map((id, index) => {
    const own = index < 3 ? changes.filter(({ task_id }) => task_id === id) : [];
    return own.length > 0 ? `${id} (${own.map(describeChange).join("; ")})` : id;
  });
  const parts = Object.entries({ added, changed: detailed, removed })
    .filter(([, ids]) => ids.length > 0)
    .map(([verb, ids]) => `${verb} ${some(ids)}`);
  const who = origin === "file" ? "The followed task file" : callerOf(event);
  return `${who} ${parts.join("; ") || "replaced the task set"}`;
}

/** Events of earlier versions do not say which of the tasks another conflict still holds. */
function describeUnblocking(_data: unknown, { data }: HistoryEvent, tasks: string): string {
  const { freed_wp_ids: freed, still_blocked_wp_ids: held = [] } = data as Record<string, string[] | undefined>;
  if (!freed) return `This conflict no longer blocks ${tasks}`;
  const parts = [
    freed.length > 0 && `Freed ${some(freed)}`,
    held.length > 0 && `Still held by another conflict: ${some(held)}`,
  ];
  return parts.filter(Boolean).join(". ");
}

type Describers = { [Type in EventType]: (data: EventData[Type], event: HistoryEvent, tasks: string) => string };

const DESCRIBERS: Describers = {
  "check.merge_gate": ({ request, outcome }) => `Gate for ${request.topic_ref}: ${outcome}`,
  "check.predispatch": ({ topic_ref, outcome }, _event, tasks) =>
    `Predispatch for ${topic_ref || tasks || "a list of files"}: ${outcome}`,
  "conflict.detected": ({ reopened, description }) => `${reopened ? "Reopened" : "Detected"}: ${description}`,
  "conflict.escalated": () => "Escalated to a person",
  "conflict.changed": ({ revision, description }) =>
    `The clashing lines changed (revision ${revision}): ${description}`,
  "conflict.updated": ({ still_present, reason }) =>
    still_present ? "The clash is back" : `The clash is no longer present${reason ? `: ${reason}` : ""}`,
  "conflict.cleared": ({ reason }) => `Cleared: ${reason}`,
  "conflict.resolved": ({ resolution, note }, event) =>
    `${callerOf(event)} resolved it as ${words(resolution)}${note ? `: ${note}` : ""}`,
  "task.blocked": (_data, _event, tasks) => `Blocked ${tasks}`,
  "task.unblocked": describeUnblocking,
  "task.claimed": ({ owner, files }, { actor }, tasks) =>
    `${agentOf(owner, actor)} claimed ${tasks}${files.length > 0 ? `: ${some(files)}` : ""}`,
  "task.released": ({ owner, reason }, { actor }, tasks) =>
    `${owner}'s claim on ${tasks} ended: ${reason}${reason === "released" && actor ? ` by ${actor}` : ""}`,
  "task.updated": describeUpdate,
  "task.deleted": (_data, event, tasks) => `${callerOf(event)} removed task ${tasks}`,
  "tasks.replaced": describeReplacement,
  "signal.received": ({ signal }, { actor }, tasks) => `${agentOf(signal.agent, actor)} completed ${tasks}`,
  "signal.rejected": ({ cause, agent }, { actor }, tasks) =>
    `A completion${tasks && ` of ${tasks}`}${agent ? ` by ${agentOf(agent, actor)}` : ""} was rejected: ${cause}`,
  "scan.completed": ({ outcome }, _event, tasks) => `Scan of ${tasks || "the repository"}: ${outcome}`,
  "verification.completed": ({ runs, outcome }) => `Verification in ${runs} run${runs === 1 ? "" : "s"}: ${outcome}`,
  "history.archived": ({ first_seq, last_seq, file }) => `Events ${first_seq} to ${last_seq} were moved to ${file}`,
  "handoff.recorded": ({ from, to }) => `Handoff from ${from} to ${to}`,
};

/** One line for a reader. An event whose type or data is not known here still shows its type. */
export function describeEvent(event: HistoryEvent): string {
  if (event.damaged) return "This event is damaged, and cannot be read in full";
  if (!Object.hasOwn(DESCRIBERS, event.type)) return event.type;
  try {
    return DESCRIBERS[event.type as EventType](event.data as never, event, some(event.task_ids));
  } catch {
    return event.type;
  }
}

export const EVENT_TYPES = Object.keys(DESCRIBERS);
