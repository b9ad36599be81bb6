import { LRUCache } from "lru-cache";
import type { Detector, DetectorFactory, DetectorSettings, FileGap, TreeChange } from "../../code/analysis/change.js";
import { ApiDetector } from "../../code/api/detector.js";
import { SettingsDetector } from "../../code/contradictions/detector.js";
import { sourceKindOf } from "../../code/languages/registry.js";
import { MigrationDetector } from "../../code/migrations/detector.js";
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

const DETECTORS: DetectorFactory[] = [
  (sources) => new SymbolDetector(sources),
  (sources) => new MigrationDetector(sources),
  (sources, settings) => new SettingsDetector(sources, settings),
  (sources) => new ApiDetector(sources),
];

/** How many changes are read at once. Each holds its files in memory meanwhile. */
const CHANGES_AT_ONCE = 16;
const READ_AHEAD = 30;
const FORKS_PREPARED = 20;

export async function eachChange<Item>(
  items: Item[],
  signal: AbortSignal,
  work: (item: Item) => Promise<unknown>,
): Promise<void> {
  const queue = items.values();
  const worker = async () => {
    for (const item of queue) if (!signal.aborted) await work(item);
  };
  await Promise.all(Array.from({ length: CHANGES_AT_ONCE }, worker));
}

export interface Analysis {
  findings: Finding[];
  gaps: FileGap[];
}

/** Finds what git merges without a word, in one shadow. Every method rejects when the analysis itself fails. */
export class Analyser {
  readonly #trees: Trees;
  readonly #detectors: Detector[];
  readonly #sources: BlobSources;
  readonly #preparedForks = new LRUCache<string, true>({ max: 200 });
  readonly #withBase = new LRUCache<string, Analysis>({ max: 2000 });

  constructor(
    private readonly engine: Engine,
    cache: BlobCache,
    settings: DetectorSettings = {},
  ) {
    const sources = new BlobSources(engine.objects, cache);
    this.#sources = sources;
    this.#trees = new Trees(engine);
    this.#detectors = DETECTORS.map((create) => create(sources, settings));
  }

  async withBase(landing: Landing, parties: [base: Party, candidate: Party]): Promise<Analysis> {
    // A dispatcher polls, and a base that has moved far is read afresh for each comparison.
    const key = JSON.stringify(parties.map(({ name, commit, taskId }) => [name, commit.sha, taskId]));
    const analysis = this.#withBase.get(key) ?? (await this.#analyse(await this.#trees.withBase(landing), parties));
    this.#withBase.set(key, analysis);
    return analysis;
  }

  /** `merge` is the later one merged onto the earlier one's landing, unless they are known to be independent. */
  async onTip(earlier: Landing, later: Landing, merge: Merge | undefined, parties: [Party, Party]): Promise<Analysis> {
    const tip = await this.#trees.at(earlier.tip);
    return this.#analyse(await this.#trees.onTip(tip, earlier, later, merge), parties);
  }

  /** Two changes on one shared branch. In the `entangled` files they cannot be told apart, so those are not read. */
  async inSequence(earlier: Edit, later: Edit): Promise<Analysis & { entangled: string[] }> {
    const starts = await this.engine.objects.commits([earlier.start, later.start]);
    const [first, second] = starts.map(orThrow) as [Commit, Commit];
    const meeting = await this.#trees.inSequence([first, earlier.party.commit], [second, later.party.commit]);
    return { ...(await this.#analyse(meeting, [earlier.party, later.party])), entangled: meeting.entangled };
  }

  /** Starts parsing a small candidate's own files, so that the parsers work while git merges. */
  async readAhead(tip: Commit, candidate: Commit): Promise<void> {
    const { own } = await this.engine.projector.fork(tip, candidate);
    const blobs =
      own.length > READ_AHEAD
        ? []
        : own.flatMap(({ path, before, after, kind }) => {
            const extension = kind === "file" && sourceKindOf(path)?.extension;
            return extension ? [after, before].filter(Boolean).map((blob) => this.#sources.facts(blob, extension)) : [];
          });
    await Promise.all(blobs);
  }

  /** Reads what the base has changed since the fleet's newest forks, where the next candidates will have forked too. */
  async prepareForks(landings: Landing[], signal: AbortSignal): Promise<void> {
    const byFork = new Map(
      landings
        .filter(({ forks }) => forks.length === 1)
        .map((landing) => [`${landing.forks[0]} ${landing.tip.sha}`, landing]),
    );
    const fresh = [...byFork].slice(0, FORKS_PREPARED).filter(([key]) => !this.#preparedForks.has(key));
    await eachChange(fresh, signal, async ([key, landing]) => {
      this.#preparedForks.set(key, true);
      const { first } = await this.#trees.withBase(landing);
      await Promise.all(this.#detectors.map((detector) => detector.prepare(first)));
    });
  }

  /** Reads landings ahead of their comparisons. */
  async prepare(landings: Landing[], signal: AbortSignal): Promise<void> {
    const prepare = (change: TreeChange) => Promise.all(this.#detectors.map((detector) => detector.prepare(change)));
    await eachChange(landings, signal, async (landing) =>
      prepare(this.#trees.landed(await this.#trees.at(landing.tip), landing)),
    );
    await this.prepareForks(landings, signal);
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
