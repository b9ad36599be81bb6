import { append } from "../../base/collections.js";
import { DeconflictError } from "../../model/errors.js";
import { isActive, type Task } from "../../model/task.js";
import { type Entry, EntrySet, sharedFiles } from "../claims/entries.js";
import { Budget } from "../claims/limits.js";
import type { TaskSet } from "../task-set.js";

/** Work in flight, as a plan names it. */
interface Changer {
  name: string;
  taskId?: string;
}

/** Overlaps are kept between entries and not between tasks, so that many tasks on one file cost no more than two. */
export class Contention {
  readonly rivals = new Map<string, Set<string>>();
  /** Active tasks come first, so an entry's first holder says whether any active task claims it. */
  readonly #tasks: Task[];
  readonly #entries: EntrySet;
  readonly #budget = new Budget();
  readonly #matters = new Map<string, boolean>();
  readonly #claimed = new Map<string, string>();
  readonly #changed = new Map<string, Map<Changer, string>>();

  constructor(
    tasks: TaskSet,
    pending: Task[],
    private readonly overlapCounts: (path: string) => boolean,
  ) {
    this.#tasks = [...tasks.active, ...pending];
    const holders = new Map<string, number[]>();
    for (const [at, { files }] of this.#tasks.entries()) for (const text of files) append(holders, text, at);
    this.#entries = new EntrySet(holders, (path) => tasks.directories.has(path));
  }

  /** Finds what a pending task's claim overlaps. */
  noteClaim({ files }: Task): void {
    for (const text of files) {
      const entry = this.#entries.get(text);
      if (entry && !this.rivals.has(text)) this.rivals.set(text, this.#rivalsOf(entry));
    }
  }

  noteChanges(changer: Changer, paths: string[]): void {
    for (const path of paths) {
      const covering = this.#entries.covering(path.normalize("NFC"));
      if (covering.length === 0 || !this.counts(path)) continue;
      for (const { text } of covering) {
        const changers = this.#changed.get(text) ?? new Map<Changer, string>();
        if (!changers.has(changer)) changers.set(changer, path);
        this.#changed.set(text, changers);
      }
    }
  }

  /** The work in flight that a noted task must wait for, in words. */
  obstacleTo({ id, files }: Task): string | undefined {
    for (const text of files) {
      const claimed = this.#claimed.get(text);
      if (claimed) return claimed;
      for (const [{ name, taskId }, path] of this.#changed.get(text) ?? []) {
        if (taskId !== id) return `claims ${path}, which ${name}${taskId ? ` (task ${taskId})` : ""} has changed`;
      }
    }
    return undefined;
  }

  /** The entries, of active and pending tasks, that cover a file. */
  entriesCovering(path: string): string[] {
    return this.#entries.covering(path.normalize("NFC")).map(({ text }) => text);
  }

  #rivalsOf(entry: Entry): Set<string> {
    const rivals = new Set<string>();
    for (const other of this.#entries.overlapping(entry, this.#budget, () => true)) {
      const shared = sharedFiles(entry, other, this.#budget).find((path) => this.counts(path));
      if (shared === undefined) continue;
      rivals.add(other.text);
      const holder = this.#tasks[other.holders[0] ?? -1];
      if (holder && isActive(holder) && !this.#claimed.has(entry.text))
        this.#claimed.set(entry.text, `claims ${shared}, which active task ${holder.id} claims too`);
    }
    if (!this.#budget.spent) return rivals;
    throw new DeconflictError("too_large", "the claims take too many comparisons to plan", {
      hint: "claim fewer globs, or start them with a directory",
      field: "tasks",
    });
  }

  /** Whether an overlap at this file parts two tasks. */
  counts(path: string): boolean {
    const counts = this.#matters.get(path) ?? this.overlapCounts(path);
    this.#matters.set(path, counts);
    return counts;
  }
}
