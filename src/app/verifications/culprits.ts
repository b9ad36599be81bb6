import { lowerIfCoordinated } from "../../judge/completions/excuses.js";
import type { RepoContext } from "../../judge/inquiry.js";
import { Inspection } from "../../judge/inspection.js";
import type { VerifiedBreak } from "../../judge/verification/verify.js";
import { sightingsOfBreak } from "../../judge/verification/verify.js";
import type { Sighting } from "../../model/conflict.js";
import { tipOf } from "../../work/follow.js";
import { trackingOf } from "../../work/in-flight.js";
import { workByName } from "../../work/tracked.js";
import type { Work } from "../../work/work.js";
import { committedPart, sideOf, taskIdsOf } from "../../work/work.js";

export interface Culprit {
  sightings: Sighting[];
  /** The task whose completion makes it block. */
  completed?: string;
}

export function isCompleted({ repo, tasks, completions }: RepoContext, taskId: string | undefined): boolean {
  if (taskId === undefined) return false;
  const task = tasks.get(taskId);
  return task ? task.status === "completed" : completions.ofTask(repo.name, taskId).length > 0;
}

/** The breaks that are to be stored, with their work as it is now. Runs take long, and what has moved meanwhile is left out. */
export function culpritsNow(context: RepoContext, base: Work, breaks: VerifiedBreak[]): Promise<Culprit[]> {
  return context.repo.view(async (view) => {
    const tracking = await trackingOf(context, view);
    const tracked = workByName(tracking?.works ?? []);
    const standing = async (work: Work): Promise<Work | undefined> => {
      const known = tracked.get(work.label ?? "");
      const tip = known ? committedPart(known).commit?.sha : await tipOf({ view, base }, { ...sideOf(work), sha: "" });
      if (work.label === undefined || tip !== work.commit.sha || known?.state === "landed") return undefined;
      const { taskId, agent } = known?.state === "in_flight" ? known : work;
      const signal = taskId && context.completions.ofTask(context.repo.name, taskId).at(-1)?.completion.signal;
      return { ...work, taskId, agent, ...(signal && { signal }) };
    };
    const culprits: Culprit[] = [];
    for (const broken of breaks) {
      const works = (await Promise.all(broken.works.map(standing))).filter((work) => work !== undefined);
      if (works.length < broken.works.length) continue;
      const sides = broken.sides.includes(base) ? [base, ...works] : works;
      const findings = broken.findings.map((finding) => ({ ...finding, task_ids: taskIdsOf(...works) }));
      const mayBlock = base.label === tracking?.base.label && works.every(({ taskId }) => taskId !== undefined);
      const completed = mayBlock ? works.findLast(({ taskId }) => isCompleted(context, taskId))?.taskId : undefined;
      const now = { works, sides, findings };
      const judged = completed ? lowerIfCoordinated({ ...context, inspection: new Inspection("block") }, now) : now;
      culprits.push({ sightings: sightingsOfBreak(base, judged), completed });
    }
    return culprits;
  });
}
