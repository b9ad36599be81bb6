import { setImmediate as nextTurn } from "node:timers/promises";
import { slices, zip } from "../../base/collections.js";
import { Contacts } from "../../git/contacts.js";
import { driverWarnings, submoduleWarnings } from "../../judge/caveats.js";
import type { Clash } from "../../judge/clashes.js";
import { Crowd, type Order } from "../../judge/crowd.js";
import { mergeConflict } from "../../judge/merge-conflict.js";
import type { Party } from "../../judge/party.js";
import { type DeconflictError, failed } from "../../model/errors.js";
import type { Finding } from "../../model/finding.js";
import { LIMITS } from "../../model/limits.js";
import { sameWork } from "../worktree-party.js";
import { FleetLogic } from "./pairs-logic.js";
import type { Couple, Member, Pairs, Trouble } from "./pairs-model.js";
import type { Roster } from "./roster.js";

/** Pairs are taken between two groups of this size at a time, so that memory does not grow with their number. */
const GROUP = 100;

interface Failure {
  couple: Couple;
  error: DeconflictError;
}

/** Every party against the base, and every pair in both landing orders. Only those with something to say are listed. */
export async function comparePairs(roster: Roster, limit: number = LIMITS.matrixPairs): Promise<Pairs> {
  const members = await enrol(roster);
  const logic = roster.logical === "off" ? undefined : new FleetLogic(roster);
  const brokenByBase = await logic?.withBase(members);
  const withBase = members.map((member) => againstBase(roster, member, brokenByBase?.get(member) ?? []));

  const pairs: Pairs["pairs"] = [];
  const failures: Failure[] = [];
  const submodules: Clash[] = members.flatMap(({ entrant }) => entrant.candidate.withBase);
  for (const couples of couplesOf(members, { all: logic !== undefined })) {
    if (pairs.length > limit) break;
    await nextTurn();
    const failing = await mergeBothWays(roster, couples);
    const spoilt = new Set(failing.map(({ couple }) => couple));
    const merged = couples.filter((couple) => !spoilt.has(couple));
    await logic?.between(merged);
    failures.push(...failing);
    for (const couple of merged.filter(({ aFirst, bFirst, logical }) => aFirst || bFirst || logical)) {
      const { clashes, ...pair } = entryOf(roster, couple);
      submodules.push(...clashes.filter(({ file }) => file.submodule));
      if (isTrouble(pair)) pairs.push(pair);
    }
  }
  logic?.warnOfGaps();
  roster.inspection.warnings.push(...submoduleWarnings(submodules));
  await warnOfDrivers(roster, members);

  const lost = giveUpOn(roster, failures);
  return {
    withBase: withBase.filter((entry) => isTrouble(entry) && !lost.has(entry.party)),
    pairs: pairs
      .filter(({ a, b }) => !lost.has(a) && !lost.has(b))
      .sort((one, two) => byName(one.a, two.a) || byName(one.b, two.b))
      .slice(0, limit),
    truncated: pairs.length > limit,
  };
}

/** The parties that have not landed, by name. */
async function enrol({ view, base, parties, signal, giveUp }: Roster): Promise<Member[]> {
  const sorted = parties.toSorted(byName);
  const entered = zip(sorted, await Crowd.of(view.engine).enter(base, sorted, signal)).flatMap(([party, entrant]) => {
    if (failed(entrant)) giveUp(party.name, entrant);
    return entrant && !failed(entrant) ? [{ party, entrant }] : [];
  });
  const contacts = new Contacts(entered.map(({ entrant }) => entrant.landing));
  return entered.map((entry, place) => ({ ...entry, place, contact: contacts.of(entry.entrant.exposure) }));
}

/** Without `all`, only the couples that need a merge. */
function* couplesOf(members: Member[], { all }: { all: boolean }): Generator<Couple[]> {
  const groups = slices(members, GROUP);
  for (const [index, firsts] of groups.entries()) {
    for (const seconds of groups.slice(index)) {
      yield firsts.flatMap((a) =>
        seconds
          .filter((b) => a.place < b.place && (all || a.contact[b.place] || b.contact[a.place]))
          .filter((b) => !cannotBeRivals(a.party, b.party))
          .map((b) => ({ a, b })),
      );
    }
  }
}

function cannotBeRivals(a: Party, b: Party): boolean {
  return a.commit.sha === b.commit.sha || sameWork(a, b) || (a.taskId !== undefined && a.taskId === b.taskId);
}

/** Sets the outcomes of each couple. */
async function mergeBothWays({ view, signal }: Roster, couples: Couple[]): Promise<Failure[]> {
  const wanted: { couple: Couple; slot: "aFirst" | "bFirst"; order: Order }[] = [];
  for (const couple of couples) {
    const { a, b } = couple;
    if (b.contact[a.place]) wanted.push({ couple, slot: "aFirst", order: [a.entrant, b.entrant] });
    if (a.contact[b.place]) wanted.push({ couple, slot: "bFirst", order: [b.entrant, a.entrant] });
  }
  const outcomes = await Crowd.of(view.engine).meet(
    wanted.map(({ order }) => order),
    signal,
  );
  return zip(wanted, outcomes).flatMap(([{ couple, slot }, outcome]) => {
    if (failed(outcome)) return [{ couple, error: outcome }];
    couple[slot] = outcome;
    return [];
  });
}

function againstBase(
  { repo, base }: Roster,
  { party, entrant }: Member,
  logical: Finding[],
): Pairs["withBase"][number] {
  const clashes = entrant.candidate.withBase;
  const textual = clashes.length > 0 ? [mergeConflict(base, party, clashes, true)] : [];
  return { party, conflicted: clashes.map(pathOf), findings: repo.weigh([...textual, ...logical]) };
}

/** One `merge_conflict` for both orders. It is told in the order that is certain to clash, with the other's further files. */
function entryOf({ repo }: Roster, { a, b, aFirst, bFirst, logical = [] }: Couple) {
  const forward = { first: a.party, later: b.party, clashes: aFirst?.clashes ?? [] };
  const backward = { first: b.party, later: a.party, clashes: bFirst?.clashes ?? [] };
  const [told, other] =
    weightOf(backward.clashes) > weightOf(forward.clashes) ? [backward, forward] : [forward, backward];
  const known = new Set(told.clashes.map(pathOf));
  const further = other.clashes.filter((clash) => !known.has(pathOf(clash))).map(mirrored);
  const clashes = [...told.clashes, ...further].sort((one, two) => (pathOf(one) < pathOf(two) ? -1 : 1));
  const textual = clashes.length > 0 ? [mergeConflict(told.first, told.later, clashes, false)] : [];
  const findings = repo.weigh([...textual, ...logical]);
  return { a: a.party, b: b.party, conflicted: clashes.map(pathOf), findings, clashes };
}

function weightOf(clashes: Clash[]): number {
  return clashes.some(({ stale }) => !stale) ? 2 : Math.min(clashes.length, 1);
}

/** A clash as the other landing order would name its sides. */
function mirrored({ file, text, stale }: Clash): Clash {
  return {
    file: { ...file, ours: file.theirs, theirs: file.ours },
    text: { regions: text.regions.map((region) => ({ ...region, ours: region.theirs, theirs: region.ours })) },
    stale,
  };
}

async function warnOfDrivers({ view, base, inspection, signal }: Roster, members: Member[]): Promise<void> {
  const { engine } = view;
  if (!(await engine.attributes.of(base.commit.tree)).namesCustomDriver) return;
  for (const { party, contact } of members) {
    signal.throwIfAborted();
    const near = members.filter(({ place }) => contact[place]).map(({ entrant }) => entrant.landing);
    const others = near.filter(({ work }) => work.sha !== party.commit.sha);
    inspection.warnings.push(...(await driverWarnings(engine, base.commit, party.commit, others)));
  }
}

/** Of a pair that failed, the fault lies with the side that failed more often, and in a tie with both. */
function giveUpOn({ giveUp }: Roster, failures: Failure[]): Set<Party> {
  const counts = new Map<Member, number>();
  const countOf = (member: Member) => counts.get(member) ?? 0;
  for (const { couple } of failures) for (const side of [couple.a, couple.b]) counts.set(side, countOf(side) + 1);
  const lost = new Set<Party>();
  for (const { couple, error } of failures) {
    const most = Math.max(countOf(couple.a), countOf(couple.b));
    for (const { party } of [couple.a, couple.b].filter((side) => countOf(side) === most)) {
      lost.add(party);
      giveUp(party.name, error);
    }
  }
  return lost;
}

function isTrouble({ conflicted, findings }: Trouble): boolean {
  return conflicted.length > 0 || findings.length > 0;
}

function pathOf({ file }: Clash): string {
  return file.path;
}

function byName({ name: a }: Party, { name: b }: Party): number {
  return a < b ? -1 : Number(a > b);
}
