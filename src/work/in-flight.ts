import { zip } from "../base/collections.js";
import type { View } from "../git/index.js";
import { ORIGIN } from "../git/index.js";
import type { Warning } from "../model/finding.js";
import { completedWork, whyDropped } from "./completions.js";
import type { Survey } from "./survey.js";
import { namedWork, resolveWork } from "./survey.js";
import type { AnyWork, Work } from "./work.js";
import { branchOf, isSameWork, taskOf, withTask } from "./work.js";

/** Says what work of one kind is expected to land. */
export type WorkSource = (survey: Survey, view: View) => Promise<AnyWork[]>;

export const branchesOfActiveTasks: WorkSource = async ({ tasks }, view) => {
  const named = tasks.active.filter(({ branch }) => branch);
  const works = await resolveWork(
    view,
    named.map(({ branch = "" }) => ({ name: branch, role: "in-flight" })),
  );
  return zip(named, works).map(([task, work]) => ({ ...withTask(work, task), hasClaim: true }));
};

const completionsNotLanded: WorkSource = async (survey, view) => {
  const { repo, completions } = survey;
  const records = completions
    .live(repo.name)
    .filter((record) => record.completion.place && !whyDropped(survey, record));
  if (records.length === 0) return [];
  const works = await completedWork({ ...survey, git: { view, base: await repo.base(view) } }, records);
  return works.filter(({ commit, landed, gone }) => commit && !landed && !gone);
};

const SOURCES = [branchesOfActiveTasks, completionsNotLanded];

/** The work that `names` stand for, or without them all that is known to be in flight. */
export async function workInFlight(
  survey: Survey,
  view: View,
  names?: string[],
): Promise<{ works: AnyWork[]; warnings: Warning[] }> {
  if (!names) return { works: (await Promise.all(SOURCES.map((source) => source(survey, view)))).flat(), warnings: [] };
  const { works, warnings } = await namedWork(view, names);
  return { works: works.map((work) => withTask(work, taskOf(work, survey.tasks))), warnings };
}

/** Leaves out the base, the candidate itself, and every second name for one ref. */
export function otherThan(works: AnyWork[], base: Work, candidate?: Work): AnyWork[] {
  const seen = new Set([candidate?.label, base.label].flatMap((label) => label ?? []));
  return works.filter((work) => {
    if (!work.commit) return true;
    const identity = work.label ?? work.commit.sha;
    const isRepeat = seen.has(identity) || (candidate && isCandidate(work, candidate));
    seen.add(identity);
    return !isRepeat;
  });
}

function isCandidate(work: AnyWork, candidate: Work): boolean {
  const sameCommit = work.commit?.sha === candidate.commit.sha && !(work.label && candidate.label);
  // A pattern can pick up the pushed copy of the candidate's own branch.
  const isPushedCopy = work.matched !== undefined && work.matched === `${ORIGIN}${branchOf(candidate)}`;
  return sameCommit || isPushedCopy || isSameWork(work, candidate);
}
