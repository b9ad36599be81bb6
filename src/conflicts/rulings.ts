import { groupBy, zip } from "../base/collections.js";
import { decodeBlob } from "../base/text.js";
import { canReadSettings } from "../code/detectors.js";
import { compare } from "../judge/compare.js";
import type { ScanInquiry } from "../judge/completions/coordination.js";
import { examine } from "../judge/completions/examine.js";
import { ENTANGLED, wasRewritten } from "../judge/completions/shared.js";
import type { GitInquiry, Inquiry, RepoContext } from "../judge/inquiry.js";
import { Inspection } from "../judge/inspection.js";
import { sightingsOf } from "../judge/sightings.js";
import type { Side, Sighting, Subject } from "../model/conflict.js";
import type { CoverageGap } from "../model/coverage.js";
import type { DeconflictError } from "../model/errors.js";
import { asDeconflictError } from "../model/errors.js";
import type { Finding } from "../model/finding.js";
import { LIMITS } from "../model/limits.js";
import type { KeptConflict } from "../store/conflicts.js";
import type { Followed } from "../work/follow.js";
import { tipOf, withLaterCommits } from "../work/follow.js";
import type { Survey } from "../work/survey.js";
import type { AnyWork, Work } from "../work/work.js";
import { conflictsAmong } from "./identity.js";
import type { Ruling } from "./ledger.js";

/** A stored conflict, and where its two sides stand now. */
export interface FollowedConflict {
  conflict: KeptConflict;
  sides: [Followed, Followed];
}

type Context = RepoContext & Survey & Pick<ScanInquiry, "windowMs"> & { findingOf(conflictId: string): Finding };
type OnError = (error: DeconflictError) => void;

/** The ruling on each conflict about which something can be said. They have one base, and are all scanned or all not. */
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

  const isOpen = (each: FollowedConflict) => !(rulings.get(each) && "holds" in (rulings.get(each) as Ruling));
  for (const [each, ruling] of await compareSides(context, toCompare, 1, onError)) rulings.set(each, ruling);
  // A scan looks from either side, so its conflict has ended only when it shows from neither.
  const oneWay = toCompare.filter(
    (each) => each.conflict.scanned && rulings.has(each) && isOpen(each) && each.sides[0].work !== context.git?.base,
  );
  for (const each of oneWay) rulings.delete(each);
  for (const [each, ruling] of await compareSides(context, oneWay, 0, onError)) rulings.set(each, ruling);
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
  if (gone) return hasGone(conflict, gone[0]);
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
    if (!(await wasRewritten(context.git, { finding: context.findingOf(conflict.conflict_id), subject })))
      return { holds: undefined };
  }
  if (!conflict.blocking || !waiting) return ended(conflict, landed, "has landed");
  // One side landed with the clash unsettled, which the other now has with the base.
  const inquiry = { ...context, inspection: new Inspection("block") };
  const isSame = ({ finding }: Sighting) =>
    finding.rule === conflict.rule && finding.files.some((file) => conflict.files.includes(file));
  if ((await examine(inquiry, waiting, [])).some(isSame)) return { holds: undefined };
  return unlessHidden(inquiry, followed, ended(conflict, landed, "has landed, and the other side agrees with it"));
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
      const holds = conflictsAmong(context.repo.name, await examine(inquiry, work, others)).get(conflict.conflict_id);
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
    const scanned = group.some(({ conflict }) => conflict.scanned);
    const needsNames = group.some(({ conflict }) => conflict.type === "logical");
    const inquiry = { ...context, inspection: new Inspection(needsNames ? "block" : "off") };
    try {
      const sightings = await (scanned
        ? examine(inquiry, candidate, others)
        : check(inquiry as GitInquiry, candidate as Work, others));
      const present = conflictsAmong(context.repo.name, sightings);
      for (const each of group) {
        const holds = present.get(each.conflict.conflict_id);
        const ruling = holds
          ? { holds }
          : await unlessHidden(inquiry, each, { ended: "the two sides no longer conflict" });
        if (ruling) rulings.push([each, ruling]);
      }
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

/** The gaps that say no more than the comparison that saw the conflict could, and so cannot hide it. */
const HARMLESS = [
  "unsupported_language",
  "custom_merge_driver",
  "submodule_not_judged",
  "merge_setting_ignored",
  "lines_not_compared",
  ENTANGLED,
];

/** A conflict that was not found has ended only if nothing that went unread could hold it. */
async function unlessHidden(
  { inspection, git }: Inquiry,
  { conflict, sides }: FollowedConflict,
  ruling: Ruling,
): Promise<Ruling | undefined> {
  const names = [
    "",
    git?.base.name,
    ...sides.flatMap(({ work, completed }) => [work, ...completed].map(({ name }) => name)),
  ];
  const gaps = inspection.gaps.filter(
    ({ level, ref, code }) =>
      names.includes(ref) && !HARMLESS.includes(code) && (level === "merge" || conflict.type === "logical"),
  );
  const isWhole = ({ files, code }: CoverageGap) => files.length === 0 || code === "too_many_files";
  const unread = gaps.flatMap(({ files }) => files);
  if (gaps.some(isWhole) || unread.some((path) => conflict.files.includes(path))) return undefined;
  if (!git || conflict.type !== "logical") return ruling;
  const entangled = inspection.gaps.flatMap(({ code, files }) => (code === ENTANGLED ? files : []));
  if (conflict.files.every((path) => entangled.includes(path))) return undefined;

  const tips = await Promise.all(conflict.subject.sides.map((side) => tipOf(git, side)));
  const commits = [...new Set([git.base.commit.sha, ...tips])];
  const anyVersion = async (paths: string[], maxBytes: number, test: (text: string, path: string) => boolean) => {
    const versions = commits.flatMap((sha) => paths.map((path) => ({ path, name: `${sha}:${path}` })));
    const blobs = await git.view.engine.objects.blobsOrSizes(
      versions.map(({ name }) => name),
      maxBytes,
    );
    return zip(versions, blobs).some(
      ([{ path }, blob]) => typeof blob === "number" || (blob && test(decodeBlob(blob) ?? "", path)),
    );
  };
  // The rules for settings pass over a file that they cannot read by key, as they do over a template.
  const settings = conflict.rule === "config_contradiction" ? conflict.files : [];
  if (await anyVersion(settings, LIMITS.analysedFileBytes, (text, path) => !canReadSettings(path, text)))
    return undefined;
  // The break may have moved into a file that went unread, but only if that file has the name at fault.
  const word = conflict.symbol.match(/[\p{L}\p{N}_$]+/gu)?.at(-1) ?? "";
  return (await anyVersion(unread, LIMITS.quotedFileBytes, (text) => text.includes(word))) ? undefined : ruling;
}

function ended({ scanned }: KeptConflict, { task_id, ref }: Side, what: string): { ended: string } {
  return { ended: `${scanned && task_id ? `task ${task_id}` : ref} ${what}` };
}

function hasGone(conflict: KeptConflict, side: Side): Ruling {
  return { ...ended(conflict, side, "is gone"), sideGone: true };
}
