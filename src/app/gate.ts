import type { Comparison } from "../judge/compare.js";
import type { GateRequest, GateVerdict } from "../model/check.js";
import { failed } from "../model/errors.js";
import { judge, stoppingFiles } from "./comparison.js";
import { taskOf } from "./in-flight.js";
import { type CheckContext, type Inspected, Inspection } from "./inspection.js";

/** The land-time gate. It fails closed: `clean` needs a finished comparison and no error. */
export async function inspectGate(
  { repo, worktree, tasks, afterCompare }: CheckContext,
  request: GateRequest,
): Promise<Inspected<GateVerdict>> {
  const inspection = new Inspection(afterCompare);
  const shas = { base_sha: "", topic_sha: "" };
  let taskId = request.task_id;
  const comparison = await repo
    .currentView(async (view): Promise<Comparison | undefined> => {
      const [base, topic] = await inspection.resolve(view, [
        { name: request.base_ref, role: "base" },
        { name: request.topic_ref, role: "topic" },
      ]);
      for (const [party, key] of [
        [base, "base_sha"],
        [topic, "topic_sha"],
      ] as const) {
        if (failed(party)) inspection.fail(party);
        else shas[key] = party?.commit.sha ?? "";
      }
      if (!base || !topic || failed(base) || failed(topic)) return undefined;
      const task = taskId === undefined ? taskOf(topic, base, tasks) : tasks.get(taskId);
      taskId ??= task?.id;
      const candidate = { ...topic, taskId, agent: task?.owner };
      const result = await judge(repo, view, { base, candidate, others: [], logical: request.logical });
      await inspection.sight(view, base, candidate, [result.withBase]);
      return result;
    }, worktree)
    .catch((error) => void inspection.fail(error));

  inspection.warnings.push(...(comparison?.warnings ?? []));
  const findings = comparison?.withBase.findings ?? [];
  const conflicted_files = comparison ? stoppingFiles(comparison, request.logical) : [];
  if (comparison) inspection.noteAnalysis(comparison, conflicted_files.length > 0 ? "warn" : request.logical);
  const outcome =
    conflicted_files.length > 0 ? "conflict" : !comparison || inspection.failure.error ? "unknown" : "clean";
  const verdict: Omit<GateVerdict, "check_id"> = {
    schema: "mac.merge_gate.v1",
    clean: outcome === "clean",
    outcome,
    ...shas,
    conflicted_files,
    merged_tree_sha: outcome === "clean" ? (comparison?.merge.tree ?? "") : "",
    ...inspection.failure,
    findings,
    warnings: inspection.warnings,
  };
  const taskIds = taskId ? [taskId] : [];
  return { verdict, resolved: inspection.resolved, fingerprint: verdict, taskIds, sightings: inspection.sightings };
}
