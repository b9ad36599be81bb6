import { append } from "../../base/collections.js";
import { folderOf, nameOf } from "../analysis/snapshot.js";
import type { Revision, RevisionLink } from "./revision.js";

export interface Migration extends Revision {
  id: string;
  path: string;
}

/** An app's label need not be its folder's name. It is the one under which the most of its migrations are named. */
function appOf(migrations: Migration[]): string | undefined {
  const ids = new Set(migrations.map(({ id }) => id));
  const named = new Map<string | undefined, Set<string>>();
  for (const { id, parents, replaces } of migrations) {
    for (const link of [...parents.filter((parent) => parent.id !== id && ids.has(parent.id)), ...replaces]) {
      named.set(link.app, (named.get(link.app) ?? new Set<string>()).add(link.id));
    }
  }
  const folder = nameOf(folderOf(folderOf(migrations[0]?.path ?? "")));
  return named.has(folder) ? folder : [...named].sort((a, b) => b[1].size - a[1].size)[0]?.[0];
}

/** The migrations of one app or folder. A squash stands for those that it replaces. */
export class MigrationGraph {
  readonly heads: Migration[];
  readonly #parents = new Map<string, string[]>();

  constructor(readonly migrations: Migration[]) {
    const app = appOf(migrations);
    const own = (links: RevisionLink[]) => links.filter((link) => link.app === app).map(({ id }) => id);
    const squashes = new Map(migrations.flatMap(({ id, replaces }) => own(replaces).map((old) => [old, id] as const)));
    const current = (written: string) => {
      let id = written;
      for (let step = 0; step < squashes.size && squashes.has(id); step++) id = squashes.get(id) as string;
      return id;
    };
    for (const { id, parents, children } of migrations) {
      for (const parent of own(parents)) this.#link(current(id), current(parent));
      for (const child of own(children)) this.#link(current(child), current(id));
    }
    const followed = new Set([...this.#parents.values()].flat());
    this.heads = migrations.filter(({ id }) => current(id) === id && !followed.has(id));
  }

  find(id: string): Migration | undefined {
    return this.migrations.find((migration) => migration.id === id);
  }

  /** The migration itself and all before it, the nearest first. */
  lineOf(id: string): string[] {
    const found = new Set([id]);
    for (const each of found) for (const parent of this.#parents.get(each) ?? []) found.add(parent);
    return [...found];
  }

  #link(child: string, parent: string): void {
    if (child !== parent) append(this.#parents, child, parent);
  }
}

export interface GraphFork {
  /** For each side, where its line leaves the other's. */
  starts: [Migration, Migration];
  parent?: string;
}

function forkBetween(merged: MigrationGraph, one: Migration, two: Migration): GraphFork | undefined {
  const [first, second] = [merged.lineOf(one.id), merged.lineOf(two.id)];
  const shared = new Set(first.filter((id) => second.includes(id)));
  const apart = (line: string[]) => line.filter((id) => !shared.has(id)).flatMap((id) => merged.find(id) ?? []);
  const [left, right] = [apart(first), apart(second)];
  if ([...left, ...right].some(({ labelled }) => labelled)) return undefined;
  return { starts: [left.at(-1) ?? one, right.at(-1) ?? two], parent: [...shared][0] };
}

/** Where the merge has more heads than either side. Of several candidates, the pair with the longest past in common. */
export function forkOf(first: MigrationGraph, second: MigrationGraph, merged: MigrationGraph): GraphFork | undefined {
  if (merged.heads.length <= Math.max(first.heads.length, second.heads.length)) return undefined;
  const isHead = (graph: MigrationGraph, head: Migration) => graph.heads.some(({ path }) => path === head.path);
  const only = (own: MigrationGraph, other: MigrationGraph) =>
    merged.heads.filter((head) => isHead(own, head) && !isHead(other, head));
  const depth = ({ parent }: GraphFork) => (parent === undefined ? 0 : merged.lineOf(parent).length);
  return only(first, second)
    .flatMap((one) => only(second, first).flatMap((two) => forkBetween(merged, one, two) ?? []))
    .sort((a, b) => depth(b) - depth(a))[0];
}

/** An id that each side declared in a file of its own. */
export function twinsOf(
  first: MigrationGraph,
  second: MigrationGraph,
  merged: MigrationGraph,
): [Migration, Migration] | undefined {
  const pathsOf = (graph: MigrationGraph) => new Set(graph.migrations.map(({ path }) => path));
  const only = (own: Set<string>, other: Set<string>) =>
    merged.migrations.filter(({ path }) => own.has(path) && !other.has(path));
  const [left, right] = [pathsOf(first), pathsOf(second)];
  const theirs = new Map(only(right, left).map((migration) => [migration.id, migration]));
  const one = only(left, right).find(({ id, declaredId }) => declaredId && theirs.has(id));
  return one && [one, theirs.get(one.id) as Migration];
}
