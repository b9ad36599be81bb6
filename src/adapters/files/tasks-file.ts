import { stat } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import type { Services } from "../../app/services.js";
import { Poller } from "../../base/poller.js";
import { ProblemLog } from "../../base/problem-log.js";
import { decodeText } from "../../base/text.js";
import { asDeconflictError, DeconflictError } from "../../model/errors.js";
import { LIMITS } from "../../model/limits.js";
import type { Log } from "../../model/settings.js";
import type { BoardFormat, TaskSetSummary } from "../../model/task.js";
import { endsInsideRow } from "./cut-row.js";
import { type Reading, SteadyFile, sameReading } from "./steady-file.js";
import { type FolderReading, SteadyFolder, sameFiles } from "./steady-folder.js";

const POLL_MS = 400;
/** A file that changes at every poll would never be read, so after a few the polls come closer together. */
const PATIENT_POLLS = 4;
const QUICK_POLL_MS = 25;

type TaskSink = Pick<Services["tasks"], "replace" | "replaceFromFolder" | "reportSource">;

function formatOf(path: string): BoardFormat | undefined {
  if (/\.(?:md|markdown)$/i.test(path)) return "markdown";
  return /\.[ct]sv$/i.test(path) ? "csv" : undefined;
}

function isSame(a: Reading | FolderReading, b: Reading | FolderReading | undefined): boolean {
  if (Array.isArray(a)) return Array.isArray(b) && sameFiles(a, b);
  return !Array.isArray(b) && sameReading(a, b);
}

function textOf(reading: Reading, format: BoardFormat | undefined): string {
  const unreadable = (cause: string) => new DeconflictError("invalid_request", cause);
  if (typeof reading === "string") throw unreadable(reading);
  let text: string;
  try {
    text = decodeText(reading);
  } catch {
    throw unreadable("the file is cut short, or is neither UTF-8 nor UTF-16");
  }
  if (text.trim() === "") throw unreadable("the file is empty");
  if (!format && endsInsideRow(text)) throw unreadable("the file is cut short in its last line");
  return text;
}

/** Keeps one repository's task set in step with a file or a folder that another tool rewrites. */
export class TasksFileFollower {
  readonly #file: SteadyFile;
  readonly #folder: SteadyFolder;
  #handled: Reading | FolderReading | undefined;
  readonly #problems: ProblemLog;
  readonly #poller: Poller;
  #unsteadyPolls = 0;

  constructor(
    private readonly source: { repo: string; file: string },
    private readonly deps: { tasks: TaskSink; log: Log },
  ) {
    this.#file = new SteadyFile(source.file, LIMITS.taskSetBytes);
    this.#folder = new SteadyFolder(source.file, LIMITS.taskSetBytes);
    const messages = { failing: "cannot use the tasks file; the last good set stays" };
    // A bad file is read once, and its problem outlasts the polls that find it unchanged.
    this.#problems = new ProblemLog(deps.log, source, messages);
    const step = () => this.#poll().then(() => this.#pauseMs());
    this.#poller = new Poller(step, POLL_MS, new ProblemLog(deps.log, source, messages));
  }

  /** Loads the file, then follows it. A file that cannot be used yet is a warning. */
  async start(): Promise<void> {
    await this.#poll();
    while (this.#unsteadyPolls > 0 && this.#unsteadyPolls < PATIENT_POLLS) {
      await sleep(QUICK_POLL_MS);
      await this.#poll();
    }
    this.#poller.start(this.#pauseMs());
  }

  stop(): Promise<void> {
    return this.#poller.stop();
  }

  #pauseMs(): number {
    return this.#unsteadyPolls < PATIENT_POLLS ? POLL_MS : QUICK_POLL_MS;
  }

  async #poll(): Promise<void> {
    const stats = await stat(this.source.file).catch(() => undefined);
    const reading = await (stats?.isDirectory() ? this.#folder : this.#file).poll();
    this.#unsteadyPolls = reading === undefined ? this.#unsteadyPolls + 1 : 0;
    if (reading === undefined || isSame(reading, this.#handled)) return;
    this.#handled = reading;
    try {
      await this.#load(reading);
    } catch (cause) {
      const error = asDeconflictError(cause);
      // The fault is not the file's, so the same content is tried again.
      if (error.code === "internal" || error.code === "unavailable") this.#handled = undefined;
      this.#report(error.message);
    }
  }

  #replace(reading: Reading | FolderReading): Promise<TaskSetSummary> {
    const { repo, file } = this.source;
    if (Array.isArray(reading)) return this.deps.tasks.replaceFromFolder({ repo }, reading);
    const format = formatOf(file);
    return this.deps.tasks.replace({ repo }, textOf(reading, format), { strict: false, format, origin: "file" });
  }

  async #load(reading: Reading | FolderReading): Promise<void> {
    const { tasks, log } = this.deps;
    const { task_count, warnings } = await this.#replace(reading);
    this.#problems.recovered();
    tasks.reportSource(this.source.repo, undefined);
    const fields = { ...this.source, task_count };
    if (warnings.length === 0) log.info(fields, "read the tasks file");
    else log.warn({ ...fields, warnings }, "read the tasks file, with warnings");
  }

  #report(problem: string): void {
    this.#problems.report(problem);
    this.deps.tasks.reportSource(this.source.repo, {
      code: "tasks_file_unreadable",
      message: `${this.source.file}: ${problem}; the last good set stays in place`,
    });
  }
}
