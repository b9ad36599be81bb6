import { DeconflictError } from "../../model/errors.js";
import type { Matrix, MatrixRequest } from "../../model/fleet.js";
import { LIMITS } from "../../model/limits.js";
import { counts } from "../comparison.js";
import type { CheckContext } from "../inspection.js";
import { comparePairs } from "./pairs.js";
import type { Trouble } from "./pairs-model.js";
import { overFleet } from "./roster.js";

type Answer = Pick<Matrix, "refs" | "base_conflicts" | "pairs" | "pairs_truncated">;

/** Which refs conflict with the base, and which with each other. */
export function inspectMatrix(
  context: CheckContext & { signal: AbortSignal },
  request: MatrixRequest,
): Promise<Matrix> {
  const nothing: Answer = { refs: [], base_conflicts: [], pairs: [], pairs_truncated: false };
  const shown = ({ conflicted, findings }: Trouble) => {
    const broken = findings.filter((finding) => finding.type === "logical" && counts(finding, request.logical));
    return {
      conflicted_files: [...new Set([...conflicted, ...broken.flatMap(({ files }) => files)])].sort(),
      findings,
    };
  };
  return overFleet(context, request, nothing, async (roster) => {
    const compared = new Set(roster.parties.map(({ name }) => name));
    const { withBase, pairs, truncated } = await comparePairs({
      ...roster,
      giveUp(ref, error) {
        compared.delete(ref);
        roster.giveUp(ref, error);
      },
    });
    const conflict = [...withBase, ...pairs].some(({ findings }) =>
      findings.some((each) => counts(each, request.logical)),
    );
    if (truncated) {
      const message = `more than ${LIMITS.matrixPairs} pairs have findings, so the rest were not compared; send fewer refs`;
      // The pairs that were left out may hold the conflict, so this must not end as clean.
      if (conflict) roster.inspection.warn("pairs_truncated", message);
      else roster.inspection.fail(new DeconflictError("too_large", message));
    }
    const answer = {
      refs: [...compared].sort(),
      base_conflicts: withBase.map((entry) => ({ ref: entry.party.name, ...shown(entry) })),
      pairs: pairs.map((entry) => ({ ref_a: entry.a.name, ref_b: entry.b.name, ...shown(entry) })),
      pairs_truncated: truncated,
    };
    return { answer, conflict };
  });
}
