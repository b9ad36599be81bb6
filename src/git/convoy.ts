import { orThrow } from "../model/errors.js";
import { changesAttributes } from "./attributes.js";
import type { Engine } from "./engine.js";
import { Footprint } from "./footprint.js";
import { graft } from "./graft.js";
import { hidesHistory } from "./graph.js";
import type { Reach } from "./landing-reach.js";
import type { Landing } from "./projector.js";
import type { Commit } from "./shadow.js";

/** Lands work that touches nothing landed before it without a merge, and makes the tree only when it is asked for. */
export class Convoy {
  #head: Commit;
  #waiting: Landing[] = [];
  /** What has changed since the tip that the landings were made on. */
  #moved = new Footprint([]);
  /** What has landed can change any merge: by its attributes, or by history that is cut off. */
  #reachesAll = false;
  readonly #roots = new Set<string>();

  constructor(
    private readonly engine: Engine,
    tip: Commit,
  ) {
    this.#head = tip;
  }

  /** False when it takes a real merge to tell what happens. */
  tryAdd(landing: Landing, { isInPlace, own }: Reach): boolean {
    const { changes, roots, merge } = landing;
    // Deletions by several pieces of work can add up to a directory that has moved.
    const isApart = own.every(({ path, status }) => status !== "D" && !this.#moved.touches(path));
    const isOwnHistory = roots.length > 0 && !roots.some((root) => this.#roots.has(root));
    if (
      !isInPlace ||
      !isApart ||
      !isOwnHistory ||
      merge.conflicts.length > 0 ||
      this.#reachesAll ||
      changesAttributes(own)
    )
      return false;
    this.#waiting.push(landing);
    this.#moved.add(changes);
    for (const root of roots) this.#roots.add(root);
    return true;
  }

  /** The commit that holds all that has landed. */
  async head(): Promise<Commit> {
    const waiting = this.#waiting.splice(0);
    if (waiting.length === 0) return this.#head;
    const tree = await graft(
      this.engine,
      this.#head.tree,
      waiting.flatMap(({ changes }) => changes),
    );
    this.#head = this.engine.shadow.commit(tree, [this.#head.sha, ...waiting.map(({ work }) => work.sha)]);
    return this.#head;
  }

  /** Lands work by its real merge onto the head. */
  async addMerged({ work, roots }: Landing, tree: string): Promise<void> {
    const { shadow, diffs } = this.engine;
    const moved = orThrow(await diffs.one({ from: this.#head.tree, to: tree, trees: true }));
    this.#head = shadow.commit(tree, [this.#head.sha, work.sha]);
    this.#moved.add(moved);
    this.#reachesAll ||= changesAttributes(moved) || hidesHistory(roots);
    for (const root of roots) this.#roots.add(root);
  }
}
