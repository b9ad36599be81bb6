import { digestOf } from "../base/canonical.js";
import { zip } from "../base/collections.js";
import type { Checkout, View } from "../git/index.js";
import { isLocked, requestFor, WORKTREE } from "../git/index.js";
import type { DeconflictError } from "../model/errors.js";
import { failed } from "../model/errors.js";
import type { WorkRecord, WorkState } from "../model/work.js";
import { landedAmong } from "./landing.js";
import type { WorkLine } from "./lines.js";
import { linesOfWork } from "./lines.js";
import type { Mention } from "./sources.js";
import type { BaseView, Survey } from "./survey.js";
import { ONLY_COMMITS, unreadWorktree } from "./survey.js";
import type { AnyWork, Work } from "./work.js";
import { commitsOf, committedPart, hasCommit } from "./work.js";

/** A piece of work as it stands now, uncommitted changes included. */
export type TrackedWork = AnyWork & {
  id: string;
  ref: string;
  state: WorkState;
  checkout?: Checkout;
  /** An active task names it, so it is compared whatever its state. */
  isActive: boolean;
  /** What to remember of it. Absent for a branch that has never existed. */
  record?: WorkRecord;
};

export interface TrackOptions {
  /** Also find out whether idle work has landed, which costs a merge for each. */
  thorough?: boolean;
  /** Nobody waits for the answer, so a worktree that cannot be watched is not read every time. */
  inBackground?: boolean;
}

/** All the work that a repository has, each piece with its state. Reading it changes nothing. */
export async function trackWork(survey: Survey, git: BaseView, options: TrackOptions = {}): Promise<TrackedWork[]> {
  const lines = await linesOfWork(survey, git);
  const ids = identify(survey, lines);
  const works = await Promise.all(lines.map((line) => standing(git.view, line, options)));
  const known = zip(lines, ids).map(([, id]) => survey.memory.records.get(id));
  const unseen = works.filter((work, index) => work.commit && !known[index]).map((work) => committedPart(work as Work));
  const committedAt = await git.view.activity.committedAt(unseen.map(({ commit }) => commit.sha));

  const tracked = await Promise.all(
    zip(lines, works).map(async ([line, work], index): Promise<TrackedWork> => {
      const { ref, checkout, mentions } = line;
      const before = known[index];
      const isActive = mentions.some(({ heldBy }) => heldBy === "task");
      const common = { ...work, id: ids[index] as string, ref, checkout, isActive };
      if (!hasCommit(work)) return { ...common, ...vanished(survey, before, work.error) };
      const record = await recordOf(survey, git, line, work, before, committedAt);
      return { ...common, state: record.state, record };
    }),
  );
  const all = [...tracked, ...deleted(survey, git.view, new Set(ids))];
  const mayHaveLanded = ({ id, state, commit }: TrackedWork) =>
    commit
      ? state === "in_flight" || (state === "idle" && options.thorough)
      : state === "gone" && (survey.memory.records.get(id)?.state ?? "gone") !== "gone";
  await markLanded(survey, git, all.filter(mayHaveLanded));
  return all;
}

/** Work keeps its id while it keeps its name, and through a new name if it keeps its worktree and the old name is no more. */
function identify({ repo, memory }: Survey, lines: WorkLine[]): string[] {
  const byRef = new Map([...memory.records].map(([id, { refs }]) => [refs.at(-1), id]));
  const present = new Set(lines.filter(({ work }) => work.commit).map(({ ref }) => ref));
  const orphans = [...memory.records].filter(([, { refs }]) => !present.has(refs.at(-1) as string));
  const heirs = new Map<WorkLine, string>();
  for (const line of lines.filter(({ ref, work }) => work.commit && !byRef.has(ref))) {
    const { checkout, work } = line;
    const at = orphans.findIndex(([, { worktree, sha, own, state }]) =>
      checkout && worktree
        ? worktree === checkout.label && (state !== "gone" || sha === work.commit?.sha) && state !== "landed"
        : own !== undefined && sha === work.commit?.sha && state === "in_flight",
    );
    const [orphan] = at < 0 ? [] : orphans.splice(at, 1);
    if (orphan) heirs.set(line, orphan[0]);
  }
  const inherited = new Set(heirs.values());
  return lines.map((line) => {
    const own = byRef.get(line.ref);
    let id = heirs.get(line) ?? (own && !inherited.has(own) ? own : undefined);
    for (let salt = 0; id === undefined; salt++) {
      const fresh = `wk-${digestOf([repo.name, line.ref, salt]).slice(0, 20)}`;
      if (!memory.records.has(fresh)) id = fresh;
    }
    return id;
  });
}

/** A line's work as its worktree is now. One that cannot be read stands as its last commit, with a warning. */
async function standing(
  view: View,
  { work, mentions, checkout }: WorkLine,
  { inBackground }: TrackOptions,
): Promise<AnyWork> {
  const owner = mentions.find(({ taskId, isAbandoned }) => taskId && !isAbandoned);
  const owned = {
    ...work,
    taskId: owner?.taskId,
    agent: owner?.agent,
    hasClaim: owner?.heldBy === "task",
    isOptional: !mentions.some(({ heldBy }) => heldBy),
  };
  if (!checkout || !work.commit || isDropped(mentions)) return owned;
  const snapshot = await view.worktrees.snapshot(checkout, inBackground);
  if (failed(snapshot)) {
    const mayReturn = snapshot.code === "worktree_missing" && isLocked(checkout);
    return { ...owned, warnings: [{ ...unreadWorktree(snapshot), ...(mayReturn && { code: "worktree_unreadable" }) }] };
  }
  // The worktree went to another branch after the refs were read.
  if (snapshot.branch !== checkout.branch) return owned;
  return { ...owned, commit: snapshot.commit, head: snapshot.head, warnings: snapshot.warnings };
}

function isDropped(mentions: Mention[]): boolean {
  const ofTasks = mentions.filter(({ taskId }) => taskId);
  return ofTasks.length > 0 && ofTasks.every(({ isAbandoned }) => isAbandoned);
}

/** Its state is right but for `landed`, unless it had landed and has not moved. */
async function recordOf(
  { repo, memory }: Survey,
  git: BaseView,
  line: WorkLine,
  work: Work,
  before: WorkRecord | undefined,
  committedAt: Map<string, number>,
): Promise<WorkRecord> {
  const { ref, mentions, checkout } = line;
  const { sha } = committedPart(work).commit;
  // While a worktree cannot be read, nothing is known to have changed in it.
  const tree = isUnread(work) && before?.sha === sha ? before.tree : work.commit.tree;
  const isStill = before?.sha === sha && before.tree === tree;
  const movedAt = isStill
    ? before.moved_at
    : before
      ? memory.now
      : Math.max(committedAt.get(sha) ?? 0, await touchedAt(git, line, work));
  // A clock that was set back must not leave a time in the future.
  const moved_at = Math.floor(Math.min(movedAt, memory.now));
  const isIdle = work.isOptional && memory.now - moved_at >= (repo.settings.idleAfterMs ?? Number.POSITIVE_INFINITY);
  const hasLanded = isStill && before.state === "landed";
  return {
    refs: [...(before?.refs ?? []).filter((name) => name !== ref), ref],
    sha,
    tree,
    state: hasLanded ? "landed" : isDropped(mentions) ? "gone" : isIdle ? "idle" : "in_flight",
    moved_at,
    own: before?.own,
    worktree: checkout?.label ?? before?.worktree,
    watched_by: mentions.find(({ pattern }) => pattern)?.pattern,
    task_ids: [...new Set(mentions.flatMap(({ taskId }) => taskId ?? []))],
    agent: work.agent ?? mentions.find(({ agent }) => agent)?.agent,
  };
}

export function isUnread({ warnings = [] }: AnyWork): boolean {
  return warnings.some(({ message }) => message.endsWith(ONLY_COMMITS));
}

async function touchedAt({ view }: BaseView, { ref, checkout }: WorkLine, { head, commit }: Work): Promise<number> {
  const dirty = head ? await view.engine.diffs.one({ from: head.sha, to: commit.sha }) : [];
  const files = failed(dirty) ? [] : dirty.map(({ path }) => path);
  return Math.max(
    ref.startsWith(WORKTREE) ? 0 : view.activity.touchedAt(ref),
    checkout ? view.activity.touchedAt(checkout, files) : 0,
  );
}

/** A name that stands for nothing is gone. Work that only cannot be read stays as it was. */
function vanished(
  { memory }: Survey,
  before: WorkRecord | undefined,
  error: DeconflictError | undefined,
): Pick<TrackedWork, "state" | "record"> {
  const isMissing = !error || error.code === "unresolved_ref" || error.code === "worktree_missing";
  if (!isMissing) return { state: before?.state ?? "in_flight", record: before };
  if (!before || before.state === "landed" || before.state === "gone")
    return { state: before?.state ?? "gone", record: before };
  return { state: "gone", record: { ...before, state: "gone", moved_at: memory.now } };
}

/** What is remembered, and nothing mentions any more. A branch that still exists has only stopped being work. */
function deleted(survey: Survey, view: View, mentioned: Set<string>): TrackedWork[] {
  return [...survey.memory.records].flatMap(([id, before]) => {
    const ref = before.refs.at(-1) as string;
    if (mentioned.has(id) || requestFor(view.refs, ref, "in-flight").fullName) return [];
    return [{ id, ref, name: ref, commit: undefined, isActive: false, ...vanished(survey, before, undefined) }];
  });
}

/** Work has landed when commits of its own are in the base, and it has nothing more. A branch that has none yet is in flight. */
async function markLanded({ memory }: Survey, git: BaseView, works: TrackedWork[]): Promise<void> {
  const { engine, activity } = git.view;
  const present = works.filter(({ commit }) => commit);
  const committed = present.map((work) => committedPart(work) as Work);
  const divergences = await engine.graph.divergences(
    git.base.commit.sha,
    commitsOf(committed).map(({ sha }) => sha),
  );
  // A branch is often deleted the moment that it has landed.
  const suspects = works.flatMap((work) => (!work.commit && work.record?.own ? [{ work, own: work.record.own }] : []));
  for (const [work, divergence] of zip(present, divergences)) {
    const record = work.record as WorkRecord;
    const before = memory.records.get(work.id);
    if (failed(divergence)) continue;
    if (divergence.roots.length > 0) record.own = record.sha;
    else if (before?.sha !== record.sha) {
      const place = work.ref.startsWith(WORKTREE) && work.checkout ? work.checkout : work.ref;
      record.own = activity.lastCommitOn(place) || record.own;
    }
    if (record.own && !work.head) suspects.push({ work, own: record.own });
  }
  const commits = await engine.objects.commits(suspects.map(({ own }) => own));
  const owned = zip(suspects, commits).flatMap(([{ work }, commit]) => (failed(commit) ? [] : [{ ...work, commit }]));
  const landed = await landedAmong(git, owned);
  // Commits that change nothing merge like landed ones.
  const forks = await engine.projector.forks(git.base.commit, commitsOf([...landed] as Work[]));
  const byId = new Map(works.map((work) => [work.id, work]));
  for (const [{ id }, fork] of zip([...landed] as TrackedWork[], forks)) {
    const work = byId.get(id) as TrackedWork;
    if (failed(fork) || (fork.roots.length > 0 && fork.own.length === 0)) continue;
    work.state = "landed";
    (work.record as WorkRecord).state = "landed";
  }
}
