import type { Sighting, Subject } from "../model/conflict.js";
import { landedAmong } from "../work/landing.js";
import type { BaseView } from "../work/survey.js";
import type { Work } from "../work/work.js";
import { isWorktree, sideOf } from "../work/work.js";
import type { Comparison } from "./compare.js";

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
  const sideAt = (work: Work) => sideOf(work, work.label ?? work.commit.sha);
  return named
    .filter(({ first }) => !landed.has(first))
    .flatMap(({ first, findings }) => {
      const subject: Subject = { base: sideAt(base), sides: [sideAt(first), sideAt(candidate)] };
      const refs = subject.sides.map(({ ref }) => ref);
      return findings.map((finding) => ({ finding: { ...finding, refs }, subject }));
    });
}
