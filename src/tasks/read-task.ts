import { DeconflictError, failed } from "../model/errors.js";
import type { Warning } from "../model/finding.js";
import { LIMITS } from "../model/limits.js";
import type { TaskFields } from "../model/task.js";
import { linkOf } from "./boards/beads.js";
import { BOARD_LIMITS } from "./boards/limits.js";
import { PathReader } from "./paths.js";
import { readPriority } from "./priority.js";
import { TASK_KEYS } from "./shape.js";
import { holdOfWord, type RowStatus, readStatus } from "./status.js";
import { isBlank, isObject, type JsonObject, listOf, readBranch, readId, readText, wrongValue } from "./values.js";
import { shown, type Warn, WarningList } from "./warnings.js";

/** The kinds of beads link that make an issue wait. */
const BLOCKING_LINKS = new Set<unknown>(["blocks", "waits-for", "conditional-blocks"]);

export type RowFields = Omit<TaskFields, "status"> & { status?: RowStatus };

export interface RowContext {
  paths: PathReader;
  warn: Warn;
  /** Told of a bad title, owner, branch or priority, without which the task is still of use. */
  badDetail(error: DeconflictError): void;
}

function keyIn(row: JsonObject, keys: readonly string[]): string | undefined {
  let blankKey: string | undefined;
  for (const key of keys) {
    const value = row[key];
    if (!isBlank(value)) return key;
    if (value !== undefined) blankKey ??= key;
  }
  return blankKey;
}

function entriesIn(row: JsonObject, keys: readonly string[]): unknown[] {
  let entries: unknown[] = [];
  for (const key of keys) if (row[key] !== undefined) entries = entries.concat(listOf(row[key]));
  return entries;
}

function readTime(value: unknown, field: string): string {
  const time = typeof value === "string" && /^\d{4}-\d\d-\d\d/.test(value) ? Date.parse(value) : Number.NaN;
  if (Number.isNaN(time)) throw wrongValue(field, "a time such as 2030-01-31T09:00:00Z", value);
  return new Date(time).toISOString();
}

function readDescription(value: unknown, field: string): string {
  return readText(value, field)
    .slice(0, BOARD_LIMITS.descriptionChars)
    .replace(/[\ud800-\udbff]$/, "");
}

function readHold(row: JsonObject): RowFields["on_hold"] {
  if (row.pinned === true) return "pinned";
  return holdOfWord(row.on_hold) ?? holdOfWord(row.status ?? row.state) ?? (row.on_hold === null ? null : undefined);
}

function blockerOf(entry: unknown, field: string): unknown {
  if (!isObject(entry)) return entry;
  const { id, type } = linkOf(entry);
  if (isBlank(id)) throw wrongValue(field, "an id or {depends_on_id, type}", entry);
  return isBlank(type) || BLOCKING_LINKS.has(type) ? id : null;
}

function readIds(entries: unknown[], field: string): string[] {
  return [...new Set(entries.filter((entry) => !isBlank(entry)).map((entry) => readId(entry, field)))];
}

function readDetail<T>(
  row: JsonObject,
  keys: readonly string[],
  context: RowContext,
  read: (value: unknown, field: string) => T,
): T | null | undefined {
  const key = keyIn(row, keys);
  if (key === undefined) return undefined;
  try {
    return isBlank(row[key]) ? null : read(row[key], key);
  } catch (error) {
    if (!failed(error)) throw error;
    context.badDetail(error);
    return undefined;
  }
}

const readOwner = (value: unknown, field: string) => readText(value, field, LIMITS.idLength);

export function asRow(value: unknown): JsonObject {
  if (isObject(value)) return value;
  throw new DeconflictError("invalid_request", `expected a task as a JSON object, got ${shown(value)}`);
}

/** A field that the row does not give is undefined. */
export function readRow(row: JsonObject, context: RowContext): RowFields {
  const given = <T>(keys: readonly string[], read: (key: string) => T) => {
    const key = keyIn(row, keys);
    return key === undefined ? undefined : read(key);
  };
  const id = row.id === undefined ? undefined : readId(row.id, "id");
  const status = given(TASK_KEYS.status, (key) => readStatus(row[key], key, context.warn));
  const title = readDetail(row, TASK_KEYS.title, context, readText);
  if (status === "deleted") return { id, status, title };
  const blockers = (key: string) => entriesIn(row, TASK_KEYS.blocked_by).map((entry) => blockerOf(entry, key));
  // Trackers give these in forms of their own, such as a rich-text object, which is no reason to refuse a task.
  const lenient: RowContext = {
    ...context,
    badDetail: ({ message }) => context.warn("ignored_field", `${message}; the field is ignored`),
  };
  return {
    id,
    status,
    title,
    description: readDetail(row, TASK_KEYS.description, lenient, readDescription),
    on_hold: readHold(row),
    defer_until: readDetail(row, TASK_KEYS.defer_until, lenient, readTime),
    child_of: given(TASK_KEYS.child_of, (key) => readIds(listOf(row[key]), key)),
    files: given(TASK_KEYS.files, (key) => context.paths.read(entriesIn(row, TASK_KEYS.files), key, context.warn)),
    blocked_by: given(TASK_KEYS.blocked_by, (key) => readIds(blockers(key), key)),
    resolves: given(TASK_KEYS.resolves, (key) => readIds(listOf(row[key]), key)),
    owner: readDetail(row, TASK_KEYS.owner, context, readOwner),
    branch: readDetail(row, TASK_KEYS.branch, context, readBranch),
    priority: readDetail(row, TASK_KEYS.priority, context, readPriority),
  };
}

/** Reads one task, and returns only the fields that it gives. */
export function readTaskFields(row: unknown, roots: string[]): { fields: TaskFields; warnings: Warning[] } {
  const warnings = new WarningList();
  const { status, ...rest } = readRow(asRow(row), {
    paths: new PathReader(roots),
    warn: warnings.add,
    badDetail: (error) => {
      throw error;
    },
  });
  if (status === "deleted") {
    throw new DeconflictError("invalid_request", "status: a deleted task cannot be stored", {
      field: "status",
      hint: "remove it with DELETE /tasks/{id}",
    });
  }
  const given = Object.entries({ status, ...rest }).filter(([, value]) => value !== undefined);
  return { fields: Object.fromEntries(given), warnings: warnings.all };
}
