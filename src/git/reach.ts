import type { Worktree } from "./discover.js";
import { outputOf } from "./failure.js";
import type { RefTable } from "./refs.js";
import type { Shadow } from "./shadow.js";

const known = new WeakMap<RefTable, Set<string>>();

/** Those of some commits that no ref or worktree reaches. */
export async function unreachable(
  { refs, shadow, worktrees }: { refs: RefTable; shadow: Shadow; worktrees(): Promise<Worktree[]> },
  shas: string[],
): Promise<Set<string>> {
  const reached = known.get(refs) ?? new Set(refs.tips());
  known.set(refs, reached);
  const doubtful = shas.filter((sha) => !reached.has(sha));
  const offRefs = await outside(shadow, doubtful, refs.tips());
  for (const sha of doubtful) if (!offRefs.includes(sha)) reached.add(sha);
  if (offRefs.length === 0) return new Set();
  // A detached worktree moves without any ref moving, so what it reaches is never remembered.
  const heads = (await worktrees()).flatMap(({ head }) => head || []);
  return new Set(await outside(shadow, offRefs, [...refs.tips(), ...heads]));
}

/** Those of some commits that no branch, tag or trusted pull request reaches, and that may so be a stranger's. */
export async function ofForks(
  { refs, shadow }: { refs: RefTable; shadow: Shadow },
  shas: string[],
): Promise<Set<string>> {
  const trusted = refs.trustedTips();
  return new Set(
    await outside(
      shadow,
      shas.filter((sha) => !trusted.includes(sha)),
      trusted,
    ),
  );
}

async function outside(shadow: Shadow, shas: string[], tips: string[]): Promise<string[]> {
  if (shas.length === 0) return [];
  const input = [...shas, ...tips.map((tip) => `^${tip}`), ""].join("\n");
  // A damaged ref must not hide what the others reach.
  const listed = outputOf(await shadow.git(["rev-list", "--ignore-missing", "--stdin"], { input })).toString();
  return shas.filter((sha) => listed.includes(sha));
}
