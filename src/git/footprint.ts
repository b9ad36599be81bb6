import type { Change } from "./diffs.js";

/** The paths that a change touches, indexed so that another change can be tested against them. */
export class Footprint {
  readonly #changes = new Map<string, Change>();
  readonly #parents = new Set<string>();

  constructor(changes: Change[]) {
    this.add(changes);
  }

  add(changes: Change[]): void {
    for (const change of changes) {
      this.#changes.set(change.path, change);
      for (const parent of parentsOf(change.path)) this.#parents.add(parent);
    }
  }

  at(path: string): Change | undefined {
    return this.#changes.get(path);
  }

  meets(other: Footprint): boolean {
    return (
      overlap(this.#changes, other.#changes) ||
      overlap(this.#changes, other.#parents) ||
      overlap(this.#parents, other.#changes)
    );
  }

  /** Two paths touch when they are equal or one is a directory above the other. */
  touches(path: string): boolean {
    if (this.#changes.has(path) || this.#parents.has(path)) return true;
    // Below a folder that holds no change, there is none.
    for (let slash = path.indexOf("/"); slash >= 0; slash = path.indexOf("/", slash + 1)) {
      const parent = path.slice(0, slash);
      if (this.#changes.has(parent)) return true;
      if (!this.#parents.has(parent)) break;
    }
    return false;
  }
}

type Paths = Pick<ReadonlySet<string>, "size" | "has" | "keys">;

function overlap(one: Paths, other: Paths): boolean {
  if (one.size > other.size) return overlap(other, one);
  for (const path of one.keys()) if (other.has(path)) return true;
  return false;
}

export function parentsOf(path: string): string[] {
  const parents: string[] = [];
  for (let slash = path.indexOf("/"); slash >= 0; slash = path.indexOf("/", slash + 1))
    parents.push(path.slice(0, slash));
  return parents;
}
