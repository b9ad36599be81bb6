import { append } from "../../base/collections.js";
import { claimOverlap } from "../../judge/claim-overlap.js";
import type { Party } from "../../judge/party.js";
import { DeconflictError } from "../../model/errors.js";
import { isConflict } from "../../model/finding.js";
import { isActive, type Task } from "../../model/task.js";
import { type Entry, EntrySet, sharedFiles } from "../../tasks/claims/entries.js";
import { Budget } from "../../tasks/claims/limits.js";
import type { TaskSet } from "../../tasks/task-set.js";
import type { ServedRepo } from "../served-repo.js";

/** Work in flight, and the files that it would change by landing. */
export interface Changes {
  party: Party;
  paths: string[];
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
  readonly #changed = new Map<string, Map<Party, string>>();

  constructor(
    private readonly repo: ServedRepo,
    tasks: TaskSet,
    pending: Task[],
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

  noteChanges({ party, paths }: Changes): void {
    for (const path of paths) {
      const covering = this.#entries.covering(path.normalize("NFC"));
      if (covering.length === 0 || !this.#counts(path)) continue;
      for (const { text } of covering) {
        const changers = this.#changed.get(text) ?? new Map<Party, string>();
        if (!changers.has(party)) changers.set(party, path);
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

  #rivalsOf(entry: Entry): Set<string> {
    const rivals = new Set<string>();
    for (const other of this.#entries.overlapping(entry, this.#budget, () => true)) {
      const shared = sharedFiles(entry, other, this.#budget).find((path) => this.#counts(path));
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

  /** False where the operator has made an overlap low, or turned it off. */
  #counts(path: string): boolean {
    const side = { ref: "", claimed: [path], changed: [] };
    const counts = this.#matters.get(path) ?? this.repo.weigh([claimOverlap(side, side)]).some(isConflict);
    this.#matters.set(path, counts);
    return counts;
  }
}
