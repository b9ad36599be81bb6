import { zip } from "../base/collections.js";
import { examine } from "../judge/completions/examine.js";
import { wasRewritten } from "../judge/completions/shared.js";
import { Inspection } from "../judge/inspection.js";
import { sightWatched } from "../judge/sightings.js";
import type { Side, Sighting, Subject } from "../model/conflict.js";
import { isConflict } from "../model/finding.js";
import { isVerifierRule } from "../model/rules.js";
import { isAbandoned } from "../model/task.js";
import type { KeptConflict } from "../store/conflicts.js";
import type { Followed } from "../work/follow.js";
import { withLaterCommits } from "../work/follow.js";
import { hasCommit } from "../work/work.js";
import { unlessHidden } from "./hidden.js";
import { isAgainstBase } from "./identity.js";
import type { Ruling } from "./ledger.js";
import type { RulingContext, Rulings } from "./rematch.js";
import { inquiryInto, rematch } from "./rematch.js";
import { retry } from "./retrial.js";
import type { FollowedConflict } from "./sides.js";
import { IDLE } from "./sides.js";

type Ending = Extract<Ruling, { ended: string }>;

/** The ruling on each conflict about which something can be said. */
export async function ruleOn(context: RulingContext, conflicts: FollowedConflict[]): Promise<Rulings> {
  const { git, onError } = context;
  const alone: Rulings = new Map();
  const toCompare: FollowedConflict[] = [];
  const rulings: Rulings = new Map();
  for (const each of conflicts) {
    const ruling = await ruleAlone(context, each).catch(onError);
    if (ruling && isVerifierRule(each.conflict.rule) && !each.sides.some(({ work }) => work.gone)) {
      const retried = await retry(context, each).catch(onError);
      if (retried) rulings.set(each, retried);
    } else if (ruling === "compare") toCompare.push(each);
    else if (ruling) alone.set(each, ruling);
  }
  for (const [each, first] of [...alone, ...(git ? await rematch(context, git, toCompare) : [])]) {
    const ruling = "ended" in first ? await goOnWithBase(context, each, first).catch(onError) : first;
    if (ruling) rulings.set(each, ruling);
  }
  return rulings;
}

/** One side's lines may have landed with the clash unsettled, which the other side then has with the base. */
async function goOnWithBase(
  context: RulingContext,
  followed: FollowedConflict,
  ending: Ending,
): Promise<Ruling | undefined> {
  const { conflict, sides } = followed;
  const { git, way } = context;
  if (!git || !mayHaveLandedInPart(context, followed)) return ending;
  const waiting = sides
    .map(({ work }) => work)
    .filter(hasCommit)
    .filter(({ landed, gone }) => !landed && !gone);
  const inquiry = inquiryInto({ ...context, git }, [followed]);
  const isSame = ({ finding }: Sighting) =>
    isConflict(finding) &&
    finding.rule === conflict.rule &&
    finding.files.some((file) => conflict.files.includes(file));
  for (const work of waiting) {
    const withBase = way === "watch" ? await sightWatched(inquiry, [work], {}) : await examine(inquiry, work, []);
    const same = withBase.filter(isSame);
    const goesOn = same.find(({ finding }) => finding.symbol === conflict.symbol) ?? same[0];
    if (goesOn) return conflict.status !== "open" && conflict.blocking ? { holds: undefined } : { ...ending, goesOn };
  }
  if (!conflict.blocking || waiting.length === 0) return ending;
  return unlessHidden(inquiry, followed, { ended: `${ending.ended}, and the other side agrees with it` });
}

/** Whether the base may have taken in a side of a merge that was still ahead. Watched work can land and go on at once. */
function mayHaveLandedInPart({ git, way }: RulingContext, { conflict, sides }: FollowedConflict): boolean {
  const { rule, subject } = conflict;
  if (isVerifierRule(rule)) return false;
  if (way === "check" || rule === "concurrent_edit" || subject.inSequence || isAgainstBase(subject)) return false;
  if (way === "watch") return subject.base?.sha !== git?.base.commit.sha;
  return zip(subject.sides, sides).some(([before, { work }]) => work.landed && !before.landed);
}

/** `compare` where it takes a comparison of the two sides, which is shared with the other conflicts of one of them. */
async function ruleAlone(context: RulingContext, followed: FollowedConflict): Promise<Ruling | "compare" | undefined> {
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
  if (gone) return gone[1].gone === IDLE ? ended(conflict, gone[0], IDLE) : hasGone(context, conflict, gone[0]);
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
async function ruleOnCompletions(context: RulingContext, followed: FollowedConflict): Promise<Ruling | undefined> {
  const { git } = context;
  const { conflict, sides } = followed;
  const entries = zip(conflict.subject.sides, sides);
  const gone = entries.find(([, { completed }]) => completed.length === 0);
  if (gone) return hasGone(context, conflict, gone[0]);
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

function ended({ scanned }: KeptConflict, { task_id, ref }: Side, what: string): { ended: string } {
  return { ended: `${scanned && task_id ? `task ${task_id}` : ref} ${what}` };
}

function hasGone({ tasks }: RulingContext, conflict: KeptConflict, side: Side): Ruling {
  const task = tasks.get(side.task_id ?? "");
  if (!task || !isAbandoned(task)) return { ...ended(conflict, side, "is gone"), sideGone: true };
  return { ended: `task ${task.id} ${task.status === "failed" ? "has failed" : "was cancelled"}`, sideGone: true };
}
