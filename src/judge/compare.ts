import { zip } from "../base/collections.js";
import type { Engine } from "../git/engine.js";
import { hasLanded } from "../git/landed.js";
import type { Merge } from "../git/merge-output.js";
import type { Landing } from "../git/projector.js";
import { type Attempt, type DeconflictError, failed } from "../model/errors.js";
import type { Finding, Warning } from "../model/finding.js";
import { driverWarnings, staleWarning, submoduleWarnings } from "./caveats.js";
import { type Clash, clashesAfter, clashesWithBase } from "./clashes.js";
import { mergeConflict } from "./merge-conflict.js";
import type { Party } from "./party.js";

/** What the candidate's comparison with one other side gave. */
export interface Pairing {
  other: Party;
  findings: Finding[];
  clashes: Clash[];
  /** The other side on the base tip, and the candidate merged onto that unless the two are independent. */
  landing?: Landing;
  merge?: Merge;
  error?: DeconflictError;
}

export interface Comparison {
  /** The candidate merged into the base alone. */
  merge: Merge;
  withBase: Pairing;
  /** In the order given. */
  withOthers: Pairing[];
  warnings: Warning[];
  /** Why the logical findings may be incomplete. */
  analysisError?: DeconflictError;
}

/** Compares a candidate with the base, then with each of `others` landed first. Throws only when the base cannot be compared. */
export async function compare(engine: Engine, base: Party, candidate: Party, others: Party[]): Promise<Comparison> {
  const tip = base.commit;
  const alone = engine.projector.merge(tip, candidate.commit);
  const [merge, withBase, { landings, usable, merges, own }] = await Promise.all([
    alone,
    alone.then((result) => clashesWithBase(engine, result)),
    // When both fail, the merge with the base has the better explanation.
    afterEach(engine, base, candidate, others).catch((error) => alone.then(() => Promise.reject(error))),
  ]);
  const later = { commit: candidate.commit, own: new Set(own.map(({ path }) => path)), withBase };
  const pairs = zip(usable, merges).map(([landing, merged]) => ({ candidate: later, landing, merge: merged }));
  const clashesOf = new Map(zip(usable, await clashesAfter(engine, pairs)));

  const mergeOf = new Map(zip(usable, merges));
  const warnings: Warning[] = [];
  const allClashes = [...withBase];
  const pairing = (other: Party, clashes: Attempt<Clash[]>): Pairing => {
    if (failed(clashes)) return { other, findings: [], clashes: [], error: clashes };
    return {
      other,
      clashes,
      findings: clashes.length > 0 ? [mergeConflict(other, candidate, clashes, other === base)] : [],
    };
  };
  const withOthers = zip(others, landings).map(([other, landing]) => {
    if (!landing || failed(landing)) return pairing(other, landing ?? []);
    if (landing.merge.conflicts.length > 0) warnings.push(staleWarning(other, base, landing));
    const clashes = clashesOf.get(landing) ?? [];
    if (!failed(clashes)) allClashes.push(...clashes);
    const merged = mergeOf.get(landing);
    return { ...pairing(other, clashes), landing, merge: failed(merged) ? undefined : merged };
  });
  warnings.push(...submoduleWarnings(allClashes), ...(await driverWarnings(engine, tip, candidate.commit, usable)));
  warnings.push(...engine.shadow.inputs.warnings);
  return { merge, withBase: pairing(base, withBase), withOthers, warnings };
}

async function afterEach(engine: Engine, base: Party, candidate: Party, others: Party[]) {
  if (others.length === 0) return { landings: [], usable: [], merges: [], own: [] };
  const [landings, { own }] = await Promise.all([
    pendingLandings(engine, base, others),
    engine.projector.fork(base.commit, candidate.commit),
  ]);
  const usable = [
    ...new Set(landings.filter((landing): landing is Landing => landing !== undefined && !failed(landing))),
  ];
  return { landings, usable, own, merges: await engine.projector.after(base.commit, candidate.commit, usable) };
}

/** Each party landed on the base; undefined for one that only looks stale because it was squashed and the base moved on. */
export async function pendingLandings(
  engine: Engine,
  base: Party,
  parties: Party[],
): Promise<Attempt<Landing | undefined>[]> {
  const landings = await engine.projector.land(
    base.commit,
    parties.map(({ commit }) => commit),
  );
  const stale = landings.filter(
    (landing): landing is Landing => !failed(landing) && landing.merge.conflicts.length > 0,
  );
  const landed = new Map(zip(stale, await hasLanded(engine, stale)));
  return landings.map((landing) => (!failed(landing) && landed.get(landing) ? undefined : landing));
}
