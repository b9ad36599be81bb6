import { groupBy, uniqueBy, zip } from "../base/collections.js";
import { compare } from "../judge/compare.js";
import { onlyThese } from "../judge/compare-all.js";
import type { ScanInquiry } from "../judge/completions/coordination.js";
import { examine } from "../judge/completions/examine.js";
import { wasRewritten } from "../judge/completions/shared.js";
import type { GitInquiry, Inquiry, RepoContext } from "../judge/inquiry.js";
import { Inspection } from "../judge/inspection.js";
import { sightingsOf, sightWatched } from "../judge/sightings.js";
import type { Side, Sighting, Subject } from "../model/conflict.js";
import type { DeconflictError } from "../model/errors.js";
import { asDeconflictError } from "../model/errors.js";
import { isConflict } from "../model/finding.js";
import type { KeptConflict } from "../store/conflicts.js";
import type { Followed } from "../work/follow.js";
import { withLaterCommits } from "../work/follow.js";
import type { Survey } from "../work/survey.js";
import type { AnyWork, Work } from "../work/work.js";
import { committedPart, hasCommit } from "../work/work.js";
import { unlessHidden } from "./hidden.js";
import { isAgainstBase } from "./identity.js";
import type { ConflictLedger, Ruling } from "./ledger.js";
import type { FollowedConflict, WayOfLooking } from "./sides.js";
import { IDLE } from "./sides.js";

type Context = RepoContext & Survey & Pick<ScanInquiry, "windowMs"> & { way: WayOfLooking; ledger: ConflictLedger };
type OnError = (error: DeconflictError) => void;

/** The ruling on each conflict about which something can be said. They have one base, and one way of looking. */
export async function ruleOn(
  context: Context,
  conflicts: FollowedConflict[],
  onError: OnError,
): Promise<Map<FollowedConflict, Ruling>> {
  const rulings = new Map<FollowedConflict, Ruling>();
  const toCompare: FollowedConflict[] = [];
  for (const each of conflicts) {
    const ruling = await ruleAlone(context, each).catch((error) => onError(asDeconflictError(error)));
    if (ruling === "compare") toCompare.push(each);
    else if (ruling) rulings.set(each, ruling);
  }

  const compared =
    context.way === "watch"
      ? compareWatched(context, toCompare, onError)
      : compareSides(context, toCompare, 1, onError);
  for (const [each, ruling] of await compared) rulings.set(each, ruling);
  const hasEnded = (each: FollowedConflict) => "ended" in (rulings.get(each) ?? {});
  // A scan looks from either side, so its conflict has ended only when it shows from neither.
  const oneWay = toCompare.filter(
    (each) => context.way === "scan" && hasEnded(each) && each.sides[0].work !== context.git?.base,
  );
  for (const each of oneWay) rulings.delete(each);
  for (const [each, ruling] of await compareSides(context, oneWay, 0, onError)) rulings.set(each, ruling);

  for (const each of conflicts.filter(hasEnded)) {
    const ruling = await goOnWithBase(context, each, rulings.get(each) as Ending).catch((error) =>
      onError(asDeconflictError(error)),
    );
    if (ruling) rulings.set(each, ruling);
    else rulings.delete(each);
  }
  return rulings;
}

type Ending = Extract<Ruling, { ended: string }>;

/** One side's lines may have landed with the clash unsettled, which the other side then has with the base. */
async function goOnWithBase(context: Context, followed: FollowedConflict, ending: Ending): Promise<Ruling | undefined> {
  const { conflict, sides } = followed;
  const { git, way } = context;
  const { subject } = conflict;
  const works = sides.map(({ work }) => work);
  const hasLanded = zip(subject.sides, works).some(([side, work]) => work.landed && !side.landed);
  const isMerge = conflict.rule !== "concurrent_edit" && !subject.inSequence && !isAgainstBase(subject);
  const mayGoOn = way === "watch" ? subject.base?.sha !== git?.base.commit.sha : way === "scan" && hasLanded;
  if (!git || !isMerge || !mayGoOn) return ending;
  const waiting = works.filter(hasCommit).filter(({ landed, gone }) => !landed && !gone);
  const inquiry = { ...context, git, inspection: new Inspection(conflict.type === "logical" ? "block" : "off") };
  const isSame = ({ finding }: Sighting) =>
    isConflict(finding) &&
    finding.rule === conflict.rule &&
    finding.files.some((file) => conflict.files.includes(file));
  for (const work of waiting) {
    const sightings = (await (way === "watch" ? sightWatched(inquiry, [work], {}) : examine(inquiry, work, []))).filter(
      isSame,
    );
    const goesOn = sightings.find(({ finding }) => finding.symbol === conflict.symbol) ?? sightings[0];
    if (goesOn && conflict.status !== "open" && conflict.blocking) return { holds: undefined };
    if (goesOn) return { ...ending, goesOn };
  }
  if (!conflict.blocking || waiting.length === 0) return ending;
  return unlessHidden(inquiry, followed, { ended: `${ending.ended}, and the other side agrees with it` });
}

/** Compares the sides as the service watches them. A clash between commits is not fixed until the fix is committed. */
async function compareWatched(
  context: Context,
  conflicts: FollowedConflict[],
  onError: OnError,
  onCommits = false,
): Promise<[FollowedConflict, Ruling][]> {
  const { git } = context;
  if (!git || conflicts.length === 0) return [];
  const pairs = conflicts.map(({ sides: [first, second] }) => ({
    first: first.work as Work,
    second: second.work as Work,
  }));
  const works = uniqueBy(
    pairs.flatMap(({ first, second }) => (first === git.base ? [second] : [first, second])),
    ({ name }) => name,
  );
  const inquiry = {
    ...context,
    git,
    inspection: new Inspection(conflicts.some(({ conflict }) => conflict.type === "logical") ? "block" : "off"),
  };
  try {
    const sightings = await sightWatched(
      inquiry,
      onCommits ? works.map(committedPart) : works,
      onlyThese(git.base, pairs),
    );
    const rulings = await rulingsFrom(inquiry, conflicts, sightings);
    const isFixedInFilesOnly = ([{ conflict, sides }, ruling]: [FollowedConflict, Ruling]) =>
      !onCommits &&
      "ended" in ruling &&
      !conflict.uncommitted &&
      conflict.status === "open" &&
      sides.some(({ work }) => work.head);
    const doubtful = rulings.filter(isFixedInFilesOnly).map(([each]) => each);
    return [
      ...rulings.filter((entry) => !isFixedInFilesOnly(entry)),
      ...(await compareWatched(context, doubtful, onError, true)),
    ];
  } catch (error) {
    onError(asDeconflictError(error));
    return [];
  }
}

async function rulingsFrom(
  inquiry: Context & Inquiry,
  conflicts: FollowedConflict[],
  sightings: Sighting[],
): Promise<[FollowedConflict, Ruling][]> {
  const present = inquiry.ledger.ids.byAnyId(inquiry.repo.name, sightings);
  const rulings: [FollowedConflict, Ruling][] = [];
  for (const each of conflicts) {
    const holds = present.get(each.conflict.conflict_id);
    const ruling = holds ? { holds } : await unlessHidden(inquiry, each, { ended: "the two sides no longer conflict" });
    if (ruling) rulings.push([each, ruling]);
  }
  return rulings;
}

/** `compare` where it takes a comparison of the two sides, which is shared with the other conflicts of one of them. */
async function ruleAlone(context: Context, followed: FollowedConflict): Promise<Ruling | "compare" | undefined> {
  const { conflict, sides } = followed;
  const stored = conflict.subject.sides;
  const works = sides.map(({ work }) => work);
  for (const { error } of works) if (error) throw error;
  // A signal whose commit cannot be read says nothing about a clash that was seen in commits.
  const isUnreadable = ({ completed }: Followed, index: number) =>
    stored[index]?.sha && completed.length > 0 && !completed.at(-1)?.commit;
  if (conflict.scanned && sides.some(isUnreadable)) return undefined;
  if (!context.git || conflict.rule === "concurrent_edit" || conflict.subject.inSequence) {
    return conflict.scanned ? ruleOnCompletions(context, followed) : undefined;
  }

  const gone = zip(stored, works).find(([, work]) => work.gone);
  if (gone) return gone[1].gone === IDLE ? ended(conflict, gone[0], IDLE) : hasGone(conflict, gone[0]);
  const landed = zip(stored, works).find(([side, work]) => work.landed && !side.landed)?.[0];
  if (!landed) return "compare";
  const waiting = works.findLast((work) => !work.landed && work !== context.git?.base);
  if (conflict.blocking && !waiting && conflict.type === "logical") {
    // git took both sides without a word, so the base now has the break, until the lines at fault change there.
    const subject: Subject = {
      sides: [
        { ...stored[0], landed: true },
        { ...stored[1], landed: true },
      ],
    };
    if (!(await wasRewritten(context.git, { finding: context.ledger.get(conflict.conflict_id), subject })))
      return { holds: undefined };
  }
  return ended(conflict, landed, "has landed");
}

/** A clash between what two tasks completed, where no merge is ahead. */
async function ruleOnCompletions(context: Context, followed: FollowedConflict): Promise<Ruling | undefined> {
  const { git } = context;
  const { conflict, sides } = followed;
  const entries = zip(conflict.subject.sides, sides);
  const gone = entries.find(([, { completed }]) => completed.length === 0);
  if (gone) return hasGone(conflict, gone[0]);
  const landed = entries.find(([side, { completed }]) => completed.at(-1)?.landed && !side.landed);
  if (landed && !conflict.blocking) return ended(conflict, landed[0], "has landed");
  // The two were concurrent once. A later signal from either does not mend that by being later.
  const inquiry = { ...context, windowMs: Number.POSITIVE_INFINITY, inspection: new Inspection("block") };
  // A completion that was replaced still counts where its commit is a part of the branch.
  const earlier = sides[0].replaced.filter(({ commit }) => commit?.sha === conflict.subject.sides[0].sha);
  for (const finished of sides[1].completed.toReversed()) {
    // Any commit since can mend a logical break, in any file, so the branch is judged as it stands.
    const work = git && conflict.rule !== "concurrent_edit" ? await withLaterCommits(git, finished) : finished;
    for (const others of earlier.length > 0 ? [sides[0].completed, earlier] : [sides[0].completed]) {
      const holds = context.ledger.ids
        .byAnyId(context.repo.name, await examine(inquiry, work, others))
        .get(conflict.conflict_id);
      if (holds && !(git && work === finished && (await wasRewritten(git, holds)))) return { holds };
    }
  }
  return unlessHidden(inquiry, followed, { ended: "the two sides no longer clash" });
}

/** Takes the side at `index` as the candidate, and compares it with the other sides of all its conflicts at once. */
async function compareSides(
  context: Context,
  conflicts: FollowedConflict[],
  index: 0 | 1,
  onError: OnError,
): Promise<[FollowedConflict, Ruling][]> {
  const rulings: [FollowedConflict, Ruling][] = [];
  for (const [candidate, group] of groupBy(conflicts, ({ sides }) => sides[index].work)) {
    const others = [...new Set(group.map(({ sides }) => sides[index === 0 ? 1 : 0].work))].filter(
      (work) => work !== context.git?.base,
    );
    const needsNames = group.some(({ conflict }) => conflict.type === "logical");
    const inquiry = { ...context, inspection: new Inspection(needsNames ? "block" : "off") };
    try {
      const sightings = await (context.way === "scan"
        ? examine(inquiry, candidate, others)
        : check(inquiry as GitInquiry, candidate as Work, others));
      rulings.push(...(await rulingsFrom(inquiry, group, sightings)));
      if (inquiry.inspection.failure) onError(inquiry.inspection.failure.error);
    } catch (error) {
      onError(asDeconflictError(error));
    }
  }
  return rulings;
}

async function check(inquiry: GitInquiry, candidate: Work, others: AnyWork[]): Promise<Sighting[]> {
  return sightingsOf(inquiry.git, await compare(inquiry, candidate, others));
}

function ended({ scanned }: KeptConflict, { task_id, ref }: Side, what: string): { ended: string } {
  return { ended: `${scanned && task_id ? `task ${task_id}` : ref} ${what}` };
}

function hasGone(conflict: KeptConflict, side: Side): Ruling {
  return { ...ended(conflict, side, "is gone"), sideGone: true };
}
