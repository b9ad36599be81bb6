import { LRUCache } from "lru-cache";
import { MEGABYTE } from "../base/batch.js";
import { compareText, perOwner, zip } from "../base/collections.js";
import { type Attempt, failed } from "../model/errors.js";
import { CHANGE_BYTES, type Change, changedFiles, changeOf, type Diffs } from "./diffs.js";
import { parentsOf } from "./footprint.js";
import type { Commit } from "./objects.js";

interface Upstream {
  /** The tree of the tip. */
  tip: string;
  changes: Change[];
  /** How many of those it was the first to have. Most are the same since many forks, and are one object for all of them. */
  own: number;
}

const sizeOf = ({ changes, own }: Upstream) => 100 + own * CHANGE_BYTES + changes.length * 20;

/** What the base has changed since each fork. That grows with every landing, so it is brought up to date and not read anew. */
export class Upstreams {
  readonly #latest = new LRUCache<string, Upstream>({ maxSize: 8 * MEGABYTE, sizeCalculation: sizeOf });
  readonly #shared = new LRUCache<string, Change>({ max: 5000 });

  readonly #sharedAs = new WeakMap<Change[], Change[]>();

  constructor(private readonly diffs: Diffs) {}

  async many(forks: string[], tip: Commit): Promise<Attempt<Change[]>[]> {
    const known = forks.map((fork) => this.#latest.get(fork));
    const earlier = [...new Set(known.flatMap((each) => (each && each.tip !== tip.tree ? each.tip : [])))];
    const moves = new Map(
      zip(earlier, await this.diffs.many(earlier.map((from) => ({ from, to: tip.tree, trees: true })))),
    );
    const found = new Map<string, Attempt<Change[]>>();
    const keep = (fork: string, changes: Change[], own: number) => {
      const meanwhile = this.#latest.get(fork);
      const upstream = meanwhile?.tip === tip.tree ? meanwhile : { tip: tip.tree, changes, own };
      this.#latest.set(fork, upstream);
      found.set(fork, upstream.changes);
    };
    for (const [fork, last] of zip(forks, known)) {
      const move = last && moves.get(last.tip);
      if (last?.tip === tip.tree) found.set(fork, last.changes);
      if (!last || !move || failed(move)) continue;
      const [shared, own] = this.#share(move);
      const changes = followedBy(last.changes, shared);
      keep(fork, changes, Math.min(changes.length, last.own + own));
    }
    const rest = forks.filter((fork) => !found.has(fork));
    for (const [fork, changes] of zip(rest, await this.diffs.many(rest.map((from) => ({ from, to: tip.sha }))))) {
      if (failed(changes)) found.set(fork, changes);
      else keep(fork, ...this.#share(changes));
    }
    return forks.map((fork) => found.get(fork) as Attempt<Change[]>);
  }

  #share(fresh: Change[]): [changes: Change[], own: number] {
    const known = this.#sharedAs.get(fresh);
    if (known) return [known, 0];
    let own = 0;
    const changes = fresh.map((change) => {
      const key = `${change.oldMode} ${change.mode} ${change.before} ${change.after} ${change.path}`;
      const shared = this.#shared.get(key);
      if (shared) return shared;
      this.#shared.set(key, change);
      own++;
      return change;
    });
    this.#sharedAs.set(fresh, changes);
    return [changes, own];
  }
}

/** git sorts a directory as if its name ended in a slash, which also tells it from a file that takes its place. */
const keyOf = ({ path, kind }: Change) => (kind === "directory" ? `${path}/` : path);

const indexOf = perOwner((move: Change[]) => ({
  byKey: new Map(changedFiles(move).map((change) => [change.path, change])),
  filled: new Set(move.flatMap(({ status, path }) => (status === "A" ? parentsOf(path) : []))),
  removed: move.filter(({ kind }) => kind === "directory"),
}));

/** Two changes, one after the other, as one. */
function followedBy(first: Change[], second: Change[]): Change[] {
  const { byKey, filled, removed } = indexOf(second);
  const rest = new Map(byKey);
  const changes: Change[] = [];
  for (const change of first) {
    const { path, kind, oldMode, before } = change;
    const later = kind === "directory" ? undefined : byKey.get(path);
    if (!later && (kind !== "directory" || !filled.has(path))) changes.push(change);
    if (!later) continue;
    rest.delete(path);
    if (later.mode !== oldMode || later.after !== before)
      changes.push(changeOf({ path, oldMode, before, mode: later.mode, after: later.after }));
  }
  for (const change of rest.values()) changes.push(change);
  // A directory that has gone was there at the start only if one of its files was.
  const lost = removed.length > 0 ? changes.filter(({ status }) => status === "D") : [];
  const thinned = new Set(lost.flatMap(({ path }) => parentsOf(path)));
  const gone = removed.filter(({ path }) => thinned.has(path));
  return [...changes, ...gone].sort((a, b) => compareText(keyOf(a), keyOf(b)));
}
