import type { View } from "../git/repository.js";
import type { PredispatchRequest, PredispatchVerdict } from "../model/check.js";
import { DeconflictError, failed } from "../model/errors.js";
import type { Finding } from "../model/finding.js";
import { type BranchCheck, checkBranches, NO_BRANCHES } from "./branch-check.js";
import { type Candidate, readCandidate } from "./candidate.js";
import { type Blamed, checkClaims } from "./claim-check.js";
import { counts } from "./comparison.js";
import { type CheckContext, type Inspected, Inspection } from "./inspection.js";

/** The early warning. It fails open unless `advisory` is off. */
export async function inspectPredispatch(
  context: CheckContext,
  request: PredispatchRequest,
): Promise<Inspected<PredispatchVerdict>> {
  const inspection = new Inspection(context.afterCompare);
  const candidate = await readCandidate(context.repo, context.tasks, request, inspection);
  const { base_ref, branches } = await askGit(context, inspection, request, candidate);
  if (!branches.own && candidate.files.length === 0 && !inspection.failure.error)
    inspection.fail(noCandidate(candidate));
  const taskId = branches.own?.party.taskId ?? candidate.taskId;
  if (
    !request.in_flight_refs &&
    branches.others.length === 0 &&
    candidate.tasks.active.every(({ id }) => id === taskId)
  ) {
    const message = "no work is known to be in flight, so only the base was checked; send in_flight_refs or a task set";
    inspection.warn("nothing_in_flight", message);
  }

  const blocks = taskId === undefined ? [] : (context.obstaclesOf?.(taskId) ?? []);
  const blamed = [...blame(context, request, candidate, branches), ...blocks.map((finding) => ({ ref: "", finding }))];
  const first = blamed.find(({ finding }) => counts(finding, request.logical));
  const outcome = first ? "conflict" : inspection.failure.error ? "unknown" : "clean";
  const findings = blamed.map(({ finding }) => finding);
  const verdict: Omit<PredispatchVerdict, "check_id"> = {
    schema: "mac.predispatch_conflict.v1",
    would_conflict: outcome === "unknown" ? !request.advisory : outcome === "conflict",
    outcome,
    base_ref,
    topic_ref: candidate.branch ?? "",
    conflicting_ref: first?.ref ?? inspection.failedRef,
    conflicted_files: first?.finding.files ?? [],
    advisory: request.advisory,
    ...inspection.failure,
    findings,
    warnings: inspection.warnings,
  };
  const { resolved, sightings } = inspection;
  const fingerprint = [resolved[verdict.topic_ref] ?? "", outcome, findings.map(essenceOf)];
  return { verdict, resolved, fingerprint, taskIds: taskId ? [taskId] : [], sightings };
}

async function askGit(
  context: CheckContext,
  inspection: Inspection,
  request: PredispatchRequest,
  candidate: Candidate,
): Promise<{ base_ref: string; branches: BranchCheck }> {
  const { repo, worktree } = context;
  let base_ref = request.base_ref ?? "";
  const named = request.topic_ref !== undefined || request.base_ref !== undefined || !!request.in_flight_refs?.length;
  if (!repo.git && !named) return { base_ref, branches: NO_BRANCHES };
  const needed = named || candidate.branch !== undefined || candidate.tasks.active.some(({ branch }) => branch);
  try {
    const names = [request.base_ref, request.topic_ref, ...(request.in_flight_refs ?? [])];
    const check = (view: View) => {
      base_ref = request.base_ref ?? repo.baseBranch(view);
      return checkBranches({ ...context, view, inspection }, { ...request, base_ref }, candidate);
    };
    const branches = await repo.recentView(names, inspection, check, worktree);
    return { base_ref, branches };
  } catch (error) {
    if (failed(error) && error.code === "too_large") throw error;
    // Claims alone can be compared in a repository that has no commits yet.
    if (needed || !failed(error) || error.code !== "no_base_branch") inspection.fail(error);
    return { base_ref, branches: NO_BRANCHES };
  }
}

/** Every finding, in the order of `conflicting_ref`: the base, each branch, then the claims that have none. */
function blame(
  { repo }: CheckContext,
  request: PredispatchRequest,
  candidate: Candidate,
  branches: BranchCheck,
): Blamed[] {
  const claims = checkClaims(candidate, branches, !request.in_flight_refs || request.tasks !== undefined);
  const on = (ref: string, findings: Finding[]) => findings.map((finding) => ({ ref, finding }));
  const judged = (claim: Finding | undefined) => repo.weigh(claim ? [claim] : []);
  return [
    ...on("", branches.withBase),
    ...branches.others.flatMap((other) =>
      on(other.party.name, [...other.findings, ...judged(claims.byBranch.get(other))]),
    ),
    ...claims.rest.flatMap(({ ref, finding }) => on(ref, judged(finding))),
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
