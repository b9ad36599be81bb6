import type { Pattern } from "./pattern.js";
import { append, SortedKeys } from "./sorted.js";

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

export interface Row<T> {
  pattern: Pattern;
  value: T;
}

interface Selection<T> {
  count: number;
  rows(): Row<T>[];
}

/** The rows of a table, by one of the keys. */
class Column<T> {
  readonly #rows = new Map<string, Row<T>[]>();
  readonly #sorted: SortedKeys;
  /** How many rows come before each sorted key. */
  readonly #before = [0];

  constructor(rows: Row<T>[], keyOf: KeyOf) {
    for (const row of rows) append(this.#rows, keyOf(row.pattern), row);
    this.#sorted = new SortedKeys(this.#rows.keys());
    for (const key of this.#sorted.keys) this.#before.push((this.#before.at(-1) ?? 0) + this.#rowsAt(key).length);
  }

  select(key: string): Selection<T> {
    const { from, to } = this.#sorted.startingWith(key);
    const shorter = this.#sorted.prefixesOf(key);
    const longer = (this.#before[to] ?? 0) - (this.#before[from] ?? 0);
    return {
      count: shorter.reduce((sum, prefix) => sum + this.#rowsAt(prefix).length, longer),
      rows: () => this.#rowsOf(shorter.concat(this.#sorted.keys.slice(from, to))),
    };
  }

  #rowsOf(keys: string[]): Row<T>[] {
    const rows: Row<T>[] = [];
    for (const key of keys) for (const row of this.#rowsAt(key)) rows.push(row);
    return rows;
  }

  #rowsAt(key: string): Row<T>[] {
    return this.#rows.get(key) ?? [];
  }
}

/** Finds the few patterns that might meet another, by whichever piece of literal text rules out the most. */
export class PatternTable<T> {
  readonly #rows: Row<T>[];
  /** Each is built when a search first needs it. */
  readonly #columns: Column<T>[] = [];

  constructor(rows: Row<T>[]) {
    this.#rows = rows;
  }

  /** Every row that meets `pattern`, among some that do not. */
  near(pattern: Pattern): Row<T>[] {
    let best: Selection<T> = { count: this.#rows.length, rows: () => this.#rows };
    for (const [index, keyOf] of KEYS.entries()) {
      if (best.count <= FEW) break;
      const key = keyOf(pattern);
      if (key === "") continue;
      this.#columns[index] ??= new Column(this.#rows, keyOf);
      const selection = this.#columns[index].select(key);
      if (selection.count < best.count) best = selection;
    }
    return best.rows();
  }
}
