import type { WorkRecord } from "../model/work.js";
import { plainBranch } from "../tasks/task-set.js";
import type { ServedRepo } from "./served-repo.js";
import type { BaseView } from "./survey.js";
import type { Work } from "./work.js";

/** The branch that a piece of work is to land on, where that is not `base`. */
export function otherTarget(record: Pick<WorkRecord, "pull"> | undefined, base: Work): string | undefined {
  const target = record?.pull?.target;
  return target === plainBranch(base.label ?? "") ? undefined : target;
}

/** Work divided by where it lands: the repository's own base first, then each target that exists, those in `more` too. */
export async function byTarget<Some extends { target?: string }>(
  repo: ServedRepo,
  { view, base, works }: BaseView & { works: Some[] },
  more: string[] = [],
): Promise<(BaseView & { works: Some[] })[]> {
  const headedFor = (branch?: string) => works.filter(({ target }) => target === branch);
  const groups = [{ view, base, works: headedFor() }];
  for (const branch of new Set([...works.flatMap(({ target }) => target ?? []), ...more])) {
    const tip = branch === base.label ? undefined : await repo.base(view, branch).catch(() => undefined);
    if (tip) groups.push({ view, base: tip, works: headedFor(branch) });
  }
  return groups;
}
