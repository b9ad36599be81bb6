import type { View } from "../../git/index.js";
import type { WorkPaths } from "../../judge/claims.js";
import { pathsInFlight } from "../../judge/claims.js";
import type { Comparison } from "../../judge/compare.js";
import type { Inquiry, RepoContext } from "../../judge/inquiry.js";
import { Inspection } from "../../judge/inspection.js";
import { sightingsOf } from "../../judge/sightings.js";
import type { GateRequest, LogicalMode } from "../../model/check.js";
import type { Sighting } from "../../model/conflict.js";
import { asDeconflictError, failed } from "../../model/errors.js";
import type { Finding } from "../../model/finding.js";
import { readTasks } from "../../tasks/input.js";
import { plainBranch, TaskSet } from "../../tasks/task-set.js";
import { inFlight } from "../../work/in-flight.js";
import type { BaseView } from "../../work/survey.js";
import { resolveWork } from "../../work/survey.js";
import { trackWork } from "../../work/track.js";
import type { TrackedWork } from "../../work/tracked.js";
import type { AnyWork, Work } from "../../work/work.js";
import { branchOf, hasCommit, isWorktree, taskOf } from "../../work/work.js";

/** What a check knows besides its request. */
export interface CheckContext extends RepoContext {
  /** A view from `worktree` that the caller has open, for predispatch to use. */
  view?: View;
  /** The work tree that the request named, whose `HEAD` it means. */
  worktree?: string;
  /** The `blocked` findings of a task. */
  obstaclesOf?(taskId: string): Finding[];
  /** Called when a named candidate has been compared, while the view is still open. */
  afterCompare?(view: View, ref: string, clashesWithBase: boolean, seen: Sighting[]): Promise<void>;
}

/** A finished check, before it is stored. */
export interface Inspected<Verdict> {
  verdict: Omit<Verdict, "check_id">;
  /** The request with its defaults filled in. */
  request: object;
  /** The commit that each name stood for. */
  resolved: Record<string, string>;
  /** While this stays the same, asking again is polling. */
  fingerprint: unknown;
  taskIds: string[];
  sightings: Sighting[];
}

export function inspectionFor({ repo }: RepoContext, { logical }: { logical?: LogicalMode }): Inspection {
  return new Inspection(logical ?? repo.settings.logical ?? "warn");
}

export function obstaclesOf(context: CheckContext, taskId: string | undefined): Finding[] {
  return taskId === undefined ? [] : (context.obstaclesOf?.(taskId) ?? []);
}

/** Gives the `blocked` findings of every task whose work a ref holds, however the ref is named. */
export function obstaclesToLanding(context: CheckContext, { view, base }: BaseView): (work: Work) => Finding[] {
  const live = context.completions.live(context.repo.name).map(({ completion }) => completion);
  return (work) => {
    const { sha } = work.commit;
    const names = work.label ? [branchOf(work) ?? ""] : sha === base.commit.sha ? [] : view.refs.branchesAt(sha);
    const branches = names.map(plainBranch).filter((name) => name !== "" && name !== base.label);
    const completed = live.filter(
      ({ place }) => place && (place.sha === sha || branches.includes(plainBranch(place.ref ?? ""))),
    );
    const taskIds = [
      work.taskId,
      ...branches.map((name) => context.tasks.onBranch(name)?.id),
      ...completed.map(({ signal }) => signal.wp_id),
    ];
    return [...new Set(taskIds)].flatMap((taskId) => obstaclesOf(context, taskId));
  };
}

/** The stored tasks, or those that a request gives in their place. A task that could not be read may be work in flight. */
export async function tasksFor(
  context: CheckContext,
  inspection: Inspection,
  given: unknown,
  freshDirectories: boolean,
): Promise<TaskSet> {
  const { repo, tasks, taskWarnings = [] } = context;
  const directories = freshDirectories || given !== undefined ? await repo.directories() : tasks.directories;
  if (given === undefined) {
    inspection.noteGaps(taskWarnings);
    return directories === tasks.directories ? tasks : new TaskSet(tasks.all, directories);
  }
  const read = readTasks(given, await repo.roots());
  inspection.note(read.warnings);
  return new TaskSet(read.tasks, directories);
}

/** The conflicts that a check leaves behind. */
export async function sightingsAfter(
  context: CheckContext,
  git: BaseView,
  comparison: Comparison,
): Promise<Sighting[]> {
  const candidate = comparison.withBase.second;
  const seen = await sightingsOf(git, comparison);
  if (candidate.label && !isWorktree(candidate))
    await context.afterCompare?.(git.view, candidate.label, comparison.withBase.findings.length > 0, seen);
  return seen;
}

/** The base of a request, or why there is none. */
export async function baseOf(
  { repo }: RepoContext,
  view: View,
  name: string | undefined,
  topic?: string,
): Promise<AnyWork> {
  const given = name ?? repo.baseBranch(view);
  return repo
    .baseFor(view, name, topic)
    .catch((error) => ({ name: given, commit: undefined, error: asDeconflictError(error) }));
}

/** The two ends of a landing. Each is absent when it could not be read, which fails the inspection. */
export async function resolveLanding(
  context: CheckContext,
  view: View,
  request: Pick<GateRequest, "base_ref" | "topic_ref" | "task_id">,
  inspection: Inspection,
) {
  const [named, [own]] = (await Promise.all([
    baseOf(context, view, request.base_ref, request.topic_ref),
    resolveWork(view, [{ name: request.topic_ref, role: "topic" }]),
  ])) as [AnyWork, [AnyWork]];
  inspection.admit([named, own]);
  for (const { name, error } of [named, own]) if (error) inspection.fail(error, name);
  const ends = { base_ref: named.name, base_sha: named.commit?.sha ?? "", topic_sha: own.commit?.sha ?? "" };
  if (!hasCommit(named) || !hasCommit(own)) return { ends };
  const task = request.task_id === undefined ? taskOf(own, context.tasks, named) : context.tasks.get(request.task_id);
  const topic: Work = { ...own, taskId: task?.id ?? request.task_id, agent: task?.owner };
  return { ends, base: named, topic };
}

/** All the work that there is, and what each piece in flight has changed. A repository with no base has none. */
export async function changesInFlight(
  inquiry: CheckContext & Inquiry,
): Promise<{ works: TrackedWork[]; changes: WorkPaths[] }> {
  const { repo, tasks, inspection } = inquiry;
  const read = async (view: View) => {
    const git = { view, base: await repo.base(view) };
    const works = await trackWork(inquiry, git);
    inspection.admit(inFlight(works));
    inspection.note(view.refs.forgeWarnings());
    inspection.ran();
    return { works, changes: await pathsInFlight({ ...inquiry, git }, inFlight(works)) };
  };
  try {
    if (repo.git) return await repo.recentView([], (age) => inspection.note([age]), read, inquiry.worktree);
  } catch (error) {
    // Claims alone can be compared in a repository that has no commits yet.
    const harmless = failed(error) && error.code === "no_base_branch" && !tasks.active.some(({ branch }) => branch);
    if (!harmless) inspection.fail(error);
  }
  return { works: [], changes: [] };
}
