import { zip } from "../../base/collections.js";
import type { View } from "../../git/index.js";
import type { GitInquiry } from "../../judge/inquiry.js";
import type { Conclusion } from "../../judge/inspection.js";
import { DeconflictError, failed } from "../../model/errors.js";
import type { Matrix, MatrixRequest, TrainRequest } from "../../model/fleet.js";
import { otherThan, workInFlight } from "../../work/in-flight.js";
import type { Work } from "../../work/work.js";
import { commitsOf, hasCommit } from "../../work/work.js";
import type { CheckContext } from "../checks/context.js";
import { inspectionFor } from "../checks/context.js";

/** `signal` is aborted when the client has left. */
export type FleetContext = CheckContext & { signal: AbortSignal };
export type FleetInquiry = FleetContext & GitInquiry;

type Frame = Conclusion & Pick<Matrix, "base_ref" | "base_sha" | "commits" | "unchecked">;

/** Finds a request's work, lets `decide` answer about it, and adds what every such answer has. All that work can be merged with the base, cleanly or not. */
export async function overFleet<Answer>(
  context: FleetContext,
  request: MatrixRequest | TrainRequest,
  nothing: Answer,
  decide: (inquiry: FleetInquiry, works: Work[]) => Promise<{ answer: Answer; conflict: boolean }>,
  isCurrent = "reorder" in request,
): Promise<Answer & Frame> {
  const { repo, signal, worktree } = context;
  const inspection = inspectionFor(context, request);
  const frame: Pick<Frame, "base_ref" | "base_sha" | "commits"> = { base_ref: request.base_ref ?? "", base_sha: "" };
  if (!request.refs) inspection.noteGaps(context.taskWarnings ?? []);

  const run = async (view: View) => {
    frame.base_ref = request.base_ref ?? repo.baseBranch(view);
    const base = await repo.baseFor(view, request.base_ref);
    frame.base_ref = base.name;
    frame.base_sha = base.commit.sha;
    const { works, warnings } = await workInFlight(context, { view, base }, request.refs);
    inspection.admit([base]);
    inspection.note(warnings);
    inspection.admit(works);
    const listed = otherThan(works, base);
    for (const work of listed) {
      const { name, taskId, hasClaim, error } = work;
      if (hasClaim && error?.code === "unresolved_ref")
        inspection.warn("branch_not_found", `the branch '${name}' of task ${taskId} does not exist yet`);
      else if (error) inspection.leaveOut(work, error);
    }
    if (!request.refs && listed.length === 0)
      inspection.warn("nothing_in_flight", "no work is known to be in flight; send refs");
    const committed = listed.filter(hasCommit);
    frame.commits = Object.fromEntries(committed.map(({ name, commit }) => [name, commit.sha]));
    if ("resolve_only" in request && request.resolve_only) {
      inspection.markPartial();
      return undefined;
    }
    const usable = zip(committed, await view.engine.projector.land(base.commit, commitsOf(committed))).flatMap(
      ([work, landing]) => {
        if (failed(landing)) inspection.leaveOut(work, landing);
        return failed(landing) ? [] : [work];
      },
    );
    inspection.ran();
    inspection.note(view.engine.shadow.inputs.warnings);
    return decide({ ...context, inspection, git: { view, base } }, usable);
  };

  // What says that work may land, as a train does, fails closed like the gate.
  const names = [request.base_ref, ...(request.refs ?? [])];
  const viewing = isCurrent
    ? repo.currentView(run, worktree, names)
    : repo.recentView(names, (age) => inspection.note([age]), run, worktree);
  const result = await viewing.catch((error) => {
    if (signal.aborted) throw new DeconflictError("unavailable", "the client has left");
    if (failed(error) && error.code === "too_large") throw error;
    inspection.fail(error);
  });
  const conclusion = inspection.conclude(result?.conflict ?? false);
  return { ...frame, ...(result?.answer ?? nothing), unchecked: [...inspection.unchecked], ...conclusion };
}
