import { zip } from "../base/collections.js";
import type { Landing } from "../git/index.js";
import { contactsOf } from "../git/index.js";
import type { Attempt, DeconflictError } from "../model/errors.js";
import { failed, orThrow } from "../model/errors.js";
import { pendingLandings } from "../work/landing.js";
import type { AnyWork, Work } from "../work/work.js";
import { commitsOf, committedPart, hasCommit } from "../work/work.js";
import { warnIfStale, warnOfDrivers } from "./caveats.js";
import { clashesWithBase, laterSide } from "./clashes.js";
import type { GitInquiry, Pairing } from "./inquiry.js";
import { inDoubt, markUncommitted, toConfirm } from "./inquiry.js";
import { needsMerge, PairJudge, type WorkPair } from "./pairs.js";
import { explainStacks } from "./stacks.js";

export interface Comparison {
  withBase: Pairing;
  /** For each of the others that has a commit, in the order given. */
  withOthers: Pairing[];
}

/** Sets the parser threads to work on a candidate's files. A failure shows again in the analysis itself. */
export async function readAhead({ git, repo, inspection, analysers }: GitInquiry, candidate: Work): Promise<void> {
  if (inspection.logical === "off") return;
  await analysers.attempt(git.view.engine, repo.settings, (analyser) =>
    analyser.readAhead(git.base.commit, candidate.commit),
  );
}

/** Compares a candidate with the base, then with each of `others` landed first. Throws only when the base cannot be compared. */
export async function compare(inquiry: GitInquiry, candidate: Work, others: AnyWork[] = []): Promise<Comparison> {
  const { git, inspection } = inquiry;
  const { engine } = git.view;
  const tip = git.base.commit;
  const committed = others.filter(hasCommit);

  // One batch lands the candidate and the others, so that they share its git processes.
  const [landing] = await engine.projector.land(tip, [candidate.commit, ...commitsOf(committed)]);
  const own = orThrow(landing as Attempt<Landing>);
  const [clashes, landings, [reach]] = await Promise.all([
    clashesWithBase(engine, own.merge),
    pendingLandings(git, committed),
    engine.projector.reaches(committed.length > 0 ? [own] : []).then((reaches) => reaches.map(orThrow)),
  ]);

  const pending = zip(committed, landings).flatMap(([work, landing]) =>
    landing && !failed(landing) ? [{ work, landing }] : [],
  );
  const againstBase = { work: candidate, clashes, landing: own };
  const judge = new PairJudge(inquiry);
  const later = reach && laterSide(own, reach, clashes);
  const pairOf = (
    { work, landing }: (typeof pending)[number],
    contact: number | undefined,
    meets: boolean,
  ): WorkPair[] => {
    const order = later && needsMerge(contact, meets) ? { landing, candidate: later } : undefined;
    return order || meets ? [{ first: work, second: candidate, landings: [landing, own], orders: [order], meets }] : [];
  };
  const contacts = contactsOf(
    engine,
    pending.map(({ landing }) => landing),
    reach ? [reach] : [],
  );
  // git merges the pairs that may clash while the rules are still reading.
  const [[contact], clashing, meet] = await Promise.all([
    contacts,
    contacts.then(([contact]) => judge.merge(pending.flatMap((each, place) => pairOf(each, contact?.[place], false)))),
    judge.screen([againstBase, ...pending]),
    judge.analyse([againstBase], []),
  ]);
  const meeting = new Set(pending.flatMap(({ work }, place) => (meet(0, place + 1) ? [work] : [])));
  const rest = pending.flatMap((each, place) =>
    needsMerge(contact?.[place], false) ? [] : pairOf(each, contact?.[place], meeting.has(each.work)),
  );
  const merged = [
    ...clashing.map((pair) => ({ ...pair, meets: meeting.has(pair.first) })),
    ...(await judge.merge(rest)),
  ];
  await judge.analyse([], merged);

  const withBase = judge.withBase(againstBase);
  const pairings = new Map<AnyWork, Pairing>(merged.map((pair) => [pair.first, judge.between(pair)]));
  const withOthers = zip(committed, landings).map(([first, landing]): Pairing => {
    const nothing = { first, second: candidate, clashes: [], findings: [] };
    return pairings.get(first) ?? (failed(landing) ? { ...nothing, error: landing } : nothing);
  });
  const errors = new Map<AnyWork, DeconflictError | undefined>(withOthers.map(({ first, error }) => [first, error]));
  for (const other of others) {
    const error = other.error ?? errors.get(other);
    if (error) inspection.skip(other, error);
  }
  for (const { work, landing } of pending) warnIfStale(inquiry, work, landing);
  await warnOfDrivers(inquiry, againstBase, () => pending.map(({ landing }) => landing));
  judge.finish();
  await explainStacks(git, [withBase, ...withOthers]);
  const doubtful = git.base.head || inquiry.ignoresCommitment ? [] : inDoubt([withBase, ...withOthers]);
  if (doubtful.length > 0) {
    const rivals = doubtful.filter((pairing) => pairing !== withBase).map(({ first }) => committedPart(first));
    const onCommits = await compare(toConfirm(inquiry, doubtful), committedPart(candidate), rivals);
    markUncommitted(doubtful, [onCommits.withBase, ...onCommits.withOthers]);
  }
  return { withBase, withOthers };
}
