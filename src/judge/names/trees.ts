import { randomUUID } from "node:crypto";
import { LRUCache } from "lru-cache";
import type { TreeChange } from "../../code/analysis/change.js";
import { IN_CONFLICT, Listing, Reads, Snapshot } from "../../code/analysis/snapshot.js";
import { isAnalysed } from "../../code/detectors.js";
import type { Change, Commit, Engine, Landing, Merge } from "../../git/index.js";
import { changedFiles } from "../../git/index.js";
import { failed, orThrow } from "../../model/errors.js";

/** Two changes, and the tree that holds both. */
export interface Meeting {
  first: TreeChange;
  second: TreeChange;
  merged(): Snapshot;
}

type Entry = readonly [path: string, blob: string];

/** One piece of work as the rules have read it, on every tip that agrees on what they read. */
export interface Basis {
  id: string;
  reads: Reads;
  /** The trees of those tips, the latest last. */
  tips: Set<string>;
}

/** What landing a piece of work does to its tip. */
export interface LandedChange extends TreeChange {
  basis: Basis;
}

/** Describes git's trees and merges as the analysis reads them. */
export class Trees {
  readonly #listings = new LRUCache<string, Snapshot>({
    max: 4,
    ignoreFetchAbort: true,
    fetchMethod: (tree) => this.#list(tree),
  });
  readonly #moves = new LRUCache<string, string[]>({ max: 64 });
  readonly #landed = new WeakMap<Landing, LandedChange>();
  readonly #bases = new WeakMap<Merge, Basis>();
  #lastListed: { tree: string; listing: Listing } | undefined;

  constructor(private readonly engine: Engine) {}

  at(commit: Commit): Promise<Snapshot> {
    return this.#listings.forceFetch(commit.tree);
  }

  knownLanded(landing: Landing): LandedChange | undefined {
    const known = this.#landed.get(landing);
    return known?.basis.reads.isSpoilt ? undefined : known;
  }

  /** What is worked out from the result holds only if its `reads` are not spoilt afterwards. */
  async landed(landing: Landing): Promise<LandedChange> {
    const { tip, merge, changes } = landing;
    const known = this.knownLanded(landing);
    if (known) return known;
    const snapshot = await this.at(tip);
    const earlier = this.#bases.get(merge);
    const from = earlier && !earlier.tips.has(tip.tree) ? [...earlier.tips].at(-1) : undefined;
    const differing = from ? await this.#differing(from, tip.tree, snapshot) : [];
    const meanwhile = this.knownLanded(landing);
    if (meanwhile) return meanwhile;
    const basis = earlier?.reads.extend(differing)
      ? earlier
      : { id: randomUUID(), reads: new Reads(), tips: new Set<string>() };
    basis.tips.add(tip.tree);
    this.#bases.set(merge, basis);
    const entries = entriesOf(changes, merge);
    const before = snapshot.noting(basis.reads);
    const change = { id: basis.id, basis, before, after: before.with(entries), paths: pathsOf(entries) };
    this.#landed.set(landing, change);
    return change;
  }

  /** The base and a candidate, each as it stands since their fork. */
  async withBase(landing: Landing): Promise<Meeting> {
    const { tip, work } = landing;
    const [snapshot, { bases, own, upstream }] = await Promise.all([
      this.at(tip),
      this.engine.projector.fork(tip, work),
    ]);
    const fork = snapshot.with(
      changedFiles(upstream).map(({ path, before, kind }) => [path, kind === "file" ? before : ""]),
    );
    const entries = entriesOf(own);
    return {
      first: { id: `${bases[0]} ${tip.tree}`, before: fork, after: snapshot, paths: pathsOf(entriesOf(upstream)) },
      second: { id: `${bases[0]} ${work.tree}`, before: fork, after: fork.with(entries), paths: pathsOf(entries) },
      merged: () => snapshot.with(entriesOf(landing.changes, landing.merge)),
    };
  }

  /** Two landings on one tip. `both` is their merge and what it changes in the tip, unless they are known to be independent. */
  onTip(
    [first, second]: [TreeChange, TreeChange],
    earlier: Landing,
    later: Landing,
    both?: { merge: Merge; changes: Change[] },
  ): Meeting {
    if (!both) return { first, second, merged: () => first.after.with(entriesOf(later.changes, later.merge)) };
    return {
      first,
      second,
      merged: () => first.before.with(entriesOf(both.changes, both.merge, earlier.merge, later.merge)),
    };
  }

  /**
   * Two changes made one after the other, as if they had been made side by side: the later one alone is its tree with
   * the earlier one taken out again. In the `entangled` files that cannot be done, so there are two more meetings, each
   * of which credits those files whole to one side.
   */
  async inSequence(
    earlier: [from: Commit, to: Commit],
    later: [from: Commit, to: Commit],
  ): Promise<{ meetings: Meeting[]; entangled: string[] }> {
    const { shadow, projector, diffs } = this.engine;
    const end = await this.at(later[1]);
    const from = async (tree: string, merge?: Merge) =>
      end.with(entriesOf(orThrow(await diffs.one({ from: later[1].tree, to: tree, trees: true })), merge));
    const undo = shadow.commit(earlier[0].tree, [earlier[1].sha]);
    const [without, alone] = (await Promise.all(
      later.map(({ tree }) => projector.merge(shadow.commit(tree, [earlier[1].sha]), undo)),
    )) as [Merge, Merge];
    const [before, start, after] = await Promise.all([
      from(without.tree, without),
      from(later[0].tree),
      from(alone.tree, alone),
    ]);
    const change = async (to: string, snapshot: Snapshot): Promise<TreeChange> => {
      const changes = orThrow(await diffs.one({ from: without.tree, to, trees: true }));
      return { id: `${without.tree} ${to}`, before, after: snapshot, paths: pathsOf(entriesOf(changes)) };
    };
    const [first, second] = [await change(later[0].tree, start), await change(alone.tree, after)];
    const entangled = alone.conflicts.map(({ path }) => path).filter(isAnalysed);
    const credit = (side: TreeChange, isGiven: boolean): TreeChange => ({
      id: `${side.id} ${isGiven ? later[1].tree : "without"} ${entangled}`,
      before,
      after: side.after.with(entangled.map((path) => [path, (isGiven ? end : before).blob(path) ?? ""])),
      paths: [...side.paths.filter((path) => !entangled.includes(path)), ...(isGiven ? entangled : [])],
    });
    const merged = () => end;
    const credited = (entangled.length > 0 ? [true, false] : []).map((toFirst) => {
      return { first: credit(first, toFirst), second: credit(second, !toFirst), merged };
    });
    return { meetings: [{ first, second, merged }, ...credited], entangled };
  }

  /** Trees that are read one after the other differ little, so each is listed from the one before. */
  async #list(tree: string): Promise<Snapshot> {
    const { objects, diffs } = this.engine;
    const last = this.#lastListed;
    const changes = last && (await diffs.one({ from: last.tree, to: tree, trees: true }));
    const listing =
      changes && !failed(changes)
        ? new Listing(
            entriesOf(changes).map(([path, oid]) => ({ path, oid })),
            last.listing,
          )
        : new Listing((await objects.files(tree)).filter(({ mode }) => mode.startsWith("100")));
    this.#lastListed = { tree, listing };
    return new Snapshot(listing);
  }

  async #differing(from: string, to: string, snapshot: Snapshot): Promise<string[]> {
    const changes = changedFiles(orThrow(await this.engine.diffs.one({ from, to, trees: true })));
    // A file that became a link or a submodule, or the reverse, is one that only one of the trees lists.
    const hadFile = ({ status, kind }: Change) =>
      status === "T" ? kind !== "file" : status !== "A" && kind === "file";
    const keys =
      this.#moves.get(`${from} ${to}`) ??
      snapshot.differingFrom(new Map(changes.map((change) => [change.path, hadFile(change)])));
    this.#moves.set(`${from} ${to}`, keys);
    return keys;
  }
}

function entriesOf(changes: Change[], ...merges: (Merge | undefined)[]): Entry[] {
  const files = changedFiles(changes).map(({ path, after, kind }): Entry => [path, kind === "file" ? after : ""]);
  return [...files, ...merges.flatMap((merge) => merge?.conflicts.map(({ path }): Entry => [path, IN_CONFLICT]) ?? [])];
}

function pathsOf(entries: Entry[]): string[] {
  return [...new Set(entries.map(([path]) => path))];
}
