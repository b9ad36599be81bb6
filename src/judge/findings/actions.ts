import { compareText } from "../../base/collections.js";
import { shellLine, someOf } from "../../base/wording.js";
import { isChangelog, lockCommandOf, regenerationOf } from "../../code/generated.js";
import { WORKTREE } from "../../git/index.js";
import type { Action, Finding } from "../../model/finding.js";
import { PULL } from "../../model/forge.js";
import type { Work } from "../../work/work.js";
import { branchOf } from "../../work/work.js";

/** Of two pieces of work, the one that should give way: not a finished one, and an uncommitted one first. Whoever asks hears the same. */
function byDuty(a: Work, b: Work): number {
  const weightOf = ({ signal, head }: Work) => (signal ? 2 : head ? 0 : 1);
  const nameOf = (work: Work) => branchOf(work) ?? work.label ?? work.name;
  return weightOf(a) - weightOf(b) || compareText(nameOf(b), nameOf(a));
}

/** What git itself calls a piece of work. It knows no `worktree:NAME` and no `pr:N`. */
export function revisionOf(work: Work): string {
  if (work.name.startsWith(PULL)) return work.commit.sha;
  return (work.name.startsWith(WORKTREE) ? branchOf(work) : work.label && work.name) ?? work.commit.sha;
}

/** What must happen before `own` can merge `other`. A merge into the base branch would land that work. */
function obstacleTo(own: Work, other: Work, base: Work): string | undefined {
  if (other === base) return undefined;
  if (branchOf(own) !== undefined && branchOf(own) === base.label) return "has landed";
  return other.head && "is committed";
}

/** The rules see only trees, so their advice to merge the other side may come too early. */
export function withMergesInTurn(finding: Finding, [first, second]: [Work, Work], base: Work): Finding {
  const actions = finding.actions?.map((action) => {
    const [own, other] = action.ref === first.name ? [first, second] : [second, first];
    const opening = `Merge ${other.name},`;
    if (!action.text.startsWith(opening)) return action;
    const obstacle = obstacleTo(own, other, base);
    const step = obstacle ? `Once ${other.name} ${obstacle}, take it in,` : `Merge ${revisionOf(other)},`;
    return { ...action, text: step + action.text.slice(opening.length) };
  });
  return { ...finding, actions };
}

/** Says who should act, where either side's actions would do. The base cannot. */
export function assigned(finding: Finding, sides: Work[], base: Work): Finding {
  const [first, ...others] = sides.filter((side) => side !== base).sort(byDuty);
  const actionsOf = (side: Work | undefined) => finding.actions?.filter(({ ref }) => ref === side?.name) ?? [];
  const own = actionsOf(first);
  const fallback = (action: Action) =>
    own.length === 0 ? action : { ...action, text: `${first?.name} should act. If it does not: ${action.text}` };
  return { ...finding, actions: [...own, ...others.flatMap(actionsOf).map(fallback)] };
}

/** The same finding between work that is known by other names. */
export function withRefs(finding: Finding, works: Work[], refs: string[]): Finding {
  const renamed = (ref: string) => refs[works.findIndex(({ name }) => name === ref)] ?? ref;
  return { ...finding, refs, actions: finding.actions?.map((action) => ({ ...action, ref: renamed(action.ref) })) };
}

/** What `own` can do about files that git cannot merge with `other`. */
export function mergeActions(own: Work, other: Work, files: string[], base: Work): Action[] {
  const ref = own.name;
  const otherIsBase = other === base;
  const locks = files.filter(lockCommandOf);
  const logs = files.filter(isChangelog);
  const rest = files.filter((path) => !locks.includes(path) && !logs.includes(path));
  const obstacle = obstacleTo(own, other, base);
  const actions: Action[] = [];
  if (rest.length > 0 || otherIsBase) {
    // git refuses to merge over uncommitted changes.
    const build = obstacle
      ? `wait until that work ${obstacle} and build on it`
      : `${own.head ? "commit and " : ""}build on that work`;
    const text = otherIsBase
      ? `${own.head ? "Commit, merge" : "Merge"} ${other.name}, and settle the clash in ${someOf(files)}`
      : `Take your change off the lines that ${other.name} changed in ${someOf(rest)}, or ${build}`;
    actions.push({
      ref,
      text,
      ...(!obstacle && !other.head && { command: shellLine("git", "merge", revisionOf(other)) }),
    });
  }
  for (const path of locks) {
    const when = otherIsBase ? "During that merge" : `Once ${other.name} has landed and you merge the base`;
    actions.push({
      ref,
      text: `${when}, regenerate ${path} and do not edit it`,
      command: `${shellLine("git", "checkout", "--theirs", "--", path)} && ${regenerationOf(path)}`,
    });
  }
  for (const path of logs.filter((each) => /^[\w./-]+$/.test(each))) {
    const text = `Have git keep both sides' entries in ${path}, by landing this setting first. Merges on GitHub ignore it`;
    actions.push({
      ref,
      text,
      command: `${shellLine("printf", "\\n%s\\n", `/${path} merge=union`)} >> .gitattributes`,
    });
  }
  return actions;
}
