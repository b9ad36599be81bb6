import { type Attempt, asDeconflictError, failed, orThrow } from "../model/errors.js";
import { type Attributes, isAttributesFile } from "./attributes.js";
import { BatchCache, MEGABYTE, zip } from "./batch.js";
import { type Change, type Diffs, sizeOfChanges } from "./diffs.js";
import { Footprint } from "./footprint.js";
import type { Divergence, Graph } from "./graph.js";
import type { Merge } from "./merge-output.js";
import type { MergeRequest, Merger } from "./merger.js";
import type { Commit } from "./objects.js";
import type { Shadow } from "./shadow.js";

/** One piece of work merged into the base tip, with conflict markers if it does not merge cleanly. */
export interface Landing extends Divergence {
  tip: Commit;
  work: Commit;
  merge: Merge;
  /** What landing it changes in the tip. */
  changes: Change[];
}

/** What a commit changed since it left the tip's history, and what the tip changed meanwhile. */
export interface Fork {
  bases: string[];
  own: Change[];
  upstream: Change[];
}

interface Parts {
  shadow: Shadow;
  attributes: Attributes;
  merger: Merger;
  diffs: Diffs;
  graph: Graph;
}

/**
 * Answers "what if that lands first?". Merging two branches directly would blame one for the other's
 * conflicts with the base, so the earlier one is landed on the tip and the candidate is merged onto the result.
 */
export class Projector {
  readonly #landings = new BatchCache<{ tip: Commit; work: Commit }, Landing>({
    key: ({ tip, work }) => `${tip.sha} ${work.sha}`,
    compute: (pairs) => this.#land(pairs),
    sizeOf: (landing) => 600 + landing.merge.conflicts.length * 500 + sizeOfChanges(landing.changes),
    maxBytes: 32 * MEGABYTE,
  });

  constructor(private readonly parts: Parts) {}

  /** The merge of `work` into `tip` alone. */
  async merge(tip: Commit, work: Commit): Promise<Merge> {
    const attributes = await this.parts.attributes.of(tip.tree);
    return orThrow(await this.parts.merger.one({ ours: tip.sha, theirs: work.sha, attributes }));
  }

  land(tip: Commit, works: Commit[]): Promise<Attempt<Landing>[]> {
    return this.#landings.many(works.map((work) => ({ tip, work })));
  }

  /** Measured from the first merge base, when there are several. */
  async fork(tip: Commit, work: Commit): Promise<Fork> {
    const bases = await this.parts.graph.mergeBases(tip.sha, work.sha);
    const from = bases[0];
    if (!from) return { bases, own: [], upstream: [] };
    const [own = [], upstream = []] = (
      await this.parts.diffs.many([work, tip].map(({ sha }) => ({ from, to: sha })))
    ).map(orThrow);
    return { bases, own, upstream };
  }

  /** The candidate merged onto each landing; undefined where that provably adds no conflict. */
  async after(tip: Commit, candidate: Commit, landings: Landing[]): Promise<Attempt<Merge | undefined>[]> {
    const independent = await this.#independence(tip, candidate);
    const needed = landings.filter((landing) => !independent(landing));
    const merges = new Map(zip(needed, await this.onto(needed, candidate)));
    return landings.map((landing) => merges.get(landing));
  }

  /** The candidate merged onto each landing, with nothing skipped. */
  async onto(landings: Landing[], candidate: Commit): Promise<Attempt<Merge>[]> {
    const requests = await Promise.all(
      landings.map((landing) => this.#request(landing, candidate).catch(asDeconflictError)),
    );
    const valid = requests.filter((request): request is MergeRequest => !failed(request));
    const merges = new Map(zip(valid, await this.parts.merger.many(valid)));
    return requests.map((request) => (failed(request) ? request : (merges.get(request) as Attempt<Merge>)));
  }

  /** The candidate merged into each landing's work itself, with no base in between. */
  async directly(landings: Landing[], candidate: Commit): Promise<Attempt<Merge>[]> {
    if (!landings[0]) return [];
    const attributes = await this.parts.attributes.of(landings[0].tip.tree);
    return this.parts.merger.many(landings.map(({ work }) => ({ ours: work.sha, theirs: candidate.sha, attributes })));
  }

  async #request({ tip, work, merge, changes }: Landing, candidate: Commit): Promise<MergeRequest> {
    const attributes = await this.parts.attributes.of(changesAttributes(changes) ? merge.tree : tip.tree);
    // With both parents, history that the candidate shares with the landed work counts as merged.
    const landed = this.parts.shadow.commit(merge.tree, [tip.sha, work.sha]);
    return { ours: landed.sha, theirs: candidate.sha, attributes };
  }

  /** The test for skipping a pair. Comparing changed paths alone would miss renames, directories and shared history. */
  async #independence(tip: Commit, candidate: Commit): Promise<(landing: Landing) => boolean> {
    const { bases, own, upstream } = await this.fork(tip, candidate);
    const [divergence] = (await this.parts.graph.divergences(tip.sha, [candidate.sha])).map(orThrow);
    const roots = new Set(divergence?.roots);
    const footprint = new Footprint(own);
    // Where the tip moved or removed what the candidate touches, its edits end up at paths outside its footprint.
    const staysInPlace = upstream.every(
      ({ path, status }) => !footprint.touches(path) || (status === "M" && footprint.at(path)?.status === "M"),
    );
    const provable = bases.length === 1 && staysInPlace;
    return (landing) =>
      landing.roots.length === 0 ||
      (provable &&
        !landing.roots.some((root) => roots.has(root)) &&
        !landing.changes.some(({ path }) => footprint.touches(path)) &&
        !changesAttributes(landing.changes));
  }

  /** Every batch has one tip, since `land` takes one. */
  async #land(pairs: { tip: Commit; work: Commit }[]): Promise<Attempt<Landing>[]> {
    const { attributes, merger, graph, diffs } = this.parts;
    const tip = pairs[0]?.tip as Commit;
    const shas = pairs.map(({ work }) => work.sha);
    const [divergences, merges] = await Promise.all([
      graph.divergences(tip.sha, shas),
      attributes
        .of(tip.tree)
        .then((set) => merger.many(shas.map((theirs) => ({ ours: tip.sha, theirs, attributes: set })))),
    ]);
    const trees = merges.map((merge) => (failed(merge) ? tip.tree : merge.tree));
    const effects = await diffs.many(trees.map((to) => ({ from: tip.tree, to, trees: true })));
    return zip(zip(pairs, merges), zip(divergences, effects)).map(([[{ work }, merge], [divergence, changes]]) => {
      if (failed(merge)) return merge;
      if (failed(divergence)) return divergence;
      return failed(changes) ? changes : { tip, work, merge, changes, ...divergence };
    });
  }
}

function changesAttributes(changes: Change[]): boolean {
  return changes.some(({ path }) => isAttributesFile(path));
}
