import { compare } from "../../judge/compare.js";
import type { GitInquiry } from "../../judge/inquiry.js";
import { stoppingFiles, stopsLanding } from "../../judge/inquiry.js";
import { newAccount } from "../../judge/verification/trials.js";
import type { VerifiedBreak } from "../../judge/verification/verify.js";
import { verifiersOf, verifyTree } from "../../judge/verification/verify.js";
import type { GateRequest, GateVerdict } from "../../model/check.js";
import type { Sighting } from "../../model/conflict.js";
import { failed } from "../../model/errors.js";
import type { Finding } from "../../model/finding.js";
import { TYPESCRIPT } from "../../model/verifier.js";
import { PRIORITY } from "../../verify/queue.js";
import type { Work } from "../../work/work.js";
import { verifyOrFail } from "../verifications/inspect.js";
import type { CheckContext, Inspected } from "./context.js";
import { inspectionFor, obstaclesOf, obstaclesToLanding, resolveLanding, sightingsAfter } from "./context.js";

/** The land-time gate. It fails closed: `clean` needs a finished comparison and no error. */
export async function inspectGate(context: CheckContext, request: GateRequest): Promise<Inspected<GateVerdict>> {
  const { repo } = context;
  const inspection = inspectionFor(context, request);
  const { logical } = inspection;
  let shas = { base_sha: "", topic_sha: "" };
  let { base_ref, task_id: taskId } = request;
  let sightings: Sighting[] = [];
  let obstacles: Finding[] | undefined;
  const comparison = await repo
    .currentView(
      async (view) => {
        const { base, topic: candidate, ends } = await resolveLanding(context, view, request, inspection);
        ({ base_ref, ...shas } = ends);
        if (!base || !candidate) return undefined;
        taskId = candidate.taskId;
        const git = { view, base };
        const inquiry = { ...context, git, inspection };
        const [result, merge] = await Promise.all([
          compare(inquiry, candidate),
          view.engine.projector.merge(base.commit, candidate.commit),
        ]);
        obstacles = obstaclesToLanding(context, git)(candidate);
        const breaks = result.withBase.clashes.length > 0 ? [] : await breaksAtGate(inquiry, candidate, request.verify);
        const collisions = breaks.flatMap(({ sides, findings }) => (sides.length > 1 ? findings : []));
        const withBase = { ...result.withBase, findings: [...result.withBase.findings, ...collisions] };
        sightings = await sightingsAfter(context, git, { ...result, withBase });
        return { ...result, merge, breaks };
      },
      context.worktree,
      [request.base_ref, request.topic_ref],
    )
    .catch((error) => void inspection.fail(error));

  const failures = comparison?.breaks.flatMap((broken) => broken.findings) ?? [];
  const findings = [
    ...(comparison?.withBase.findings ?? []),
    ...failures,
    ...(obstacles ?? obstaclesOf(context, taskId)),
  ];
  const found = { clashes: comparison?.withBase.clashes ?? [], findings };
  const isStopped = stopsLanding(found, logical) || (!!request.verify && !!comparison?.breaks.length);
  if (isStopped) inspection.forgiveCutShort();
  const conclusion = inspection.conclude(isStopped);
  const clean = conclusion.outcome === "clean";
  const verdict: Omit<GateVerdict, "check_id"> = {
    schema: "mac.merge_gate.v1",
    clean,
    ...shas,
    conflicted_files: [
      ...new Set([...stoppingFiles(found, logical), ...(request.verify ? failures.flatMap(({ files }) => files) : [])]),
    ].sort(),
    merged_tree_sha: clean ? (comparison?.merge.tree ?? "") : "",
    findings,
    ...conclusion,
  };
  const { resolved } = inspection;
  const taskIds = taskId ? [taskId] : [];
  return { verdict, request: { ...request, base_ref, logical }, resolved, fingerprint: verdict, taskIds, sightings };
}

/** With `verify`, all that fails. Under `block`, only the type errors that the merge adds, and a check that cannot finish is a gap. */
async function breaksAtGate(inquiry: GitInquiry, topic: Work, verify = false): Promise<VerifiedBreak[]> {
  const { repo, git, runs, inspection } = inquiry;
  if (!verify && inspection.logical !== "block") return [];
  try {
    if (verify) return (await verifyOrFail(inquiry, [topic], newAccount(PRIORITY.gate))).breaks;
    const account = newAccount(PRIORITY.gate, AbortSignal.timeout(runs.options.unaskedWaitMs));
    const { breaks } = await verifyTree(
      inquiry,
      [topic],
      await verifiersOf(repo.settings, git, TYPESCRIPT.name),
      account,
    );
    return breaks.filter(({ sides }) => sides.length > 1);
  } catch (error) {
    if (verify) inspection.fail(error);
    else {
      const code = failed(error) ? error.code : "verifier_timeout";
      inspection.warn(
        code,
        `${TYPESCRIPT.name}: ${failed(error) ? error.message : "it did not finish within logical_timeout"}`,
      );
      inspection.gap("types", code, topic.name);
    }
    return [];
  }
}
