import { LRUCache } from "lru-cache";
import { perOwner } from "../../base/collections.js";
import type { TreeChange } from "../../code/analysis/change.js";
import { changesAsManifest } from "../../code/analysis/manifests.js";
import { Difference, type Reads } from "../../code/analysis/reads.js";
import { Session, type Sources } from "../../code/analysis/session.js";
import { IN_CONFLICT, Listing, Snapshot } from "../../code/analysis/snapshot.js";
import { spellerIn } from "../../code/analysis/spelling.js";
import { isAnalysed } from "../../code/detectors.js";
import { sourceKindOf } from "../../code/languages/registry.js";
import type { Change, Commit, Engine, Landing, Merge } from "../../git/index.js";
import { changedFiles } from "../../git/index.js";
import { failed, orThrow } from "../../model/errors.js";
import type { MeasuredWork } from "../../work/work.js";
import { type Bases, type Basis, newBasis } from "./bases.js";

/** Two changes, and the tree that holds both. */
export interface Meeting {
  first: TreeChange;
  second: TreeChange;
  merged(): Snapshot;
}

type Entry = readonly [path: string, blob: string];

/** What landing a piece of work does to its tip. */
export interface LandedChange extends TreeChange {
  basis: Basis;
}

/** With more source files, a change is read only where its other side can matter. Work that meets much other work is worth reading whole for longer. */
export const LARGE = { inOnePair: 30, amongMany: 300 };

/** From one tree to another. */
export interface Move extends Pick<TreeChange, "before" | "after" | "paths"> {
  difference: Difference;
}

/** Describes git's trees and merges as the analysis reads them. */
export class Trees {
  readonly #listings = new LRUCache<string, Snapshot>({
    max: 6,
    ignoreFetchAbort: true,
    fetchMethod: (tree) => this.#list(tree),
  });
  /** All that holds a listing is kept by its tip's snapshot, and goes with it. */
  readonly #on = perOwner((_tip: Snapshot) => ({
    landed: new WeakMap<Landing, LandedChange>(),
    upstreams: new WeakMap<Change[], TreeChange>(),
    moves: new Map<string, Move>(),
  }));
  #lastListed: { tree: string; listing: Listing } | undefined;

  constructor(
    private readonly engine: Engine,
    private readonly sources: Sources,
    private readonly bases: Bases,
  ) {}

  at(commit: Commit): Promise<Snapshot> {
    return this.#listings.forceFetch(commit.tree);
  }

  knownLanded(landing: Landing): LandedChange | undefined {
    const tip = this.#listings.get(landing.tip.tree);
    const known = tip && this.#on(tip).landed.get(landing);
    return known?.basis.reads.isSpoilt ? undefined : known;
  }

  /** What is worked out from the result holds only if its `reads` are not spoilt afterwards. */
  async landed(landing: Landing): Promise<LandedChange> {
    const { tip, merge, changes } = landing;
    const known = this.knownLanded(landing);
    if (known) return known;
    const snapshot = await this.at(tip);
    const earlier = this.bases.get(landing);
    const from = earlier?.tip ?? tip.tree;
    // A basis from before a restart may be of a tree that is no more.
    const move =
      from === tip.tree ? { difference: new Difference() } : await this.move(from, tip).catch(() => undefined);
    const holds = move && earlier && (await this.extend(earlier.reads, move.difference));
    const meanwhile = this.knownLanded(landing);
    if (meanwhile) return meanwhile;
    const basis = holds ? earlier : newBasis(tip.tree);
    basis.tip = tip.tree;
    this.bases.set(landing, basis);
    const entries = entriesOf(changes, merge);
    const before = snapshot.noting(basis.reads);
    const change = { id: basis.id, basis, before, after: before.with(entries), ...extentOf(entries, LARGE.amongMany) };
    this.#on(snapshot).landed.set(landing, change);
    return change;
  }

  /** The base and a candidate, each as it stands since their fork. What is asked of the tip is told to `reads`. */
  async withBase(landing: Landing): Promise<Meeting & { noting(reads: Reads): Meeting }> {
    const { tip, work } = landing;
    const [snapshot, { bases, own, upstream }] = await Promise.all([
      this.at(tip),
      this.engine.projector.fork(tip, work),
    ]);
    const { upstreams } = this.#on(snapshot);
    const base = upstreams.get(upstream) ?? {
      id: `${bases[0]} ${tip.tree}`,
      before: snapshot.with(undoing(upstream)),
      after: snapshot,
      ...extentOf(entriesOf(upstream)),
    };
    upstreams.set(upstream, base);
    const [fork, entries] = [base.before, entriesOf(own)];
    const second = { id: `${bases[0]} ${work.tree}`, before: fork, after: fork.with(entries), ...extentOf(entries) };
    const on = (after: Snapshot): Meeting => ({
      first: { ...base, after },
      second,
      merged: () => after.with(entriesOf(landing.changes, landing.merge)),
    });
    return { ...on(snapshot), noting: (reads) => on(snapshot.noting(reads)) };
  }

  /** One piece of work's own change. `near` is any commit whose files are listed anyway. */
  async alone(near: Commit, { start, commit, changes }: MeasuredWork): Promise<TreeChange> {
    const before = (await this.at(near)).with(
      undoing(orThrow(await this.engine.diffs.one({ from: start, to: near.sha }))),
    );
    const entries = entriesOf(changes);
    return {
      id: `${start} ${commit.tree}`,
      before,
      after: before.with(entries),
      ...extentOf(entries, LARGE.amongMany),
    };
  }

  /** Two landings on one tip. `both` is their merge with its `resultsOf`, unless they are known to be independent. */
  onTip(
    [first, second]: [TreeChange, TreeChange],
    earlier: Landing,
    later: Landing,
    both?: { merge: Merge; changes: Change[] },
  ): Meeting {
    if (!both) return { first, second, merged: () => first.after.with(entriesOf(later.changes, later.merge)) };
    const changes = both.merge.only ? [...earlier.changes, ...later.changes, ...both.changes] : both.changes;
    return {
      first,
      second,
      merged: () => first.before.with(entriesOf(changes, both.merge, earlier.merge, later.merge)),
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
      return { id: `${without.tree} ${to}`, before, after: snapshot, ...extentOf(entriesOf(changes)) };
    };
    const [first, second] = [await change(later[0].tree, start), await change(alone.tree, after)];
    const entangled = alone.conflicts.map(({ path }) => path).filter(isAnalysed);
    const credit = (side: TreeChange, isGiven: boolean): TreeChange => ({
      isLarge: side.isLarge,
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

  async move(from: string, to: Commit): Promise<Move> {
    const snapshot = await this.at(to);
    const { moves } = this.#on(snapshot);
    const known = moves.get(from);
    if (known) return known;
    const changes = changedFiles(orThrow(await this.engine.diffs.one({ from, to: to.tree, trees: true })));
    // A file that became a link or a submodule, or the reverse, is one that only one of the trees lists.
    const hadFile = ({ status, kind }: Change) =>
      status === "T" ? kind !== "file" : status !== "A" && kind === "file";
    const change = { before: snapshot.with(undoing(changes)), after: snapshot, paths: changes.map(({ path }) => path) };
    const session = new Session(this.sources);
    const manifests = await session.map(change.paths, (path) =>
      changesAsManifest(path, change, session) ? [path] : [],
    );
    const hadFiles = new Map(changes.map((each) => [each.path, hadFile(each)]));
    const blobs = changes.flatMap((each) => [
      hadFile(each) ? each.before : [],
      (each.kind === "file" && each.after) || [],
    ]);
    const difference = new Difference(snapshot.differingFrom(hadFiles, manifests.flat()), blobs.flat());
    const move = moves.get(from) ?? { ...change, difference };
    moves.set(from, move);
    return move;
  }

  /** Takes `reads` on to another tree, if they hold there. */
  extend(reads: Reads, difference: Difference): Promise<boolean> {
    const session = new Session(this.sources);
    return session.run(() => reads.extend(difference, spellerIn(session)));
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
}

function entriesOf(changes: Change[], ...merges: (Merge | undefined)[]): Entry[] {
  const files = changedFiles(changes).map(({ path, after, kind }): Entry => [path, kind === "file" ? after : ""]);
  return [...files, ...merges.flatMap((merge) => merge?.conflicts.map(({ path }): Entry => [path, IN_CONFLICT]) ?? [])];
}

function undoing(changes: Change[]): Entry[] {
  return changedFiles(changes).map(({ path, before, kind }) => [path, kind === "file" ? before : ""]);
}

function extentOf(entries: Entry[], large = LARGE.inOnePair): Pick<TreeChange, "paths" | "isLarge"> {
  const paths = [...new Set(entries.map(([path]) => path))];
  return { paths, isLarge: paths.length > large && paths.filter(sourceKindOf).length > large };
}
