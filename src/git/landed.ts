import { perOwner, zip } from "../base/collections.js";
import { failed, orThrow } from "../model/errors.js";
import { type Change, changedFiles } from "./diffs.js";
import type { Engine } from "./engine.js";
import type { Reach } from "./landing-reach.js";
import type { Merge } from "./merge-output.js";
import type { Commit } from "./objects.js";
import type { Landing, OwnChange } from "./projector.js";

/** How many base commits after a fork are searched for a squash or rebase, and how many of those are merged to confirm it. */
const MAX_SEARCHED = 2000;
const MAX_TRIES = 100;
/** How much is read to spare those merges. */
const MAX_READ_BYTES = 256 * 1024;
const LINES_SOUGHT = 20;

const known = new WeakMap<Landing, boolean>();
/** The latest tip that was searched in vain. A landing keeps its merge for as long as it has the same fork. */
const searched = new WeakMap<Merge, string>();

/**
 * Whether each piece of work is in the base: as an ancestor, or because merging it into the tip, or into a base
 * commit since its fork, changes nothing. Work whose history cannot be searched counts as not landed.
 * The landings have one tip.
 */
export async function hasLanded(engine: Engine, landings: Landing[]): Promise<boolean[]> {
  const open = landings.filter(
    (landing) => !known.has(landing) && !inTip(landing) && !landing.forks.includes(landing.tip.sha),
  );
  const untouched = await Promise.all(
    open.map((landing) => isUntouchedSinceSearch(engine, landing).catch(() => false)),
  );
  const settle = (landing: Landing, squashed: boolean) => {
    known.set(landing, squashed);
    if (!squashed) searched.set(landing.merge, landing.tip.sha);
  };
  for (const landing of open.filter((_, index) => untouched[index])) settle(landing, false);
  const rest = open.filter((_, index) => !untouched[index]);
  const commits = rest.map(({ work }) => work);
  const forks = rest[0] ? await engine.projector.ownChanges(rest[0].tip, commits) : [];
  for (const [landing, fork] of zip(rest, forks)) {
    const squashed = failed(fork) ? undefined : await wasSquashed(engine, landing, fork).catch(() => undefined);
    if (squashed !== undefined) settle(landing, squashed);
  }
  return landings.map((landing) => inTip(landing) || known.get(landing) === true);
}

function inTip({ changes, merge, roots }: Landing): boolean {
  return roots.length === 0 || (merge.conflicts.length === 0 && changes.length === 0);
}

async function isUntouchedSinceSearch(engine: Engine, landing: Landing): Promise<boolean> {
  const since = searched.get(landing.merge);
  if (!since) return false;
  const [{ footprint }] = (await engine.projector.reaches([landing])).map(orThrow) as [Reach];
  const commits = await changesSince(engine, since, landing.tip);
  return (
    commits.length < MAX_SEARCHED && commits.every(([, changes]) => changes.every(({ path }) => !footprint.at(path)))
  );
}

/** Most work was last searched on the same tip, so they share the answer while it is being read. */
const reading = perOwner((_engine: Engine) => new Map<string, Promise<[Commit, Change[]][]>>());

function changesSince(engine: Engine, since: string, tip: Commit): Promise<[Commit, Change[]][]> {
  const [running, key] = [reading(engine), `${since} ${tip.sha}`];
  const changes = running.get(key) ?? readChangesSince(engine, since, tip).finally(() => running.delete(key));
  running.set(key, changes);
  return changes;
}

async function readChangesSince(engine: Engine, since: string, tip: Commit): Promise<[Commit, Change[]][]> {
  const all = await engine.graph.commitsSince(since, tip.sha);
  const commits = all.filter(({ parents }) => parents.length > 0).slice(0, MAX_SEARCHED);
  const diffs = await engine.diffs.many(commits.map(({ sha, parents }) => ({ from: parents[0] as string, to: sha })));
  return zip(commits, diffs.map(orThrow));
}

async function wasSquashed(engine: Engine, { tip, work }: Landing, { bases, own }: OwnChange): Promise<boolean> {
  if (!bases[0]) return false;
  const covering = await commitsCovering(engine, bases[0], tip, new Set(changedFiles(own).map(({ path }) => path)));
  // With several merge bases, `own` also has lines that another of them wrote.
  const suspects = bases.length === 1 ? await holdingNewLines(engine, covering, own) : covering;
  const attributes = await engine.attributes.of(tip.tree);
  const merges = await engine.merger.many(suspects.map(({ sha }) => ({ ours: sha, theirs: work.sha, attributes })));
  const squashed = zip(suspects, merges).some(
    ([commit, merge]) => !failed(merge) && merge.conflicts.length === 0 && merge.tree === commit.tree,
  );
  // A merge that failed may have been the one, so "no" must not be remembered.
  if (!squashed) merges.forEach(orThrow);
  return squashed;
}

/** The base commits that change one of `paths`, from the point where the base has changed them all. No other can be the first to hold the work. */
async function commitsCovering(engine: Engine, fork: string, tip: Commit, paths: Set<string>): Promise<Commit[]> {
  const untouched = new Set(paths);
  const covering = (await changesSince(engine, fork, tip)).filter(([, changes]) => {
    const touched = changes.filter(({ path }) => paths.has(path));
    for (const { path } of touched) untouched.delete(path);
    return touched.length > 0 && untouched.size === 0;
  });
  return covering.slice(0, MAX_TRIES).map(([commit]) => commit);
}

/** A commit that has one of the work's edited files without the lines that the work wrote there cannot hold the work. */
async function holdingNewLines({ objects }: Engine, commits: Commit[], own: Change[]): Promise<Commit[]> {
  const edit = own.find(({ status, kind }) => status === "M" && kind === "file");
  if (!edit || commits.length === 0) return commits;
  const names = [edit.before, edit.after, ...commits.map(({ tree }) => `${tree}:${edit.path}`)];
  const [before, after, ...versions] = await objects.blobs(names, MAX_READ_BYTES);
  if (!before || !after) return commits;
  const linesOf = (content: Buffer) =>
    content
      .toString("latin1")
      .split("\n")
      .map((line) => line.trim());
  const old = new Set(linesOf(before));
  const written = linesOf(after)
    .filter((line) => !old.has(line))
    .slice(0, LINES_SOUGHT);
  return commits.filter((_, index) => written.every((line) => versions[index]?.includes(line, 0, "latin1") ?? true));
}
