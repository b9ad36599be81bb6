import type { Change, Engine } from "../../git/index.js";
import { changedFiles } from "../../git/index.js";
import { orThrow } from "../../model/errors.js";
import type { MeasuredWork } from "../../work/work.js";
import type { Step, Version } from "./edit.js";
import { stepOf } from "./edit.js";

/** A file that two edits changed one after the other, followed through renames. */
export interface SharedFile {
  earlier: Step;
  later: Step;
  submodule: boolean;
}

/** Its four versions, oldest first. */
export function versionsOf({ earlier, later }: SharedFile): [Version, Version, Version, Version] {
  return [earlier.before, earlier.after, later.before, later.after];
}

async function changesBetween(engine: Engine, from: string, to: string): Promise<Change[]> {
  return from === to ? [] : changedFiles(orThrow(await engine.diffs.one({ from, to })));
}

export async function sharedFiles(engine: Engine, earlier: MeasuredWork, later: MeasuredWork): Promise<SharedFile[]> {
  const span = { from: earlier.commit.sha, to: later.start };
  const between = await changesBetween(engine, span.from, span.to);
  const own = new Set(earlier.changes.map(({ path }) => path));
  const removed = between.some(({ path, status }) => status === "D" && own.has(path));
  const renamed = removed ? await engine.renames.of(span, between) : new Map<string, string>();
  const laterChanges = new Map(later.changes.map((change) => [change.path, change]));
  const pairs = earlier.changes.flatMap((first) => {
    const second = laterChanges.get(renamed.get(first.path) ?? first.path);
    return second ? [{ first, second }] : [];
  });
  if (pairs.length === 0) return [];

  const added = pairs.some(({ first }) => first.status === "A");
  const deleted = pairs.some(({ second }) => second.status === "D");
  const origins = new Map((added ? await movesOf(engine, earlier) : []).map((move) => [move.after.path, move]));
  const ends = new Map((deleted ? await movesOf(engine, later) : []).map((move) => [move.before.path, move]));
  return pairs.map(({ first, second }) => ({
    earlier: origins.get(first.path) ?? stepOf(first),
    later: ends.get(second.path) ?? stepOf(second),
    submodule: first.kind === "submodule" || second.kind === "submodule",
  }));
}

async function movesOf(engine: Engine, { start, commit, changes }: MeasuredWork): Promise<Step[]> {
  const renames = await engine.renames.of({ from: start, to: commit.sha }, changes);
  const byPath = new Map(changes.map((change) => [change.path, change]));
  const version = (path: string, side: "before" | "after"): Version => ({ path, oid: byPath.get(path)?.[side] ?? "" });
  return [...renames].map(([from, to]) => ({ before: version(from, "before"), after: version(to, "after") }));
}

/** Text that moved is looked for in this many of an edit's other files. */
const OTHER_FILES = 200;

/** The edit's changes to files other than those of `step`, added and deleted ones first. */
export function otherSteps({ changes }: MeasuredWork, { before, after }: Step): Step[] {
  const others = changes.filter(({ path, kind }) => kind === "file" && path !== before.path && path !== after.path);
  const modified = ({ status }: Change) => Number(status === "M");
  return others
    .sort((a, b) => modified(a) - modified(b))
    .slice(0, OTHER_FILES)
    .map(stepOf);
}
