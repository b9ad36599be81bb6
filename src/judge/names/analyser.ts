import { LRUCache } from "lru-cache";
import { perOwner } from "../../base/collections.js";
import { pace } from "../../base/pace.js";
import type { Detector, DetectorSettings } from "../../code/analysis/change.js";
import { StakesSignature } from "../../code/analysis/signature.js";
import type { Snapshot } from "../../code/analysis/snapshot.js";
import { createRules } from "../../code/detectors.js";
import { sourceKindOf } from "../../code/languages/registry.js";
import type { Commit, Engine, Landing, Merge, OwnChange } from "../../git/index.js";
import { resultsOf } from "../../git/index.js";
import { orThrow } from "../../model/errors.js";
import type { MeasuredWork } from "../../work/work.js";
import { Slips } from "../slips/slips.js";
import { AgainstBase } from "./against-base.js";
import { Bases, type Basis } from "./bases.js";
import type { Analysis, WorkSides } from "./findings.js";
import { analysisOf, onceEach, withNames } from "./findings.js";
import { type BlobCache, BlobSources } from "./sources.js";
import type { LandedChange } from "./trees.js";
import { type Meeting, Trees } from "./trees.js";

/** How many changes are read at once. Each holds its files in memory meanwhile. */
const CHANGES_AT_ONCE = 16;
const READ_AHEAD = 30;
/** Pairs grow with the square of the fleet, so one piece of work remembers only so many. */
const PAIRS_REMEMBERED = 1000;

export async function eachChange<Item>(
  items: Item[],
  signal: AbortSignal,
  work: (item: Item) => Promise<unknown>,
): Promise<void> {
  const queue = items.values();
  const worker = async () => {
    for (const item of queue) {
      await pace();
      if (!signal.aborted) await work(item);
    }
  };
  await Promise.all(Array.from({ length: Math.min(items.length, CHANGES_AT_ONCE) }, worker));
}

/** Two landings on one tip. `both` is the later one merged onto the earlier, unless they are known to be independent. */
export interface TipMeeting {
  earlier: Landing;
  later: Landing;
  both: { tip: Commit; merge: Merge } | undefined;
  sides: WorkSides;
}

/**
 * Finds what git merges without a word, in one shadow. Every method rejects when the analysis itself fails.
 * What it remembers holds no names: those are put in after the look-up.
 */
export class Analyser {
  readonly #bases: Bases;
  readonly #trees: Trees;
  readonly #rules: Detector;
  readonly #sources: BlobSources;
  readonly #againstBase: AgainstBase;
  readonly #slips: Slips;
  readonly #own = new LRUCache<string, StakesSignature>({
    maxSize: 2_000_000,
    sizeCalculation: ({ size }) => size + 100,
  });
  /** By the earlier side, and then the later. */
  readonly #after = perOwner((_earlier: Basis) => ({
    count: 0,
    analyses: new WeakMap<Basis, Promise<Analysis | undefined>>(),
  }));

  constructor(
    private readonly engine: Engine,
    cache: BlobCache,
    settings: DetectorSettings = {},
  ) {
    this.#sources = new BlobSources(engine.objects, cache);
    this.#bases = new Bases(engine.projector, cache.kept, settings);
    this.#trees = new Trees(engine, this.#sources, this.#bases);
    this.#slips = new Slips(engine, this.#sources);
    this.#rules = createRules(this.#sources, settings);
    this.#againstBase = new AgainstBase(engine.projector, this.#trees, this.#rules, this.#sources, (...args) =>
      this.#analyse(...args),
    );
  }

  async withBase(landing: Landing, sides: WorkSides): Promise<Analysis> {
    const [found, slips] = await Promise.all([this.#againstBase.of(landing), this.#slips.of(landing, ...sides)]);
    const analysis = withNames(found, sides);
    return slips.length > 0 ? { ...analysis, findings: [...slips, ...analysis.findings] } : analysis;
  }

  /** Tells `found` the stakes of each landing, until `signal` is aborted. One that is too large to read whole has none. */
  async stakesOf(
    landings: Landing[],
    signal: AbortSignal,
    found: (landing: Landing, stakes: StakesSignature | undefined) => void,
  ): Promise<void> {
    const unknown = landings.filter((landing) => {
      const stakes = this.#trees.knownLanded(landing)?.basis.stakes;
      if (stakes) found(landing, stakes);
      return !stakes;
    });
    await eachChange(unknown, signal, async (landing) => found(landing, await this.#stakesOf(landing)));
  }

  /** The stakes of a change as it was made, on its own start. One that is too large to read whole has none. */
  async ownStakes(near: Commit, work: MeasuredWork): Promise<StakesSignature | undefined> {
    const key = `${work.start} ${work.commit.sha}`;
    if (this.#own.has(key)) return this.#own.get(key);
    const change = await this.#trees.alone(near, work);
    const stakes = change.isLarge ? undefined : StakesSignature.of(await this.#rules.stakesOf(change));
    this.#own.set(key, stakes);
    return stakes;
  }

  /** Tells `found` of each meeting as it is done, until `signal` is aborted. The meetings have one tip. */
  async onTip<Some extends TipMeeting>(
    meetings: Some[],
    signal: AbortSignal,
    found: (meeting: Some, analysis: Analysis) => void,
  ): Promise<void> {
    const fresh = meetings.filter(({ earlier, later }) => {
      const [first, second] = [this.#trees.knownLanded(earlier), this.#trees.knownLanded(later)];
      return !first || !second || !this.#after(first.basis).analyses.has(second.basis);
    });
    // One call to git for all of them.
    await resultsOf(
      this.engine,
      fresh.flatMap(({ both }) => both ?? []),
    );
    await eachChange(meetings, signal, async (meeting) =>
      found(meeting, withNames(await this.#onTip(meeting), meeting.sides)),
    );
  }

  /** Two changes on one shared branch. A break within one of the `entangled` files is not seen, since there the two cannot be told apart. */
  async inSequence(earlier: MeasuredWork, later: MeasuredWork): Promise<Analysis & { entangled: string[] }> {
    const starts = await this.engine.objects.commits([earlier.start, later.start]);
    const [first, second] = starts.map(orThrow) as [Commit, Commit];
    const { meetings, entangled } = await this.#trees.inSequence([first, earlier.commit], [second, later.commit]);
    const analyses = await Promise.all(
      meetings.map((meeting) => this.#analyse(meeting, [earlier.commit.sha, later.commit.sha])),
    );
    const findings = onceEach(analyses.flatMap((analysis) => analysis.findings));
    return { ...withNames({ findings, gaps: analyses.flatMap(({ gaps }) => gaps) }, [earlier, later]), entangled };
  }

  /** Starts parsing a small candidate's own files, so that the parsers work while git merges. */
  async readAhead(tip: Commit, candidate: Commit): Promise<void> {
    const [{ own }] = (await this.engine.projector.ownChanges(tip, [candidate])).map(orThrow) as [OwnChange];
    const blobs =
      own.length > READ_AHEAD
        ? []
        : own.flatMap(({ path, before, after, kind }) => {
            const extension = kind === "file" && sourceKindOf(path)?.extension;
            return extension
              ? [after, before].filter(Boolean).map((blob) => this.#sources.parseAhead(blob, extension))
              : [];
          });
    await Promise.all(blobs);
  }

  async #stakesOf(landing: Landing): Promise<StakesSignature | undefined> {
    const change = await this.#trees.landed(landing);
    const { basis } = change;
    if (change.isLarge || basis.stakes) return basis.stakes;
    basis.reading ??= this.#rules
      .stakesOf(change)
      .then((stakes) => this.#bases.setStakes(landing, basis, StakesSignature.of(stakes), !this.#sources.hasGivenUp))
      .finally(() => {
        basis.reading = undefined;
      });
    await basis.reading;
    return basis.reads.isSpoilt ? this.#stakesOf(landing) : basis.stakes;
  }

  async #onTip(meeting: TipMeeting): Promise<Analysis> {
    const first = await this.#trees.landed(meeting.earlier);
    const second = await this.#trees.landed(meeting.later);
    const known = this.#after(first.basis);
    let analysis = known.analyses.get(second.basis);
    if (!analysis) {
      if (++known.count % PAIRS_REMEMBERED === 0) known.analyses = new WeakMap();
      analysis = this.#analyseOnTip(meeting, [first, second]);
      known.analyses.set(second.basis, analysis);
      analysis.catch(() => known.analyses.delete(second.basis));
    }
    return (await analysis) ?? this.#onTip(meeting);
  }

  /** Undefined if it read something on which the tips differ, so that what it took from an earlier one may not hold. */
  async #analyseOnTip(
    { earlier, later, both }: TipMeeting,
    sides: [LandedChange, LandedChange],
  ): Promise<Analysis | undefined> {
    const [changes = []] = await resultsOf(this.engine, both ? [both] : []);
    const merged = both && { merge: both.merge, changes };
    const meeting = this.#trees.onTip(sides, earlier, later, merged);
    const analysis = await this.#analyse(meeting, [earlier.work.sha, later.work.sha]);
    return sides.some(({ basis }) => basis.reads.isSpoilt) ? undefined : analysis;
  }

  async #analyse(meeting: Meeting, shas: [string, string]): Promise<Analysis> {
    let snapshot: Snapshot | undefined;
    const report = await this.#rules.compare(meeting.first, meeting.second, () => (snapshot ??= meeting.merged()));
    return analysisOf(this.engine.objects, report, meeting, shas);
  }
}
