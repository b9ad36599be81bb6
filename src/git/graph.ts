import { LRUCache } from "lru-cache";
import { BatchCache, isolating, MEGABYTE } from "../base/batch.js";
import { zip } from "../base/collections.js";
import { type Attempt, failed, orThrow } from "../model/errors.js";
import { failureOf, outputOf } from "./failure.js";
import type { Commit, Objects } from "./objects.js";
import type { Shadow } from "./shadow.js";
import { boundaryOf } from "./shallow.js";

/** Among a commit's roots when its own history ends at a shallow boundary, behind which may be any other work. */
const HIDDEN_ROOT = "hidden";

/** Whether a commit with these roots may share own history with any other, whatever that one's roots are. */
export function hidesHistory(roots: string[]): boolean {
  return roots.includes(HIDDEN_ROOT);
}

/** How a commit's own history, the part that the tip lacks, hangs on the tip's. */
export interface Divergence {
  /** The oldest own commits. Two commits share own history exactly when they share one. Empty for an ancestor of the tip. */
  roots: string[];
  /** The tip's commits that own commits have as parents. When there is one, it is the only merge base. */
  forks: string[];
}

type Pair = { tip: string; sha: string };

const TIPS_TRIED = 8;
const LISTS_KEPT = 3;

export class Graph {
  readonly #divergences = new BatchCache<Pair, Divergence>({
    key: ({ tip, sha }) => `${tip} ${sha}`,
    compute: (pairs) => this.#fromParents(pairs),
    sizeOf: ({ roots, forks }) => 200 + (roots.length + forks.length) * 80,
    maxBytes: 4 * MEGABYTE,
  });
  readonly #listings = new BatchCache<string[], string[]>({
    key: (args) => args.join(" "),
    compute: (commands) => Promise.all(commands.map((args) => this.#list(args))),
    sizeOf: (lines) => 100 + lines.length * 300,
    maxBytes: 2 * MEGABYTE,
  });

  /** Commits that were listed, by which a straight history is walked again without git. */
  readonly #listed = new LRUCache<string, Commit>({ max: 20_000 });
  /** By where they start: the last few lists of commits, such as the base's and a branch's since their fork. */
  readonly #lastSince = new LRUCache<string, Commit[][]>({
    max: 1000,
    maxSize: 200_000,
    sizeCalculation: (lists) => lists.reduce((sum, { length }) => sum + length, 1),
  });

  constructor(
    private readonly shadow: Shadow,
    private readonly objects: Objects,
  ) {}

  divergences(tip: string, shas: string[]): Promise<Attempt<Divergence>[]> {
    return this.#divergences.many(shas.map((sha) => ({ tip, sha })));
  }

  /** Throws where a shallow boundary could hide a newer base than those in sight. */
  async mergeBases(tip: string, sha: string): Promise<string[]> {
    const { roots, forks } = orThrow(await this.#divergences.one({ tip, sha }));
    if (roots.length === 0) return [sha];
    if (forks.length > 0) (await boundaryOf(this.shadow)?.vet([{ ours: tip, theirs: sha }]))?.forEach(orThrow);
    return forks.length <= 1 ? forks : orThrow(await this.#listings.one(["merge-base", "--all", tip, sha]));
  }

  /** The newest commit that all of these hold, if there is one and no shallow boundary could hide a newer one. */
  async commonAncestor(shas: string[]): Promise<string | undefined> {
    const [first = "", ...others] = new Set(shas);
    const verdicts = await boundaryOf(this.shadow)?.vet(others.map((theirs) => ({ ours: first, theirs })));
    return verdicts?.some(failed) ? undefined : (await this.#list(["merge-base", "--octopus", first, ...others]))[0];
  }

  /** The commits of `tip` that `since` lacks, oldest first. */
  async commitsSince(since: string, tip: string): Promise<Commit[]> {
    const commits = (await this.#goingOn(since, tip)) ?? (await this.#listSince(since, tip));
    const others = this.#lastSince.get(since)?.filter((list) => list.at(-1) !== commits[list.length - 1]) ?? [];
    if (commits.length > 0) this.#lastSince.set(since, [commits, ...others].slice(0, LISTS_KEPT));
    return commits;
  }

  async #listSince(since: string, tip: string): Promise<Commit[]> {
    const args = ["rev-list", "--topo-order", "--reverse", "--no-commit-header", "--format=%H %T %P", tip, `^${since}`];
    return orThrow(await this.#listings.one(args)).map((line) => {
      const [sha = "", tree = "", ...parents] = line.trim().split(" ");
      const commit = this.#listed.get(sha) ?? { sha, tree, parents };
      this.#listed.set(sha, commit);
      return commit;
    });
  }

  /** Undefined unless known commits with one parent each lead back to `since`, or to a tip that was lately asked about with it. */
  async #goingOn(since: string, tip: string): Promise<Commit[] | undefined> {
    if (boundaryOf(this.shadow)) return undefined;
    const [newest] = this.#listed.has(tip) ? [] : await this.objects.commits([tip]);
    if (newest && !failed(newest)) this.#listed.set(newest.sha, newest);
    const earlier = this.#lastSince.get(since) ?? [];
    const commits: Commit[] = [];
    for (let sha = tip; sha !== since; ) {
      const known = earlier.find((list) => list.at(-1)?.sha === sha);
      if (known) return known.concat(commits.reverse());
      const commit = this.#listed.get(sha);
      if (commit?.parents.length !== 1) return undefined;
      commits.push(commit);
      sha = commit.parents[0] as string;
    }
    return commits.reverse();
  }

  /** A commit with one parent, which is the tip or has own history, hangs on the tip as that parent tells. */
  async #fromParents(pairs: Pair[]): Promise<Attempt<Divergence>[]> {
    const shas = boundaryOf(this.shadow) ? [] : [...pairs.map(({ sha }) => sha), (pairs[0] as Pair).tip];
    const commits = await this.objects.commits(shas);
    const tips = this.#latestTips(commits.at(-1));
    const derived = pairs.map(({ tip, sha }, index): Divergence | undefined => {
      const parent = onlyParentOf(commits[index]);
      if (parent === tip) return { roots: [sha], forks: [tip] };
      const ofParent = parent ? this.#knownOn(tips, parent) : undefined;
      return ofParent?.roots.length ? ofParent : this.#knownOn(tips, sha);
    });
    const rest = pairs.filter((_, index) => !derived[index]);
    const walked = new Map(zip(rest, await isolating(rest, (batch) => this.#walk(batch))));
    return pairs.map((pair, index) => derived[index] ?? (walked.get(pair) as Attempt<Divergence>));
  }

  /** A tip, and the straight history before it as far as that is known. */
  #latestTips(tip: Attempt<Commit> | undefined): string[] {
    if (!tip || failed(tip)) return [];
    this.#listed.set(tip.sha, tip);
    const tips = [tip.sha];
    for (const sha of tips) {
      const parent = onlyParentOf(this.#listed.get(sha));
      if (parent && tips.length < TIPS_TRIED) tips.push(parent);
    }
    return tips;
  }

  /** A commit hangs on the newest of `tips` as it did on an older one, unless the base has moved into its own history. */
  #knownOn(tips: string[], sha: string): Divergence | undefined {
    for (const tip of tips) {
      const known = this.#divergences.peek({ tip, sha });
      if (known) return known.roots.some((root) => tips.includes(root)) ? undefined : known;
    }
    return undefined;
  }

  async #list(args: string[]): Promise<string[]> {
    const result = await this.shadow.git(args);
    const noMergeBase = result.exitCode === 1 && result.stderr === "";
    if (result.exitCode !== 0 && !noMergeBase) throw failureOf(result);
    return result.stdout.toString().split("\n").filter(Boolean);
  }

  /** Every batch has one tip, since `divergences` and `mergeBases` each ask about one. */
  async #walk(pairs: Pair[]): Promise<Divergence[]> {
    const input = [`^${pairs[0]?.tip}`, ...pairs.map((pair) => pair.sha), ""].join("\n");
    const lines = outputOf(await this.shadow.git(["rev-list", "--parents", "--stdin"], { input }))
      .toString()
      .split("\n");
    const own = new Map(lines.map((line) => line.split(" ")).map(([sha = "", ...parents]) => [sha, parents]));
    const boundary = boundaryOf(this.shadow);
    return pairs.map(({ sha }) => {
      const divergence = divergenceOf(sha, own);
      if (boundary && divergence.roots.some((root) => boundary.has(root))) divergence.roots.push(HIDDEN_ROOT);
      return divergence;
    });
  }
}

function onlyParentOf(commit: Attempt<Commit> | undefined): string | undefined {
  return commit && !failed(commit) && commit.parents.length === 1 ? commit.parents[0] : undefined;
}

function divergenceOf(sha: string, own: Map<string, string[]>): Divergence {
  const roots: string[] = [];
  const forks: string[] = [];
  if (!own.has(sha)) return { roots, forks };
  const seen = new Set([sha]);
  for (const commit of seen) {
    const parents = own.get(commit);
    // Copied, since a slice would keep the whole listing in memory for as long as it is cached.
    if (!parents) forks.push(Buffer.from(commit).toString());
    else if (!parents.some((parent) => own.has(parent))) roots.push(Buffer.from(commit).toString());
    for (const parent of parents ?? []) seen.add(parent);
  }
  return { roots, forks };
}
