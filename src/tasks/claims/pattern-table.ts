import { append } from "../../base/collections.js";
import type { Pattern } from "./pattern.js";
import { SortedKeys } from "./sorted.js";

type KeyOf = (pattern: Pattern) => string;

/** Two patterns can meet only if, for each of these, the key of one starts with the key of the other. */
const KEYS: KeyOf[] = [
  (pattern) => pattern.prefix,
  (pattern) => pattern.suffix.split("").reverse().join(""),
  (pattern) => pattern.fileNamePrefix(),
  ...[1, 2, 3, 4].map((depth) => (pattern: Pattern) => pattern.namePrefix(depth)),
];

/** So few rows are quicker to compare than to narrow by another key. */
const FEW = 16;
/** Building a column costs about as much as looking at each row this many times. */
const COLUMN_COST = 10;

export interface PatternRow<T> {
  pattern: Pattern;
  value: T;
}

interface Selection<T> {
  count: number;
  rows(): PatternRow<T>[];
}

/** The rows of a table, by one of the keys. */
class Column<T> {
  readonly #sorted: SortedKeys;
  /** In the order of their keys. */
  readonly #rows: PatternRow<T>[] = [];
  /** Where the rows of each key begin, and at last where they all end. */
  readonly #starts = [0];

  constructor(rows: PatternRow<T>[], keyOf: KeyOf) {
    const byKey = new Map<string, PatternRow<T>[]>();
    for (const row of rows) append(byKey, keyOf(row.pattern), row);
    this.#sorted = new SortedKeys(byKey.keys());
    for (const key of this.#sorted.keys) {
      for (const row of byKey.get(key) ?? []) this.#rows.push(row);
      this.#starts.push(this.#rows.length);
    }
  }

  select(key: string): Selection<T> {
    const { from, to, shorter } = this.#sorted.search(key);
    const size = (first: number, end: number) => this.#start(end) - this.#start(first);
    return {
      count: shorter.reduce((sum, at) => sum + size(at, at + 1), size(from, to)),
      rows: () => this.#slice(from, to).concat(...shorter.map((at) => this.#slice(at, at + 1))),
    };
  }

  #slice(from: number, to: number): PatternRow<T>[] {
    return this.#rows.slice(this.#start(from), this.#start(to));
  }

  #start(at: number): number {
    return this.#starts[at] ?? 0;
  }
}

/** Finds the few patterns that might meet another, by whichever piece of literal text rules out the most. */
export class PatternTable<T> {
  readonly #rows: PatternRow<T>[];
  /** Sorting is dear, so a column after the first is built only once searches without it have cost as much. */
  readonly #columns: Column<T>[] = [];
  readonly #lookedAt = KEYS.map(() => 0);

  constructor(rows: PatternRow<T>[]) {
    this.#rows = rows;
  }

  /** Every row that meets `pattern`, among some that do not. */
  near(pattern: Pattern): PatternRow<T>[] {
    let best: Selection<T> = { count: this.#rows.length, rows: () => this.#rows };
    for (const [index, keyOf] of KEYS.entries()) {
      if (best.count <= FEW) break;
      const key = keyOf(pattern);
      if (key === "") continue;
      const selection = this.#column(index, keyOf, best.count)?.select(key);
      if (selection && selection.count < best.count) best = selection;
    }
    return best.rows();
  }

  #column(index: number, keyOf: KeyOf, costWithout: number): Column<T> | undefined {
    const lookedAt = (this.#lookedAt[index] ?? 0) + costWithout;
    this.#lookedAt[index] = lookedAt;
    if (index === 0 || lookedAt > COLUMN_COST * this.#rows.length)
      this.#columns[index] ??= new Column(this.#rows, keyOf);
    return this.#columns[index];
  }
}
