import type { FileGap } from "../../code/analysis/change.js";
import type { Engine } from "../../git/engine.js";
import type { Landing } from "../../git/projector.js";
import { type Attempt, orThrow } from "../../model/errors.js";
import type { Finding } from "../../model/finding.js";
import type { Comparison, Pairing } from "../compare.js";
import type { Party } from "../party.js";
import { type Analysis, eachChange } from "./analyser.js";
import { gapWarnings } from "./findings.js";
import type { Analyse } from "./logic.js";

/** Adds the logical findings to a comparison. Those that were found before a failure are kept. */
export async function withLogic(
  analyse: Analyse,
  engine: Engine,
  candidate: Party,
  comparison: Comparison,
): Promise<Comparison> {
  const base = comparison.withBase.other;
  const results = new Map<Pairing, Analysis>();
  const analysisError = await analyse(engine, async (analyser, signal) => {
    const own = orThrow((await engine.projector.land(base.commit, [candidate.commit]))[0] as Attempt<Landing>);
    if (own.changes.length === 0) return;
    const pending = comparison.withOthers.filter(({ landing, error }) => landing?.changes.length && !error);
    const merged = pending.flatMap(({ merge }) =>
      merge ? [{ from: base.commit.tree, to: merge.tree, trees: true }] : [],
    );
    await Promise.all([
      analyser.withBase(own, [base, candidate]).then((result) => results.set(comparison.withBase, result)),
      analyser.prepareForks(
        pending.map(({ landing }) => landing as Landing),
        signal,
      ),
      // Asked for together first, so that each pair finds its diff cached.
      engine.diffs.many(merged).then(() =>
        eachChange(pending, signal, async (pairing) => {
          results.set(
            pairing,
            await analyser.onTip(pairing.landing as Landing, own, pairing.merge, [pairing.other, candidate]),
          );
        }),
      ),
    ]);
  });

  const pairings = [comparison.withBase, ...comparison.withOthers];
  const gaps = pairings.flatMap((pairing): FileGap[] => results.get(pairing)?.gaps ?? []);
  const extended = (pairing: Pairing) => {
    const found: Finding[] = results.get(pairing)?.findings ?? [];
    return found.length === 0 ? pairing : { ...pairing, findings: [...pairing.findings, ...found] };
  };
  return {
    ...comparison,
    withBase: extended(comparison.withBase),
    withOthers: comparison.withOthers.map(extended),
    warnings: [...comparison.warnings, ...gapWarnings(gaps)],
    analysisError,
  };
}
