import { append, compareText, zip } from "../base/collections.js";
import type { StakesSignature } from "../code/analysis/signature.js";
import { CONTACT, type Landing } from "../git/index.js";
import type { DeconflictError } from "../model/errors.js";
import { failed } from "../model/errors.js";
import type { Work } from "../work/work.js";
import { warnOfSubmodules } from "./caveats.js";
import type { Clash } from "./clashes.js";
import { assigned, withMergesInTurn } from "./findings/actions.js";
import { mergeConflict } from "./findings/merge-conflict.js";
import type { GitInquiry, Pairing } from "./inquiry.js";
import type { Analyser, TipMeeting } from "./names/analyser.js";
import { eachChange } from "./names/analyser.js";
import type { Analysis, WorkSides } from "./names/findings.js";
import { NOTHING_FOUND, onceEach } from "./names/findings.js";
import { reportUnfinished, UnreadFiles } from "./names/gaps.js";
import type { MergedOrder, Order } from "./orders.js";
import { mergeOrders } from "./orders.js";
import { inStretches } from "./stretches.js";

const ALL_AT_ONCE = { calm: Number.POSITIVE_INFINITY, busy: Number.POSITIVE_INFINITY };

/** Work against the base. */
export interface BasePair {
  work: Work;
  clashes: Clash[];
  landing: Landing;
}

/** Two pieces of work. */
export interface WorkPair {
  first: Work;
  second: Work;
  landings: [Landing, Landing];
  /** `second` after `first`, then the other way if that is asked too. Undefined where no merge is needed. */
  orders: (Order | undefined)[];
  /** The logical rules have to look at the two. */
  meets: boolean;
}

/** Whether an order with this `CONTACT` takes a real merge. */
export function needsMerge(contact: number | undefined, meets: boolean): boolean {
  return contact === CONTACT.mayClash || (contact === CONTACT.sharesFiles && meets);
}

/** Tells whether the logical rules have to look at two landings, given their places. */
export type Screen = (first: number, second: number) => boolean;

export type MergedPair = Omit<WorkPair, "orders"> & { merged: (MergedOrder | undefined)[]; error?: DeconflictError };

/**
 * The one path from two pieces of work to their findings: git, then the logical rules, then the policy.
 * Its callers choose the pairs. It gathers what could not be read, and `finish` reports that.
 */
export class PairJudge {
  readonly #analyses = new Map<BasePair | MergedPair, Analysis[]>();
  readonly #gaps = new UnreadFiles();
  readonly #submodules: Clash[] = [];
  readonly #errors: DeconflictError[] = [];

  constructor(private readonly inquiry: GitInquiry) {}

  /** Reads each landing once, so that most pairs are settled by a few look-ups. One that could not be read in time meets none. */
  async screen(entrants: Pick<BasePair, "work" | "landing">[], inAStretch = ALL_AT_ONCE): Promise<Screen> {
    const changing = entrants.filter(({ landing }) => landing.changes.length > 0);
    if (this.inquiry.inspection.logical === "off" || changing.length < 2) return () => false;
    const found = new Map<Landing, StakesSignature | undefined>();
    const landings = changing.map(({ landing }) => landing);
    await inStretches(this.inquiry, landings, inAStretch, (stretch) =>
      this.#attempt((analyser, late) =>
        analyser.stakesOf(stretch, late, (landing, stakes) => found.set(landing, stakes)),
      ),
    );
    for (const { work, landing } of changing)
      this.#gaps.add(found.get(landing)?.gaps.map((gap) => ({ ...gap, ref: work.name })) ?? []);
    const all = entrants.map(({ landing }) => found.has(landing) && (found.get(landing) ?? true));
    return (first, second) => {
      const one = all[first] ?? false;
      const two = all[second] ?? false;
      return one && two && (one === true || two === true || one.meets(two));
    };
  }

  async merge(pairs: WorkPair[]): Promise<MergedPair[]> {
    const { git, signal } = this.inquiry;
    const needed: Order[] = [];
    for (const { orders } of pairs) for (const order of orders) if (order) needed.push(order);
    const results = new Map(zip(needed, await mergeOrders(git.view.engine, needed, signal)));
    return pairs.map(({ orders, ...pair }) => {
      const attempts = orders.map((order) => order && results.get(order));
      const error = attempts.find(failed);
      return { error, merged: error ? [] : (attempts as MergedPair["merged"]), ...pair };
    });
  }

  /** Runs the logical rules, within one time limit. What was found before a failure is kept. */
  async analyse(alone: BasePair[], pairs: MergedPair[]): Promise<void> {
    const { git, inspection } = this.inquiry;
    if (inspection.logical === "off") return;
    const changing = alone.filter(({ landing }) => landing.changes.length > 0);
    const meetings = pairs.flatMap(meetingsOf);
    const found = new Map<object, Analysis>();
    await this.#attempt((analyser, late) =>
      Promise.all([
        eachChange(changing, late, async (pair) =>
          found.set(pair, await analyser.withBase(pair.landing, [git.base, pair.work])),
        ),
        analyser.onTip(meetings, late, (meeting, analysis) => found.set(meeting, analysis)),
      ]),
    );
    const keep = (pair: BasePair | MergedPair, analysis: Analysis | undefined) =>
      analysis && analysis !== NOTHING_FOUND && append(this.#analyses, pair, analysis);
    for (const pair of changing) keep(pair, found.get(pair));
    for (const meeting of meetings) keep(meeting.pair, found.get(meeting));
  }

  withBase(pair: BasePair): Pairing {
    return this.#pairing(pair, this.inquiry.git.base, pair.work, pair.clashes);
  }

  /** One `merge_conflict` for both orders. It is told in the order that is certain to clash, with the other's further files. */
  between(pair: MergedPair): Pairing {
    const { first, second, merged, error } = pair;
    if (error) return { first, second, clashes: [], findings: [], error };
    const [forward = [], backward = []] = merged.map((order) => order?.clashes);
    if (backward.length === 0) return this.#pairing(pair, first, second, forward);
    return weightOf(backward) > weightOf(forward)
      ? { ...this.#pairing(pair, second, first, joined(backward, forward)), first, second }
      : this.#pairing(pair, first, second, joined(forward, backward));
  }

  finish(): void {
    const { inspection, git } = this.inquiry;
    inspection.ran();
    inspection.note(git.view.engine.shadow.inputs.warnings);
    warnOfSubmodules(inspection, this.#submodules);
    this.#gaps.report(inspection);
    for (const error of this.#errors) reportUnfinished(inspection, error);
  }

  async #attempt(work: (analyser: Analyser, late: AbortSignal) => Promise<unknown>): Promise<void> {
    const { git, repo, analysers, signal } = this.inquiry;
    signal?.throwIfAborted();
    const error = await analysers.attempt(git.view.engine, repo.settings, work);
    if (error) this.#errors.push(error);
  }

  #pairing(pair: BasePair | MergedPair, first: Work, second: Work, clashes: Clash[]): Pairing {
    const analyses = this.#analyses.get(pair) ?? [];
    if (clashes.length + analyses.length === 0) return { first, second, clashes, findings: [] };
    this.#analyses.delete(pair);
    this.#submodules.push(...clashes.filter(({ file }) => file.submodule));
    for (const { gaps } of analyses) this.#gaps.add(gaps);
    const { git, policy } = this.inquiry;
    const textual = clashes.length > 0 ? [mergeConflict(first, second, clashes, git.base)] : [];
    const logical = onceEach(analyses.flatMap(({ findings }) => findings)).map((finding) =>
      withMergesInTurn(finding, [first, second], git.base),
    );
    const findings = [...textual, ...logical].map((finding) => assigned(finding, [first, second], git.base));
    return { first, second, clashes, findings: policy.apply(findings) };
  }
}

function meetingsOf(pair: MergedPair): (TipMeeting & { pair: MergedPair })[] {
  const { first, second, landings, merged } = pair;
  if (pair.error || !pair.meets) return [];
  const [a, b] = landings;
  const [forward, backward] = merged;
  const asGiven = { pair, earlier: a, later: b, both: forward, sides: [first, second] as WorkSides };
  // The rules look both ways, so the other order says nothing new unless it ends in another tree.
  const endOf = (order: MergedOrder | undefined) => order && `${order.merge.tree} ${order.merge.only}`;
  if (merged.length < 2 || endOf(forward) === endOf(backward)) return [asGiven];
  return [asGiven, { pair, earlier: b, later: a, both: backward, sides: [second, first] }];
}

function weightOf(clashes: Clash[]): number {
  return clashes.some(({ stale }) => !stale) ? 2 : Math.min(clashes.length, 1);
}

/** The clashes of one order, and those in further files of the other order, with their sides turned round. */
function joined(told: Clash[], other: Clash[]): Clash[] {
  const known = new Set(told.map(({ file }) => file.path));
  const further = other
    .filter(({ file }) => !known.has(file.path))
    .map(({ file, text, stale }) => ({
      file: { ...file, ours: file.theirs, theirs: file.ours },
      text: { regions: text.regions.map((region) => ({ ...region, ours: region.theirs, theirs: region.ours })) },
      stale,
    }));
  return [...told, ...further].sort((a, b) => compareText(a.file.path, b.file.path));
}
