import { compare, type Pairing } from "../detect/compare.js";
import type { Party } from "../detect/party.js";
import { zip } from "../git/batch.js";
import type { View } from "../git/repository.js";
import type { PredispatchRequest, PredispatchVerdict } from "../model/check.js";
import { DeconflictError, failed } from "../model/errors.js";
import { type Finding, isConflict } from "../model/finding.js";
import { expandRefs, isRemoteCopy } from "./in-flight.js";
import { type AfterCompare, type Inspected, Inspection, LOGICAL_NOT_RUN } from "./inspection.js";
import type { Selection } from "./repos.js";

/** A finding, and what `conflicting_ref` calls its other side. */
interface Blamed {
  ref: string;
  finding: Finding;
}

/** The early warning. It fails open unless `advisory` is off. */
export async function inspectPredispatch(
  { repo, worktree }: Selection,
  request: PredispatchRequest,
  afterCompare?: AfterCompare,
): Promise<Inspected<PredispatchVerdict>> {
  const inspection = new Inspection(afterCompare);
  let base_ref = request.base_ref ?? "";
  let blamed: Blamed[] = [];
  try {
    const topic = request.topic_ref;
    if (topic === undefined)
      throw new DeconflictError("no_candidate", "there is nothing to check", { hint: "send topic_ref" });
    blamed = await repo.view((view) => {
      base_ref = request.base_ref ?? repo.baseBranch(view);
      return checkBranch(view, inspection, base_ref, topic, request.in_flight_refs ?? []);
    }, worktree);
  } catch (error) {
    if (failed(error) && error.code === "too_large") throw error;
    inspection.fail(error);
  }
  if (!request.in_flight_refs) {
    inspection.warn(
      "nothing_in_flight",
      "no work is known to be in flight, so only the base was checked; send in_flight_refs",
    );
  }
  if (request.logical !== "off") inspection.warn("logical_not_run", LOGICAL_NOT_RUN);

  const first = blamed.find(({ finding }) => isConflict(finding));
  const outcome = first ? "conflict" : inspection.failure.error ? "unknown" : "clean";
  const findings = blamed.map(({ finding }) => finding);
  const verdict: Omit<PredispatchVerdict, "check_id"> = {
    schema: "mac.predispatch_conflict.v1",
    would_conflict: outcome === "unknown" ? !request.advisory : outcome === "conflict",
    outcome,
    base_ref,
    topic_ref: request.topic_ref ?? "",
    conflicting_ref: first?.ref ?? inspection.failedRef,
    conflicted_files: first?.finding.files ?? [],
    advisory: request.advisory,
    ...inspection.failure,
    findings,
    warnings: inspection.warnings,
  };
  const { resolved, sightings } = inspection;
  const fingerprint = [resolved[verdict.topic_ref] ?? "", outcome, findings.map(essenceOf)];
  return { verdict, resolved, fingerprint, taskIds: [], sightings };
}

/** A finding without what shifts when the other branch gains an unrelated commit. */
function essenceOf(finding: Finding): unknown {
  return { ...finding, evidence: finding.evidence.map(({ ref, path, text }) => [ref, path, text]) };
}

async function checkBranch(
  view: View,
  inspection: Inspection,
  baseName: string,
  topicName: string,
  inFlight: string[],
): Promise<Blamed[]> {
  const { requests, warnings } = expandRefs(view.refs, inFlight);
  inspection.warnings.push(...warnings);
  const [base, candidate, ...attempts] = await inspection.resolve(view, [
    { name: baseName, role: "base" },
    { name: topicName, role: "topic" },
    ...requests,
  ]);
  for (const party of [base, candidate]) if (failed(party)) inspection.fail(party);
  if (!base || !candidate || failed(base) || failed(candidate)) {
    for (const attempt of attempts) if (failed(attempt)) inspection.fail(attempt);
    return [];
  }

  const seen = new Set([candidate.label, base.label].flatMap((label) => label ?? []));
  const listed = zip(requests, attempts).filter(([request, party]) => {
    if (failed(party)) return true;
    const identity = party.label ?? party.commit.sha;
    const skipped =
      seen.has(identity) || party.commit.sha === candidate.commit.sha || isRemoteCopy(request, candidate.label);
    seen.add(identity);
    return !skipped;
  });
  const others = listed.flatMap(([, party]): Party[] => (failed(party) ? [] : [party]));
  const comparison = await compare(view.engine, base, candidate, others);
  const pairingOf = new Map(zip(others, comparison.withOthers));
  for (const [{ name }, party] of listed) {
    const error = failed(party) ? party : naming(name, pairingOf.get(party)?.error);
    if (error) inspection.fail(error, name);
  }
  inspection.warnings.push(...comparison.warnings);

  const pairings: Pairing[] = [comparison.withBase, ...comparison.withOthers];
  await inspection.sight(view, base, candidate, pairings);
  return pairings.flatMap(({ other, findings }) =>
    findings.map((finding) => ({ ref: other === base ? "" : other.name, finding })),
  );
}

function naming(ref: string, error: DeconflictError | undefined): DeconflictError | undefined {
  return (
    error &&
    new DeconflictError(error.code, `cannot check in-flight ref '${ref}': ${error.message}`, { hint: error.hint })
  );
}
