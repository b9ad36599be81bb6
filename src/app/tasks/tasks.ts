import { groupBy } from "../../base/collections.js";
import { Inspection } from "../../judge/inspection.js";
import { callerIs, requireRole } from "../../model/access.js";
import type { RepoSelector } from "../../model/check.js";
import { DeconflictError } from "../../model/errors.js";
import type { EventBody, TaskSetOrigin } from "../../model/event.js";
import type { Warning } from "../../model/finding.js";
import { LIMITS } from "../../model/limits.js";
import type { Clock } from "../../model/settings.js";
import type {
  BoardFile,
  BoardFormat,
  ClaimAnswer,
  ClaimRequest,
  ReleaseRequest,
  TaskAnswer,
  TaskList,
  TaskQuery,
  TaskSetSummary,
  TaskView,
} from "../../model/task.js";
import { isFinished, type PredictedFile, Task } from "../../model/task.js";
import { folderRows } from "../../tasks/boards/folder.js";
import { readClaim, readTasks, refuseOverLimit } from "../../tasks/input.js";
import { readTaskFields } from "../../tasks/read-task.js";
import { renamesBetween } from "../../tasks/renames.js";
import { plainBranch } from "../../tasks/task-set.js";
import type { TrackedWork } from "../../work/tracked.js";
import { changesInFlight } from "../checks/context.js";
import { predictFiles } from "../predictions.js";
import type { Repos } from "../repos.js";
import type { TaskBoard } from "./board.js";
import { changesBetween, changesInSet } from "./changes.js";
import { dropLease, takeLease } from "./leases.js";
import { listTasks, summaryOf } from "./list.js";

const TASK_FIELDS = Task.keyof().options;

/** Reads and changes the task sets. */
export class Tasks {
  constructor(private readonly deps: { repos: Repos; clock: Clock }) {}

  async replace(
    selector: RepoSelector,
    input: unknown,
    {
      strict = false,
      format,
      origin = "http",
    }: { strict?: boolean; format?: BoardFormat; origin?: TaskSetOrigin } = {},
  ): Promise<TaskSetSummary> {
    const { board, roots } = await this.#prepare(selector);
    const { tasks, warnings } = readTasks(input, roots, strict, format);
    const before = board.state.stored;
    const renames = renamesBetween(before, new Map(tasks.map((task) => [task.id, task])));
    const formerIds = new Map([...renames].map(([was, now]) => [now, was]));
    const stored = new Map(
      tasks.map((task) => [task.id, keepIfSame(before.get(formerIds.get(task.id) ?? task.id), task)]),
    );
    // The row that could not be read may be that of a claimed task, whose agent is still at work.
    if (warnings.some(({ code }) => code === "unreadable_row")) {
      for (const id of board.state.leases.keys())
        if (!stored.has(renames.get(id) ?? id)) stored.set(id, before.get(id) as Task);
    }
    const differing = [...stored].filter(([id, task]) => before.get(id) !== task).map(([id]) => id);
    const data = {
      task_count: stored.size,
      added: differing.filter((id) => !before.has(id)),
      changed: differing.filter((id) => before.has(id)),
      removed: [...before.keys()].filter((id) => !stored.has(id)),
      ...changesInSet(before, stored),
      origin,
    };
    const task_ids = [...differing, ...data.removed];
    if (task_ids.length > 0) board.replace(stored, renames, { type: "tasks.replaced", task_ids, data });
    board.readWarnings = warnings;
    const summary = summaryOf([board]);
    await board.settled();
    return summary;
  }

  /** Replaces the set with the tasks in the files of a board's folder. */
  async replaceFromFolder(selector: RepoSelector, files: BoardFile[]): Promise<TaskSetSummary> {
    return this.replace(selector, await folderRows(files), { origin: "file" });
  }

  async list(query: Partial<TaskQuery>): Promise<TaskList> {
    const name = await this.deps.repos.filter(query);
    const boards = this.deps.repos.all
      .map(({ board }) => board)
      .filter(({ repo }) => name === undefined || repo.name === name);
    const list = listTasks(boards, query);
    return { ...list, items: await this.#withPredictions(list.items) };
  }

  async get(selector: RepoSelector, id: string): Promise<TaskView> {
    const board = await this.#board(selector);
    return this.#withPrediction(board.viewOf(taskOn(board, id)));
  }

  put(selector: RepoSelector, id: string, row: unknown): Promise<TaskAnswer> {
    return this.#write(selector, id, row, () => ({ id, status: "pending", files: [], blocked_by: [], resolves: [] }));
  }

  patch(selector: RepoSelector, id: string, row: unknown): Promise<TaskAnswer> {
    return this.#write(selector, id, row, (board) => board.state.stored.get(taskOn(board, id).id) as Task, true);
  }

  async remove(selector: RepoSelector, id: string): Promise<TaskAnswer> {
    const board = await this.#board(selector);
    const last = board.viewOf(taskOn(board, id));
    const stored = new Map(board.state.stored);
    stored.delete(last.id);
    board.change({ stored }, [{ type: "task.deleted", task_ids: [last.id], data: {} }]);
    return { ...last, warnings: [] };
  }

  async claim(id: string, request: ClaimRequest): Promise<ClaimAnswer> {
    const { runtime, worktree } = await this.deps.repos.locate(request);
    const { board, roots } = await this.#prepare(request);
    const [given, added] = [request.files, request.add_files].map((files) =>
      files == null ? undefined : readClaim(files, roots),
    );
    const filesOf = ({ files }: Task) => [...new Set([...(given?.paths ?? files), ...(added?.paths ?? [])])];
    const held = new Set(board.state.leases.get(board.tasks.idOf(id))?.files);
    const inspection = new Inspection("off");
    const context = runtime.context(worktree);
    const asksForMore = filesOf(taskOn(board, id)).some((file) => !held.has(file));
    const { changes } = asksForMore ? await changesInFlight({ ...context, inspection }) : { changes: [] };
    const { error, warnings: unread } = inspection.conclude(false);
    if (request.strict && error)
      throw new DeconflictError("unavailable", `the work in flight cannot be read: ${error}`);

    const task = taskOn(board, id);
    const files = filesOf(task);
    refuseOverLimit(files, "add_files");
    const branch = plainBranch(request.branch ?? task.branch ?? "");
    const isOwn = ({ taskId, label, checkout }: Partial<TrackedWork>) =>
      (taskId !== undefined && board.tasks.idOf(taskId) === task.id) ||
      label === branch ||
      checkout?.label === branch ||
      (!!checkout && !checkout.isMain && checkout.path === worktree);
    const { lease, findings, ...taken } = takeLease(
      board,
      task,
      { ...request, files },
      changes.filter(({ work }) => !isOwn(work)),
      this.deps.clock(),
    );
    const gaps = unread.filter(({ code }) => code !== "branch_not_found" && code !== "remote_ref");
    const warnings = [...(given?.warnings ?? []), ...(added?.warnings ?? []), ...taken.warnings, ...gaps];
    return { ...board.viewOf(taskOn(board, id)), expires_at: lease.expires_at, findings, warnings };
  }

  async release(id: string, request: ReleaseRequest): Promise<TaskAnswer> {
    const board = await this.#board(request);
    dropLease(board, taskOn(board, id), request.owner);
    return { ...board.viewOf(taskOn(board, id)), warnings: [] };
  }

  /** Says why a followed file is not in use; undefined once it is again. */
  reportSource(repoName: string, problem: Warning | undefined): void {
    const board = this.deps.repos.named(repoName)?.board;
    if (board) board.sourceProblem = problem;
  }

  async #write(
    selector: RepoSelector,
    named: string,
    row: unknown,
    startFrom: (board: TaskBoard) => Task,
    reopens = false,
  ): Promise<TaskAnswer> {
    const { board, roots } = await this.#prepare(selector);
    const { fields, warnings } = readTaskFields(row, roots);
    const id = board.tasks.idOf(named);
    refuseWrongId(id, fields.id && board.tasks.idOf(fields.id));
    refuseOverLimit(fields.files ?? [], "files");
    const given = Object.entries(fields).filter(([, value]) => value !== undefined);
    // A hold comes with a status, such as deferred, and ends with the next.
    const unheld = fields.status === undefined ? {} : { on_hold: null };
    const merged = Object.entries({ ...startFrom(board), ...unheld, ...Object.fromEntries(given), id });
    const before = board.state.stored;
    const task = keepIfSame(before.get(id), Object.fromEntries(merged.filter(([, value]) => value !== null)) as Task);
    if (!before.has(id) && before.size >= LIMITS.tasks) {
      throw new DeconflictError("too_large", `the set already holds the limit of ${LIMITS.tasks} tasks`);
    }
    // A status that is set on purpose overrules a completion signal, even if it is the stored one.
    const marks = new Map(board.state.marks);
    const reopened = reopens && fields.status !== undefined && marks.delete(id);
    if (reopened || task !== before.get(id)) {
      const old = before.get(id);
      const changes = old ? changesBetween(reopened ? { ...old, status: "completed" } : old, task) : [];
      const event: EventBody = { type: "task.updated", task_ids: [id], data: { task, created: !old, changes } };
      board.change({ stored: new Map(before).set(id, task), marks }, [event]);
    }
    const answer = { ...board.viewOf(taskOn(board, id)), warnings: [...warnings, ...board.tasks.warnings] };
    await board.settled();
    return this.#withPrediction(answer);
  }

  async #withPredictions<View extends TaskView>(views: View[]): Promise<View[]> {
    const byRepo = new Map<string, Map<string, PredictedFile[]>>();
    for (const [name, tasks] of groupBy(views, ({ repo }) => repo))
      byRepo.set(name, await predictFiles((await this.deps.repos.select({ repo: name })).context(), tasks));
    return views.map((view) =>
      view.files.length > 0 || isFinished(view)
        ? view
        : { ...view, predicted_files: byRepo.get(view.repo)?.get(view.id) ?? [] },
    );
  }

  async #withPrediction<View extends TaskView>(view: View): Promise<View> {
    return (await this.#withPredictions([view]))[0] as View;
  }

  async #board(selector: RepoSelector): Promise<TaskBoard> {
    return (await this.deps.repos.select(selector)).board;
  }

  /** Everything that needs git is read first, so that the change itself is one synchronous step. */
  async #prepare(selector: RepoSelector): Promise<{ board: TaskBoard; roots: string[] }> {
    const board = await this.#board(selector);
    const [roots, directories] = await Promise.all([board.repo.roots(), board.repo.directories()]);
    board.useDirectories(directories);
    return { board, roots };
  }
}

function taskOn(board: TaskBoard, id: string): Task {
  const task = board.tasks.get(id);
  if (task) return task;
  throw new DeconflictError("not_found", `no task has the id '${id}'`, { hint: "add it with PUT /tasks/{id}" });
}

function refuseWrongId(id: string, inBody: string | undefined): void {
  const refuse = (message: string) => new DeconflictError("invalid_request", message, { field: "id" });
  if (id.length > LIMITS.idLength) throw refuse(`id is over the limit of ${LIMITS.idLength} characters`);
  if (inBody !== undefined && inBody !== id) throw refuse(`id is '${id}' in the path and '${inBody}' in the body`);
}

/** `resolves` frees a task of its blocks, so only a reviewer changes it. */
function withPermittedResolves(old: Task | undefined, task: Task): Task {
  const resolves = old?.resolves ?? [];
  if (task.resolves.some((id) => !resolves.includes(id)))
    requireRole("reviewer", `setting resolves on task ${task.id}`);
  return callerIs("reviewer") ? task : { ...task, resolves };
}

function keepIfSame(old: Task | undefined, sent: Task): Task {
  const former_id = old && old.id !== sent.id ? old.id : old?.former_id;
  const task = withPermittedResolves(old, former_id === undefined ? sent : { ...sent, former_id });
  const essence = (each: Task) => JSON.stringify(TASK_FIELDS.map((field) => each[field]));
  return old && essence(old) === essence(task) ? old : task;
}
