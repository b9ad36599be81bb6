import { isolating } from "../base/batch.js";
import { perOwner } from "../base/collections.js";
import { type Attempt, DeconflictError, orThrow } from "../model/errors.js";
import { missingObjects, outputOf } from "./failure.js";
import { Objects } from "./objects.js";
import type { Shadow } from "./shadow.js";

interface Node {
  sha: string;
  /** As git sees them: none for a commit on the boundary. */
  parents: Node[];
  /** The parents that a commit on the boundary names, and git does not follow. */
  cutParents: string[];
  /** Greater than that of each parent. */
  generation: number;
}

/** The merge bases that git sees for two commits, and the history that each has alone. */
interface Split {
  bases: Node[];
  sides: [Set<Node>, Set<Node>];
}

interface CommitPair {
  ours: string;
  theirs: string;
}

const MAX_HEADS = 200;

const [OURS, THEIRS, BOTH, BELOW_BASE] = [1, 2, 3, 4];

/** Undefined unless the repository is shallow. */
export const boundaryOf = perOwner((shadow: Shadow) =>
  shadow.inputs.shallow ? new ShallowBoundary(shadow) : undefined,
);

/**
 * Tells whether the merge bases that git finds in a shallow clone are those of the whole history. git takes any common
 * ancestor that it can see, even when a newer one is cut off. Only parent links count as proof, since dates can be wrong.
 */
class ShallowBoundary {
  readonly #shas: Set<string>;
  readonly #objects: Objects;
  /** Every commit asked about so far, with its visible history, so that a pair costs no process. */
  readonly #nodes = new Map<string, Node>();
  /** The latest of them that have no child among the others. They spare git from listing known history again. */
  readonly #heads = new Set<string>();

  constructor(private readonly shadow: Shadow) {
    this.#shas = new Set(shadow.inputs.shallow.split("\n"));
    this.#objects = new Objects(shadow);
  }

  has(sha: string): boolean {
    return this.#shas.has(sha);
  }

  /** Each pair itself where git merges it as it would in a full clone, and the reason otherwise. */
  vet<Pair extends CommitPair>(pairs: Pair[]): Promise<Attempt<Pair>[]> {
    return isolating(pairs, async (batch) => {
      await this.#load(batch.flatMap(({ ours, theirs }) => [ours, theirs]));
      return batch.map((pair) => {
        const [ours, theirs] = [this.#nodes.get(pair.ours), this.#nodes.get(pair.theirs)];
        if (!ours || !theirs) return missingObjects(`cannot read ${ours ? pair.theirs : pair.ours}`);
        return this.#showsMergeBases([ours, theirs]) ? pair : tooShallow();
      });
    });
  }

  /** git merges several bases with each other first, in an order of its own, so each two of those must pass too. */
  #showsMergeBases(commits: Node[]): boolean {
    let level = commits;
    while (level.length > 1) {
      const splits = level.flatMap((ours, at, all) => all.slice(at + 1).map((theirs) => split(ours, theirs)));
      if (splits.some((each) => this.#mayHideBase(each))) return false;
      level = [...new Set(splits.flatMap(({ bases }) => bases))];
    }
    return true;
  }

  /** A cut link from one side's own history may lead to any commit of the other's, unless its end is accounted for. */
  #mayHideBase({ bases, sides }: Split): boolean {
    // One commit is an ancestor of the other, and no base can be newer than that.
    if (sides.some((side) => side.size === 0)) return false;
    const cuts = sides.flatMap((side) =>
      [...side].flatMap(({ cutParents }) => cutParents.filter((sha) => !this.#among(side, sha))),
    );
    if (cuts.length === 0) return false;
    const common = new Set(bases);
    const belowBases = new Set<string>();
    for (const { sha, parents, cutParents } of common) {
      belowBases.add(sha);
      for (const parent of parents) common.add(parent);
      for (const cut of cutParents) {
        belowBases.add(cut);
        // Only the two sides are searched, since what else is loaded depends on earlier questions.
        const node = this.#among(sides[0], cut) ?? this.#among(sides[1], cut);
        if (node) common.add(node);
      }
    }
    return cuts.some((sha) => !belowBases.has(sha));
  }

  #among(side: Set<Node>, sha: string): Node | undefined {
    const node = this.#nodes.get(sha);
    return node && side.has(node) ? node : undefined;
  }

  async #load(shas: string[]): Promise<void> {
    const fresh = new Set(shas.filter((sha) => !this.#nodes.has(sha)));
    if (fresh.size === 0) return;
    const input = [...fresh, ...[...this.#heads].map((sha) => `^${sha}`), ""].join("\n");
    // An earlier head may have been pruned since.
    const args = ["rev-list", "--parents", "--topo-order", "--reverse", "--ignore-missing", "--stdin"];
    const listing = outputOf(await this.shadow.git(args, { input })).toString();
    const rows = listing.split("\n").flatMap((line) => (line ? [line.split(" ")] : []));
    const onBoundary = await this.#objects.commits(rows.flatMap(([sha = ""]) => (this.has(sha) ? [sha] : [])));
    const cuts = new Map(onBoundary.map(orThrow).map(({ sha, parents }) => [sha, parents]));
    for (const [sha = "", ...parentShas] of rows) {
      if (this.#nodes.has(sha)) continue;
      const parents = parentShas.map((parent) => this.#nodes.get(parent) as Node);
      const generation = 1 + Math.max(0, ...parents.map((parent) => parent.generation));
      this.#nodes.set(sha, { sha, parents, cutParents: cuts.get(sha) ?? [], generation });
      for (const parent of parentShas) this.#heads.delete(parent);
      this.#heads.add(sha);
    }
    for (const sha of [...this.#heads].slice(0, -MAX_HEADS)) this.#heads.delete(sha);
  }
}

/** Walks down from both commits, children before parents, until all that is left lies below a merge base. */
function split(ours: Node, theirs: Node): Split {
  const result: Split = { bases: [], sides: [new Set(), new Set()] };
  const marks = new Map<Node, number>();
  const byGeneration = new Map<number, Node[]>();
  const open = new Set<Node>();
  const mark = (node: Node, added: number) => {
    const known = marks.get(node) ?? 0;
    if (!known) byGeneration.set(node.generation, [...(byGeneration.get(node.generation) ?? []), node]);
    marks.set(node, known | added);
    if ((known | added) & BELOW_BASE) open.delete(node);
    else open.add(node);
  };
  mark(ours, OURS);
  mark(theirs, THEIRS);
  for (let generation = Math.max(ours.generation, theirs.generation); open.size > 0; generation--) {
    for (const node of byGeneration.get(generation) ?? []) {
      const reached = marks.get(node) ?? 0;
      open.delete(node);
      if (reached === BOTH) result.bases.push(node);
      else if (reached < BOTH) result.sides[reached === OURS ? 0 : 1].add(node);
      for (const parent of node.parents) mark(parent, reached === BOTH ? BOTH | BELOW_BASE : reached);
    }
  }
  return result;
}

function tooShallow(): DeconflictError {
  return new DeconflictError("shallow_history", "the clone is too shallow to show the merge base of the two commits", {
    hint: "run `git fetch --unshallow`",
  });
}
