import { compareText, groupBy, zip } from "../base/collections.js";
import type { Commit, RefRequest, View } from "../git/index.js";
import { requestFor } from "../git/index.js";
import type { Side } from "../model/conflict.js";
import type { Attempt } from "../model/errors.js";
import { orThrow } from "../model/errors.js";
import { isAbandoned } from "../model/task.js";
import { plainBranch } from "../tasks/task-set.js";
import { measuredCompletions, REPLACED } from "./completions.js";
import { landedAmong, measuredFrom, measuredFromFork } from "./landing.js";
import { presentName } from "./names.js";
import type { BaseView, Survey } from "./survey.js";
import { resolveWork } from "./survey.js";
import type { AnyWork, Work } from "./work.js";
import { hasCommit, isMeasured, sideOf } from "./work.js";

/** Where a conflict's side stands now. */
export interface Followed {
  /** The tip of its branch, else its task's newest completion. It has `gone` set when there is neither. */
  work: AnyWork;
  /** Its task's completions that are not gone, oldest first. */
  completed: AnyWork[];
  /** Those that a later one replaced. */
  replaced: AnyWork[];
}

/**
 * The one meaning of "gone": a side's task failed or was cancelled, or neither its branch nor a completion is left.
 * With `byTask`, a side moves to the branch on which its task last completed.
 */
export async function followSides(survey: Survey, sides: Side[], byTask: boolean): Promise<Followed[]> {
  const { repo, tasks, completions, git } = survey;
  const taskIds = new Set(sides.flatMap(({ task_id }) => task_id ?? []));
  const records = [...taskIds].flatMap((id) => completions.ofTask(repo.name, id));
  const byTaskId = groupBy((await measuredCompletions(survey, records)).sort(byTime), ({ taskId }) => taskId);
  const ofTask = (id: string | undefined, state?: string) =>
    byTaskId.get(id)?.filter(({ gone }) => gone === state) ?? [];

  const entries = sides.map((side) => {
    const completed = ofTask(side.task_id);
    const newest = completed.findLast(hasCommit);
    const task = tasks.get(side.task_id ?? "");
    const known = (byTask && newest?.name) || side.ref;
    const name = git ? presentName(survey, git.view, known) : known;
    const isOver = byTask && (newest?.landed || plainBranch(name) === git?.base.label);
    const request =
      git && !isOver && !(task && isAbandoned(task)) ? requestFor(git.view.refs, name, "in-flight") : undefined;
    return { side, completed, newest, request: request?.fullName ? request : undefined };
  });
  const requests = entries.flatMap(({ request }) => request ?? []);
  const tips = new Map(zip(requests, git ? await readTips(git, requests) : []));

  const workOf = ({ side: { ref, task_id: taskId, agent }, newest, request }: (typeof entries)[number]): AnyWork => {
    const tip = request && tips.get(request);
    if (!tip && !newest) return { name: ref, commit: undefined, taskId, gone: "nothing is left" };
    if (!tip) return byTask ? (newest as Work) : { ...(newest as Work), label: ref };
    if (byTask && newest && tip.commit?.sha === newest.commit.sha) return newest;
    const signal =
      newest?.signal ?? records.findLast(({ completion }) => completion.signal.wp_id === taskId)?.completion.signal;
    return { ...tip, taskId, agent, signal, hasClaim: byTask && !!tasks.get(taskId ?? "") };
  };
  return entries.map((entry) => ({
    work: workOf(entry),
    completed: entry.completed,
    replaced: ofTask(entry.side.task_id, REPLACED),
  }));
}

async function readTips(git: BaseView, requests: RefRequest[]): Promise<AnyWork[]> {
  const tips = await resolveWork(git.view, requests);
  const readable = tips.filter(hasCommit);
  const [landed, measured] = await Promise.all([landedAmong(git, readable), measuredFromFork(git, readable)]);
  const known = new Map<AnyWork, Work>(zip(readable, measured));
  return tips.map((tip) => ({ ...tip, ...known.get(tip), landed: landed.has(tip) }));
}

function byTime(a: AnyWork, b: AnyWork): number {
  return compareText(a.signal?.timestamp ?? "", b.signal?.timestamp ?? "");
}

/** A cheap test that is true of every side that `followSides` would find. */
export function mayExist(
  { repo, tasks, completions }: Survey,
  view: View | undefined,
  { ref, task_id }: Side,
): boolean {
  const task = tasks.get(task_id ?? "");
  if (task && isAbandoned(task)) return false;
  if (view && requestFor(view.refs, ref, "in-flight").fullName) return true;
  return task_id !== undefined && completions.ofTask(repo.name, task_id).length > 0;
}

/** The commit that a side's branch is at now. */
export async function tipOf({ view, base }: BaseView, { ref, sha, landed }: Side): Promise<string> {
  if (landed) return base.commit.sha;
  const request = requestFor(view.refs, ref, "in-flight");
  const [tip] = request.fullName ? await resolveWork(view, [request]) : [];
  return tip?.commit?.sha ?? sha;
}

/** A piece of work together with everything that its branch has gained since. */
export async function withLaterCommits(git: BaseView, work: AnyWork): Promise<AnyWork> {
  if (!isMeasured(work)) return work;
  const { engine } = git.view;
  const tip = await tipOf(git, sideOf(work, work.name));
  if (tip === work.commit.sha) return work;
  const commit = orThrow((await engine.objects.commits([tip]))[0] as Attempt<Commit>);
  return measuredFrom(engine, work.start, { ...work, commit });
}
