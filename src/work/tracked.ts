import { extended, zip } from "../base/collections.js";
import type { Checkout, View } from "../git/index.js";
import { mayBeUnmounted, WORKTREE } from "../git/index.js";
import { DeconflictError, failed } from "../model/errors.js";
import type { WorkState } from "../model/work.js";
import { handedOver } from "./handover.js";
import { landedAmong } from "./landing.js";
import type { WorkLine } from "./lines.js";
import { isOver, lastNameOf, refExists } from "./names.js";
import type { Mention } from "./sources.js";
import type { BaseView, KeptWork, Survey } from "./survey.js";
import { unreadWorktree } from "./survey.js";
import { byTarget, otherTarget } from "./targets.js";
import type { AnyWork, Work } from "./work.js";
import { commitsOf, committedPart } from "./work.js";

/** A branch is often deleted before the base that holds it is fetched, so for this long it may still turn out to have landed. */
const LANDING_AWAITED_MS = 86_400_000;
const PAST_TASKS_KEPT = 3;

/** A piece of work as it stands now, uncommitted changes included. */
export type TrackedWork = AnyWork & {
  id: string;
  ref: string;
  state: WorkState;
  checkout?: Checkout;
  /** The branch that its pull request is for, where that is not the base. */
  target?: string;
  /** An active task names it, so it is compared whatever its state. */
  isActive: boolean;
  /** Its worktree could not be read, and may hold more than its commits. */
  isUnread?: boolean;
  /** What to remember of it. Absent for a branch that has never existed. */
  record?: KeptWork;
};

export interface TrackOptions {
  /** Also find out whether idle work with no task has landed, which costs a merge for each. */
  thorough?: boolean;
  /** Nobody waits for the answer, so a worktree that cannot be watched is not read every time. */
  inBackground?: boolean;
}

/** A line of change as it is now, beside what was remembered of it. */
interface Observed {
  line: WorkLine;
  work: Omit<TrackedWork, "state" | "record">;
  before: KeptWork | undefined;
  handover: KeptWork["handed_over"];
}

/** The state of each line, which has the id at its place in `ids`, and then that of the work which is `lost`. */
export async function trackLines(
  survey: Survey,
  git: BaseView,
  { lines, ids, lost }: { lines: WorkLine[]; ids: string[]; lost: TrackedWork[] },
  options: TrackOptions,
): Promise<TrackedWork[]> {
  const { view } = git;
  const remembered = await withoutUndoneLandings(
    git,
    ids.map((id) => survey.memory.records.get(id)),
  );
  const observed = await Promise.all(
    zip(lines, ids).map(async ([whole, id], index): Promise<Observed> => {
      const before = remembered[index];
      const handover = handedOver(survey, whole.mentions, before);
      const mentions = whole.mentions.filter(({ taskId = "" }) => !handover?.task_ids.includes(taskId));
      const line = { ...whole, mentions };
      return {
        line,
        before,
        handover,
        work: { id, ...asCommitted(line), ...(await inWorktree(view, line, before, options)) },
      };
    }),
  );
  const newcomers = observed.flatMap(({ work, before }) => (before ? [] : (committedPart(work).commit?.sha ?? [])));
  const committedAt = await view.activity.committedAt(newcomers);
  const mentioned = await Promise.all(
    observed.map(async (each) =>
      withRecord(each.work, each.work.commit ? await recordOf(survey, view, each, committedAt) : missing(survey, each)),
    ),
  );
  const all = [...mentioned, ...lost].map((work) => {
    const target = otherTarget(work.record, git.base);
    return target ? extended(work, { target }) : work;
  });

  const records = new Map<string, KeptWork | undefined>();
  const suspects = all.filter((work) => mayHaveLanded(survey, work, options));
  for (const { works, ...onto } of await byTarget(survey.repo, { ...git, works: suspects })) {
    const open = await withOwnCommits(survey, onto, works);
    const landed = await idsOfLanded(onto, open);
    for (const { id, record } of open)
      records.set(
        id,
        record && landed.has(id) ? { ...record, state: "landed", landed_in: onto.base.commit.sha } : record,
      );
  }
  return all.map((work) => (records.get(work.id) ? withRecord(work, records.get(work.id)) : work));
}

/** A landing holds while the base has the commit that showed it. After a reset or a force push it is decided anew. */
async function withoutUndoneLandings(
  { view, base }: BaseView,
  records: (KeptWork | undefined)[],
): Promise<(KeptWork | undefined)[]> {
  const shas = [...new Set(records.flatMap((record) => (otherTarget(record, base) ? [] : (record?.landed_in ?? []))))];
  const divergences = zip(shas, await view.engine.graph.divergences(base.commit.sha, shas));
  const undone = new Set(divergences.filter(([, each]) => failed(each) || each.roots.length > 0).map(([sha]) => sha));
  return records.map((record) =>
    record?.landed_in && undone.has(record.landed_in)
      ? { ...record, state: "in_flight", landed_in: undefined }
      : record,
  );
}

/** Finds work by any name that it has had. A present name goes before a former one. */
export function workByName(works: TrackedWork[]): Map<string, TrackedWork> {
  return new Map([
    ...works.flatMap((work) => work.record?.refs.map((ref) => [ref, work] as const) ?? []),
    ...works.map((work) => [work.ref, work] as const),
  ]);
}

function withRecord(work: Observed["work"], record: KeptWork | undefined): TrackedWork {
  return extended(work, { record, state: record?.state ?? (isMissing(work) ? "gone" : "in_flight") });
}

function asCommitted({ work, ref, mentions, checkout }: WorkLine): Omit<Observed["work"], "id"> {
  const owner = mentions.find(({ taskId, isAbandoned }) => taskId && !isAbandoned);
  return extended(work, {
    ref,
    checkout,
    taskId: owner?.taskId,
    agent: owner?.agent,
    hasClaim: owner?.heldBy === "task",
    isActive: mentions.some(({ heldBy }) => heldBy === "task"),
    isOptional: !mentions.some(({ heldBy }) => heldBy),
  });
}

/** What a line's worktree adds to its commits. One that cannot be read adds a warning. */
async function inWorktree(
  view: View,
  { work, mentions, checkout }: WorkLine,
  before: KeptWork | undefined,
  { inBackground }: TrackOptions,
): Promise<Partial<Pick<TrackedWork, "commit" | "head" | "warnings" | "isUnread">>> {
  if (!work.commit || isDropped(mentions)) return {};
  if (!checkout) {
    // A worktree that is on no known branch may be on this one still, renamed after the refs were read.
    const last = (await view.worktrees.checkouts()).find(({ label }) => label === before?.worktree);
    return last?.branch && !last.head ? changingBranch(last) : {};
  }
  const snapshot = await view.worktrees.snapshot(checkout, inBackground);
  if (failed(snapshot)) {
    const warning = unreadWorktree(snapshot);
    if (snapshot.code !== "worktree_missing") return { warnings: [warning], isUnread: true };
    return mayBeUnmounted(checkout)
      ? { warnings: [{ ...warning, code: "worktree_unreadable" }], isUnread: true }
      : { warnings: [warning] };
  }
  const { commit, head, warnings, branch } = snapshot;
  return branch === checkout.branch ? { commit, head, warnings } : changingBranch(checkout);
}

function changingBranch({ label }: Checkout): Pick<TrackedWork, "warnings" | "isUnread"> {
  const error = new DeconflictError("worktree_busy", `'${label}' is going to another branch`);
  return { warnings: [unreadWorktree(error)], isUnread: true };
}

function isDropped(mentions: Mention[]): boolean {
  const ofTasks = mentions.filter(({ taskId }) => taskId);
  return ofTasks.length > 0 && ofTasks.every(({ isAbandoned }) => isAbandoned);
}

/** The record of work that has a commit. It is `landed` only if it was so before, and has not moved. */
async function recordOf(
  { repo, memory: { now } }: Survey,
  view: View,
  observed: Observed,
  committedAt: Map<string, number>,
): Promise<KeptWork> {
  const { line, work, before } = observed;
  const { ref, mentions, checkout } = line;
  const { sha } = committedPart(work as Work).commit;
  // While a worktree cannot be read, nothing is known to have changed in it.
  const tree = work.isUnread && before?.sha === sha ? before.tree : (work as Work).commit.tree;
  const isStill = before?.sha === sha && before.tree === tree;
  const pull = pullOf(observed, isStill);
  const hasJustClosed = pull?.closed && !before?.pull?.closed;
  // It never goes back, so that a clock which was set back for a while makes nothing idle.
  const moved_at = before
    ? Math.max(before.moved_at, isStill && !hasJustClosed ? 0 : now)
    : Math.floor(Math.min(now, Math.max(committedAt.get(sha) ?? 0, await touchedAt(view, observed))));
  const isIdle = work.isOptional && !pull && now - moved_at >= (repo.settings.idleAfterMs ?? Number.POSITIVE_INFINITY);
  const hasLanded = isStill && before.state === "landed";
  const task_ids = [...new Set(mentions.flatMap(({ taskId }) => taskId ?? []))];
  const pastTasks = [...(before?.task_ids ?? []), ...(before?.past_task_ids ?? [])];
  return {
    refs: [...(before?.refs ?? []).filter((name) => name !== ref), ref],
    sha,
    tree,
    state: hasLanded ? "landed" : isDropped(mentions) || pull?.closed ? "gone" : isIdle ? "idle" : "in_flight",
    moved_at,
    own: before?.own,
    landed_in: hasLanded ? before.landed_in : undefined,
    handed_over: observed.handover,
    worktree: checkout?.label ?? before?.worktree,
    watched_by: mentions.find(({ pattern }) => pattern)?.pattern,
    pull,
    task_ids,
    past_task_ids: pastTasks.filter((id) => !task_ids.includes(id)).slice(0, PAST_TASKS_KEPT),
    agent: work.agent ?? mentions.find(({ agent }) => agent)?.agent,
  };
}

/** A closed pull request ends its work, unless something else names the branch and work on it goes on. */
function pullOf({ line: { mentions }, work, before }: Observed, isStill: boolean): KeptWork["pull"] {
  const open = mentions.find(({ pull }) => pull)?.pull;
  if (open) return { number: open.number, url: open.url, target: open.target };
  const closing = mentions.filter(({ isClosed }) => isClosed).length;
  const isOver = closing === mentions.length || (closing > 0 && isStill && !work.head);
  return before?.pull && isOver ? { ...before.pull, closed: true } : undefined;
}

/** When work that is seen for the first time was last worked on. */
async function touchedAt({ engine, activity }: View, { work }: Observed): Promise<number> {
  const { ref, checkout, head, commit } = work;
  const dirty = head && commit ? await engine.diffs.one({ from: head.sha, to: commit.sha }) : [];
  const files = failed(dirty) ? [] : dirty.map(({ path }) => path);
  return Math.max(
    ref.startsWith(WORKTREE) ? 0 : activity.touchedAt(ref),
    checkout ? activity.touchedAt(checkout, files) : 0,
  );
}

function isMissing({ commit, error }: AnyWork): boolean {
  return !commit && (!error || error.code === "unresolved_ref" || error.code === "worktree_missing");
}

/** The record of work that has no commit. A name that stands for nothing is gone, and what only cannot be read stays as it was. */
function missing(survey: Survey, { line, work, before }: Observed): KeptWork | undefined {
  if (!before || !isMissing(work)) return before;
  // A branch can be committed, completed and deleted between two looks.
  const unseen = line.mentions.find(({ sha }) => sha && before.own === undefined);
  return asGone(survey, unseen ? { ...before, own: unseen.sha } : before);
}

function asGone({ memory }: Survey, before: KeptWork): KeptWork {
  if (isOver(before)) return before;
  return { ...before, state: "gone", moved_at: Math.max(before.moved_at, memory.now) };
}

/** What is remembered, and nothing mentions any more. A branch that still exists has only stopped being work. */
export function unmentioned(survey: Survey, view: View, mentioned: Set<string>): TrackedWork[] {
  const { records } = survey.memory;
  return [...records.keys()]
    .filter((id) => !mentioned.has(id))
    .flatMap((id) => {
      const before = records.get(id) as KeptWork;
      const ref = lastNameOf(before);
      if (refExists(view, ref)) return [];
      return [withRecord({ id, ref, name: ref, commit: undefined, isActive: false }, asGone(survey, before))];
    });
}

function mayHaveLanded({ memory }: Survey, { state, commit, record }: TrackedWork, { thorough }: TrackOptions) {
  if (commit && !record?.pull?.closed)
    return state === "in_flight" || (state === "idle" && (thorough || !!record?.task_ids.length));
  return state === "gone" && record && memory.now - record.moved_at < LANDING_AWAITED_MS;
}

/** The same work, with the last commit of its own in each record. */
async function withOwnCommits({ memory }: Survey, git: BaseView, works: TrackedWork[]): Promise<TrackedWork[]> {
  const { engine, activity } = git.view;
  const shas = works.flatMap((work) => committedPart(work).commit?.sha ?? []);
  const divergences = new Map(zip(shas, await engine.graph.divergences(git.base.commit.sha, shas)));
  return works.map((work) => {
    const { id, ref, checkout, commit, record } = work;
    const divergence = commit && record && divergences.get(record.sha);
    if (!divergence || failed(divergence)) return work;
    if (divergence.roots.length > 0)
      return record.own === record.sha ? work : { ...work, record: { ...record, own: record.sha } };
    if (memory.records.get(id)?.sha === record.sha) return work;
    // It has moved to a commit of the base, and only the reflog tells whether that was made here.
    const made = activity.lastCommitOn(ref.startsWith(WORKTREE) && checkout ? checkout : ref);
    return { ...work, record: { ...record, own: made === "" ? undefined : (made ?? record.own) } };
  });
}

/** Work has landed when commits of its own are in the base, and it has nothing more. A branch that has none yet is in flight. */
async function idsOfLanded(git: BaseView, works: TrackedWork[]): Promise<Set<string>> {
  const { objects, projector } = git.view.engine;
  const suspects = works.flatMap(({ id, record, head, isUnread }) =>
    record?.own && !head && !isUnread ? [{ id, own: record.own }] : [],
  );
  const commits = await objects.commits(suspects.map(({ own }) => own));
  const readable = zip(suspects, commits).flatMap(([{ id }, commit]) => (failed(commit) ? [] : [{ name: id, commit }]));
  const inBase = await landedAmong(git, readable);
  const landed = readable.filter((work) => inBase.has(work));
  const forks = await projector.ownChanges(git.base.commit, commitsOf(landed));
  // Commits that change nothing merge like landed ones.
  const real = zip(landed, forks).filter(
    ([, fork]) => !failed(fork) && (fork.roots.length === 0 || fork.own.length > 0),
  );
  return new Set(real.map(([{ name }]) => name));
}
