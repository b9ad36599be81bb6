import type { Task, TaskStatus } from "../model/task.js";
import { isBlank, wrongValue } from "./values.js";
import { shown, type Warn } from "./warnings.js";

export type RowStatus = TaskStatus | "deleted";

const SPELLINGS: Record<RowStatus, string[]> = {
  pending: [
    "pending",
    "open",
    "todo",
    "deferred",
    "pinned",
    "backlog",
    "triage",
    "new",
    "ready",
    "planned",
    "notstarted",
    "unstarted",
    "reopened",
    "selectedfordevelopment",
  ],
  in_progress: ["inprogress", "running", "claimed", "hooked", "doing", "started", "active", "wip"],
  in_review: ["inreview", "review", "needsreview", "reviewing", "codereview"],
  completed: ["completed", "done", "closed", "complete", "resolved", "finished"],
  failed: ["failed"],
  blocked: ["blocked"],
  cancelled: ["cancelled", "canceled", "duplicate", "wontdo", "wontfix", "notplanned"],
  deleted: ["deleted", "tombstone"],
};

const BY_SPELLING = new Map(
  Object.entries(SPELLINGS).flatMap(([status, words]) => words.map((word) => [word, status as RowStatus] as const)),
);

const plain = (word: string) => word.toLowerCase().replace(/[\s_'’-]/g, "");

export const statusOfWord = (word = ""): RowStatus | undefined => BY_SPELLING.get(plain(word));

/** These words are read as pending, but the task is not to be started yet. */
export function holdOfWord(word: unknown): Task["on_hold"] {
  const hold = typeof word === "string" ? plain(word) : undefined;
  return hold === "deferred" || hold === "pinned" ? hold : undefined;
}

export function readStatus(value: unknown, field: string, warn: Warn): RowStatus {
  if (isBlank(value)) return "pending";
  if (typeof value === "object") throw wrongValue(field, "a word such as in_progress", value);
  const status = statusOfWord(String(value));
  if (!status) warn("unknown_status", `the status ${shown(value)} is unknown, and is read as pending`);
  return status ?? "pending";
}
