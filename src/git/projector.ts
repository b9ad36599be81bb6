import { BatchCache, MEGABYTE } from "../base/batch.js";
import { zip } from "../base/collections.js";
import { type Attempt, asDeconflictError, failed, orThrow } from "../model/errors.js";
import { type Attributes, changesAttributes } from "./attributes.js";
import { type Change, type Diffs, sizeOfChanges } from "./diffs.js";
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
export interface Fork extends Pick<Divergence, "roots"> {
  bases: string[];
  own: Change[];
  upstream: Change[];
}

/** A commit that lands after other work. */
export interface Turn {
  landing: Landing;
  later: Commit;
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
  readonly #scratchCommits = new WeakMap<Landing, Commit>();

  constructor(private readonly parts: Parts) {}

  /** The merge of `work` into `tip` alone. */
  async merge(tip: Commit, work: Commit): Promise<Merge> {
    return orThrow((await this.merges(tip, [work]))[0] as Attempt<Merge>);
  }

  async merges(tip: Commit, works: Commit[]): Promise<Attempt<Merge>[]> {
    const attributes = await this.parts.attributes.of(tip.tree);
    return this.parts.merger.many(works.map(({ sha }) => ({ ours: tip.sha, theirs: sha, attributes })));
  }

  land(tip: Commit, works: Commit[]): Promise<Attempt<Landing>[]> {
    return this.#landings.many(works.map((work) => ({ tip, work })));
  }

  /** Measured from the first merge base, when there are several. */
  async fork(tip: Commit, work: Commit): Promise<Fork> {
    return orThrow((await this.forks(tip, [work]))[0] as Attempt<Fork>);
  }

  async forks(tip: Commit, works: Commit[]): Promise<Attempt<Fork>[]> {
    const { graph, diffs } = this.parts;
    const divergences = await graph.divergences(
      tip.sha,
      works.map(({ sha }) => sha),
    );
    const allBases = await Promise.all(works.map(({ sha }) => graph.mergeBases(tip.sha, sha).catch(asDeconflictError)));
    const spans = zip(works, allBases).map(([work, bases]) => {
      const from = failed(bases) ? undefined : bases[0];
      return from ? [work, tip].map(({ sha }) => ({ from, to: sha })) : [];
    });
    const changes = new Map(zip(spans.flat(), await diffs.many(spans.flat())));
    return zip(zip(allBases, divergences), spans).map(([[bases, divergence], pair]) => {
      const [own = [], upstream = []] = pair.map((span) => changes.get(span));
      if (failed(bases)) return bases;
      if (failed(divergence)) return divergence;
      if (failed(own)) return own;
      return failed(upstream) ? upstream : { bases, roots: divergence.roots, own, upstream };
    });
  }

  /** Each later commit merged onto its landing. */
  async inTurn(turns: Turn[]): Promise<Attempt<Merge>[]> {
    const requests = await Promise.all(
      turns.map(({ landing, later }) => this.#request(landing, later).catch(asDeconflictError)),
    );
    const valid = requests.filter((request): request is MergeRequest => !failed(request));
    const merges = new Map(zip(valid, await this.parts.merger.many(valid)));
    return requests.map((request) => (failed(request) ? request : (merges.get(request) as Attempt<Merge>)));
  }

  /** Each later commit merged into its landing's work itself, with no base in between. The landings have one tip. */
  async directly(turns: Turn[]): Promise<Attempt<Merge>[]> {
    if (!turns[0]) return [];
    const attributes = await this.parts.attributes.of(turns[0].landing.tip.tree);
    return this.parts.merger.many(
      turns.map(({ landing, later }) => ({ ours: landing.work.sha, theirs: later.sha, attributes })),
    );
  }

  async #request(landing: Landing, candidate: Commit): Promise<MergeRequest> {
    const { tip, work, merge, changes } = landing;
    const attributes = await this.parts.attributes.of(changesAttributes(changes) ? merge.tree : tip.tree);
    // With both parents, history that the candidate shares with the landed work counts as merged.
    const landed = this.#scratchCommits.get(landing) ?? this.parts.shadow.commit(merge.tree, [tip.sha, work.sha]);
    this.#scratchCommits.set(landing, landed);
    return { ours: landed.sha, theirs: candidate.sha, attributes };
  }

  /** Every batch has one tip, since `land` takes one. */
  async #land(pairs: { tip: Commit; work: Commit }[]): Promise<Attempt<Landing>[]> {
    const { graph, diffs } = this.parts;
    const tip = pairs[0]?.tip as Commit;
    const works = pairs.map(({ work }) => work);
    const shas = works.map(({ sha }) => sha);
    const [divergences, merges] = await Promise.all([graph.divergences(tip.sha, shas), this.merges(tip, works)]);
    const trees = merges.map((merge) => (failed(merge) ? tip.tree : merge.tree));
    const effects = await diffs.many(trees.map((to) => ({ from: tip.tree, to, trees: true })));
    return zip(zip(pairs, merges), zip(divergences, effects)).map(([[{ work }, merge], [divergence, changes]]) => {
      if (failed(merge)) return merge;
      if (failed(divergence)) return divergence;
      return failed(changes) ? changes : { tip, work, merge, changes, ...divergence };
    });
  }
}
