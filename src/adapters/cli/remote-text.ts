import { someOf } from "../../base/wording.js";
import type { Block } from "../../model/block.js";
import type { Conflict, ResolvedConflict } from "../../model/conflict.js";
import type { ChainReport, HistoryEvent } from "../../model/event.js";
import type { Page } from "../../model/page.js";
import type { TaskView } from "../../model/task.js";
import type { WorkItem } from "../../model/work.js";
import { counted, type Line, styled, table } from "./terminal.js";
import { findingLines, warningLines } from "./verdict-text.js";

const toSecond = (time: string) => time.replace(/\.\d+Z$/, "Z");

function stateOf({ status, blocking, resolution, still_present, uncommitted }: Conflict): string {
  if (status !== "open") return resolution ? `${status} as ${resolution}` : status;
  const marks = [blocking && "blocking", uncommitted && "uncommitted", !still_present && "no longer present"];
  return ["open", ...marks].filter(Boolean).join(", ");
}

function summaryLines(conflict: Conflict, withCause: number): Line[] {
  const { conflict_id, severity, rule, repo, description, blocked_wp_ids } = conflict;
  return [
    styled(severity, `${conflict_id}  ${severity} ${rule} in ${repo} (${stateOf(conflict)})`),
    `  ${description}`,
    ...(blocked_wp_ids.length > 0 ? [`  blocks ${blocked_wp_ids.join(", ")}`] : []),
    ...(withCause > 1 ? [`  one of ${withCause} with the cause ${conflict.cause_id}`] : []),
    "",
  ];
}

export function conflictListLines({ items, next }: Page<Conflict>): Line[] {
  if (items.length === 0) return ["No conflicts."];
  const total = `${counted(items.length, "conflict")}${next ? ", and more beyond --limit" : ""}`;
  const causes = new Map<string, number>();
  for (const { cause_id } of items) causes.set(cause_id, (causes.get(cause_id) ?? 0) + 1);
  const summaries = items.flatMap((conflict) => summaryLines(conflict, causes.get(conflict.cause_id) ?? 1));
  return [...summaries, `${total}. \`deconflict conflicts ID\` shows one in full.`];
}

export function conflictLines(conflict: Conflict): Line[] {
  const facts = Object.entries({
    "first seen": toSecond(conflict.first_seen),
    revision: String(conflict.revision ?? ""),
    cause: conflict.cause_id,
    refs: conflict.refs.join(", "),
    tasks: conflict.task_ids.join(", "),
    agents: conflict.agents.join(", "),
    files: conflict.files.join(", "),
    blocks: conflict.blocked_wp_ids.join(", "),
    "resolved by": conflict.resolved_by ?? "",
    note: conflict.resolution_note ?? "",
  });
  return [
    styled("heading", `${conflict.conflict_id} in ${conflict.repo} (${stateOf(conflict)})`),
    ...table(facts.filter(([, value]) => value)).map((row) => `  ${row}`),
    ...findingLines(conflict),
  ];
}

export function resolvedLines(conflict: ResolvedConflict): Line[] {
  // A service of version 0.1.0 sends neither list.
  const { conflict_id, resolution, resolved_by, blocking, resolved_ids = [], warnings = [] } = conflict;
  const others = resolved_ids.filter((id) => id !== conflict_id);
  const lifted = blocking ? " Its blocks are lifted." : "";
  return [
    styled("clean", `${conflict_id} is resolved as ${resolution} by ${resolved_by}.${lifted}`),
    ...(others.length > 0 ? [`Resolved with it, for the same cause: ${others.join(", ")}`] : []),
    ...warningLines(warnings),
  ];
}

export function workLines({ items }: Page<WorkItem>): Line[] {
  if (items.length === 0) return ["No work."];
  const rows = items.map((work) => [
    work.ref,
    work.repo,
    work.uncommitted ? `${work.state}, uncommitted` : work.state,
    String(work.changed_files),
    String(work.conflict_ids.length),
    work.task_ids.join(", ") || "-",
    work.agent || "-",
    toSecond(work.moved_at),
    work.worktree,
  ]);
  const headings = ["REF", "REPO", "STATE", "FILES", "CONFLICTS", "TASKS", "AGENT", "MOVED", "WORKTREE"];
  const [header = "", ...body] = table([headings, ...rows]);
  return [styled("heading", header), ...body, ...warningLines(items.flatMap(({ warnings }) => warnings))];
}

export function blockLines({ items }: Page<Block>): Line[] {
  if (items.length === 0) return ["No blocks."];
  const rows = items.map(({ wp_id, repo, blocking_conflict_id, reason }) => [
    wp_id,
    repo,
    blocking_conflict_id,
    reason,
  ]);
  const [header = "", ...body] = table([["TASK", "REPO", "CONFLICT", "REASON"], ...rows]);
  return [styled("heading", header), ...body];
}

function eventLine({ seq, at, repo, type, actor, task_ids, conflict_id, data }: HistoryEvent): string {
  const tasks = task_ids.length > 0 && `${task_ids.length === 1 ? "task" : "tasks"} ${task_ids.join(", ")}`;
  const gist = [data.outcome, data.rule, data.resolution, data.reason].filter((value) => typeof value === "string");
  const details = [repo, conflict_id, tasks, actor && `by ${actor}`, ...gist].filter(Boolean);
  return [String(seq).padStart(6), toSecond(at), type.padEnd(18), ...details].join("  ");
}

export function eventLines({ items }: Pick<Page<HistoryEvent>, "items">): Line[] {
  return items.length > 0 ? items.map(eventLine) : ["No events."];
}

export function chainLines({ ok, count, head, seq, reason }: ChainReport): Line[] {
  if (!ok) return [styled("conflict", `The chain breaks at event ${seq}: ${reason}`)];
  return [styled("clean", `The chain verifies: ${counted(count, "event")}${head && `, head ${head}`}`)];
}

export function taskLines({ items }: Page<TaskView>): Line[] {
  if (items.length === 0) return ["No tasks."];
  const filesOf = ({ files, predicted_files: guessed = [] }: TaskView) =>
    files.length > 0 || guessed.length === 0 ? someOf(files) : `likely ${someOf(guessed.map(({ path }) => path))}`;
  const rows = items.map((task) => [
    task.id,
    task.blocked ? `${task.status}, held by a conflict` : task.status,
    task.owner ?? "",
    task.title ?? "",
    filesOf(task),
  ]);
  return table([["TASK", "STATUS", "OWNER", "TITLE", "FILES"], ...rows]);
}
