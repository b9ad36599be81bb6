import { posix } from "node:path";
import { compareText } from "../../base/collections.js";
import { shellLine, someOf } from "../../base/wording.js";
import { isChangelog, lockCommandOf } from "../../code/generated.js";
import type { Action, Finding } from "../../model/finding.js";
import type { Work } from "../../work/work.js";
import { branchOf, isWorktree } from "../../work/work.js";

/** Of two pieces of work, the one that should give way: not a finished one, and an uncommitted one first. Whoever asks hears the same. */
function byDuty(a: Work, b: Work): number {
  const weightOf = ({ signal, head }: Work) => (signal ? 2 : head ? 0 : 1);
  return weightOf(a) - weightOf(b) || compareText(branchOf(b) ?? b.name, branchOf(a) ?? a.name);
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
export function mergeActions(own: Work, other: Work, files: string[], otherIsBase: boolean): Action[] {
  const ref = own.name;
  const locks = files.filter(lockCommandOf);
  const logs = files.filter(isChangelog);
  const rest = files.filter((path) => !locks.includes(path) && !logs.includes(path));
  // Only what is committed can be merged.
  const source = other.head
    ? undefined
    : isWorktree(other)
      ? (other.branch ?? other.commit.sha)
      : other.label
        ? other.name
        : other.commit.sha;
  const actions: Action[] = [];
  if (rest.length > 0 || otherIsBase) {
    const text = otherIsBase
      ? `Merge ${other.name}, and settle the clash in ${someOf(files)}`
      : `Take your change off the lines that ${other.name} changed in ${someOf(rest)}, or ${source ? "build on that work" : "wait until that work is committed and build on it"}`;
    actions.push({ ref, text, ...(source && { command: shellLine("git", "merge", source) }) });
  }
  for (const path of locks) {
    const folder = posix.dirname(path);
    const remake =
      folder === "." ? lockCommandOf(path) : `(${shellLine("cd", `./${folder}`)} && ${lockCommandOf(path)})`;
    const when = otherIsBase ? "During that merge" : `Once ${other.name} has landed and you merge the base`;
    actions.push({
      ref,
      text: `${when}, regenerate ${path} and do not edit it`,
      command: `${shellLine("git", "checkout", "--theirs", "--", path)} && ${remake}`,
    });
  }
  for (const path of logs.filter((each) => /^[\w./-]+$/.test(each))) {
    const text = `Have git keep both sides' entries in ${path}, by landing this setting first`;
    actions.push({
      ref,
      text,
      command: `${shellLine("printf", "\\n%s\\n", `/${path} merge=union`)} >> .gitattributes`,
    });
  }
  return actions;
}
