import { randomUUID } from "node:crypto";
import { LRUCache } from "lru-cache";
import { MEGABYTE } from "../../base/batch.js";
import type { Concern, Detector, TreeChange } from "../../code/analysis/change.js";
import { sourcePathsOf } from "../../code/analysis/profile.js";
import { ASKED, Reads } from "../../code/analysis/reads.js";
import { Session, type Sources } from "../../code/analysis/session.js";
import type { Engine, Landing, Merge } from "../../git/index.js";
import type { Analysis } from "./findings.js";
import { LARGE, type Meeting, type Trees } from "./trees.js";

/** An analysis against a base that had moved far, which holds for as long as the base's moves do not concern the work. */
interface Standing {
  analysis: Analysis;
  /** The tree of the tip that it was last taken to. */
  tip: string;
  reads: Reads;
  concerns: Concern;
  /** How many files the base can take back, and still count as a large change. */
  spare: number;
}

const STANDING_BYTES = 32 * MEGABYTE;

/** Work against what the base has changed since their fork. Its cost follows what of that concerns the work. */
export class AgainstBase {
  readonly #known = new WeakMap<Landing, Promise<Analysis>>();
  readonly #standing = new LRUCache<Merge, Standing>({
    maxSize: STANDING_BYTES,
    sizeCalculation: ({ reads, analysis }) => 15_000 + reads.size * 25 + analysis.findings.length * 4000,
  });

  constructor(
    private readonly projector: Engine["projector"],
    private readonly trees: Trees,
    private readonly rules: Detector,
    private readonly sources: Sources,
    private readonly analyse: (meeting: Meeting, shas: [string, string]) => Promise<Analysis>,
  ) {}

  of(landing: Landing): Promise<Analysis> {
    let analysis = this.#known.get(landing);
    if (!analysis) {
      analysis = this.#carried(landing).then((carried) => carried ?? this.#afresh(landing));
      this.#known.set(landing, analysis);
      analysis.catch(() => this.#known.delete(landing));
    }
    return analysis;
  }

  async #carried({ merge, tip }: Landing): Promise<Analysis | undefined> {
    const standing = this.#standing.get(merge);
    if (!standing) return undefined;
    const move = await this.trees.move(standing.tip, tip);
    if (move.paths.length > standing.spare || (await this.#concerning(move, standing.concerns)).length > 0)
      return undefined;
    if (!(await this.trees.extend(standing.reads, move.difference))) return undefined;
    standing.tip = tip.tree;
    standing.spare -= move.paths.length;
    return standing.analysis;
  }

  async #afresh(landing: Landing): Promise<Analysis> {
    const shas: [string, string] = [landing.tip.sha, landing.work.sha];
    const meeting = await this.trees.withBase(landing);
    const { first: base, second: own } = meeting;
    const spare = base.isLarge ? sourcePathsOf(base).length - Math.max(LARGE.inOnePair, sourcePathsOf(own).length) : 0;
    if (spare <= 0) return this.analyse(meeting, shas);

    const ofRules = await this.rules.concernOf(own);
    const merged = meeting.merged();
    // A file that the merge has put elsewhere is sought among those that the base added.
    const wasMoved = own.paths.some((path) => own.after.blob(path) && !merged.blob(path));
    const concerns = wasMoved ? withAdded(ofRules) : ofRules;
    const paths = await this.#concerning(base, concerns);
    const reads = new Reads();
    for (const path of paths) reads.note(ASKED.blob(path));
    const noted = meeting.noting(reads);
    // Under a new id nothing is taken from a cache, so every question about the tip is noted.
    const first = { ...noted.first, id: randomUUID(), paths };
    const analysis = await this.analyse({ ...noted, first, second: { ...own, isLarge: false } }, shas);
    this.#standing.set(landing.merge, { analysis, tip: landing.tip.tree, reads, concerns, spare: spare - 1 });
    this.projector.keepFew(this.#standing);
    return analysis;
  }

  async #concerning(change: Pick<TreeChange, "before" | "after" | "paths">, concerns: Concern): Promise<string[]> {
    const session = new Session(this.sources);
    const answers = await session.map(change.paths, (path) => concerns(path, change, session));
    return change.paths.filter((_, index) => answers[index]);
  }
}

function withAdded(concerns: Concern): Concern {
  return (path, large, session) => !large.before.blob(path) || concerns(path, large, session);
}
