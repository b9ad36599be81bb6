import { someOf } from "../base/wording.js";
import type { Change } from "../git/diffs.js";
import type { Engine } from "../git/engine.js";
import type { Commit } from "../git/objects.js";
import type { Landing } from "../git/projector.js";
import type { Warning } from "../model/finding.js";
import type { Clash } from "./clashes.js";
import type { Party } from "./party.js";

export function staleWarning(party: Party, base: Party, landing: Landing): Warning {
  const files = someOf(landing.merge.conflicts.map(({ path }) => path));
  return { code: "stale_ref", message: `${party.name} itself conflicts with ${base.name} in ${files}` };
}

export function submoduleWarnings(clashes: Clash[]): Warning[] {
  const paths = new Set(
    clashes.filter(({ file }) => file.submodule && file.ours && file.theirs).map(({ file }) => file.path),
  );
  if (paths.size === 0) return [];
  const message = `both sides moved the submodule ${someOf([...paths])}; it counts as a conflict, since whether one commit contains the other cannot be judged without the submodule's history`;
  return [{ code: "submodule_not_judged", message }];
}

/** Names the files that the repository would merge with a program of its own, which is never run. */
export async function driverWarnings(
  engine: Engine,
  tip: Commit,
  candidate: Commit,
  landings: Landing[],
): Promise<Warning[]> {
  const attributes = await engine.attributes.of(tip.tree);
  if (!attributes.namesCustomDriver) return [];
  const { own, upstream } = await engine.projector.fork(tip, candidate);
  const ours = new Map(own.map(({ path, after }) => [path, after]));
  const contested = ({ path, after }: Change) => after !== "" && Boolean(ours.get(path)) && ours.get(path) !== after;
  const others = [upstream, ...landings.map(({ changes }) => changes)];
  const paths = new Set(others.flatMap((changes) => changes.filter(contested).map(({ path }) => path)));
  const custom = await engine.attributes.withCustomDriver(attributes, [...paths].sort());
  if (custom.length === 0) return [];
  const message = `${someOf(custom, 20)} would be merged by a custom driver, which is never run; a text merge was used instead`;
  return [{ code: "custom_merge_driver", message }];
}
