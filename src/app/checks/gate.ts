import { compare } from "../../judge/compare.js";
import { stoppingFiles, stopsLanding } from "../../judge/inquiry.js";
import type { GateRequest, GateVerdict } from "../../model/check.js";
import type { Sighting } from "../../model/conflict.js";
import type { Finding } from "../../model/finding.js";
import { resolveWork } from "../../work/survey.js";
import type { AnyWork } from "../../work/work.js";
import { hasCommit, taskOf } from "../../work/work.js";
import type { CheckContext, Inspected } from "./context.js";
import { baseOf, inspectionFor, obstaclesOf, obstaclesToLanding, sightingsAfter } from "./context.js";

/** The land-time gate. It fails closed: `clean` needs a finished comparison and no error. */
export async function inspectGate(context: CheckContext, request: GateRequest): Promise<Inspected<GateVerdict>> {
  const { repo, tasks } = context;
  const inspection = inspectionFor(context, request);
  const { logical } = inspection;
  const shas = { base_sha: "", topic_sha: "" };
  let { base_ref, task_id: taskId } = request;
  let sightings: Sighting[] = [];
  let obstacles: Finding[] | undefined;
  const comparison = await repo
    .currentView(async (view) => {
      const [base, [topic]] = (await Promise.all([
        baseOf(context, view, request.base_ref),
        resolveWork(view, [{ name: request.topic_ref, role: "topic" }]),
      ])) as [AnyWork, [AnyWork]];
      const ends = [base, topic];
      base_ref = base.name;
      inspection.admit(ends);
      for (const { name, error } of ends) if (error) inspection.fail(error, name);
      Object.assign(shas, { base_sha: base.commit?.sha ?? "", topic_sha: topic.commit?.sha ?? "" });
      if (!hasCommit(base) || !hasCommit(topic)) return undefined;
      const task = taskId === undefined ? taskOf(topic, tasks, base) : tasks.get(taskId);
      taskId ??= task?.id;
      const git = { view, base };
      const candidate = { ...topic, taskId, agent: task?.owner };
      const [result, merge] = await Promise.all([
        compare({ ...context, git, inspection }, candidate),
        view.engine.projector.merge(base.commit, topic.commit),
      ]);
      obstacles = obstaclesToLanding(context, git)(candidate);
      sightings = await sightingsAfter(context, git, result);
      return { ...result, merge };
    }, context.worktree)
    .catch((error) => void inspection.fail(error));

  const findings = [...(comparison?.withBase.findings ?? []), ...(obstacles ?? obstaclesOf(context, taskId))];
  const found = { clashes: comparison?.withBase.clashes ?? [], findings };
  const isStopped = stopsLanding(found, logical);
  if (isStopped) inspection.forgiveCutShort();
  const conclusion = inspection.conclude(isStopped);
  const clean = conclusion.outcome === "clean";
  const verdict: Omit<GateVerdict, "check_id"> = {
    schema: "mac.merge_gate.v1",
    clean,
    ...shas,
    conflicted_files: stoppingFiles(found, logical),
    merged_tree_sha: clean ? (comparison?.merge.tree ?? "") : "",
    findings,
    ...conclusion,
  };
  const { resolved } = inspection;
  const taskIds = taskId ? [taskId] : [];
  return { verdict, request: { ...request, base_ref, logical }, resolved, fingerprint: verdict, taskIds, sightings };
}
