import type { Commit, View } from "../git/index.js";
import { requestFor } from "../git/index.js";
import type { Completion, CompletionRecord, Place } from "../model/completion.js";
import { failed, orThrow } from "../model/errors.js";
import type { Warning } from "../model/finding.js";
import { plainBranch } from "../tasks/task-set.js";
import type { BaseView, CompletionLog } from "./survey.js";

/** How far back from a completion's commit the completions of other tasks are looked for. */
const MAX_COMMITS = 1000;

/** Finds a signal's commit in the history. Undefined while it cannot be read. */
export async function placeOf(
  { view, base }: BaseView,
  completion: Completion,
): Promise<Pick<Completion, "place" | "warnings"> | undefined> {
  const { signal, taskBranch } = completion;
  if (!signal.commit_hash) return undefined;
  const commit = (await view.engine.objects.commits([signal.commit_hash]))[0];
  if (failed(commit) && commit.code !== "unresolved_ref") throw commit;
  if (!commit || failed(commit)) return undefined;

  const [fork = ""] = await view.engine.graph.mergeBases(base.commit.sha, commit.sha);
  const onBase = fork === commit.sha;
  const line = signal.branch ? plainBranch(signal.branch) : onBase ? (base.label ?? base.name) : undefined;
  const exists = (name: string | undefined) => name && requestFor(view.refs, name, "topic").fullName;
  const named = [signal.branch, onBase ? base.label : undefined].find(exists);
  const tips = view.refs.branchesAt(commit.sha);
  const ref =
    named ?? tips.find((name) => name === plainBranch(taskBranch ?? "")) ?? (tips.length === 1 ? tips[0] : undefined);
  const warnings = [...completion.warnings];
  const given = await givenStart(view, signal.base_commit, commit, warnings);
  const start: Pick<Place, "from" | "basis"> = given
    ? { from: given, basis: "base_commit" }
    : onBase
      ? { from: commit.parents[0] ?? "", basis: "first_parent" }
      : { from: fork, basis: "fork" };
  const own = start.basis === "fork" && fork ? await view.engine.graph.commitsSince(fork, commit.sha) : [];
  const commits = own
    .map(({ sha }) => sha)
    .reverse()
    .slice(0, MAX_COMMITS);
  return { place: { sha: commit.sha, ref, line, ...start, commits, after: [] }, warnings };
}

async function givenStart(
  view: View,
  name: string | undefined,
  commit: Commit,
  warnings: Warning[],
): Promise<string | undefined> {
  if (name === undefined) return undefined;
  const [given] = await view.resolve([{ name, role: "base" }]);
  const [from] = given && !failed(given) ? await view.engine.graph.mergeBases(given.commit.sha, commit.sha) : [];
  if (!from) {
    const message = `base_commit '${name}' cannot be read or shares no history with the commit, so it was ignored`;
    warnings.push({ code: "base_commit_ignored", message });
  }
  return from;
}

/** The newest commits of a completion's own history that other tasks completed. */
export function completedAncestors(scans: CompletionLog, { repo, completion }: CompletionRecord): Place["after"] {
  const { place, signal } = completion;
  const candidates = place?.commits.filter((sha) => sha !== place.sha) ?? [];
  if (candidates.length === 0) return [];
  const places = scans
    .atCommits(repo, candidates)
    .flatMap((other) => (other.completion.signal.wp_id === signal.wp_id ? [] : (other.completion.place ?? [])))
    .sort((a, b) => candidates.indexOf(a.sha) - candidates.indexOf(b.sha));
  const newest: Place[] = [];
  for (const older of places) {
    if (!newest.some(({ sha, commits }) => sha === older.sha || commits.includes(older.sha))) newest.push(older);
  }
  return newest.map(({ sha, from }) => ({ sha, from }));
}

/** The commit that a completion's change runs from, now that its work is at `now`. */
export async function startOf(git: BaseView, place: Place, now: string): Promise<string> {
  const { engine } = git.view;
  const { from, after } = place;
  if (now !== place.sha) {
    const [fork = from] = await engine.graph.mergeBases(git.base.commit.sha, now);
    const start = await startOf(git, place, place.sha).catch(() => fork);
    const stillHolds = fork === now || (fork === from && (await engine.graph.mergeBases(now, start)).includes(start));
    return stillHolds ? start : fork;
  }
  if (!from) return engine.shadow.commit(engine.shadow.emptyTree, []).sha;
  const [only] = after;
  if (!only) return from;
  if (after.length === 1 && only.from === from) return only.sha;
  // The branch took in the base, or several tasks' work, since then. None of that is its own change.
  const [fork, ...ancestors] = (await engine.objects.commits([from, ...after.map(({ sha }) => sha)])).map(orThrow);
  let start = fork as Commit;
  for (const ancestor of ancestors) {
    start = engine.shadow.commit((await engine.projector.merge(start, ancestor)).tree, [start.sha, ancestor.sha]);
  }
  return start.sha;
}
