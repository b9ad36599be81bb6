import { GlobReader, globContains, isGlob } from "./glob.js";
import type { Budget } from "./limits.js";
import { Pattern } from "./pattern.js";
import { type PatternRow, PatternTable } from "./pattern-table.js";
import { SortedKeys } from "./sorted.js";

/** One distinct path, directory or glob, however many tasks claim it. */
export interface Entry {
  text: string;
  kind: "file" | "directory" | "glob";
  patterns: Pattern[];
  /** The positions of the tasks that claim it, ascending. */
  holders: number[];
}

function asDirectory({ text, holders }: Entry): Entry {
  return { text, kind: "directory", patterns: [new Pattern(text.endsWith("/") ? `${text}**` : `${text}/**`)], holders };
}

/** The narrower of two overlapping entries, or both where neither contains the other. */
export function sharedFiles(a: Entry, b: Entry, budget: Budget): string[] {
  if (a.text === b.text || a.kind === "file") return [a.text];
  if (b.kind === "file") return [b.text];
  budget.spendOnComparison(2 * lengthOf(a), lengthOf(b));
  const [first, second] = a.text < b.text ? [a, b] : [b, a];
  if (globContains(second.patterns, first.patterns)) return [first.text];
  return globContains(first.patterns, second.patterns) ? [second.text] : [first.text, second.text];
}

function lengthOf({ patterns }: Entry): number {
  return patterns.reduce((sum, { text }) => sum + text.length, 0);
}

/** The entries of some claims, with each plain path judged a file or a directory. */
export class EntrySet {
  readonly #entries = new Map<string, Entry>();
  /** Every plain path, and the literal start of every glob. */
  readonly #starts: SortedKeys;
  readonly #files: PatternTable<Entry>;
  readonly #wide: PatternTable<Entry>;

  /** `holders` maps the text of each entry to the tasks that claim it. */
  constructor(holders: Map<string, number[]>, isDirectory: (path: string) => boolean) {
    const globs = new GlobReader();
    const starts = new Set<string>();
    for (const [text, tasks] of holders) {
      const kind = isGlob(text) ? "glob" : "file";
      const patterns = kind === "glob" ? globs.read(text) : [new Pattern(text, true)];
      this.#entries.set(text, { text, kind, patterns, holders: tasks });
      for (const { prefix } of patterns) starts.add(prefix);
    }
    this.#starts = new SortedKeys(starts);
    this.#files = new PatternTable(rowsOf(this.#separateFiles(isDirectory)));
    this.#wide = new PatternTable(rowsOf(this.all.filter(({ kind }) => kind !== "file")));
  }

  get all(): Entry[] {
    return [...this.#entries.values()];
  }

  get(text: string): Entry | undefined {
    return this.#entries.get(text);
  }

  /** Whether an entry lies below `path`. */
  hasBelow(path: string): boolean {
    const { from, to } = this.#starts.search(`${path}/`);
    return from < to;
  }

  /** The plain entries that name a directory above `path`. */
  above(path: string): Entry[] {
    const starts = this.#starts.search(path).shorter.map((at) => this.#starts.keys[at] ?? "");
    return this.#plain(starts.filter((start) => start.endsWith("/") || path[start.length] === "/"));
  }

  /** The entries that cover a real file. Its path shows which plain entries are directories. */
  covering(path: string): Entry[] {
    const file = new Pattern(path, true);
    const globs = this.#wide.near(file).filter(({ pattern, value }) => value.kind === "glob" && pattern.meets(file));
    // A submodule is claimed as a directory, but git lists it as a file.
    return [...this.#plain([path, `${path}/`]), ...this.above(path), ...globs.map(({ value }) => value)];
  }

  /** The `wanted` entries that overlap `entry`. It is incomplete if the budget ran out. */
  overlapping(entry: Entry, budget: Budget, wanted: (other: Entry) => boolean): Set<Entry> {
    const found = new Set<Entry>();
    const same = this.#entries.get(entry.text);
    if (same?.kind === entry.kind && entry.patterns.length > 0 && wanted(same)) found.add(same);
    for (const mine of entry.patterns) {
      for (const table of entry.kind === "file" ? [this.#wide] : [this.#wide, this.#files]) {
        for (const { pattern, value } of table.near(mine)) {
          budget.spendOnLook(mine.text.length, pattern.text.length);
          if (budget.spent) return found;
          if (!mine.mayMeet(pattern) || !wanted(value) || found.has(value)) continue;
          budget.spendOnComparison(mine.text.length, pattern.text.length);
          if (mine.meets(pattern)) found.add(value);
        }
      }
    }
    return found;
  }

  #plain(texts: string[]): Entry[] {
    return texts.flatMap((text) => this.#entries.get(text) ?? []).filter(({ kind }) => kind !== "glob");
  }

  /** Marks the directories, and returns the plain entries that remain files, sorted. */
  #separateFiles(isDirectory: (path: string) => boolean): Entry[] {
    const files: Entry[] = [];
    const { keys } = this.#starts;
    keys.forEach((text, index) => {
      const entry = this.#entries.get(text);
      if (entry?.kind !== "file") return;
      // What starts with a path sorts right after it, which spares most paths the search.
      const leads = keys[index + 1]?.startsWith(text) && this.hasBelow(text);
      if (leads || text.endsWith("/") || isDirectory(text)) this.#entries.set(text, asDirectory(entry));
      else files.push(entry);
    });
    return files;
  }
}

function rowsOf(entries: Entry[]): PatternRow<Entry>[] {
  const rows: PatternRow<Entry>[] = [];
  for (const value of entries) for (const pattern of value.patterns) rows.push({ pattern, value });
  return rows;
}
