import { zip } from "../base/collections.js";
import type { View } from "../git/repository.js";
import { requestFor } from "../git/resolve.js";
import { changedPaths } from "../judge/changed-paths.js";
import type { Party } from "../judge/party.js";
import type { PredispatchRequest } from "../model/check.js";
import { DeconflictError, failed, orThrow } from "../model/errors.js";
import type { Finding } from "../model/finding.js";
import { plainBranch } from "../tasks/task-set.js";
import type { Candidate } from "./candidate.js";
import { judge } from "./comparison.js";
import { findInFlight, type InFlight, othersThan, reportFailure, taskOf } from "./in-flight.js";
import type { CheckContext, Inspection } from "./inspection.js";

/** An in-flight branch that could be inspected. */
export interface CheckedBranch {
  party: Party;
  findings: Finding[];
  /** What it would change by landing. Read only when a claim needs it. */
  changed: string[];
}

/** What git says of a candidate and the work in flight. */
export interface BranchCheck {
  own?: { party: Party; changed: string[] };
  withBase: Finding[];
  others: CheckedBranch[];
  /** Whether a task's branch exists, and is not just the base. */
  hasOwnBranch(name: string): boolean;
}

export const NO_BRANCHES: BranchCheck = { withBase: [], others: [], hasOwnBranch: () => false };

export async function checkBranches(
  context: CheckContext & { view: View; inspection: Inspection },
  request: PredispatchRequest & { base_ref: string },
  candidate: Candidate,
): Promise<BranchCheck> {
  const { repo, view, inspection } = context;
  const [{ base, own }, inFlight] = await Promise.all([
    resolveEnds(view, inspection, request, candidate),
    findInFlight(view, inspection, request.in_flight_refs, {
      tasks: candidate.tasks,
      completed: async () => (await context.completed?.(view)) ?? [],
    }),
  ]);
  if (!base) {
    for (const entry of inFlight) if (failed(entry.party)) reportFailure(inspection, entry, entry.party);
    return NO_BRANCHES;
  }
  const listed = othersThan(base, own, inFlight).filter((entry) => !isOwn(entry, own?.taskId ?? candidate.taskId));
  const others = listed.flatMap(({ party }) => (failed(party) ? [] : [party]));
  // Another branch on the same commit cannot clash with it, but the candidate's claim can overlap what it changed.
  const apart = others.filter(({ commit }) => commit.sha !== own?.commit.sha);
  const comparison =
    own && (await judge(repo, view, { base, candidate: own, others: apart, logical: request.logical }));
  const pairingOf = new Map(comparison?.withOthers.map((pairing) => [pairing.other, pairing]));
  const claimsMatter = candidate.files.length > 0 || candidate.tasks.active.length > 0;
  const measured = claimsMatter ? [...others, ...(own ? [own] : [])] : [];
  const changedOf = new Map(zip(measured, await changedPaths(view.engine, base, measured)));

  const checked = listed.flatMap((entry): CheckedBranch[] => {
    const { party } = entry;
    const problem = failed(party) ? party : (pairingOf.get(party)?.error ?? changedOf.get(party));
    if (failed(problem)) reportFailure(inspection, entry, failed(party) ? problem : naming(entry, problem));
    if (failed(party) || failed(problem)) return [];
    return [{ party, findings: pairingOf.get(party)?.findings ?? [], changed: problem ?? [] }];
  });
  if (own && comparison) {
    inspection.warnings.push(...comparison.warnings);
    inspection.noteAnalysis(comparison, request.logical);
    await inspection.sight(view, base, own, [comparison.withBase, ...comparison.withOthers]);
  }
  return {
    own: own && { party: own, changed: orThrow(changedOf.get(own) ?? []) },
    withBase: comparison?.withBase.findings ?? [],
    others: checked,
    hasOwnBranch: (name) =>
      requestFor(view.refs, name, "in-flight").fullName !== undefined && plainBranch(name) !== base.label,
  };
}

async function resolveEnds(
  view: View,
  inspection: Inspection,
  request: PredispatchRequest & { base_ref: string },
  { branch, task, taskId, tasks }: Candidate,
): Promise<{ base?: Party; own?: Party }> {
  const topic = branch === undefined ? [] : [{ name: branch, role: "topic" as const }];
  const [base, own] = await inspection.resolve(view, [{ name: request.base_ref, role: "base" }, ...topic]);
  if (failed(base)) inspection.fail(base);
  if (failed(own) && request.topic_ref === undefined && own.code === "unresolved_ref") {
    inspection.warn(
      "branch_not_found",
      `the branch '${branch}' of task ${taskId} does not exist yet, so its claim stands in`,
    );
  } else if (failed(own)) inspection.fail(own);
  const owner = own && !failed(own) && !failed(base) && taskId === undefined ? taskOf(own, base, tasks) : task;
  return {
    base: failed(base) ? undefined : base,
    own: own && !failed(own) ? { ...own, taskId: taskId ?? owner?.id, agent: owner?.owner } : undefined,
  };
}

function isOwn({ task, party }: InFlight, taskId: string | undefined): boolean {
  return taskId !== undefined && (task?.id === taskId || (!failed(party) && party.taskId === taskId));
}

function naming({ request }: InFlight, error: DeconflictError): DeconflictError {
  const message = `cannot check in-flight ref '${request.name}': ${error.message}`;
  return new DeconflictError(error.code, message, { hint: error.hint });
}
