import { setTimeout as pause } from "node:timers/promises";
import type { Attempt } from "../model/errors.js";
import { asDeconflictError, failed, orThrow } from "../model/errors.js";
import { failureOf, outputOf } from "./failure.js";
import type { Objects } from "./objects.js";
import { HEADS } from "./refs.js";
import type { Resolved } from "./resolve.js";
import type { GitRunner } from "./runner.js";
import type { Commit } from "./shadow.js";
import type { TreeWatcher } from "./tree-watcher.js";
import type { IndexSource } from "./worktree-index.js";
import { pairsOf, ScratchIndex } from "./worktree-index.js";
import type { LinkedWorktree } from "./worktree-list.js";
import { busy, requireNoOperation, requireSettled, usesReftable } from "./worktree-list.js";
import { treeOf } from "./worktree-tree.js";

/** A worktree as committing everything in it would leave it. */
export type WorktreeSnapshot = Omit<Resolved, "name">;
export type SnapshotSource = IndexSource & { objects: Objects };

const TRIES = 5;
const PAUSE_MS = 20;
const FEW_FOLDERS = 4;
/** What a file that vanishes or shrinks while git reads it can look like. */
export const PASSING_FAULTS = ["git_failed", "missing_objects", "internal"];

/** `watcher` is made to cover every folder before the files are read. */
export async function readSnapshot(
  source: SnapshotSource,
  worktree: LinkedWorktree,
  watcher?: TreeWatcher,
): Promise<WorktreeSnapshot> {
  for (let tries = 1; ; tries++) {
    const result = await readOnce(source, worktree, watcher).catch(asDeconflictError);
    if (result && !failed(result)) return result;
    if (result && (tries === TRIES || !PASSING_FAULTS.includes(result.code))) throw result;
    if (tries === TRIES) throw busy(worktree.label, "keeps moving to other commits");
    await pause(PAUSE_MS * tries);
  }
}

/** Undefined if `HEAD` moved meanwhile, since the files may then belong to either commit. */
async function readOnce(
  source: SnapshotSource,
  worktree: LinkedWorktree,
  watcher?: TreeWatcher,
): Promise<WorktreeSnapshot | undefined> {
  const { label } = worktree;
  requireSettled(worktree);
  await watcher?.cover(ignoredAmong(source, worktree));
  const [head, branch] = await Promise.all([settledHead(source.run, worktree), branchOfHead(source.run, worktree)]);
  const { tree, warnings } = await ScratchIndex.use(source, worktree, (index) => {
    if (head && index.writtenMs === undefined) throw busy(label, "has not been checked out yet");
    return treeOf(index);
  });
  requireSettled(worktree);
  if (head !== (await settledHead(source.run, worktree))) return undefined;
  const parent = head ? orThrow((await source.objects.commits([head]))[0] as Attempt<Commit>) : undefined;
  if (parent?.tree === tree) return { commit: parent, label, branch, warnings };
  return { commit: source.shadow.commit(tree, parent ? [parent.sha] : []), head: parent, label, branch, warnings };
}

/** Empty on an unborn branch. In a reftable, the refs that mark a cherry-pick or a revert have no file, so they are listed too. */
async function settledHead(run: GitRunner, worktree: LinkedWorktree): Promise<string> {
  if (!usesReftable(worktree)) return askAboutHead(run, worktree, "rev-parse", "--verify");
  const { gitDir, label } = worktree;
  const list = ["for-each-ref", "--include-root-refs", "--format=%(refname) %(objectname)", "HEAD", "*_HEAD"];
  const listing = outputOf(await run({ args: [`--git-dir=${gitDir}`, ...list], cwd: gitDir }));
  const rootRefs = new Map(pairsOf(listing.toString().split(/\s/)));
  requireNoOperation(label, (name) => rootRefs.has(name));
  return rootRefs.get("HEAD") ?? "";
}

async function branchOfHead(run: GitRunner, worktree: LinkedWorktree): Promise<string | undefined> {
  const target = await askAboutHead(run, worktree, "symbolic-ref");
  return target.startsWith(HEADS) ? target.slice(HEADS.length) : undefined;
}

export async function askAboutHead(run: GitRunner, { gitDir }: LinkedWorktree, ...command: string[]): Promise<string> {
  const result = await run({ args: [`--git-dir=${gitDir}`, ...command, "--quiet", "HEAD"], cwd: gitDir });
  if (result.exitCode !== 0 && result.exitCode !== 1) throw failureOf(result);
  return result.stdout.toString().trim();
}

/** A folder that holds a tracked file is never ignored, so git is asked only about those that `HEAD` lacks. */
function ignoredAmong(source: SnapshotSource, worktree: LinkedWorktree): (folders: string[]) => Promise<Set<string>> {
  let tracked: Set<string> | undefined;
  return async (folders) => {
    const head =
      !tracked && folders.length > FEW_FOLDERS && (await askAboutHead(source.run, worktree, "rev-parse", "--verify"));
    if (head) tracked = new Set(await source.objects.directories(head));
    // The prefix keeps a name that begins with a colon from being read as a pattern.
    const doubtful = folders.filter((folder) => !tracked?.has(folder)).map((folder) => `./${folder}`);
    if (doubtful.length === 0) return new Set();
    const ignored = await ScratchIndex.use(source, worktree, (index) =>
      index.git(["check-ignore", "-z", "--stdin"], doubtful, 1),
    );
    return new Set(ignored.map((path) => path.slice(2)));
  };
}
