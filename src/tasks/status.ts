import type { TaskStatus } from "../model/task.js";
import { isBlank, wrongValue } from "./values.js";
import { shown, type Warn } from "./warnings.js";

export type RowStatus = TaskStatus | "deleted";

const SPELLINGS: Record<RowStatus, string[]> = {
  pending: ["pending", "open", "todo", "deferred"],
  in_progress: ["inprogress", "running", "claimed", "hooked", "doing"],
  in_review: ["inreview", "review", "needsreview", "reviewing"],
  completed: ["completed", "done", "closed"],
  failed: ["failed"],
  blocked: ["blocked"],
  cancelled: ["cancelled"],
  deleted: ["deleted", "tombstone"],
};

const BY_SPELLING = new Map(
  Object.entries(SPELLINGS).flatMap(([status, words]) => words.map((word) => [word, status as RowStatus] as const)),
);

export function readStatus(value: unknown, field: string, warn: Warn): RowStatus {
  if (isBlank(value)) return "pending";
  if (typeof value === "object") throw wrongValue(field, "a word such as in_progress", value);
  const status = BY_SPELLING.get(
    String(value)
      .toLowerCase()
      .replace(/[\s_-]/g, ""),
  );
  if (!status) warn("unknown_status", `the status ${shown(value)} is unknown, and is read as pending`);
  return status ?? "pending";
}
