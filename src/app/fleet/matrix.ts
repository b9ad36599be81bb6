import { compareText } from "../../base/collections.js";
import { compareAll } from "../../judge/compare-all.js";
import type { GitInquiry, Pairing } from "../../judge/inquiry.js";
import { conflictedFiles } from "../../judge/inquiry.js";
import { counts } from "../../judge/policy.js";
import { knownBreaks, withKnownBreaks } from "../../judge/verification/known.js";
import { DeconflictError } from "../../model/errors.js";
import type { Matrix, MatrixRequest } from "../../model/fleet.js";
import { LIMITS } from "../../model/limits.js";
import type { Work } from "../../work/work.js";
import type { FleetContext } from "./over-fleet.js";
import { overFleet } from "./over-fleet.js";

type Answer = Pick<Matrix, "refs" | "base_conflicts" | "pairs" | "pairs_truncated">;

/** Which refs conflict with the base, and which with each other. */
export function inspectMatrix(context: FleetContext, request: MatrixRequest): Promise<Matrix> {
  const nothing: Answer = { refs: [], base_conflicts: [], pairs: [], pairs_truncated: false };
  return overFleet(context, request, nothing, async (inquiry, works) => {
    const { inspection } = inquiry;
    const counted = ({ findings }: Pairing) => findings.filter((finding) => counts(finding, inspection.logical));
    const shown = (pairing: Pairing) => {
      const broken = counted(pairing).flatMap(({ type, files }) => (type === "logical" ? files : []));
      return {
        conflicted_files: [...new Set([...conflictedFiles(pairing), ...broken])].sort(),
        findings: pairing.findings,
      };
    };
    const { truncated, ...compared } = await compareAll(inquiry, works);
    const { withBase, pairs } = withKnown(inquiry, works, compared);
    const conflict = [...withBase, ...pairs].some((pairing) => counted(pairing).length > 0);
    if (truncated) {
      const message = `more than ${LIMITS.matrixPairs} pairs have findings, so the rest were not compared; send fewer refs`;
      // The pairs that were left out may hold the conflict, so this must not end as clean.
      if (conflict) inspection.warn("pairs_truncated", message);
      else inspection.fail(new DeconflictError("too_large", message));
    }
    const answer = {
      refs: [...new Set(works.map(({ name }) => name))].filter((name) => !inspection.unchecked.has(name)).sort(),
      base_conflicts: withBase.map((pairing) => ({ ref: pairing.second.name, ...shown(pairing) })),
      pairs: pairs.map((pairing) => ({ ref_a: pairing.first.name, ref_b: pairing.second.name, ...shown(pairing) })),
      pairs_truncated: truncated,
    };
    return { answer, conflict };
  });
}

/** Adds what verifiers have found of these commits, but for the breaks that take three. */
function withKnown(inquiry: GitInquiry, works: Work[], compared: { withBase: Pairing[]; pairs: Pairing[] }) {
  const known = knownBreaks(inquiry, works);
  if (known.length === 0) return compared;
  const byName = (a: Work, b: Work) => compareText(a.name, b.name);
  const add = (pairings: Pairing[], count: number, pairOf: (sides: Work[]) => Work[]) =>
    withKnownBreaks(
      pairings,
      known.filter((each) => each.works.length === count),
      pairOf,
    ).sort((a, b) => byName(a.first, b.first) || byName(a.second, b.second));
  return {
    withBase: add(compared.withBase, 1, (sides) => sides),
    pairs: add(compared.pairs, 2, (sides) => sides.toSorted(byName)),
  };
}
