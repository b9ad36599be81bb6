import { uniqueBy, zip } from "../base/collections.js";
import type { Commit } from "../git/index.js";
import { changedFiles } from "../git/index.js";
import type { Completion, CompletionRecord } from "../model/completion.js";
import type { Attempt } from "../model/errors.js";
import { failed, orThrow } from "../model/errors.js";
import type { Signal } from "../model/scan.js";
import { isAbandoned } from "../model/task.js";
import { claimMatcher } from "../tasks/claims/matcher.js";
import { landedAmong } from "./landing.js";
import { startOf } from "./place.js";
import type { BaseView, Survey } from "./survey.js";
import type { AnyWork } from "./work.js";
import { hasCommit, pathsOf } from "./work.js";

export const REPLACED = "a later completion replaced it";
export const UNREACHED = "no ref or worktree reaches its commit";

/** What has become of each completion's work. */
export async function completedWork(survey: Survey, records: CompletionRecord[]): Promise<AnyWork[]> {
  const { git } = survey;
  // Asked first, since a signal that arrives meanwhile is not among `records`.
  const dropped = records.map((record) => whyDropped(survey, record));
  const shas = records.flatMap(({ completion }) => (git && completion.place?.sha) || []);
  const commits = new Map(zip(shas, git ? await git.view.engine.objects.commits(shas) : []));
  const works = records.map(({ completion }) => workOf(completion, commits.get(completion.place?.sha ?? ""), git));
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

function workOf({ signal, place, landed }: Completion, found: Attempt<Commit> | undefined, git?: BaseView): AnyWork {
  if (failed(found) && found.code !== "unresolved_ref") throw found;
  const commit = failed(found) ? undefined : found;
  const isAtTip = commit && git?.view.refs.branchesAt(commit.sha).includes(place?.ref ?? "");
  return {
    name: commit ? (place?.ref ?? commit.sha) : (signal.branch ?? ""),
    commit,
    label: isAtTip ? place?.ref : undefined,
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
export async function measuredCompletions(survey: Survey, records: CompletionRecord[]): Promise<AnyWork[]> {
  const { git, tasks } = survey;
  const entries = zip(records, await completedWork(survey, records));
  const spans = new Map<AnyWork, { from: string; to: string }>();
  for (const [{ completion }, work] of entries) {
    if (git && work.commit && completion.place && (!work.gone || work.gone === REPLACED))
      spans.set(work, { from: await startOf(git.view, completion.place), to: work.commit.sha });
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
