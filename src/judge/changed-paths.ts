import { zip } from "../base/collections.js";
import { changedFiles } from "../git/diffs.js";
import type { Engine } from "../git/engine.js";
import { hasLanded } from "../git/landed.js";
import type { Landing } from "../git/projector.js";
import { type Attempt, failed } from "../model/errors.js";
import type { Party } from "./party.js";

/** The files that each party would change by landing, with both paths of a rename. None for work that has landed. */
export async function changedPaths(engine: Engine, base: Party, parties: Party[]): Promise<Attempt<string[]>[]> {
  const landings = await engine.projector.land(
    base.commit,
    parties.map(({ commit }) => commit),
  );
  const usable = landings.filter((landing): landing is Landing => !failed(landing));
  const landed = new Map(zip(usable, await hasLanded(engine, usable)));
  return landings.map((landing) => {
    if (failed(landing)) return landing;
    if (landed.get(landing)) return [];
    // git sets a file that is in a directory's way aside as `path~commit`; the conflict has its real path.
    const written = changedFiles(landing.changes).filter(({ path }) => !/~[0-9a-f]{40,64}$/.test(path));
    return [...new Set([...written, ...landing.merge.conflicts].map(({ path }) => path))];
  });
}
