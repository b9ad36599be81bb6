import { groupBy, uniqueBy, zip } from "../base/collections.js";
import type { Commit } from "../git/index.js";
import { changedFiles, requestFor } from "../git/index.js";
import type { Completion, CompletionRecord } from "../model/completion.js";
import type { Attempt } from "../model/errors.js";
import { failed, orThrow } from "../model/errors.js";
import type { Signal } from "../model/scan.js";
import { isAbandoned, isActive } from "../model/task.js";
import { claimMatcher } from "../tasks/claims/matcher.js";
import { plainBranch } from "../tasks/task-set.js";
import { landedAmong } from "./landing.js";
import { presentName } from "./names.js";
import { startOf } from "./place.js";
import type { BaseView, Survey } from "./survey.js";
import { resolveWork } from "./survey.js";
import type { AnyWork } from "./work.js";
import { hasCommit, pathsOf } from "./work.js";

export const REPLACED = "a later completion replaced it";
export const UNREACHED = "no ref or worktree reaches its commit";

/** Says, for a completion whose branch has gained commits, whether those count as part of it. A rewritten branch always does. */
export type TakesNewCommits = (record: CompletionRecord) => boolean;

/** What has become of each completion's work. */
export async function completedWork(
  survey: Survey,
  records: CompletionRecord[],
  takesNewCommits: TakesNewCommits = () => false,
): Promise<AnyWork[]> {
  const { git } = survey;
  // Asked first, since a signal that arrives meanwhile is not among `records`.
  const dropped = records.map((record) => whyDropped(survey, record));
  const shas = records.flatMap(({ completion }) => (git && completion.place?.sha) || []);
  const commits = new Map(zip(shas, git ? await git.view.engine.objects.commits(shas) : []));
  const asCompleted = records.map(({ completion }) =>
    workOf(survey, completion, commits.get(completion.place?.sha ?? "")),
  );
  const works = git ? await followBranches(survey, git, zip(records, asCompleted), takesNewCommits) : asCompleted;
  const unsettled = works.filter(hasCommit).filter(({ landed }) => !landed);
  const landed = git ? await landedAmong(git, unsettled) : new Set();
  const pending = unsettled.filter((work) => !landed.has(work)).map(({ commit }) => commit.sha);
  const lost = git && pending.length > 0 ? await survey.repo.unreachable(git.view, pending) : new Set();

  return zip(records, works).map(([record, work], index) => {
    if (work.landed || landed.has(work)) return { ...work, landed: true };
    const unreached = work.commit ? lost.has(work.commit.sha) : record.completion.place !== undefined;
    return { ...work, gone: dropped[index] ?? (unreached ? UNREACHED : undefined) };
  });
}

/** Moves each completion that has not landed to the tip of its branch, where that is its own to follow. */
async function followBranches(
  survey: Survey,
  git: BaseView,
  entries: [CompletionRecord, AnyWork][],
  takesNewCommits: TakesNewCommits,
): Promise<AnyWork[]> {
  const { view, base } = git;
  const moved = entries.flatMap(([record, work]) => {
    const { ref, sha } = record.completion.place ?? {};
    const mayFollow = ref && !work.landed && !work.label && plainBranch(ref) !== base.label;
    const request = mayFollow ? requestFor(view.refs, presentName(survey, view, ref), "in-flight") : undefined;
    const hasMoved = request?.fullName && view.refs.oid(request.fullName) !== sha;
    return hasMoved && !whyDropped(survey, record) ? [{ record, work, request }] : [];
  });
  if (moved.length === 0) return entries.map(([, work]) => work);
  const live = survey.completions.live(survey.repo.name).filter((record) => !whyDropped(survey, record));
  const byBranch = groupBy(live, ({ completion }) => completion.place?.ref);
  const landed = await landedAmong(git, moved.map(({ work }) => work).filter(hasCommit));
  const followed = new Map<AnyWork, AnyWork>();
  for (const [{ record, work, request }, tip] of zip(
    moved,
    await resolveWork(
      view,
      moved.map((each) => each.request),
    ),
  )) {
    const sharing = byBranch.get(record.completion.place?.ref) ?? [];
    if (!tip.commit || landed.has(work) || sharing.at(-1)?.scan_id !== record.scan_id) continue;
    const bases = work.commit
      ? await view.engine.graph.mergeBases(tip.commit.sha, work.commit.sha).catch((): string[] => [])
      : [];
    // A branch that is behind the commit has not been pushed yet, or has dropped it.
    if (bases.includes(tip.commit.sha)) continue;
    const holder = survey.tasks.onBranch(request.name);
    const isAlone = sharing.length === 1 && !(holder && isActive(holder) && holder.id !== work.taskId);
    if (bases.includes(work.commit?.sha ?? "") && !(isAlone && takesNewCommits(record))) continue;
    followed.set(work, { ...work, name: request.name, commit: tip.commit, label: tip.label });
  }
  return entries.map(([, work]) => followed.get(work) ?? work);
}

function workOf(survey: Survey, { signal, place, landed }: Completion, found: Attempt<Commit> | undefined): AnyWork {
  if (failed(found) && found.code !== "unresolved_ref") throw found;
  const commit = failed(found) ? undefined : found;
  const view = survey.git?.view;
  const ref = view && place?.ref ? presentName(survey, view, place.ref) : place?.ref;
  const isAtTip = commit && view?.refs.branchesAt(commit.sha).includes(ref ?? "");
  return {
    name: commit ? (ref ?? commit.sha) : (signal.branch ?? ""),
    commit,
    label: isAtTip ? ref : undefined,
    taskId: signal.wp_id,
    agent: signal.agent,
    landed,
    signal,
    line: place?.line,
    stacked: !!place?.after.length,
  };
}

/** Why a completion is not expected to land, whatever git says of it. */
export function whyDropped(
  { completions, tasks, storedTasks = tasks }: Survey,
  { repo, completion }: CompletionRecord,
): string | undefined {
  const { wp_id, timestamp } = completion.signal;
  const task = storedTasks.get(wp_id);
  if (task && isAbandoned(task)) return `its task is ${task.status}`;
  if (!task && completion.abandoned) return "its task was given up";
  return completions.hasLater(repo, wp_id, timestamp) ? REPLACED : undefined;
}

/** The same as `completedWork`, with what each one changed. Of those that are gone, only the replaced ones are measured. */
export async function measuredCompletions(
  survey: Survey,
  records: CompletionRecord[],
  takesNewCommits?: TakesNewCommits,
): Promise<AnyWork[]> {
  const { git, tasks } = survey;
  const entries = zip(records, await completedWork(survey, records, takesNewCommits));
  const spans = new Map<AnyWork, { from: string; to: string }>();
  for (const [{ completion }, work] of entries) {
    if (git && work.commit && completion.place && (!work.gone || work.gone === REPLACED))
      spans.set(work, { from: await startOf(git, completion.place, work.commit.sha), to: work.commit.sha });
  }
  const diffs = new Map(zip([...spans.keys()], git ? await git.view.engine.diffs.many([...spans.values()]) : []));
  return entries.map(([{ completion }, work]) => {
    const diff = diffs.get(work);
    const measured = diff ? { ...work, start: spans.get(work)?.from, changes: changedFiles(orThrow(diff)) } : work;
    // The last commit alone may be only part of the work.
    const isPartial = !diff || completion.place?.basis === "first_parent";
    const unseen = isPartial ? declaredBeyond(completion.signal.files, pathsOf(measured)) : [];
    return { ...measured, unseen, hasClaim: tasks.get(completion.signal.wp_id) !== undefined };
  });
}

/** The declared files that cover none of the changed ones. */
export function declaredBeyond(declared: string[], changed: string[]): string[] {
  const exact = new Set(changed);
  return declared.filter((file) => !exact.has(file) && !changed.some(claimMatcher([file])));
}

/** The completions whose timestamps lie within `windowMs` of a signal's. */
export function completedAround({ completions, repo }: Survey, signal: Signal, windowMs: number): CompletionRecord[] {
  const shifted = (ms: number) => new Date(Date.parse(signal.timestamp) + ms).toISOString();
  const reach = Number.isFinite(windowMs) ? windowMs : 0;
  return completions.finishedBetween(repo.name, shifted(-reach), shifted(reach));
}

export function distinctRecords(...lists: CompletionRecord[][]): CompletionRecord[] {
  return uniqueBy(lists.flat(), ({ scan_id }) => scan_id);
}
