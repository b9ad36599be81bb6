import { zip } from "../base/collections.js";
import { someOf } from "../base/wording.js";
import type { Change, Engine, Landing } from "../git/index.js";
import { BUILT_IN_DRIVERS, linesMeet } from "../git/index.js";
import { orThrow } from "../model/errors.js";
import type { Work } from "../work/work.js";
import type { Clash } from "./clashes.js";
import type { GitInquiry } from "./inquiry.js";
import type { Inspection } from "./inspection.js";

export function warnIfStale({ git, inspection }: GitInquiry, { name }: Work, { merge }: Landing): void {
  const files = merge.conflicts.map(({ path }) => path);
  if (files.length > 0)
    inspection.warn("stale_ref", `${name} itself conflicts with ${git.base.name} in ${someOf(files)}`);
}

export function warnOfSubmodules(inspection: Inspection, clashes: Clash[]): void {
  const moved = clashes.filter(({ file }) => file.submodule && file.ours && file.theirs);
  const paths = [...new Set(moved.map(({ file }) => file.path))];
  const message = `both sides moved the submodule ${someOf(paths)}; it counts as a conflict, since whether one commit contains the other cannot be judged without the submodule's history`;
  if (paths.length > 0) inspection.warn("submodule_not_judged", message, "", paths);
}

/** Names the files that the repository would merge with a program of its own, which is never run, or only thanks to `merge=union`. */
export async function warnOfDrivers(
  { git, inspection, signal }: GitInquiry,
  { work, landing }: { work: Work; landing: Landing },
  others: () => Landing[],
): Promise<void> {
  const { engine } = git.view;
  const attributes = await engine.attributes.of(git.base.commit.tree);
  if (!attributes.namesOtherDriver) return;
  signal?.throwIfAborted();
  const { own, upstream } = await engine.projector.fork(git.base.commit, work.commit);
  const rivalries = [
    ...contested(own, upstream),
    ...contested(
      landing.changes,
      others().flatMap(({ changes }) => changes),
    ),
  ];
  const paths = [...new Set(rivalries.map(([{ path }]) => path))].sort();
  const drivers = new Map(zip(paths, await engine.drivers.of(attributes, paths)));
  // Git LFS names a driver and installs none, so git merges its pointers as text.
  const custom = paths.filter((path) => drivers.get(path) !== "lfs" && !BUILT_IN_DRIVERS.has(drivers.get(path) ?? ""));
  if (custom.length > 0) {
    const message = `${someOf(custom, 20)} would be merged by a custom driver, which is never run; a text merge was used instead`;
    inspection.warn("custom_merge_driver", message, work.name, custom);
  }
  const united = rivalries.filter(([{ path }]) => drivers.get(path) === "union");
  const meet = await Promise.all(united.map((rivalry) => touchSameLines(engine, rivalry)));
  const saved = [...new Set(united.flatMap(([{ path }], index) => (meet[index] ? [path] : [])))].sort();
  if (saved.length > 0) {
    const message = `${work.name} merges in ${someOf(saved, 20)} only because of merge=union, which GitHub ignores; set merge_like: github if work lands there`;
    inspection.warn("merge_attribute", message);
  }
}

type Rivalry = [ours: Change, theirs: Change];

/** The files that both keep, with different contents. */
function contested(ours: Change[], theirs: Change[]): Rivalry[] {
  const byPath = new Map(ours.map((change) => [change.path, change]));
  return theirs.flatMap((change): Rivalry[] => {
    const own = byPath.get(change.path);
    return own?.after && change.after && own.after !== change.after ? [[own, change]] : [];
  });
}

async function touchSameLines({ hunks }: Engine, rivalry: Rivalry): Promise<boolean> {
  if (rivalry.some(({ before }) => before === "")) return true;
  const [ours = [], theirs = []] = (await hunks.many(rivalry)).map(orThrow);
  return linesMeet(ours, theirs);
}
