import { zip } from "../base/collections.js";
import { shellLine, someOf } from "../base/wording.js";
import type { Commit, Landing, Merge } from "../git/index.js";
import { failed, orThrow, succeeds } from "../model/errors.js";
import { lowerOf } from "../model/finding.js";
import { landedAmong } from "../work/landing.js";
import type { BaseView } from "../work/survey.js";
import type { Work } from "../work/work.js";
import { branchOf } from "../work/work.js";
import type { Pairing } from "./inquiry.js";

/** How many of a branch's newest commits may be the tip of its parent. */
const COMMITS_SEARCHED = 50;

/** Work that was built on commits which the base has since taken in as others. */
interface Stack {
  work: Work;
  /** The newest of those commits. */
  parent: string;
  /** What rebasing would make of the work. */
  rebased: Commit;
}

/** Work with no squashed parent gets one only by a move of the base that touches its files. */
const unstacked = new WeakSet<Merge>();
const known = new WeakMap<Landing, Promise<Omit<Stack, "work"> | undefined>>();

/** Lowers a merge conflict that only comes from a squashed parent, so that it blocks nobody, and says how to rebase. */
export async function explainStacks(git: BaseView, pairings: Pairing[]): Promise<void> {
  for (const pairing of pairings) {
    const at = pairing.findings.findIndex(({ rule }) => rule === "merge_conflict");
    const finding = pairing.findings[at];
    const stacks = finding ? await stacksBehind(git, pairing).catch(() => []) : [];
    if (!finding || stacks.length === 0) continue;
    const names = someOf(stacks.map(({ work }) => work.name));
    const onto = git.base.label ? git.base.name : git.base.commit.sha;
    const actions = stacks.map(({ work, parent }) => ({
      ref: work.name,
      text: `Rebase onto ${git.base.name} without the commits that were squashed into it`,
      command: shellLine("git", "rebase", "--onto", onto, parent, ...[branchOf(work) ?? []].flat()),
    }));
    pairing.findings[at] = {
      ...finding,
      severity: lowerOf(finding.severity, "medium"),
      description: `${finding.description}; only because ${names} was built on commits that were squashed into ${git.base.name}`,
      recommendation: `Leave out the commits that have landed: ${actions.map(({ command }) => `\`${command}\``).join(", and ")}`,
      actions,
    };
  }
}

/** The sides that are stacked on squashed work, if rebasing them would end the conflict. */
async function stacksBehind(git: BaseView, { first, second }: Pairing): Promise<Stack[]> {
  const { projector } = git.view.engine;
  const sides = first === git.base ? [second] : [first, second];
  const stacks = await Promise.all(sides.map((work) => stackOf(git, work)));
  const found = stacks.filter((stack) => stack !== undefined);
  if (found.length === 0 || first === git.base) return found;
  const [earlier, later] = zip(sides, stacks).map(([work, stack]) => stack?.rebased ?? work.commit) as [Commit, Commit];
  const [landing] = (await projector.land(git.base.commit, [earlier])).map(orThrow) as [Landing];
  const [merge] = (await projector.inTurn([{ landing, later }])).map(orThrow) as [Merge];
  return merge.conflicts.length + landing.merge.conflicts.length === 0 ? found : [];
}

async function stackOf(git: BaseView, work: Work): Promise<Stack | undefined> {
  const [landing] = (await git.view.engine.projector.land(git.base.commit, [work.commit])).map(orThrow) as [Landing];
  if (landing.forks.includes(landing.tip.sha) || landing.roots.includes(work.commit.sha)) return undefined;
  if (unstacked.has(landing.merge)) return undefined;
  if (!known.has(landing)) {
    const search = findParent(git, work.commit);
    known.set(landing, search);
    search.catch(() => known.delete(landing));
  }
  const stack = await known.get(landing);
  if (!stack) unstacked.add(landing.merge);
  return stack && { ...stack, work };
}

async function findParent(git: BaseView, commit: Commit): Promise<Omit<Stack, "work"> | undefined> {
  const { projector, graph, diffs, shadow } = git.view.engine;
  const tip = git.base.commit;
  const {
    bases: [from],
    own,
    upstream,
  } = await projector.fork(tip, commit);
  const taken = new Set(upstream.map(({ path }) => path));
  if (!from || !own.some(({ path }) => taken.has(path))) return undefined;
  const below = (await graph.commitsSince(from, commit.sha)).slice(-COMMITS_SEARCHED - 1, -1);
  const changes = (await diffs.many(below.map(({ sha }) => ({ from, to: sha })))).map(orThrow);
  const suspects = zip(below, changes)
    .filter(([, changed]) => changed.length > 0 && changed.every(({ path }) => taken.has(path)))
    .map(([each]) => ({ name: each.sha, commit: each }));
  const landed = await landedAmong(git, suspects);
  const whole = suspects.findLast((suspect) => landed.has(suspect));
  const revised = whole === suspects.at(-1) ? [] : await forksFromLanded(git, commit);
  const parent = below.findLast(({ sha }) => sha === whole?.name || revised.includes(sha))?.sha;
  if (!parent) return undefined;
  const merge = await projector.merge(shadow.commit(tip.tree, [tip.sha, parent]), commit);
  return merge.conflicts.length === 0 ? { parent, rebased: shadow.commit(merge.tree, [tip.sha]) } : undefined;
}

/** Where a commit left branches that have landed since. The base may hold those commits only as they were later revised. */
async function forksFromLanded(git: BaseView, commit: Commit): Promise<string[]> {
  const { refs, engine } = git.view;
  const tips = [...new Set(refs.expand("*").flatMap(({ fullName }) => refs.oid(fullName) ?? []))];
  const [own, ...others] = await engine.graph.divergences(git.base.commit.sha, [commit.sha, ...tips]);
  const roots = own && !failed(own) ? own.roots : [];
  const related = zip(tips, others)
    .filter(([sha, other]) => sha !== commit.sha && !failed(other) && other.roots.some((root) => roots.includes(root)))
    .map(([sha]) => sha);
  const branches = (await engine.objects.commits(related))
    .filter(succeeds)
    .map((tip) => ({ name: tip.sha, commit: tip }));
  const landed = await landedAmong(git, branches);
  const forks = [...landed].map(({ name }) => engine.graph.mergeBases(commit.sha, name));
  return (await Promise.all(forks)).flat();
}
