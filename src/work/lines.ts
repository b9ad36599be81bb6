import { uniqueBy, zip } from "../base/collections.js";
import type { Checkout, Commit, View } from "../git/index.js";
import { WORKTREE } from "../git/index.js";
import { asDeconflictError, failed, succeeds } from "../model/errors.js";
import { PULL } from "../model/forge.js";
import { presentName } from "./names.js";
import type { Mention } from "./sources.js";
import { SOURCES } from "./sources.js";
import type { BaseView, Survey } from "./survey.js";
import { resolveWork } from "./survey.js";
import type { AnyWork } from "./work.js";

/** One line of change: all the mentions of one branch, or of one detached worktree. */
export interface WorkLine {
  /** The branch's plain name, `worktree:NAME`, or a commit id. */
  ref: string;
  mentions: Mention[];
  /** As it is committed. It has an `error` when its name stands for nothing. */
  work: AnyWork;
  checkout?: Checkout;
}

/** Gathers what the sources mention into lines of change. The base is none, but a worktree that has it checked out is one. */
export async function linesOfWork(survey: Survey, { view, base }: BaseView): Promise<WorkLine[]> {
  const mentions = ([] as Mention[]).concat(...SOURCES.map((source) => source(survey, view))).map((mention) => {
    const name = presentName(survey, view, mention.name);
    return name === mention.name ? mention : { ...mention, name };
  });
  if (mentions.length === 0) return [];
  const checkouts = await view.worktrees.checkouts();
  const byRef = new Map<string, Checkout>();
  for (const checkout of checkouts) {
    const { branch, label } = checkout;
    byRef.set(branch === undefined || branch === base.label || byRef.has(branch) ? label : branch, checkout);
  }
  const refOf = new Map([...byRef].map(([ref, { label }]) => [label, ref]));
  const inWorktree = async (name: string): Promise<AnyWork> => {
    const label = refOf.has(name)
      ? name
      : await view.worktrees.find(name).then((found) => found.label, asDeconflictError);
    return failed(label)
      ? { name, commit: undefined, error: label }
      : { name, label: refOf.get(label), commit: undefined };
  };

  const named = uniqueBy(
    mentions.filter(({ name }) => !name.startsWith(WORKTREE)),
    ({ name }) => name,
  );
  const resolved = await resolveWork(
    view,
    named.map(({ name, fullName }) => ({ name, fullName, role: "in-flight" })),
  );
  const byName = new Map(resolved.map((work) => [work.name, work]));
  const stranded = await strandedCommits(
    survey,
    view,
    mentions.filter(({ name }) => !byName.get(name)?.label),
  );

  const lines = new Map<string, WorkLine>();
  for (const mention of mentions) {
    let work = byName.get(mention.name) ?? (await inWorktree(mention.name));
    const commit = stranded.get(mention.sha ?? "");
    if (mention.sha && !work.label) {
      // A completion with no branch lives on as its commit, in the worktree that stands there if one does.
      const holder = checkouts.find(({ head, branch, isMain }) => head === mention.sha && !branch && !isMain);
      work = commit ? { name: mention.name, commit, label: holder?.label } : { ...work, commit: undefined };
    }
    if (work.label !== undefined && work.label === base.label) continue;
    const ref = work.label ?? mention.name;
    const line = lines.get(ref) ?? { ref, mentions: [], work, checkout: byRef.get(ref) };
    if (!line.work.commit && work.commit) line.work = { ...work, name: line.work.name };
    line.mentions.push(mention);
    lines.set(ref, line);
  }

  const atHead = [...lines.values()].filter(({ work, checkout }) => !work.commit && checkout?.head);
  for (const [line, commit] of zip(
    atHead,
    await view.engine.objects.commits(atHead.map(({ checkout }) => checkout?.head ?? "")),
  )) {
    const { ref, mentions, checkout } = line;
    const name = mentions[0]?.heldBy === "task" ? mentions[0].name : ref;
    const place = { name, label: ref, branch: checkout?.branch === base.label ? undefined : checkout?.branch };
    line.work = failed(commit) ? { ...place, commit: undefined, error: commit } : { ...place, commit };
  }
  if (view.refs.forge) await Promise.all([...lines.values()].map((line) => catchUpWithPull(view, line)));
  return [...lines.values()];
}

/** A local branch that nobody has checked out stands as its pull request does, where that has more. */
async function catchUpWithPull(view: View, line: WorkLine): Promise<void> {
  const { work, mentions, checkout } = line;
  const pull = mentions.find((mention) => mention.pull)?.pull;
  if (!pull || checkout || !work.commit || work.commit.sha === pull.headSha) return;
  const [pushed] = await resolveWork(view, [{ name: PULL + pull.number, role: "in-flight" }]);
  if (!pushed?.commit) return;
  const bases = await view.engine.graph.mergeBases(work.commit.sha, pushed.commit.sha).catch((): string[] => []);
  if (bases.includes(work.commit.sha)) line.work = { ...work, commit: pushed.commit };
}

/** The commits of these mentions that something still reaches. */
async function strandedCommits({ repo }: Survey, view: View, mentions: Mention[]): Promise<Map<string, Commit>> {
  const shas = mentions.flatMap(({ sha }) => sha ?? []);
  if (shas.length === 0) return new Map();
  const commits = (await view.engine.objects.commits(shas)).filter(succeeds);
  const lost = await repo.unreachable(
    view,
    commits.map(({ sha }) => sha),
  );
  return new Map(commits.filter(({ sha }) => !lost.has(sha)).map((commit) => [commit.sha, commit]));
}
