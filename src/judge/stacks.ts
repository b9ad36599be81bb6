import { zip } from "../base/collections.js";
import { shellLine, someOf } from "../base/wording.js";
import type { Commit, Landing, Merge } from "../git/index.js";
import { mergeAfter, wereSquashed } from "../git/index.js";
import { failed, orThrow, succeeds } from "../model/errors.js";
import { type Finding, lowerOf } from "../model/finding.js";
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
/** Rebasing can change other files than the work does, so a stack holds on one tip only. */
const known = new WeakMap<Landing, Promise<Omit<Stack, "work"> | undefined>>();

const isMergeConflict = ({ rule }: Finding) => rule === "merge_conflict";

/** Lowers a merge conflict that only comes from a squashed parent, so that it blocks nobody, and says how to rebase. */
export async function explainStacks(git: BaseView, pairings: Pairing[]): Promise<void> {
  const clashing = pairings.filter(({ findings }) => findings.some(isMergeConflict));
  for (const [pairing, stacks] of await stacksBehind(git, clashing)) {
    const at = pairing.findings.findIndex(isMergeConflict);
    const finding = pairing.findings[at] as Finding;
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

/** The pairings whose conflict would end by rebasing, each with its sides that are stacked on squashed work. */
async function stacksBehind(git: BaseView, pairings: Pairing[]): Promise<[Pairing, Stack[]][]> {
  const stacks = new Map<Work, Stack | undefined>([[git.base, undefined]]);
  for (const work of pairings.flatMap(({ first, second }) => [first, second]))
    if (!stacks.has(work)) stacks.set(work, await stackOf(git, work).catch(() => undefined));
  const stacksOf = ({ first, second }: Pairing) => [first, second].flatMap((work) => stacks.get(work) ?? []);
  const stacked = pairings.filter((pairing) => stacksOf(pairing).length > 0);
  const pairs = stacked.filter(({ first }) => first !== git.base);
  const rebased = (work: Work) => stacks.get(work)?.rebased ?? work.commit;
  const merging = await mergeCleanly(
    git,
    pairs.map(({ first, second }) => [rebased(first), rebased(second)]),
  ).catch((): boolean[] => []);
  const remaining = new Set(pairs.filter((_, index) => !merging[index]));
  return stacked.flatMap((pairing) => (remaining.has(pairing) ? [] : [[pairing, stacksOf(pairing)]]));
}

/** Whether each two commits can land, one after the other. */
async function mergeCleanly({ view: { engine }, base }: BaseView, pairs: [Commit, Commit][]): Promise<boolean[]> {
  const landings = (await engine.projector.land(base.commit, [...new Set(pairs.flat())])).filter(succeeds);
  const sides = new Map(
    zip(landings, await engine.projector.reaches(landings)).flatMap(([landing, reach]) =>
      failed(reach) || landing.merge.conflicts.length > 0 ? [] : [[landing.work.sha, { landing, reach }]],
    ),
  );
  const turns = pairs.map(([earlier, later]) => {
    const [first, second] = [sides.get(earlier.sha), sides.get(later.sha)];
    return first && second && { landing: first.landing, later, reach: second.reach };
  });
  const open = turns.filter((turn) => turn !== undefined);
  const merges = new Map(zip(open, await mergeAfter(engine, open)));
  return turns.map((turn) => {
    const merge = turn && merges.get(turn);
    return merge !== undefined && !failed(merge) && merge.conflicts.length === 0;
  });
}

async function stackOf(git: BaseView, work: Work): Promise<Stack | undefined> {
  const [landing] = (await git.view.engine.projector.land(git.base.commit, [work.commit])).map(orThrow) as [Landing];
  const { forks, roots, tip, merge } = landing;
  if (forks.includes(tip.sha) || roots.includes(work.commit.sha) || unstacked.has(merge)) return undefined;
  if (!known.has(landing)) {
    const search = findParent(git, work.commit);
    known.set(landing, search);
    search.catch(() => known.delete(landing));
  }
  const stack = await known.get(landing);
  if (!stack) unstacked.add(merge);
  return stack && { ...stack, work };
}

async function findParent(git: BaseView, commit: Commit): Promise<Omit<Stack, "work"> | undefined> {
  const { projector, graph, diffs, shadow } = git.view.engine;
  const tip = git.base.commit;
  const { bases, roots, own, upstream } = await projector.fork(tip, commit);
  const [from] = bases;
  const taken = new Map(upstream.map(({ path, status }) => [path, status]));
  if (!from || !own.some(({ path }) => taken.has(path))) return undefined;
  const below = (await graph.commitsSince(from, commit.sha)).slice(-COMMITS_SEARCHED - 1, -1);
  const changes = (await diffs.many(below.map(({ sha }) => ({ from, to: sha })))).map(orThrow);
  const suspects = zip(below, changes).filter(
    ([, changed]) => changed.length > 0 && changed.every(({ path }) => taken.has(path)),
  );
  const commits = suspects.map(([each]) => each);
  // In a straight history, every commit hangs on the tip as the last one does.
  const isStraight = [...below, commit].every(({ parents }) => parents.length === 1) && below[0]?.parents[0] === from;
  const measured = isStraight ? suspects.map(([, changed]) => ({ bases, roots, own: changed })) : undefined;
  const squashed = await wereSquashed(git.view.engine, tip, commits, measured);
  // Where the base has moved a file, only a merge shows whether it holds an edit to it.
  const moved = suspects
    .filter(([, changed]) => changed.some(({ path }) => taken.get(path) === "D"))
    .map(([each]) => ({ name: each.sha, commit: each }));
  const landed = [...(await landedAmong(git, moved))];
  const whole = commits.findLast((each, index) => squashed[index] || landed.some(({ commit }) => commit === each));
  const revised = whole === commits.at(-1) ? [] : await forksFromLanded(git, commit);
  const parent = below.findLast(({ sha }) => sha === whole?.sha || revised.includes(sha))?.sha;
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
