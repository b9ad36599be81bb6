import { outputOf } from "../git/failure.js";
import type { Commit } from "../git/objects.js";
import type { View } from "../git/repository.js";
import type { Resolved } from "../git/resolve.js";
import type { Comparison } from "../judge/compare.js";
import type { Party } from "../judge/party.js";
import { type Attempt, asDeconflictError, orThrow } from "../model/errors.js";
import type { RepoSettings, ServiceSettings } from "../model/settings.js";
import { judge } from "./comparison.js";
import { type ReplayedMerge, type ReplayReport, summarise } from "./replay-report.js";
import type { ServedRepo } from "./served-repo.js";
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

interface PastMerge {
  commit: Commit;
  parents: [string, string];
  date: string;
  subject: string;
}

/** Runs a repository's past merges through the gate's checks. It stores nothing. */
export async function replay(settings: ServiceSettings, options: ReplayOptions): Promise<ReplayReport> {
  const standalone = new Standalone(settings);
  try {
    return await standalone.withRepo(settings.repos[0] as RepoSettings, (repo) => replayRepo(repo, options));
  } finally {
    await standalone.close();
  }
}

async function replayRepo(repo: ServedRepo, { merges, ref, onProgress, signal }: ReplayOptions): Promise<ReplayReport> {
  const { tip, history } = await repo.view(async (view) => {
    const [resolved] = await view.resolve([{ name: ref ?? repo.baseBranch(view), role: "base" }]);
    const tip = orThrow(resolved as Attempt<Resolved>);
    return { tip, history: await mergesBefore(view, tip.commit.sha) };
  });
  const replayed: ReplayedMerge[] = [];
  for (const [index, merge] of history.entries()) {
    if (replayed.length === merges || signal?.aborted) break;
    onProgress?.(replayed.length, Math.min(merges, replayed.length + history.length - index));
    const result = await repo.view((view) => examine(repo, view, merge));
    // The signal that stopped the replay may have ended this merge's git calls too.
    if (result && !signal?.aborted) replayed.push(result);
  }
  return summarise({ repo: repo.name, ref: tip.name, sha: tip.commit.sha }, replayed);
}

/** Those with two parents, newest first. */
async function mergesBefore({ engine }: View, tip: string): Promise<PastMerge[]> {
  const args = ["rev-list", "--merges", "--max-parents=2", "--no-commit-header", "--format=%H %T %P %ct %s", tip];
  const lines = outputOf(await engine.shadow.git(args))
    .toString()
    .split("\n");
  return lines.filter(Boolean).map((line) => {
    const [sha = "", tree = "", first = "", second = "", time, ...words] = line.split(" ");
    const parents: [string, string] = [first, second];
    const date = new Date(Number(time) * 1000).toJSON() ?? "";
    return { commit: { sha, tree, parents }, parents, date, subject: words.join(" ") };
  });
}

/** Undefined when one parent holds the other, since nothing was then put together. */
async function examine(repo: ServedRepo, view: View, past: PastMerge): Promise<ReplayedMerge | undefined> {
  const { commit, parents, date, subject } = past;
  const merge = { sha: commit.sha, parents, date, subject };
  const nothing = { conflicted_files: [], findings: [], warnings: [] };
  try {
    const bases = await view.engine.graph.mergeBases(...parents);
    if (bases.some((sha) => parents.includes(sha))) return undefined;
    const [base, candidate] = (await view.engine.objects.commits(parents)).map(partyOf) as [Party, Party];
    const comparison = await judge(repo, view, { base, candidate, others: [], logical: "warn" });
    const { merge: made, warnings, analysisError } = comparison;
    const conflicted_files = made.conflicts.map(({ path }) => path);
    if (conflicted_files.length > 0) return { ...merge, outcome: "conflict", ...nothing, conflicted_files, error: "" };
    const findings = await findingsOf(view, comparison, commit);
    const outcome = analysisError ? "unknown" : "clean";
    return { ...merge, outcome, conflicted_files, findings, warnings, error: analysisError?.explanation ?? "" };
  } catch (error) {
    return { ...merge, outcome: "unknown", ...nothing, error: asDeconflictError(error).explanation };
  }
}

function partyOf(found: Attempt<Commit>): Party {
  const commit = orThrow(found);
  return { name: commit.sha.slice(0, 10), commit };
}

async function findingsOf({ engine }: View, { merge, withBase }: Comparison, recorded: Commit) {
  if (withBase.findings.length === 0) return [];
  const changes = await engine.diffs.one({ from: merge.tree, to: recorded.tree, trees: true });
  const edited = new Set(orThrow(changes).map(({ path }) => path));
  return withBase.findings.map((finding) => ({
    ...finding,
    edited_in_merge: finding.files.some((path) => edited.has(path)),
  }));
}
