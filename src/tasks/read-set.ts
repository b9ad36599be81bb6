import { DeconflictError, failed } from "../model/errors.js";
import type { Warning } from "../model/finding.js";
import { LIMITS } from "../model/limits.js";
import type { BoardFormat, Task } from "../model/task.js";
import { parentsIn } from "./boards/beads.js";
import { inUsualSpellings } from "./boards/registry.js";
import { PathReader } from "./paths.js";
import { asRow, readRow } from "./read-task.js";
import { settle, type TaskVersion } from "./repeats.js";
import type { Row } from "./row.js";
import { FORMS, rowsOf } from "./rows.js";
import { readId } from "./values.js";
import { shown, type Warn, WarningList } from "./warnings.js";

/** Undefined for a record that beads exports beside its issues, such as a memory. */
function readVersion({ content, prefix }: Row, paths: PathReader, warn: Warn): TaskVersion | undefined {
  if ("problem" in content) throw new DeconflictError("invalid_request", content.problem);
  const row = inUsualSpellings(asRow(content.value));
  if (row.id === undefined && typeof row._type === "string" && row._type !== "issue") return undefined;

  const id = readId(prefix + readId(row.id, "id"), "id");
  const warnOfTask: Warn = (code, message) => warn(code, `task ${shown(id)}: ${message}`);
  const { status = "pending", ...fields } = readRow(row, {
    paths,
    warn: warnOfTask,
    badDetail: (error) => warnOfTask("ignored_field", `${error.message}; the field is ignored`),
  });
  if (status === "deleted") return { id, status, title: fields.title ?? undefined };

  const blockers = (fields.blocked_by ?? []).map((blocker) => prefix + blocker);
  const task: Task = { id, status, files: fields.files ?? [], blocked_by: blockers, resolves: fields.resolves ?? [] };
  if (fields.title) task.title = fields.title;
  if (fields.description) task.description = fields.description;
  if (fields.on_hold) task.on_hold = fields.on_hold;
  if (fields.defer_until) task.defer_until = fields.defer_until;
  const parents = fields.child_of ?? parentsIn(row).map((parent) => readId(parent, "dependencies"));
  if (parents.length > 0) task.child_of = parents.map((parent) => prefix + parent);
  if (fields.owner) task.owner = fields.owner;
  if (fields.branch) task.branch = fields.branch;
  if (typeof fields.priority === "number") task.priority = fields.priority;
  return task;
}

/** Task Master's subtasks are not tasks here, so to wait for `13.1` is to wait for `13`. */
function liftSubtaskDependencies(tasks: Task[]): void {
  const known = new Set(tasks.map(({ id }) => id));
  for (const task of tasks) {
    if (task.blocked_by.every((id) => known.has(id))) continue;
    const lifted = task.blocked_by.flatMap((id) => {
      const parent = known.has(id) ? undefined : /^((?:.*\/)?\d+)\.\d+$/.exec(id)?.[1];
      if (parent === undefined || !known.has(parent)) return id;
      return parent === task.id ? [] : parent;
    });
    task.blocked_by = [...new Set(lifted)];
  }
}

const tooMany = (limit: number, what: string) =>
  new DeconflictError("too_large", `the task set is over the limit of ${limit} ${what}`);

class SetReader {
  readonly #versions = new Map<string, TaskVersion[]>();
  readonly #warnings = new WarningList();
  #rowCount = 0;
  #unreadableCount = 0;
  #firstFault: string | undefined;

  constructor(
    private readonly paths: PathReader,
    private readonly strict: boolean,
  ) {}

  add(row: Row): void {
    if (++this.#rowCount > LIMITS.rows) throw tooMany(LIMITS.rows, "rows");
    try {
      const version = readVersion(row, this.paths, this.#warnings.add);
      if (!version) return;
      const earlier = this.#versions.get(version.id);
      if (earlier) earlier.push(version);
      else this.#versions.set(version.id, [version]);
    } catch (error) {
      if (!failed(error)) throw error;
      this.#skip(row, error);
    }
  }

  finish(): { tasks: Task[]; warnings: Warning[] } {
    const tasks: Task[] = [];
    for (const versions of this.#versions.values()) {
      const { task, note } = settle(versions);
      if (task && tasks.push(task) > LIMITS.tasks) throw tooMany(LIMITS.tasks, "tasks");
      if (note) this.#warnings.add("repeated_id", note);
    }
    if (tasks.length === 0 && this.#rowCount > 0) {
      const [cause, hint] = this.#firstFault
        ? [this.#firstFault, FORMS]
        : ["every row is deleted", "only an empty list, [], empties the set"];
      throw new DeconflictError("invalid_request", `no readable task: ${cause}`, { hint });
    }
    liftSubtaskDependencies(tasks);
    return { tasks, warnings: this.#warnings.all };
  }

  #skip(row: Row, { code, message, field, hint }: DeconflictError): void {
    const fault = () => `${row.place()}: ${message}`;
    // Skipping a claim that is only too wide would hide its overlaps.
    if (this.strict || code === "too_large") throw new DeconflictError(code, fault(), { field, hint });
    this.#firstFault ??= fault();
    if (++this.#unreadableCount > LIMITS.unreadableRows) {
      const problem = `over ${LIMITS.unreadableRows} rows are unreadable, from ${this.#firstFault}`;
      throw new DeconflictError("invalid_request", problem, { hint: FORMS });
    }
    this.#warnings.add("unreadable_row", () => `${fault()}; the row is skipped`);
  }
}

/**
 * Reads text in any known shape, or a parsed value. `roots` are the folders that an absolute path may lie in, and `strict`
 * refuses a set with an unreadable row.
 */
export function readTaskSet(
  input: unknown,
  { roots, strict = false, format }: { roots: string[]; strict?: boolean; format?: BoardFormat },
): { tasks: Task[]; warnings: Warning[] } {
  const reader = new SetReader(new PathReader(roots), strict);
  for (const row of rowsOf(input, format)) reader.add(row);
  return reader.finish();
}
