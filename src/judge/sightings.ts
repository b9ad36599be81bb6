import type { Sighting, Subject } from "../model/conflict.js";
import { LIMITS } from "../model/limits.js";
import { landedAmong } from "../work/landing.js";
import type { BaseView } from "../work/survey.js";
import type { Work } from "../work/work.js";
import { committedPart, isWorktree, sideOf } from "../work/work.js";
import type { Comparison } from "./compare.js";
import type { Wanted } from "./compare-all.js";
import { compareAll } from "./compare-all.js";
import { withRefs } from "./findings/actions.js";
import type { GitInquiry, RepoContext } from "./inquiry.js";
import { Inspection } from "./inspection.js";

/** The findings of a check that can be followed up: those between named refs, neither of which has landed. */
export async function sightingsOf(git: BaseView, { withBase, withOthers }: Comparison): Promise<Sighting[]> {
  const { base } = git;
  const candidate = withBase.second;
  const canBeFollowed = (work: Work) => work.label !== undefined && !isWorktree(work);
  if (isWorktree(base) || !canBeFollowed(candidate)) return [];
  const named = [withBase, ...withOthers].filter(({ first, findings }) => findings.length > 0 && canBeFollowed(first));
  if (named.length === 0) return [];
  const landed = await landedAmong(git, [
    candidate,
    ...named.map(({ first }) => first).filter((work) => work !== base),
  ]);
  if (landed.has(candidate)) return [];
  const sideAt = (work: Work) => sideOf(committedPart(work), work.label ?? work.commit.sha);
  return named
    .filter(({ first }) => !landed.has(first))
    .flatMap(({ first, findings }) => {
      const subject: Subject = { base: sideAt(base), sides: [sideAt(first), sideAt(candidate)] };
      const refs = subject.sides.map(({ ref }) => ref);
      return findings
        .filter(({ uncommitted }) => !uncommitted)
        .map((finding) => ({ finding: withRefs(finding, [first, candidate], refs), subject }));
    });
}

/** What stands between pieces of work in flight, as their worktrees are now, and between each and the base. */
export async function sightWatched(inquiry: GitInquiry, works: Work[], wanted: Wanted): Promise<Sighting[]> {
  const { git, inspection } = inquiry;
  // A conflict knows work by its plain name, however a task spelt it.
  const plain = works.map((work) => ({ ...work, name: work.label ?? work.name }));
  inspection.admit(plain);
  const { withBase, pairs, truncated } = await compareAll(inquiry, plain, wanted);
  if (truncated) inspection.warn("pairs_truncated", `more than ${LIMITS.matrixPairs} pairs have findings`);
  return [...withBase, ...pairs].flatMap(({ first, second, findings }) => {
    const subject: Subject = { base: sideOf(git.base), sides: [sideOf(first), sideOf(second)] };
    return findings.map((finding) => ({ finding: { ...finding, refs: subject.sides.map(({ ref }) => ref) }, subject }));
  });
}

/** Watching runs the logical rules unless the operator has turned them off. */
export function watchInspection({ repo }: RepoContext): Inspection {
  return new Inspection(repo.settings.logical === "off" ? "off" : "warn");
}
