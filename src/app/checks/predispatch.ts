import type { View } from "../../git/index.js";
import { requestFor, THIS_WORKTREE, WORKTREE } from "../../git/index.js";
import type { WorkPaths } from "../../judge/claims.js";
import { compareClaims, pathsInFlight } from "../../judge/claims.js";
import type { Comparison } from "../../judge/compare.js";
import { compare, readAhead } from "../../judge/compare.js";
import type { GitInquiry, Inquiry } from "../../judge/inquiry.js";
import { counts } from "../../judge/policy.js";
import { knownBreaks, withKnownBreaks } from "../../judge/verification/known.js";
import type { PredispatchRequest, PredispatchVerdict } from "../../model/check.js";
import type { Sighting } from "../../model/conflict.js";
import { DeconflictError, failed, orThrow } from "../../model/errors.js";
import type { Finding } from "../../model/finding.js";
import type { Task } from "../../model/task.js";
import { claimMatcher } from "../../tasks/claims/matcher.js";
import { readClaim } from "../../tasks/input.js";
import type { TaskSet } from "../../tasks/task-set.js";
import { plainBranch } from "../../tasks/task-set.js";
import { otherThan, withUncommitted, workInFlight } from "../../work/in-flight.js";
import { changedPaths } from "../../work/landing.js";
import { resolveWork } from "../../work/survey.js";
import type { TrackedWork } from "../../work/tracked.js";
import type { AnyWork, Work } from "../../work/work.js";
import { hasCommit, taskOf, taskRef } from "../../work/work.js";
import { predictedOverlaps } from "../predictions.js";
import type { CheckContext, Inspected } from "./context.js";
import { baseOf, inspectionFor, obstaclesOf, sightingsAfter, tasksFor } from "./context.js";
import { withEdits } from "./edits.js";

/** The work that a request asks about. */
interface Candidate {
  taskId: string | undefined;
  task: Task | undefined;
  files: string[];
  branch: string | undefined;
}

/** What git says of a candidate and the work in flight. */
interface Branches {
  own?: WorkPaths;
  /** Those that could be inspected. Their paths are read only when a claim needs them. */
  inFlight: WorkPaths[];
  comparison?: Comparison;
  sightings: Sighting[];
  isOwnBranch(name: string): boolean;
}

/** Each is absent when it could not be read. */
interface Ends {
  base_ref: string;
  base?: Work;
  own?: Work;
}

const NO_BRANCHES: Branches = { inFlight: [], sightings: [], isOwnBranch: () => false };

type Asking = CheckContext & Inquiry;

/** The early warning. It fails open unless `advisory` is off. */
export async function inspectPredispatch(
  context: CheckContext,
  request: PredispatchRequest,
): Promise<Inspected<PredispatchVerdict>> {
  const inspection = inspectionFor(context, request);
  const tasks = await tasksFor(context, inspection, request.tasks, request.files != null);
  const inquiry = { ...context, tasks, storedTasks: context.tasks, inspection };
  const candidate = await readCandidate(inquiry, context.tasks, request);
  const { base_ref, branches } = await askGit(inquiry, request, candidate);
  if (!branches.own && candidate.files.length === 0 && !inspection.failure) inspection.fail(noCandidate(candidate));
  const taskId = branches.own?.work.taskId ?? candidate.taskId;
  if (!request.in_flight_refs && branches.inFlight.length === 0 && tasks.active.every(({ id }) => id === taskId)) {
    const message = "no work is known to be in flight, so only the base was checked; send in_flight_refs or a task set";
    inspection.warn("nothing_in_flight", message);
  }

  const isAsked = await askedAbout(inquiry, request.only_files);
  const paths = [...candidate.files, ...(branches.own?.paths ?? [])];
  // An agent waits for the answer about an edit, and knows its files.
  const guessed = request.edits
    ? []
    : await predictedOverlaps(inquiry, { taskId, task: candidate.task, paths }, branches.inFlight);
  const blamed = [
    ...blame(inquiry, request, candidate, branches),
    ...[...obstaclesOf(context, taskId), ...guessed].map((finding) => ({ ref: "", finding })),
  ].filter(({ finding }) => isAsked(finding));
  const first = blamed.find(({ finding }) => counts(finding, inspection.logical));
  const conclusion = inspection.conclude(first !== undefined);
  const { outcome } = conclusion;
  const findings = blamed.map(({ finding }) => finding);
  const verdict: Omit<PredispatchVerdict, "check_id"> = {
    schema: "mac.predispatch_conflict.v1",
    would_conflict: outcome === "unknown" ? !request.advisory : outcome === "conflict",
    base_ref,
    topic_ref: candidate.branch ?? "",
    conflicting_ref: first?.ref ?? inspection.failure?.ref ?? "",
    conflicted_files: first?.finding.files ?? [],
    advisory: request.advisory,
    findings,
    ...conclusion,
  };
  const { resolved, logical } = inspection;
  const fingerprint = [resolved[verdict.topic_ref] ?? "", outcome, findings.map(essenceOf)];
  const { sightings } = branches;
  return {
    verdict,
    request: { ...request, logical },
    resolved,
    fingerprint,
    taskIds: taskId ? [taskId] : [],
    sightings,
  };
}

async function readCandidate(
  { repo, tasks, inspection, worktree }: Asking,
  stored: TaskSet,
  request: PredispatchRequest,
): Promise<Candidate> {
  const claim = readClaim(request.files ?? [], request.files == null ? [] : await repo.roots());
  inspection.note(claim.warnings);
  const { task_id, topic_ref } = request;
  const taskId = task_id === undefined ? undefined : tasks.idOf(task_id);
  const task = taskId === undefined ? undefined : (tasks.get(taskId) ?? stored.get(taskId));
  if (taskId !== undefined && !task) {
    const message = `no task has the id '${taskId}'`;
    if (topic_ref === undefined && claim.paths.length === 0 && !request.edits)
      throw new DeconflictError("not_found", message, { field: "task_id" });
    inspection.warn("unknown_task", message);
  }
  return {
    taskId,
    task,
    files: [...new Set([...claim.paths, ...(task?.files ?? [])])],
    branch: topic_ref ?? task?.branch ?? (request.edits && worktree ? THIS_WORKTREE : undefined),
  };
}

async function askedAbout(
  { repo, inspection }: Inquiry,
  only: PredispatchRequest["only_files"],
): Promise<(finding: Finding) => boolean> {
  if (only === undefined) return () => true;
  const { paths, warnings } = readClaim(only, await repo.roots());
  inspection.note(warnings);
  // With nothing left to match, every answer would be clean.
  if (paths.length === 0)
    throw new DeconflictError("invalid_request", "only_files names no path in the repository", { field: "only_files" });
  const covers = claimMatcher(paths);
  // The files of a claim's finding may be directories and globs themselves.
  return ({ files, type }) =>
    files.some(covers) ||
    (type === "claim" && (paths.some((path) => files.includes(path)) || paths.some(claimMatcher(files))));
}

async function askGit(
  inquiry: Asking,
  request: PredispatchRequest,
  candidate: Candidate,
): Promise<{ base_ref: string; branches: Branches }> {
  const { repo, tasks, inspection } = inquiry;
  let base_ref = request.base_ref ?? "";
  const named =
    request.topic_ref !== undefined ||
    request.base_ref !== undefined ||
    !!request.in_flight_refs?.length ||
    !!request.edits;
  if (!repo.git && !named) return { base_ref, branches: NO_BRANCHES };
  const needed = named || candidate.branch !== undefined || tasks.active.some(({ branch }) => branch);
  try {
    const names = [request.base_ref, request.topic_ref, ...(request.in_flight_refs ?? [])];
    const check = async (view: View) => {
      const ends = await resolveEnds(inquiry, view, request, candidate);
      base_ref = ends.base_ref;
      return compareBranches(inquiry, view, request, candidate, ends);
    };
    const branches = await (inquiry.view
      ? check(inquiry.view)
      : repo.recentView(names, (age) => inspection.note([age]), check, inquiry.worktree));
    return { base_ref, branches };
  } catch (error) {
    if (failed(error) && (error.code === "too_large" || error.field === "edits")) throw error;
    // Claims alone can be compared in a repository that has no commits yet.
    if (needed || !failed(error) || error.code !== "no_base_branch") inspection.fail(error);
    return { base_ref, branches: NO_BRANCHES };
  }
}

async function compareBranches(
  asking: Asking,
  view: View,
  request: PredispatchRequest,
  candidate: Candidate,
  { base, own }: Ends,
): Promise<Branches> {
  const { inspection, tasks } = asking;
  if (!base) return NO_BRANCHES;
  const inquiry = { ...asking, git: { view, base } };
  // The candidate can be parsed while the work in flight is found.
  if (own) await readAhead(inquiry, own);
  const { works, warnings } = await workInFlight(asking, { view, base }, request.in_flight_refs);
  inspection.note(warnings);
  // A request from inside a linked worktree is about that worktree's work.
  const isOwnWorktree = ({ checkout }: Partial<TrackedWork>) =>
    !own && checkout && !checkout.isMain && checkout.path === asking.worktree;
  const taskId = own?.taskId ?? candidate.taskId;
  const listed = otherThan(works, base, own).filter(
    (work) => (taskId === undefined || work.taskId !== taskId) && !isOwnWorktree(work),
  );
  inspection.admit(request.in_flight_refs ? works : listed);
  // Another branch on the same commit cannot clash with it, but the candidate's claim can overlap what it changed.
  const comparison =
    own &&
    (await compare(
      inquiry,
      own,
      listed.filter(({ commit }) => commit?.sha !== own.commit.sha),
    ));
  const spoilt = new Set<AnyWork>(comparison?.withOthers.filter(({ error }) => error).map(({ first }) => first));
  const usable = listed.filter((work) => !spoilt.has(work));
  const needsPaths = candidate.files.length > 0 || candidate.task !== undefined || tasks.active.length > 0;
  const [ownPaths = []] = own && needsPaths ? (await changedPaths(inquiry.git, [own])).map(orThrow) : [];
  return {
    own: own && { work: own, paths: ownPaths },
    inFlight:
      needsPaths || !own
        ? await pathsInFlight(inquiry, usable)
        : usable.filter(hasCommit).map((work) => ({ work, paths: [] })),
    comparison: comparison && withKnown(inquiry, comparison),
    sightings: comparison && !request.edits ? await sightingsAfter(asking, inquiry.git, comparison) : [],
    isOwnBranch: (name) =>
      requestFor(view.refs, name, "in-flight").fullName !== undefined && plainBranch(name) !== base.label,
  };
}

/** Adds what verifiers have found of these commits. Those conflicts are stored already. */
function withKnown(inquiry: GitInquiry, { withBase, withOthers }: Comparison): Comparison {
  const own = withBase.second;
  const known = knownBreaks(inquiry, [own, ...withOthers.map(({ first }) => first)]).filter(({ sides }) =>
    sides.includes(own),
  );
  const [first = withBase, ...rest] = withKnownBreaks([withBase, ...withOthers], known, (sides) => [
    sides.find((side) => side !== own) as Work,
    own,
  ]);
  return { withBase: first, withOthers: rest };
}

async function resolveEnds(
  inquiry: Inquiry,
  view: View,
  request: PredispatchRequest,
  { branch, task, taskId }: Candidate,
): Promise<Ends> {
  const { inspection, tasks } = inquiry;
  const topic = branch === undefined ? [] : [{ name: branch, role: "topic" as const }];
  const [named, topics] = await Promise.all([
    baseOf(inquiry, view, request.base_ref, await branchBehind(view, branch)),
    resolveWork(view, topic),
  ]);
  // A ref that the request names means exactly that ref. A task's branch stands as its worktree is now.
  const asItStands = (work: AnyWork) =>
    hasCommit(work) && request.topic_ref === undefined ? withUncommitted(view, work) : work;
  const ends = [named, ...(await Promise.all(topics.map(asItStands)))];
  inspection.admit(ends);
  const [base, committed] = ends.map((work) => (hasCommit(work) ? work : undefined));
  const hasNoBranch =
    request.topic_ref === undefined && (ends[1]?.error?.code ?? "unresolved_ref") === "unresolved_ref";
  const start = committed ?? (base && hasNoBranch ? { name: "the edit", commit: base.commit } : undefined);
  const own = start && request.edits ? await withEdits(inquiry.repo, view, start, request.edits) : committed;
  for (const [index, work] of ends.entries()) {
    const isTaskBranch = index === 1 && request.topic_ref === undefined && work.error?.code === "unresolved_ref";
    if (work.error && isTaskBranch) inspection.skip({ ...work, taskId, hasClaim: true }, work.error);
    else if (work.error) inspection.fail(work.error, work.name);
  }
  const owner = own && base && taskId === undefined ? taskOf(own, tasks, base) : task;
  return { base_ref: named.name, base, own: own && { ...own, taskId: taskId ?? owner?.id, agent: owner?.owner } };
}

/** A worktree lands where its branch's pull request does. */
async function branchBehind({ refs, worktrees }: View, name: string | undefined): Promise<string | undefined> {
  if (!refs.forge || !name?.startsWith(WORKTREE)) return name;
  return (await worktrees.find(name).catch(() => undefined))?.branch;
}

/** Every finding, with what `conflicting_ref` calls its other side: the base, each branch, then the claims that have none. */
function blame(inquiry: Inquiry, request: PredispatchRequest, { taskId, files }: Candidate, branches: Branches) {
  const { own, inFlight, comparison, isOwnBranch } = branches;
  const standsIn = !request.in_flight_refs || request.tasks !== undefined;
  const claims = compareClaims(inquiry, {
    candidate: own?.work ?? { name: taskId ? taskRef(taskId) : "", commit: undefined, taskId },
    files,
    changed: (standsIn && own?.paths) || [],
    inFlight,
    isOwnBranch,
  });
  const merges = new Map<AnyWork, Finding[]>(comparison?.withOthers.map(({ first, findings }) => [first, findings]));
  const others = new Set([...inFlight.map(({ work }) => work), ...claims.keys()]);
  const on = (ref: string, findings: Finding[] = []) => findings.map((finding) => ({ ref, finding }));
  return [
    ...on("", comparison?.withBase.findings),
    ...[...others].flatMap((work) => on(work.name, [merges.get(work) ?? [], claims.get(work) ?? []].flat())),
  ];
}

function noCandidate({ task }: Candidate): DeconflictError {
  const message = task ? `task ${task.id} has neither a branch nor files to check` : "there is nothing to check";
  return new DeconflictError("no_candidate", message, { hint: "send topic_ref, files or task_id" });
}

/** A finding without what shifts when the other branch gains an unrelated commit. */
function essenceOf(finding: Finding): unknown {
  return { ...finding, evidence: finding.evidence.map(({ ref, path, text }) => [ref, path, text]) };
}
