import { zip } from "../../base/collections.js";
import type { View } from "../../git/repository.js";
import type { Party } from "../../judge/party.js";
import type { LogicalMode } from "../../model/check.js";
import { type Attempt, DeconflictError, failed, orThrow } from "../../model/errors.js";
import type { Matrix, MatrixRequest, TrainRequest } from "../../model/fleet.js";
import type { TaskSet } from "../../tasks/task-set.js";
import { findInFlight, othersThan } from "../in-flight.js";
import { type CheckContext, Inspection } from "../inspection.js";
import type { ServedRepo } from "../served-repo.js";

/** The work that one request is about. Every party can be merged with the base, cleanly or not. */
export interface Roster {
  repo: ServedRepo;
  view: View;
  tasks: TaskSet;
  base: Party;
  parties: Party[];
  logical: LogicalMode;
  inspection: Inspection;
  /** Aborted when the client has left. */
  signal: AbortSignal;
  /** Takes a ref out of the answer, with a warning. */
  giveUp(ref: string, error: DeconflictError): void;
}

type Frame = Pick<Matrix, "outcome" | "base_ref" | "base_sha" | "unchecked" | "error" | "error_code" | "warnings">;

/** Finds a request's refs, lets `decide` answer about them, and adds what every such answer has. */
export async function overFleet<Answer>(
  context: CheckContext & { signal: AbortSignal },
  request: MatrixRequest | TrainRequest,
  nothing: Answer,
  decide: (roster: Roster) => Promise<{ answer: Answer; conflict: boolean }>,
): Promise<Answer & Frame> {
  const { repo, tasks, signal } = context;
  const inspection = new Inspection();
  const unchecked = new Set<string>();
  const frame = { base_ref: request.base_ref ?? "", base_sha: "" };
  const giveUp = (ref: string, error: DeconflictError) => {
    if (!unchecked.has(ref))
      inspection.warn(
        error.code,
        error.message.includes(ref) ? error.explanation : `cannot check '${ref}': ${error.explanation}`,
      );
    unchecked.add(ref);
  };

  const run = async (view: View) => {
    frame.base_ref = request.base_ref ?? repo.baseBranch(view);
    const base = orThrow(
      (await inspection.resolve(view, [{ name: frame.base_ref, role: "base" }]))[0] as Attempt<Party>,
    );
    frame.base_sha = base.commit.sha;
    inspection.warnings.push(...view.engine.shadow.inputs.warnings);
    const completed = async () => (await context.completed?.(view)) ?? [];
    const entries = othersThan(
      base,
      undefined,
      await findInFlight(view, inspection, request.refs, { tasks, completed }),
    );
    const resolved = entries.flatMap(({ request: { name }, party, task }) => {
      if (!failed(party)) return [party];
      if (task && party.code === "unresolved_ref")
        inspection.warn("branch_not_found", `the branch '${name}' of task ${task.id} does not exist yet`);
      else giveUp(name, party);
      return [];
    });
    if (!request.refs && entries.length === 0)
      inspection.warn("nothing_in_flight", "no work is known to be in flight; send refs");
    const landings = await view.engine.projector.land(
      base.commit,
      resolved.map(({ commit }) => commit),
    );
    for (const [{ name }, landing] of zip(resolved, landings)) if (failed(landing)) giveUp(name, landing);
    const parties = uniquelyNamed(resolved.filter((_, index) => !failed(landings[index])));
    return decide({ repo, view, tasks, base, parties, logical: request.logical, inspection, signal, giveUp });
  };

  // A train says what may land, so like the gate it fails closed.
  const isTrain = "reorder" in request;
  const viewing = isTrain
    ? repo.currentView(run, context.worktree)
    : repo.recentView([request.base_ref, ...(request.refs ?? [])], inspection, run, context.worktree);
  const result = await viewing.catch((error) => {
    if (signal.aborted) throw new DeconflictError("unavailable", "the client has left");
    if (failed(error) && error.code === "too_large") throw error;
    inspection.fail(error);
  });
  const outcome = result?.conflict ? "conflict" : inspection.failure.error || unchecked.size > 0 ? "unknown" : "clean";
  const warnings = [...new Map(inspection.warnings.map((warning) => [warning.message, warning])).values()];
  return {
    outcome,
    ...frame,
    ...(result?.answer ?? nothing),
    unchecked: [...unchecked],
    ...inspection.failure,
    warnings,
  };
}

/** Several completions can lie on one branch. Those below its tip go by their commits. */
function uniquelyNamed(parties: Party[]): Party[] {
  return parties.map((party) =>
    party.label === undefined && party.taskId ? { ...party, name: party.commit.sha } : party,
  );
}
