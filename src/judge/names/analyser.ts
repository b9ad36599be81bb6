import { perOwner, uniqueBy, zip } from "../../base/collections.js";
import type { Detector, DetectorSettings } from "../../code/analysis/change.js";
import type { Snapshot } from "../../code/analysis/snapshot.js";
import { createRules } from "../../code/detectors.js";
import { sourceKindOf } from "../../code/languages/registry.js";
import type { Change, Commit, Engine, Landing, Merge } from "../../git/index.js";
import { orThrow } from "../../model/errors.js";
import type { MeasuredWork } from "../../work/work.js";
import type { Analysis, WorkSides } from "./findings.js";
import { analysisOf, onceEach, withNames } from "./findings.js";
import { type BlobCache, BlobSources } from "./sources.js";
import type { Basis } from "./trees.js";
import { type Meeting, Trees } from "./trees.js";

/** How many changes are read at once. Each holds its files in memory meanwhile. */
const CHANGES_AT_ONCE = 16;
const READ_AHEAD = 30;
const FORKS_PREPARED = 20;
/** Pairs grow with the square of the fleet, so one piece of work remembers only so many. */
const PAIRS_REMEMBERED = 1000;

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
  readonly #trees: Trees;
  readonly #rules: Detector;
  readonly #sources: BlobSources;
  readonly #withBase = new WeakMap<Landing, Analysis>();
  /** By the earlier side, and then the later. */
  readonly #after = perOwner((_earlier: Basis) => ({ count: 0, analyses: new WeakMap<Basis, Analysis>() }));

  constructor(
    private readonly engine: Engine,
    cache: BlobCache,
    settings: DetectorSettings = {},
  ) {
    this.#sources = new BlobSources(engine.objects, cache);
    this.#trees = new Trees(engine);
    this.#rules = createRules(this.#sources, settings);
  }

  async withBase(landing: Landing, sides: WorkSides): Promise<Analysis> {
    const analysis = this.#withBase.get(landing) ?? (await this.#analyse(await this.#trees.withBase(landing), sides));
    this.#withBase.set(landing, analysis);
    return withNames(analysis, sides);
  }

  /** Tells `found` of each meeting as it is done, until `signal` is aborted. The meetings have one tip. */
  async onTip<Some extends TipMeeting>(
    meetings: Some[],
    signal: AbortSignal,
    found: (meeting: Some, analysis: Analysis) => void,
  ): Promise<void> {
    const landings = new Set(meetings.flatMap(({ earlier, later }) => [earlier, later]));
    await Promise.all(
      [...landings]
        .filter((landing) => !this.#trees.knownLanded(landing))
        .map((landing) => this.#trees.landed(landing)),
    );
    const fresh = meetings.filter((meeting) => {
      const [first, second] = [this.#trees.knownLanded(meeting.earlier), this.#trees.knownLanded(meeting.later)];
      const analysis = first && second && this.#after(first.basis).analyses.get(second.basis);
      if (analysis) found(meeting, withNames(analysis, meeting.sides));
      return !analysis;
    });
    if (fresh.length === 0) return;
    const merged = fresh.flatMap(({ both }) => both ?? []);
    const diffs = await this.engine.diffs.many(
      merged.map(({ tip, merge }) => ({ from: tip.tree, to: merge.tree, trees: true })),
    );
    const changesOf = new Map(zip(merged, diffs.map(orThrow)));
    await eachChange(fresh, signal, async (meeting) => {
      const { both, sides } = meeting;
      const analysis = await this.#analyseOnTip(
        meeting,
        both && { merge: both.merge, changes: changesOf.get(both) ?? [] },
      );
      found(meeting, withNames(analysis, sides));
    });
  }

  /** Two changes on one shared branch. A break within one of the `entangled` files is not seen, since there the two cannot be told apart. */
  async inSequence(earlier: MeasuredWork, later: MeasuredWork): Promise<Analysis & { entangled: string[] }> {
    const starts = await this.engine.objects.commits([earlier.start, later.start]);
    const [first, second] = starts.map(orThrow) as [Commit, Commit];
    const { meetings, entangled } = await this.#trees.inSequence([first, earlier.commit], [second, later.commit]);
    const analyses = await Promise.all(meetings.map((meeting) => this.#analyse(meeting, [earlier, later])));
    const findings = onceEach(analyses.flatMap((analysis) => analysis.findings));
    return { ...withNames({ findings, gaps: analyses.flatMap(({ gaps }) => gaps) }, [earlier, later]), entangled };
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

  /** Reads landings, and what the base has changed since their newest forks, ahead of their comparisons. */
  async prepare(landings: Landing[], signal: AbortSignal): Promise<void> {
    await eachChange(landings, signal, async (landing) => this.#rules.prepare(await this.#trees.landed(landing)));
    const byFork = uniqueBy(
      landings.filter(({ forks }) => forks.length === 1),
      ({ forks }) => forks[0],
    );
    await eachChange(byFork.slice(0, FORKS_PREPARED), signal, async (landing) =>
      this.#rules.prepare((await this.#trees.withBase(landing)).first),
    );
  }

  async #analyseOnTip(meeting: TipMeeting, both?: { merge: Merge; changes: Change[] }): Promise<Analysis> {
    const { earlier, later, sides } = meeting;
    const first = this.#trees.knownLanded(earlier) ?? (await this.#trees.landed(earlier));
    const second = this.#trees.knownLanded(later) ?? (await this.#trees.landed(later));
    const analysis = await this.#analyse(this.#trees.onTip([first, second], earlier, later, both), sides);
    // It read something on which the tips differ, so what it took from an earlier one may not hold.
    if (first.basis.reads.isSpoilt || second.basis.reads.isSpoilt) return this.#analyseOnTip(meeting, both);
    const known = this.#after(first.basis);
    if (++known.count % PAIRS_REMEMBERED === 0) known.analyses = new WeakMap();
    known.analyses.set(second.basis, analysis);
    return analysis;
  }

  async #analyse(meeting: Meeting, sides: WorkSides): Promise<Analysis> {
    let snapshot: Snapshot | undefined;
    const report = await this.#rules.compare(meeting.first, meeting.second, () => (snapshot ??= meeting.merged()));
    return analysisOf(this.engine.objects, report, meeting, [sides[0].commit.sha, sides[1].commit.sha]);
  }
}
