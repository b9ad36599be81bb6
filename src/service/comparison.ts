import { type Comparison, compare, type Pairing } from "../detect/compare.js";
import type { Party } from "../detect/party.js";
import type { View } from "../git/repository.js";
import type { ServedRepo } from "./served-repo.js";

/** Compares a candidate with the base and with other work, as this repository's operator wants it judged. */
export async function judge(
  repo: ServedRepo,
  view: View,
  { base, candidate, others }: { base: Party; candidate: Party; others: Party[] },
): Promise<Comparison> {
  const comparison = await compare(view.engine, base, candidate, others);
  const overridden = (pairing: Pairing) => ({ ...pairing, findings: repo.overrides.apply(pairing.findings) });
  return {
    ...comparison,
    withBase: overridden(comparison.withBase),
    withOthers: comparison.withOthers.map(overridden),
  };
}
