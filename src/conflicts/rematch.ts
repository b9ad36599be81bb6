import { groupBy, uniqueBy } from "../base/collections.js";
import { compare } from "../judge/compare.js";
import { onlyThese } from "../judge/compare-all.js";
import type { ScanInquiry } from "../judge/completions/coordination.js";
import { examine } from "../judge/completions/examine.js";
import type { GitInquiry, RepoContext } from "../judge/inquiry.js";
import { Inspection } from "../judge/inspection.js";
import { sightingsOf, sightWatched } from "../judge/sightings.js";
import type { Sighting } from "../model/conflict.js";
import type { BaseView, Survey } from "../work/survey.js";
import type { Work } from "../work/work.js";
import { committedPart } from "../work/work.js";
import { unlessHidden } from "./hidden.js";
import type { ConflictLedger, Ruling } from "./ledger.js";
import type { FollowedConflict, WayOfLooking } from "./sides.js";

/** All that it takes to rule on conflicts that have one base, and one way of looking. */
export interface RulingContext extends RepoContext, Survey, Pick<ScanInquiry, "windowMs"> {
  way: WayOfLooking;
  ledger: ConflictLedger;
  /** Told why some conflicts got no ruling. */
  onError(error: unknown): undefined;
}

/** A conflict that is left out stays as it is. */
export type Rulings = Map<FollowedConflict, Ruling>;

type RulingInquiry = RulingContext & GitInquiry;

/** Compares the two sides of each conflict again, in the way that found it. */
export function rematch(context: RulingContext, git: BaseView, conflicts: FollowedConflict[]): Promise<Rulings> {
  const onGit = { ...context, git };
  if (context.way === "check") return fromOneSide(onGit, conflicts, 1);
  if (context.way === "scan") {
    // A scan looks from either side, so its conflict has ended only when it shows from neither.
    return withSecondLook(
      fromOneSide(onGit, conflicts, 1),
      ({ sides }) => sides[0].work !== git.base,
      (ended) => fromOneSide(onGit, ended, 0),
    );
  }
  // A clash between commits is not fixed until the fix is committed.
  return withSecondLook(
    asWatched(onGit, conflicts, (work) => work),
    ({ conflict, sides }) => conflict.status === "open" && !conflict.uncommitted && sides.some(({ work }) => work.head),
    (ended) => asWatched(onGit, ended, committedPart),
  );
}

/** An inquiry that looks only as far as these conflicts need. */
export function inquiryInto<Context>(context: Context, conflicts: FollowedConflict[]) {
  const needsNames = conflicts.some(({ conflict }) => conflict.type === "logical");
  return { ...context, inspection: new Inspection(needsNames ? "block" : "off") };
}

/** Leaves the last word on the doubtful ones among the conflicts that ended to a second look. */
async function withSecondLook(
  first: Promise<Rulings>,
  isDoubtful: (conflict: FollowedConflict) => boolean,
  lookAgain: (conflicts: FollowedConflict[]) => Promise<Rulings>,
): Promise<Rulings> {
  const rulings = await first;
  const doubtful = [...rulings].flatMap(([each, ruling]) => ("ended" in ruling && isDoubtful(each) ? [each] : []));
  for (const each of doubtful) rulings.delete(each);
  return new Map([...rulings, ...(await lookAgain(doubtful))]);
}

/** Compares each pair in both landing orders. `part` chooses what of a piece of work counts. */
async function asWatched(
  context: RulingContext & { git: BaseView },
  conflicts: FollowedConflict[],
  part: (work: Work) => Work,
): Promise<Rulings> {
  if (conflicts.length === 0) return new Map();
  const { base } = context.git;
  const pairs = conflicts.map(({ sides }) => ({ first: sides[0].work as Work, second: sides[1].work as Work }));
  const works = pairs.flatMap(({ first, second }) => [first, second]).filter((work) => work !== base);
  const inquiry = inquiryInto(context, conflicts);
  try {
    const sightings = await sightWatched(
      inquiry,
      uniqueBy(works, ({ name }) => name).map(part),
      onlyThese(base, pairs),
    );
    return await rulingsFrom(inquiry, conflicts, sightings);
  } catch (error) {
    context.onError(error);
    return new Map();
  }
}

/** Takes the side at `index` as the candidate, and compares it with the other sides of all its conflicts at once. */
async function fromOneSide(
  context: RulingContext & { git: BaseView },
  conflicts: FollowedConflict[],
  index: 0 | 1,
): Promise<Rulings> {
  const { git, way } = context;
  const rulings: Rulings = new Map();
  for (const [candidate, group] of groupBy(conflicts, ({ sides }) => sides[index].work)) {
    const rivals = new Set(group.map(({ sides }) => sides[index === 0 ? 1 : 0].work));
    const others = [...rivals].filter((work) => work !== git.base);
    const inquiry = inquiryInto(context, group);
    try {
      const sightings =
        way === "scan"
          ? await examine(inquiry, candidate, others)
          : await sightingsOf(git, await compare(inquiry, candidate as Work, others));
      for (const [each, ruling] of await rulingsFrom(inquiry, group, sightings)) rulings.set(each, ruling);
      if (inquiry.inspection.failure) context.onError(inquiry.inspection.failure.error);
    } catch (error) {
      context.onError(error);
    }
  }
  return rulings;
}

async function rulingsFrom(inquiry: RulingInquiry, conflicts: FollowedConflict[], seen: Sighting[]): Promise<Rulings> {
  const present = inquiry.ledger.ids.byAnyId(inquiry.repo.name, seen);
  const rulings: Rulings = new Map();
  for (const each of conflicts) {
    const holds = present.get(each.conflict.conflict_id);
    const ruling = holds ? { holds } : await unlessHidden(inquiry, each, { ended: "the two sides no longer conflict" });
    if (ruling) rulings.set(each, ruling);
  }
  return rulings;
}
