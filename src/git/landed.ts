import { LRUCache } from "lru-cache";
import { BatchCache, isolating, MEGABYTE } from "../base/batch.js";
import { groupBy, perOwner, slices, zip } from "../base/collections.js";
import { pace } from "../base/pace.js";
import { type Attempt, asDeconflictError, failed, orThrow, succeeds } from "../model/errors.js";
import type { AttributeSet } from "./attributes.js";
import { type Change, changedFiles, isEdit, sizeOfChanges } from "./diffs.js";
import type { Engine } from "./engine.js";
import type { Commit, Objects } from "./objects.js";
import type { Landing, OwnChange } from "./projector.js";

/** How many base commits after a fork are searched for a squash or rebase, and how many of those are merged where no line tells. */
const MAX_SEARCHED = 2000;
const MAX_TRIES = 100;
/** How much is read to spare those merges. */
const MAX_READ_BYTES = 256 * 1024;
const LINES_SOUGHT = 20;
const SEARCHES_AT_ONCE = 25;

const known = new WeakMap<Landing, boolean>();
/** By commit, merge bases and attributes, the latest tip that was searched in vain. */
const searchedIn = perOwner((_engine: Engine) => new LRUCache<string, string>({ max: 10_000 }));

type BaseCommits = [Commit, Change[]][];

/** The base commits that may hold one piece of work. */
interface Search {
  work: Commit;
  /** A file whose new lines such a commit must have. */
  edit: Change | undefined;
  commits: Commit[];
  /** Those that are merged where no line tells. */
  untestable: Set<Commit>;
}

/** Most work was last searched on the same tip, so they share what has come since. */
const historyIn = perOwner(
  (engine: Engine) =>
    new BatchCache<{ since: string; tip: Commit }, BaseCommits>({
      key: ({ since, tip }) => `${since} ${tip.sha}`,
      compute: (spans) =>
        Promise.all(spans.map(({ since, tip }) => readHistory(engine, since, tip).catch(asDeconflictError))),
      sizeOf: (commits) => commits.reduce((sum, [, changes]) => sum + sizeOfChanges(changes), 200),
      maxBytes: 4 * MEGABYTE,
    }),
);

/**
 * Whether each piece of work is in the base: as an ancestor, or because merging it into the tip, or into a base
 * commit since its fork, changes nothing. Work whose history cannot be searched counts as not landed.
 * The landings have one tip.
 */
export async function hasLanded(engine: Engine, landings: Landing[]): Promise<boolean[]> {
  const open = landings.filter(
    (landing) => !known.has(landing) && !inTip(landing) && !landing.forks.includes(landing.tip.sha),
  );
  const works = open.map(({ work }) => work);
  for (const [landing, squashed] of zip(open, open[0] ? await wereSquashed(engine, open[0].tip, works) : []))
    if (squashed !== undefined) known.set(landing, squashed);
  return landings.map((landing) => inTip(landing) || known.get(landing) === true);
}

function inTip({ changes, merge, roots }: Landing): boolean {
  return roots.length === 0 || (merge.conflicts.length === 0 && changes.length === 0);
}

/** Whether a base commit that changed the files of each of `works` holds it. Undefined where that cannot be told. `measured` are their own changes, if known. */
export async function wereSquashed(
  engine: Engine,
  tip: Commit,
  works: Commit[],
  measured?: OwnChange[],
): Promise<(boolean | undefined)[]> {
  const searched = searchedIn(engine);
  const forks: Attempt<OwnChange>[] = measured ?? (await engine.projector.ownChanges(tip, works));
  const attributes = await engine.attributes.of(tip.tree).catch(() => undefined);
  if (!attributes) return works.map(() => undefined);
  const keys = zip(works, forks).map(([{ sha }, fork]) => `${sha} ${failed(fork) ? "" : fork.bases} ${attributes.id}`);
  const earlier = keys.map((key) => searched.get(key));
  const spans = [...new Set(earlier)].flatMap((since) => (since ? [{ since, tip }] : []));
  const news = new Map(zip(spans, await historyIn(engine).many(spans)).map(([{ since }, commits]) => [since, commits]));
  const searches: Attempt<Search>[] = [];
  for (const [index, [work, fork]] of zip(works, forks).entries()) {
    const since = news.get(earlier[index] ?? "");
    const unseen = failed(since) || (since && since.length >= MAX_SEARCHED) ? undefined : since;
    searches.push(failed(fork) ? fork : await searchFor(engine, tip, work, fork, unseen).catch(asDeconflictError));
  }
  const open = searches.filter(succeeds).filter(({ commits }) => commits.length > 0);
  const found = new Map<Attempt<Search>, Attempt<boolean>>();
  for (const some of slices(open, SEARCHES_AT_ONCE))
    for (const [search, answer] of zip(some, await isolating(some, (batch) => runSearches(engine, batch, attributes))))
      found.set(search, answer);
  return zip(searches, keys).map(([search, key]) => {
    const answer = failed(search) ? search : (found.get(search) ?? false);
    if (answer === false) searched.set(key, tip.sha);
    return failed(answer) ? undefined : answer;
  });
}

async function readHistory(engine: Engine, since: string, tip: Commit): Promise<BaseCommits> {
  const all = await engine.graph.commitsSince(since, tip.sha);
  const commits = all.filter(({ parents }) => parents.length > 0).slice(0, MAX_SEARCHED);
  const diffs = await engine.diffs.many(commits.map(({ sha, parents }) => ({ from: parents[0] as string, to: sha })));
  return zip(commits, diffs.map(orThrow));
}

/** With `unseen`, all other base commits have been searched before. */
async function searchFor(
  engine: Engine,
  tip: Commit,
  work: Commit,
  { bases, own }: OwnChange,
  unseen: BaseCommits | undefined,
): Promise<Search> {
  const paths = new Set(changedFiles(own).map(({ path }) => path));
  const touching = unseen?.filter(([, changes]) => changes.some(({ path }) => paths.has(path))).map(([{ sha }]) => sha);
  const isSettled = !bases[0] || touching?.length === 0;
  const history = isSettled ? [] : orThrow(await historyIn(engine).one({ since: bases[0] as string, tip }));
  if (history.length > 0) await pace();
  const covering = commitsCovering(history, paths);
  return {
    work,
    // With several merge bases, `own` also has lines that another of them wrote.
    edit: bases.length === 1 ? own.find(isEdit) : undefined,
    commits: covering.filter(({ sha }) => touching?.includes(sha) ?? true),
    untestable: new Set([...covering.slice(0, MAX_TRIES), ...covering.slice(-1)]),
  };
}

async function runSearches(
  { objects, merger }: Engine,
  searches: Search[],
  attributes: AttributeSet,
): Promise<Attempt<boolean>[]> {
  const blobs = searches.flatMap(({ edit }) => (edit ? [edit.before, edit.after] : []));
  const versions = new Map(zip(blobs, await objects.blobs(blobs, MAX_READ_BYTES)));
  const tries: { search: Search; commit: Commit }[] = [];
  for (const search of searches) {
    const { edit, commits, untestable } = search;
    await pace();
    const written = edit ? linesWritten(versions.get(edit.before), versions.get(edit.after)) : [];
    const holding = edit && written.length > 0 ? await holdingLines(objects, commits, edit.path, written) : undefined;
    for (const commit of commits) if (holding?.get(commit) ?? untestable.has(commit)) tries.push({ search, commit });
  }
  const merges = await merger.many(
    tries.map(({ search, commit }) => ({ ours: commit.sha, theirs: search.work.sha, attributes })),
  );
  const bySearch = groupBy(zip(tries, merges), ([{ search }]) => search);
  return searches.map((search) => {
    const made = bySearch.get(search) ?? [];
    if (
      made.some(([{ commit }, merge]) => !failed(merge) && merge.conflicts.length === 0 && merge.tree === commit.tree)
    )
      return true;
    // A merge that failed may have been the one, so "no" must not be remembered.
    return made.map(([, merge]) => merge).find(failed) ?? false;
  });
}

/** The base commits that change one of `paths`, from the point where the base has changed them all. No other can be the first to hold the work. */
function commitsCovering(history: BaseCommits, paths: Set<string>): Commit[] {
  const untouched = new Set(paths);
  return history
    .filter(([, changes]) => {
      const touched = changes.filter(({ path }) => paths.has(path));
      for (const { path } of touched) untouched.delete(path);
      return touched.length > 0 && untouched.size === 0;
    })
    .map(([commit]) => commit);
}

/** The first few lines that an edit adds. None where a version cannot be read. */
function linesWritten(before: Buffer | undefined, after: Buffer | undefined): string[] {
  if (!before || !after) return [];
  const linesOf = (content: Buffer) =>
    content
      .toString("latin1")
      .split("\n")
      .map((line) => line.trim());
  const old = new Set(linesOf(before));
  return linesOf(after)
    .filter((line) => line !== "" && !old.has(line))
    .slice(0, LINES_SOUGHT);
}

/** A commit that has one of the work's edited files without the lines that the work wrote there cannot hold the work. Leaves out those of which it cannot tell. */
async function holdingLines(
  objects: Objects,
  commits: Commit[],
  path: string,
  written: string[],
): Promise<Map<Commit, boolean>> {
  const holding = new Map<Commit, boolean>();
  for (const some of slices(commits, MAX_TRIES)) {
    const versions = await objects.blobs(
      some.map(({ tree }) => `${tree}:${path}`),
      MAX_READ_BYTES,
    );
    for (const [commit, version] of zip(some, versions))
      if (version)
        holding.set(
          commit,
          written.every((line) => version.includes(line, 0, "latin1")),
        );
  }
  return holding;
}
