import pLimit from "p-limit";
import { append, compareText, groupBy, slices, zip } from "../base/collections.js";
import { pace } from "../base/pace.js";
import type { Landing, Reach } from "../git/index.js";
import { contactsOf } from "../git/index.js";
import type { DeconflictError } from "../model/errors.js";
import { asDeconflictError, failed } from "../model/errors.js";
import { LIMITS } from "../model/limits.js";
import { pendingLandings } from "../work/landing.js";
import type { Work } from "../work/work.js";
import { committedPart, isSameWork } from "../work/work.js";
import { warnOfDrivers } from "./caveats.js";
import type { Clash, LaterSide } from "./clashes.js";
import { clashesWithBase, laterSide } from "./clashes.js";
import type { GitInquiry, Pairing } from "./inquiry.js";
import { inDoubt, markUncommitted, toConfirm } from "./inquiry.js";
import type { Inspection } from "./inspection.js";
import type { BasePair, MergedPair, Screen, WorkPair } from "./pairs.js";
import { needsMerge, PairJudge } from "./pairs.js";
import { explainStacks } from "./stacks.js";
import { inStretches } from "./stretches.js";

/** A request that is given up stops after this many refs. */
const REFS_AT_ONCE = 250;
/** Pairs are taken between two groups of this size at a time, so that memory does not grow with their number. */
const GROUP = 100;
/** The time limit of the logical rules applies to each stretch of this much work. */
const REFS_IN_A_STRETCH = { calm: 8, busy: 1 };
const PAIRS_IN_A_STRETCH = { calm: 100, busy: 3 };
/** Checks can go first between two batches of this many pairs to merge. The few take one git process, and so one core. */
const MERGED_IN_A_STRETCH = { calm: 400, busy: 6 };

/** Only the pairings with something to say. */
export interface AllPairings {
  withBase: Pairing[];
  /** Sorted, with `first.name < second.name`. */
  pairs: Pairing[];
  /** The search stopped at the limit. */
  truncated: boolean;
}

/** Work that has not landed, ready to be either side of a pair. */
interface Entry extends BasePair {
  later: LaterSide;
  place: number;
  /** Its `CONTACT` with each entry that lands before it, by place. */
  contact: Uint8Array;
}

/** Which comparisons are wanted. All are by default. */
export interface Wanted {
  limit?: number;
  withBase?(work: Work): boolean;
  pair?(a: Work, b: Work): boolean;
}

/** Compares all work with the base, and every pair in both landing orders. */
export async function compareAll(inquiry: GitInquiry, works: Work[], wanted: Wanted = {}): Promise<AllPairings> {
  const all = await compareAsGiven(inquiry, works, wanted);
  const pairings = [...all.withBase, ...all.pairs];
  await explainStacks(inquiry.git, pairings);
  const doubtful = inquiry.git.base.head ? [] : inDoubt(pairings);
  if (doubtful.length === 0) return all;
  const sides = new Set(
    doubtful.flatMap(({ first, second }) => (first === inquiry.git.base ? [second] : [first, second])),
  );
  const onCommits = await compareAsGiven(
    toConfirm(inquiry, doubtful),
    [...sides].map(committedPart),
    onlyThese(inquiry.git.base, doubtful),
  );
  markUncommitted(doubtful, [...onCommits.withBase, ...onCommits.pairs]);
  return all;
}

/** Wants these pairs, in either order, and no other. */
export function onlyThese(base: Work, pairs: Pick<Pairing, "first" | "second">[]): Wanted {
  const rivals = new Map<string, string[]>();
  for (const { first, second } of pairs) append(rivals, second.name, first.name);
  const has = (a: Work, b: Work) => rivals.get(a.name)?.includes(b.name) ?? false;
  return { withBase: (work) => has(work, base), pair: (a, b) => has(a, b) || has(b, a) };
}

async function compareAsGiven(inquiry: GitInquiry, works: Work[], wanted: Wanted): Promise<AllPairings> {
  const { limit = LIMITS.matrixPairs, withBase: isWantedAlone = () => true, pair: isWanted = () => true } = wanted;
  const readsNames = inquiry.inspection.logical !== "off";
  const entries = await enter(inquiry, works.toSorted(byName));
  const judge = new PairJudge(inquiry);
  const alone = entries.filter(({ work }) => isWantedAlone(work));
  if (readsNames) await inStretches(inquiry, alone, REFS_IN_A_STRETCH, (stretch) => judge.analyse(stretch, []));
  const withBase = alone.map((entry) => judge.withBase(entry));

  const pairs: Pairing[] = [];
  const failures: Pairing[] = [];
  for (const group of pairsAmong(entries, await judge.screen(entries, REFS_IN_A_STRETCH), isWanted)) {
    if (pairs.length > limit) break;
    await pace();
    const merged: MergedPair[] = [];
    await inStretches(inquiry, group, MERGED_IN_A_STRETCH, async (stretch) =>
      merged.push(...(await judge.merge(stretch))),
    );
    if (readsNames) await inStretches(inquiry, merged, PAIRS_IN_A_STRETCH, (stretch) => judge.analyse([], stretch));
    for (const pairing of merged.map((pair) => judge.between(pair))) {
      if (pairing.error) failures.push(pairing);
      else if (hasNews(pairing)) pairs.push(pairing);
    }
  }
  judge.finish();
  for (const entry of entries) {
    const { work, contact } = entry;
    const near = () => entries.filter((other) => contact[other.place] && other.work.commit.sha !== work.commit.sha);
    await warnOfDrivers(inquiry, entry, () => near().map(({ landing }) => landing));
  }

  const lost = leaveOutFailing(inquiry.inspection, failures);
  return {
    withBase: withBase.filter((pairing) => hasNews(pairing) && !lost.has(pairing.second)),
    pairs: pairs
      .filter(({ first, second }) => !lost.has(first) && !lost.has(second))
      .sort((a, b) => byName(a.first, b.first) || byName(a.second, b.second))
      .slice(0, limit),
    truncated: pairs.length > limit,
  };
}

async function enter({ git, inspection, signal }: GitInquiry, works: Work[]): Promise<Entry[]> {
  const { engine } = git.view;
  const entered: { work: Work; landing: Landing; reach: Reach; clashes: Clash[] }[] = [];
  for (const slice of slices(works, REFS_AT_ONCE)) {
    signal?.throwIfAborted();
    const pending = zip(slice, await pendingLandings(git, slice)).flatMap(([work, landing]) => {
      if (failed(landing)) inspection.leaveOut(work, landing);
      return landing && !failed(landing) && landing.changes.length + landing.merge.conflicts.length > 0
        ? [{ work, landing }]
        : [];
    });
    const reaches = await engine.projector.reaches(pending.map(({ landing }) => landing));
    const limit = pLimit(2);
    const allClashes = await Promise.all(
      pending.map(({ landing }) =>
        landing.merge.conflicts.length === 0
          ? []
          : limit(() => clashesWithBase(engine, landing.merge)).catch(asDeconflictError),
      ),
    );
    for (const [entry, [reach, clashes]] of zip(pending, zip(reaches, allClashes))) {
      if (failed(reach)) inspection.leaveOut(entry.work, reach);
      else if (failed(clashes)) inspection.leaveOut(entry.work, clashes);
      else entered.push({ reach, clashes, ...entry });
    }
  }
  const contacts = await contactsOf(
    engine,
    entered.map(({ landing }) => landing),
    entered.map(({ reach }) => reach),
  );
  return entered.map(({ reach, ...entry }, place) => {
    return {
      place,
      contact: contacts[place] as Uint8Array,
      later: laterSide(entry.landing, reach, entry.clashes),
      ...entry,
    };
  });
}

/** The pairs that need a merge, or a look by the logical rules. */
function* pairsAmong(entries: Entry[], meet: Screen, isWanted: (a: Work, b: Work) => boolean): Generator<WorkPair[]> {
  const pairOf = (a: Entry, b: Entry): WorkPair | undefined => {
    if (a.place >= b.place || !isWanted(a.work, b.work)) return undefined;
    const meets = meet(a.place, b.place);
    const isApart = !needsMerge(a.contact[b.place], meets) && !needsMerge(b.contact[a.place], meets);
    if ((!meets && isApart) || !canBeRivals(a.work, b.work)) return undefined;
    const orderOf = ({ landing, place }: Entry, { later, contact }: Entry) =>
      needsMerge(contact[place], meets) ? { landing, candidate: later, bulk: true } : undefined;
    const orders = [orderOf(a, b), orderOf(b, a)];
    return { first: a.work, second: b.work, landings: [a.landing, b.landing], orders, meets };
  };
  const groups = slices(entries, GROUP);
  for (const [index, firsts] of groups.entries()) {
    for (const seconds of groups.slice(index)) {
      const pairs: WorkPair[] = [];
      for (const a of firsts)
        for (const b of seconds) {
          const pair = pairOf(a, b);
          if (pair) pairs.push(pair);
        }
      yield pairs;
    }
  }
}

function canBeRivals(a: Work, b: Work): boolean {
  return a.commit.sha !== b.commit.sha && !isSameWork(a, b) && (a.taskId === undefined || a.taskId !== b.taskId);
}

/** Of a pair that failed, the fault lies with the side that failed more often, and in a tie with both. */
function leaveOutFailing(inspection: Inspection, failures: Pairing[]): Set<Work> {
  const bySide = groupBy(
    failures.flatMap(({ first, second }) => [first, second]),
    (work) => work,
  );
  const countOf = (work: Work) => bySide.get(work)?.length ?? 0;
  const lost = new Set<Work>();
  for (const { first, second, error } of failures) {
    const most = Math.max(countOf(first), countOf(second));
    for (const work of [first, second].filter((side) => countOf(side) === most)) {
      lost.add(work);
      inspection.leaveOut(work, error as DeconflictError);
    }
  }
  return lost;
}

function hasNews({ clashes, findings }: Pairing): boolean {
  return clashes.length + findings.length > 0;
}

function byName(a: Work, b: Work): number {
  return compareText(a.name, b.name);
}
