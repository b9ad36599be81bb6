import type { Commit, PastMerge, Resolved, View } from "../git/index.js";
import { mergesBefore } from "../git/index.js";
import type { Comparison } from "../judge/compare.js";
import { compare } from "../judge/compare.js";
import type { RepoContext } from "../judge/inquiry.js";
import { conflictedFiles } from "../judge/inquiry.js";
import { Inspection } from "../judge/inspection.js";
import { type Attempt, asDeconflictError, orThrow } from "../model/errors.js";
import type { RepoSettings, ServiceSettings } from "../model/settings.js";
import type { Work } from "../work/work.js";
import { type ReplayedMerge, type ReplayReport, summarise } from "./replay-report.js";
import { Standalone } from "./standalone.js";

export interface ReplayOptions {
  /** How many of the newest diverged merges to examine. */
  merges: number;
  /** Whose history is read; the base branch's by default. */
  ref?: string;
  onProgress?(done: number, total: number): void;
  /** Ends the replay after the merge in hand. The report covers those that were examined. */
  signal?: AbortSignal;
}

/** Runs a repository's past merges through the gate's checks. It stores nothing. */
export async function replay(settings: ServiceSettings, options: ReplayOptions): Promise<ReplayReport> {
  const standalone = new Standalone(settings);
  try {
    return await standalone.withRepo(settings.repos[0] as RepoSettings, (context) => replayRepo(context, options));
  } finally {
    await standalone.close();
  }
}

async function replayRepo(
  context: RepoContext,
  { merges, ref, onProgress, signal }: ReplayOptions,
): Promise<ReplayReport> {
  const { repo } = context;
  const { tip, history } = await repo.view(async (view) => {
    const [resolved] = await view.resolve([{ name: ref ?? repo.baseBranch(view), role: "base" }]);
    const tip = orThrow(resolved as Attempt<Resolved>);
    return { tip, history: await mergesBefore(view.engine, tip.commit.sha) };
  });
  const replayed: ReplayedMerge[] = [];
  for (const [index, merge] of history.entries()) {
    if (replayed.length === merges || signal?.aborted) break;
    onProgress?.(replayed.length, Math.min(merges, replayed.length + history.length - index));
    const result = await repo.view((view) => replayMerge(context, view, merge));
    // The signal that stopped the replay may have ended this merge's git calls too.
    if (result && !signal?.aborted) replayed.push(result);
  }
  return summarise({ repo: repo.name, ref: tip.name, sha: tip.commit.sha }, replayed);
}

/** Undefined when one parent holds the other, since nothing was then put together. */
async function replayMerge(context: RepoContext, view: View, past: PastMerge): Promise<ReplayedMerge | undefined> {
  const { commit, parents, date, subject } = past;
  const merge = { sha: commit.sha, parents, date, subject };
  const nothing = { conflicted_files: [], findings: [], warnings: [] };
  try {
    const bases = await view.engine.graph.mergeBases(...parents);
    if (bases.some((sha) => parents.includes(sha))) return undefined;
    const [base, candidate] = (await view.engine.objects.commits(parents)).map(workAt) as [Work, Work];
    const inspection = new Inspection("block");
    const comparison = await compare({ ...context, inspection, git: { view, base } }, candidate);
    const conflicted_files = conflictedFiles(comparison.withBase);
    if (conflicted_files.length > 0) return { ...merge, outcome: "conflict", ...nothing, conflicted_files, error: "" };
    const { outcome, warnings, error } = inspection.conclude(false);
    return {
      ...merge,
      outcome,
      conflicted_files,
      findings: await findingsOf(view, comparison, commit),
      warnings,
      error,
    };
  } catch (error) {
    return { ...merge, outcome: "unknown", ...nothing, error: asDeconflictError(error).explanation };
  }
}

function workAt(found: Attempt<Commit>): Work {
  const commit = orThrow(found);
  return { name: commit.sha.slice(0, 10), commit };
}

async function findingsOf({ engine }: View, { withBase }: Comparison, recorded: Commit) {
  if (withBase.findings.length === 0) return [];
  const merge = await engine.projector.merge(withBase.first.commit, withBase.second.commit);
  const changes = await engine.diffs.one({ from: merge.tree, to: recorded.tree, trees: true });
  const edited = new Set(orThrow(changes).map(({ path }) => path));
  return withBase.findings.map((finding) => ({
    ...finding,
    edited_in_merge: finding.files.some((path) => edited.has(path)),
  }));
}
