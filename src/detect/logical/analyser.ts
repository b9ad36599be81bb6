import pLimit from "p-limit";
import type { Change, Detector, DetectorFactory, Gap } from "../../code/analysis/change.js";
import { SymbolDetector } from "../../code/rules/symbols.js";
import type { Engine } from "../../git/engine.js";
import type { Merge } from "../../git/merge-output.js";
import type { Commit } from "../../git/objects.js";
import type { Landing } from "../../git/projector.js";
import { orThrow } from "../../model/errors.js";
import type { Finding } from "../../model/finding.js";
import type { Edit } from "../edits/overlaps.js";
import type { Party } from "../party.js";
import { findingsOf } from "./findings.js";
import { type BlobCache, BlobSources } from "./sources.js";
import { type Meeting, Trees } from "./trees.js";

const DETECTORS: DetectorFactory[] = [(sources) => new SymbolDetector(sources)];

/** How many changes are read at once. Each holds its files in memory meanwhile. */
const CHANGES_AT_ONCE = 16;

export interface Analysis {
  findings: Finding[];
  gaps: Gap[];
}

/** Finds what git merges without a word, in one shadow. Every method rejects when the analysis itself fails. */
export class Analyser {
  readonly #trees: Trees;
  readonly #detectors: Detector[];

  constructor(
    private readonly engine: Engine,
    cache: BlobCache,
  ) {
    const sources = new BlobSources(engine.objects, cache);
    this.#trees = new Trees(engine);
    this.#detectors = DETECTORS.map((create) => create(sources));
  }

  async withBase(landing: Landing, parties: [base: Party, candidate: Party]): Promise<Analysis> {
    return this.#analyse(await this.#trees.withBase(landing), parties);
  }

  /** `merge` is the later one merged onto the earlier one's landing, unless they are known to be independent. */
  async onTip(earlier: Landing, later: Landing, merge: Merge | undefined, parties: [Party, Party]): Promise<Analysis> {
    const tip = await this.#trees.at(earlier.tip);
    return this.#analyse(await this.#trees.onTip(tip, earlier, later, merge), parties);
  }

  /** Two changes on one shared branch. */
  async inSequence(earlier: Edit, later: Edit): Promise<Analysis> {
    const starts = await this.engine.objects.commits([earlier.start, later.start]);
    const [first, second] = starts.map(orThrow) as [Commit, Commit];
    const meeting = await this.#trees.inSequence([first, earlier.party.commit], [second, later.party.commit]);
    return this.#analyse(meeting, [earlier.party, later.party]);
  }

  /** Reads landings ahead of their comparisons. */
  async prepare(landings: Landing[]): Promise<void> {
    const prepare = (change: Change) => Promise.all(this.#detectors.map((detector) => detector.prepare(change)));
    await pLimit(CHANGES_AT_ONCE).map(landings, async (landing) =>
      prepare(this.#trees.landed(await this.#trees.at(landing.tip), landing)),
    );
  }

  async #analyse({ first, second, merged }: Meeting, parties: [Party, Party]): Promise<Analysis> {
    let snapshot: ReturnType<Meeting["merged"]> | undefined;
    const once = () => (snapshot ??= merged());
    const reports = await Promise.all(this.#detectors.map((detector) => detector.compare(first, second, once)));
    const findings = await findingsOf(
      this.engine.objects,
      reports.flatMap(({ breaks }) => breaks),
      first,
      parties,
    );
    return { findings, gaps: reports.flatMap(({ gaps }) => gaps) };
  }
}
