import { someOf } from "../base/wording.js";
import type { Change, Landing } from "../git/index.js";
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

/** Names the files that the repository would merge with a program of its own, which is never run. */
export async function warnOfDrivers(
  { git, inspection, signal }: GitInquiry,
  candidate: Work,
  landings: () => Landing[],
): Promise<void> {
  const { engine } = git.view;
  const attributes = await engine.attributes.of(git.base.commit.tree);
  if (!attributes.namesCustomDriver) return;
  signal?.throwIfAborted();
  const { own, upstream } = await engine.projector.fork(git.base.commit, candidate.commit);
  const ours = new Map(own.map(({ path, after }) => [path, after]));
  const contested = ({ path, after }: Change) => after !== "" && Boolean(ours.get(path)) && ours.get(path) !== after;
  const others = [upstream, ...landings().map(({ changes }) => changes)];
  const paths = new Set(others.flatMap((changes) => changes.filter(contested).map(({ path }) => path)));
  const custom = await engine.attributes.withCustomDriver(attributes, [...paths].sort());
  const message = `${someOf(custom, 20)} would be merged by a custom driver, which is never run; a text merge was used instead`;
  if (custom.length > 0) inspection.warn("custom_merge_driver", message, candidate.name, custom);
}
