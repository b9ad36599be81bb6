import { LRUCache } from "lru-cache";
import { BatchCache, MEGABYTE } from "../base/batch.js";
import { filledWith, groupBy, zip } from "../base/collections.js";
import type { DeconflictError } from "../model/errors.js";
import { type Attempt, asDeconflictError, failed, orThrow, succeeds } from "../model/errors.js";
import { type Attributes, changesAttributes } from "./attributes.js";
import { type Change, type Diffs, sizeOfChanges } from "./diffs.js";
import { graft } from "./graft.js";
import type { Divergence, Graph } from "./graph.js";
import type { Reach } from "./landing-reach.js";
import { outlasts, reachOf } from "./landing-reach.js";
import type { Merge } from "./merge-output.js";
import type { MergeRequest, Merger } from "./merger.js";
import type { Commit, Objects } from "./objects.js";
import type { Shadow } from "./shadow.js";
import { Upstreams } from "./upstreams.js";

/** One piece of work merged into the base tip, with conflict markers if it does not merge cleanly. */
export interface Landing extends Divergence {
  tip: Commit;
  work: Commit;
  /** Made on `merge.ours`: the tip, or an earlier one from which the tip has not moved in any way that matters to this work. */
  merge: Merge;
  /** What landing it changes in the tip. */
  changes: Change[];
}

/** What a commit changed since it left the tip's history. */
export interface OwnChange extends Pick<Divergence, "roots"> {
  bases: string[];
  own: Change[];
}

/** The same, and what the tip changed meanwhile. */
export interface Fork extends OwnChange {
  upstream: Change[];
}

/** A commit that lands after other work. */
export interface Turn {
  landing: Landing;
  later: Commit;
}

const GRAFTED_AT_MOST = 4;
const SPARE_LANDINGS = 200;

type Target = Omit<MergeRequest, "theirs">;

interface Parts {
  shadow: Shadow;
  objects: Objects;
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
    maxBytes: 8 * MEGABYTE,
  });
  /** Each commit's latest landing on a real tip, which may hold on the next tip too. */
  readonly #latest = new LRUCache<string, Landing>({ max: 10_000 });
  /** One with a `renaming` holds on one tip, and any other for as long as the merge does. */
  readonly #reaches = new WeakMap<Landing | Merge, Reach>();
  readonly #scratchCommits = new WeakMap<Landing, Commit>();
  readonly #upstreams: Upstreams;
  #mostAtOnce = 0;

  constructor(private readonly parts: Parts) {
    this.#upstreams = new Upstreams(parts.diffs);
  }

  /** Every commit of an agent leaves the last one behind, so a cache by landing need not hold many more than are in flight. */
  keepFew(cache: { size: number; pop(): unknown }): void {
    while (cache.size > SPARE_LANDINGS + this.#mostAtOnce * 1.5) cache.pop();
  }

  /** The merge of `work` into `tip` alone. */
  async merge(tip: Commit, work: Commit): Promise<Merge> {
    return orThrow((await this.merges(tip, [work]))[0] as Attempt<Merge>);
  }

  async merges(tip: Commit, works: Commit[]): Promise<Attempt<Merge>[]> {
    const attributes = await this.parts.attributes.of(tip.tree);
    return this.parts.merger.many(works.map(({ sha }) => ({ ours: tip.sha, theirs: sha, attributes })));
  }

  async land(tip: Commit, works: Commit[]): Promise<Attempt<Landing>[]> {
    this.#mostAtOnce = Math.max(this.#mostAtOnce, works.length);
    // One request asks several times about all the work, and this look-up needs no key to be made.
    const known = works.map(({ sha }) => {
      const latest = this.#latest.get(sha);
      return latest?.tip.sha === tip.sha ? latest : undefined;
    });
    const rest = await this.#landings.many(works.filter((_, index) => !known[index]).map((work) => ({ tip, work })));
    this.keepFew(this.#latest);
    return filledWith(known, rest);
  }

  /** Measured from the first merge base, when there are several. */
  async fork(tip: Commit, work: Commit): Promise<Fork> {
    return orThrow((await this.forks(tip, [work]))[0] as Attempt<Fork>);
  }

  async forks(tip: Commit, works: Commit[]): Promise<Attempt<Fork>[]> {
    const owns = await this.ownChanges(tip, works);
    const bases = [...new Set(owns.filter(succeeds).flatMap(({ bases }) => bases[0] ?? []))];
    const upstreams = new Map(zip(bases, await this.#upstreams.many(bases, tip)));
    return owns.map((own) => {
      if (failed(own)) return own;
      const upstream = upstreams.get(own.bases[0] ?? "") ?? [];
      return failed(upstream) ? upstream : { upstream, ...own };
    });
  }

  async ownChanges(tip: Commit, works: Commit[]): Promise<Attempt<OwnChange>[]> {
    const { graph, diffs } = this.parts;
    const divergences = await graph.divergences(
      tip.sha,
      works.map(({ sha }) => sha),
    );
    const allBases = await Promise.all(works.map(({ sha }) => graph.mergeBases(tip.sha, sha).catch(asDeconflictError)));
    const spans = zip(works, allBases).map(([{ sha }, bases]) =>
      failed(bases) || !bases[0] ? undefined : { from: bases[0], to: sha },
    );
    const wanted = spans.filter((span) => span !== undefined);
    const changes = new Map(zip(wanted, await diffs.many(wanted)));
    return zip(zip(allBases, divergences), spans).map(([[bases, divergence], span]) => {
      const own = (span && changes.get(span)) ?? [];
      if (failed(bases)) return bases;
      if (failed(divergence)) return divergence;
      return failed(own) ? own : { bases, roots: divergence.roots, own };
    });
  }

  async reaches(landings: Landing[]): Promise<Attempt<Reach>[]> {
    const failures = new Map<Landing, DeconflictError>();
    const known = (landing: Landing) => this.#reaches.get(landing.merge) ?? this.#reaches.get(landing);
    const unknown = landings.filter((landing) => !known(landing));
    for (const group of groupBy(unknown, ({ tip }) => tip.sha).values()) {
      const forks = await this.forks(
        (group[0] as Landing).tip,
        group.map(({ work }) => work),
      );
      for (const [landing, fork] of zip(group, forks)) {
        const reach = failed(fork) ? fork : reachOf(fork);
        if (failed(reach)) failures.set(landing, reach);
        else this.#reaches.set(reach.renaming ? landing : landing.merge, reach);
      }
    }
    return landings.map((landing) => known(landing) ?? (failures.get(landing) as DeconflictError));
  }

  /** Each later commit merged onto its landing. The landings have one tip. */
  async inTurn(turns: Turn[]): Promise<Attempt<Merge>[]> {
    const landings = [...new Set(turns.map(({ landing }) => landing))];
    const carried = landings.filter(
      (landing) => landing.merge.ours !== landing.tip.sha && !this.#scratchCommits.has(landing),
    );
    const trees = new Map(zip(carried, await this.#treesOf(carried)));
    const targets = new Map(
      zip(
        landings,
        await Promise.all(
          landings.map((landing) =>
            this.#target(landing, trees.get(landing) ?? landing.merge.tree).catch(asDeconflictError),
          ),
        ),
      ),
    );
    const requests = turns.map(({ landing, later }) => {
      const target = targets.get(landing) as Attempt<Target>;
      return failed(target) ? target : { theirs: later.sha, ...target };
    });
    const valid = requests.filter(succeeds);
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

  /** The trees of landings that were not merged on their present tip. For a few simple ones, no git process is started. */
  async #treesOf(landings: Landing[]): Promise<Attempt<string>[]> {
    const isSimple = ({ merge, changes }: Landing) =>
      merge.conflicts.length === 0 && changes.every(({ status }) => status !== "D");
    if (landings.length <= GRAFTED_AT_MOST && landings.every(isSimple))
      return Promise.all(
        landings.map(({ tip, changes }) => graft(this.parts, tip.tree, changes).catch(asDeconflictError)),
      );
    const merges = await this.merges(
      (landings[0] as Landing).tip,
      landings.map(({ work }) => work),
    );
    return merges.map((merge) => (failed(merge) ? merge : merge.tree));
  }

  async #target(landing: Landing, tree: Attempt<string>): Promise<Target> {
    const { tip, work, changes } = landing;
    // With both parents, history that the candidate shares with the landed work counts as merged.
    const landed = this.#scratchCommits.get(landing) ?? this.parts.shadow.commit(orThrow(tree), [tip.sha, work.sha]);
    this.#scratchCommits.set(landing, landed);
    return {
      ours: landed.sha,
      attributes: await this.parts.attributes.of(changesAttributes(changes) ? landed.tree : tip.tree),
    };
  }

  /** Every batch has one tip, since `land` takes one. */
  async #land(pairs: { tip: Commit; work: Commit }[]): Promise<Attempt<Landing>[]> {
    const { graph, diffs, shadow } = this.parts;
    const tip = pairs[0]?.tip as Commit;
    const all = pairs.map(({ work }) => work);
    const walked = graph.divergences(
      tip.sha,
      all.map(({ sha }) => sha),
    );
    const known = await this.#carry(tip, all, walked);
    const unknown = all.filter((work) => !known.has(work));
    for (const [work, fork] of zip(unknown, await this.forks(tip, unknown))) {
      const reach = failed(fork) || fork.roots.length === 0 ? undefined : reachOf(fork);
      if (failed(fork) || !reach || !(await outlasts(this.parts, reach, fork.own, fork.upstream))) continue;
      // On its fork point work lands as it is, and nothing since has touched it.
      const merge = { ours: fork.bases[0] as string, theirs: work.sha, tree: work.tree, conflicts: [] };
      this.#reaches.set(merge, reach);
      known.set(work, { merge, changes: fork.own });
    }
    const works = all.filter((work) => !known.has(work));
    const merges = works.length > 0 ? await this.merges(tip, works) : [];
    const trees = merges.map((merge) => (failed(merge) ? tip.tree : merge.tree));
    const effects = await diffs.many(trees.map((to) => ({ from: tip.tree, to, trees: true })));
    const made = new Map(
      zip(
        works,
        zip(merges, effects).map(([merge, changes]) => ({ merge, changes })),
      ),
    );
    return zip(all, await walked).map(([work, divergence]) => {
      const { merge, changes } = (known.get(work) ?? made.get(work)) as {
        merge: Attempt<Merge>;
        changes: Attempt<Change[]>;
      };
      if (failed(merge)) return merge;
      if (failed(divergence)) return divergence;
      if (failed(changes)) return changes;
      const landing = { tip, work, merge, changes, ...divergence };
      if (!shadow.hasMade(tip)) this.#latest.set(work.sha, landing);
      return landing;
    });
  }

  /** The earlier landings that hold on `tip` too, so that a move of the base redoes only what it touches. */
  async #carry(
    tip: Commit,
    works: Commit[],
    walked: Promise<Attempt<Divergence>[]>,
  ): Promise<Map<Commit, Pick<Landing, "merge" | "changes">>> {
    const earlier = works.flatMap((work, index) => {
      const landing = this.#latest.get(work.sha);
      return landing?.roots.length ? [{ work, index, landing }] : [];
    });
    if (earlier.length === 0) return new Map();
    const [divergences, reaches, moves] = await Promise.all([
      walked,
      this.reaches(earlier.map(({ landing }) => landing)),
      this.parts.diffs.many(earlier.map(({ landing }) => ({ from: landing.tip.tree, to: tip.tree, trees: true }))),
    ]);
    const kept = new Map<Commit, Landing>();
    for (const [{ work, index, landing }, [reach, move]] of zip(earlier, zip(reaches, moves))) {
      const now = divergences[index] as Attempt<Divergence>;
      if (failed(now) || failed(reach) || failed(move)) continue;
      const hangsAlike = now.forks.length === 1 && `${now.forks} ${now.roots}` === `${landing.forks} ${landing.roots}`;
      if (hangsAlike && (await outlasts(this.parts, reach, landing.changes, move))) kept.set(work, landing);
    }
    return kept;
  }
}
