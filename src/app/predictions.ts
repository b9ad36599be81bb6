import { perOwner, zip } from "../base/collections.js";
import { someOf } from "../base/wording.js";
import type { WorkPaths } from "../judge/claims.js";
import type { RepoContext } from "../judge/inquiry.js";
import type { Finding } from "../model/finding.js";
import { LIMITS } from "../model/limits.js";
import { isFinished, type PredictedFile, type Task } from "../model/task.js";
import { claimMatcher } from "../tasks/claims/matcher.js";
import { type Prediction, textOf } from "../tasks/predict/predict.js";
import type { ServedRepo } from "../work/served-repo.js";
import { type AnyWork, claimOf } from "../work/work.js";
import { Predictor } from "./predictor.js";

const predictorOf = perOwner<ServedRepo, Predictor>(() => new Predictor());

/** By task id, for the unfinished tasks with no `files` whose text says something. Advice is not worth a failure. */
export async function predictionsFor({ repo }: RepoContext, tasks: Task[]): Promise<Map<string, Prediction[]>> {
  const open = tasks.filter((task) => task.files.length === 0 && !isFinished(task) && textOf(task) !== "");
  if (open.length === 0 || !repo.git) return new Map();
  try {
    const all = await repo.view(async (view) =>
      predictorOf(repo).predict(view.engine, (await repo.base(view)).commit, open.map(textOf)),
    );
    return new Map(zip(open, all).flatMap(([{ id }, files]) => (files.length > 0 ? [[id, files] as const] : [])));
  } catch {
    return new Map();
  }
}

/** The same, as a task shows them. */
export async function predictFiles(context: RepoContext, tasks: Task[]): Promise<Map<string, PredictedFile[]>> {
  const all = [...(await predictionsFor(context, tasks))];
  return new Map(all.map(([id, files]) => [id, files.map(({ path, why }) => ({ path, why }))]));
}

/**
 * One low finding for each other side: the candidate's predicted files against active claims and changed files, and its
 * `paths` (claimed or changed) against what active tasks are predicted to change. Two guesses make no finding.
 */
export async function predictedOverlaps(
  context: RepoContext,
  candidate: { taskId?: string; task?: Task; paths: string[] },
  inFlight: WorkPaths[],
): Promise<Finding[]> {
  const { tasks, policy } = context;
  const taskId = candidate.taskId ?? candidate.task?.id;
  const task = candidate.task ?? (taskId === undefined ? undefined : tasks.get(taskId));
  const others = candidate.paths.length > 0 ? tasks.active.filter(({ id }) => id !== taskId) : [];
  const predictions = await predictionsFor(context, task ? [task, ...others] : others);
  if (predictions.size === 0) return [];
  const self: AnyWork = task ? claimOf(task) : { name: "", commit: undefined, taskId };
  const covers = claimMatcher(candidate.paths);
  const findings: Finding[] = [];

  // Where both sides' files are known, the other rules say more than a guess can.
  const own = ((task && predictions.get(task.id)) || []).filter(({ path }) => !covers(path));
  const claimed = tasks.claims.covering(own.map(({ path }) => path));
  if (taskId !== undefined) claimed.delete(taskId);
  for (const { work, paths } of own.length > 0 ? inFlight : []) {
    if (taskId !== undefined && work.taskId === taskId) continue;
    const claims = claimed.get(work.taskId ?? "") ?? [];
    claimed.delete(work.taskId ?? "");
    const shared = own.filter(({ path }) => paths.includes(path) || claims.includes(path));
    if (shared.length > 0)
      findings.push(likelyOverlap(self, shared, work, claims.length > 0 ? "claims or has changed" : "has changed"));
  }
  for (const [id, paths] of claimed) {
    const shared = own.filter(({ path }) => paths.includes(path));
    findings.push(likelyOverlap(self, shared, claimOf(tasks.get(id) as Task), "claims"));
  }
  for (const other of others) {
    const changed = inFlight.find(({ work }) => work.taskId === other.id)?.paths ?? [];
    const shared = predictions.get(other.id)?.filter(({ path }) => covers(path) && !changed.includes(path)) ?? [];
    if (shared.length > 0) findings.push(likelyOverlap(claimOf(other), shared, self, "claims or has changed"));
  }
  return policy.apply(findings).map((finding) => ({ ...finding, severity: "low" }));
}

function likelyOverlap(guessed: AnyWork, shared: Prediction[], known: AnyWork, verb: string): Finding {
  const paths = shared.map(({ path }) => path);
  const nameOf = ({ name, taskId }: AnyWork) => (taskId === undefined ? name || "the candidate" : `task ${taskId}`);
  return {
    type: "claim",
    rule: "claim_overlap",
    severity: "low",
    description: `${nameOf(guessed)} may change ${someOf(paths)}, which ${nameOf(known)} ${verb}`,
    files: paths.toSorted(),
    refs: [known.name, guessed.name].filter(Boolean),
    task_ids: [known.taskId, guessed.taskId].filter((id) => id !== undefined),
    symbol: "",
    evidence: shared
      .slice(0, LIMITS.evidencePerFinding)
      .map(({ path, why }) => ({ ref: guessed.name, sha: "", path, line: 0, text: `(predicted: ${why})` })),
    recommendation: `This is a prediction. Give ${nameOf(guessed)} its files to be sure`,
  };
}
