import { setTimeout as pause } from "node:timers/promises";
import pLimit from "p-limit";
import { type Attempt, asDeconflictError, DeconflictError, failed, orThrow } from "../model/errors.js";
import { failureOf, outputOf } from "./failure.js";
import type { Commit, Objects } from "./objects.js";
import { HEADS } from "./refs.js";
import type { Resolved } from "./resolve.js";
import { type IndexSource, pairsOf, ScratchIndex } from "./worktree-index.js";
import {
  busy,
  findWorktree,
  type LinkedWorktree,
  linkedWorktrees,
  matchingWorktrees,
  requireNoOperation,
  requireSettled,
  usesReftable,
} from "./worktree-list.js";
import { treeOf } from "./worktree-tree.js";

type Snapshot = Omit<Resolved, "name">;

const TRIES = 5;
const PAUSE_MS = 20;
/** What a file that vanishes or shrinks while git reads it can look like. */
const PASSING_FAULTS = ["git_failed", "missing_objects", "internal"];

/** The linked worktrees of one view. Each is read once, so all its names stand for one commit. */
export class Worktrees {
  readonly #snapshots = new Map<string, Promise<Snapshot>>();
  // Leaves git slots for other requests, and bounds the index copies on disk.
  readonly #limit = pLimit(2);
  #listed: LinkedWorktree[] | undefined;

  constructor(private readonly source: IndexSource & { objects: Objects }) {}

  expand(pattern: string): { name: string }[] {
    return matchingWorktrees(this.#all, pattern).map(({ label }) => ({ name: label }));
  }

  async resolve(name: string): Promise<Attempt<Resolved>> {
    try {
      const worktree = findWorktree(this.#all, name);
      const snapshot = this.#snapshots.get(worktree.label) ?? this.#limit(() => this.#readPatiently(worktree));
      this.#snapshots.set(worktree.label, snapshot);
      return { name, ...(await snapshot) };
    } catch (thrown) {
      const { code, message, hint } = asDeconflictError(thrown);
      return new DeconflictError(code, message.includes(name) ? message : `cannot read '${name}': ${message}`, {
        hint,
      });
    }
  }

  get #all(): LinkedWorktree[] {
    this.#listed ??= linkedWorktrees(this.source.layout);
    return this.#listed;
  }

  async #readPatiently(worktree: LinkedWorktree): Promise<Snapshot> {
    for (let tries = 1; ; tries++) {
      const result = await this.#read(worktree).catch(asDeconflictError);
      if (result && !failed(result)) return result;
      if (result && (tries === TRIES || !PASSING_FAULTS.includes(result.code))) throw result;
      if (tries === TRIES) throw busy(worktree.label, "keeps moving to other commits");
      await pause(PAUSE_MS * tries);
    }
  }

  /** Undefined if `HEAD` moved meanwhile, since the files may then belong to either commit. */
  async #read(worktree: LinkedWorktree): Promise<Snapshot | undefined> {
    requireSettled(worktree);
    const [head, target] = await Promise.all([this.#head(worktree), this.#ask(worktree, "symbolic-ref")]);
    const { tree, warnings } = await ScratchIndex.use(this.source, worktree, (index) => {
      if (head && index.writtenMs === undefined) throw busy(worktree.label, "has not been checked out yet");
      return treeOf(index);
    });
    requireSettled(worktree);
    if (head !== (await this.#head(worktree))) return undefined;
    const parent = head ? orThrow((await this.source.objects.commits([head]))[0] as Attempt<Commit>) : undefined;
    const commit = parent?.tree === tree ? parent : this.source.shadow.commit(tree, parent ? [parent.sha] : []);
    const branch = target.startsWith(HEADS) ? target.slice(HEADS.length) : undefined;
    return { commit, label: worktree.label, branch, warnings };
  }

  /** Empty on an unborn branch. */
  #head(worktree: LinkedWorktree): Promise<string> {
    return usesReftable(worktree) ? this.#settledHead(worktree) : this.#ask(worktree, "rev-parse", "--verify");
  }

  /** In a reftable, the refs that mark a cherry-pick or a revert have no file. The process that reads `HEAD` lists them too. */
  async #settledHead({ gitDir, label }: LinkedWorktree): Promise<string> {
    const list = ["for-each-ref", "--include-root-refs", "--format=%(refname) %(objectname)", "HEAD", "*_HEAD"];
    const listing = outputOf(await this.source.run({ args: [`--git-dir=${gitDir}`, ...list], cwd: gitDir }));
    const rootRefs = new Map(pairsOf(listing.toString().split(/\s/)));
    requireNoOperation(label, (name) => rootRefs.has(name));
    return rootRefs.get("HEAD") ?? "";
  }

  async #ask({ gitDir }: LinkedWorktree, ...command: string[]): Promise<string> {
    const result = await this.source.run({ args: [`--git-dir=${gitDir}`, ...command, "--quiet", "HEAD"], cwd: gitDir });
    if (result.exitCode !== 0 && result.exitCode !== 1) throw failureOf(result);
    return result.stdout.toString().trim();
  }
}
