import { LRUCache } from "lru-cache";
import type { TreeChange } from "../../code/analysis/change.js";
import { IN_CONFLICT, Listing, Snapshot } from "../../code/analysis/snapshot.js";
import { isAnalysed } from "../../code/detectors.js";
import type { Change, Commit, Engine, Landing, Merge } from "../../git/index.js";
import { changedFiles } from "../../git/index.js";
import { orThrow } from "../../model/errors.js";

/** Two changes, and the tree that holds both. */
export interface Meeting {
  first: TreeChange;
  second: TreeChange;
  merged(): Snapshot;
}

type Entry = readonly [path: string, blob: string];

/** Describes git's trees and merges as the analysis reads them. */
export class Trees {
  readonly #listings = new LRUCache<string, Snapshot>({
    max: 4,
    ignoreFetchAbort: true,
    fetchMethod: async (tree) => {
      const files = await this.engine.objects.files(tree);
      return new Snapshot(new Listing(files.filter(({ mode }) => mode.startsWith("100"))));
    },
  });
  readonly #landed = new WeakMap<Landing, TreeChange>();

  constructor(private readonly engine: Engine) {}

  at(commit: Commit): Promise<Snapshot> {
    return this.#listings.forceFetch(commit.tree);
  }

  /** What landing a piece of work does to the tip, which `tip` is the snapshot of. */
  landed(tip: Snapshot, landing: Landing): TreeChange {
    const known = this.#landed.get(landing);
    if (known) return known;
    const entries = entriesOf(landing.changes, landing.merge);
    const change = {
      id: `${landing.tip.tree} ${landing.merge.tree}`,
      before: tip,
      after: tip.with(entries),
      paths: pathsOf(entries),
    };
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
      second:
        bases[0] === tip.sha
          ? this.landed(snapshot, landing)
          : { id: `${bases[0]} ${work.tree}`, before: fork, after: fork.with(entries), paths: pathsOf(entries) },
      merged: () => this.landed(snapshot, landing).after,
    };
  }

  /** Two landings on one tip. `both` is their merge and what it changes in the tip, unless they are known to be independent. */
  onTip(tip: Snapshot, earlier: Landing, later: Landing, both?: { merge: Merge; changes: Change[] }): Meeting {
    const [first, second] = [this.landed(tip, earlier), this.landed(tip, later)];
    if (!both) return { first, second, merged: () => first.after.with(entriesOf(later.changes, later.merge)) };
    return { first, second, merged: () => tip.with(entriesOf(both.changes, both.merge, earlier.merge, later.merge)) };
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
}

function entriesOf(changes: Change[], ...merges: (Merge | undefined)[]): Entry[] {
  const files = changedFiles(changes).map(({ path, after, kind }): Entry => [path, kind === "file" ? after : ""]);
  return [...files, ...merges.flatMap((merge) => merge?.conflicts.map(({ path }): Entry => [path, IN_CONFLICT]) ?? [])];
}

function pathsOf(entries: Entry[]): string[] {
  return [...new Set(entries.map(([path]) => path))];
}
