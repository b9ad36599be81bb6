import type { Severity } from "../../model/finding.js";
import { HOLE } from "./facts.js";
import { identityOf, lacking, matches, mayMatch, type Operation, type RequestTarget, segmentsOf } from "./operation.js";

export interface BrokenCall {
  severity: Severity;
  /** What served the call on its own side. */
  was: Operation;
  /** What matches it now but asks for more. */
  now?: Operation;
  lacks: string[];
}

export function serving(operations: Operation[], target: RequestTarget): Operation[] {
  const isOurs = !target.host || operations.some(({ hosts }) => hosts?.includes(target.host ?? ""));
  return isOurs ? operations.filter((each) => matches(each, target) && lacking(each, target).length === 0) : [];
}

/** A path of parameters alone matches calls that were never meant for it. */
function isMeant({ path }: Operation, { segments, based }: RequestTarget): boolean {
  return segmentsOf(path).some((part) => segments.includes(part)) || (segments.length === 0 && !based && path === "/");
}

/** Judges a call that is `before` among the operations of its own side, and `after` among those of the merge. */
export function judge(
  own: Operation[],
  before: RequestTarget,
  merged: Operation[],
  after: RequestTarget,
): BrokenCall | undefined {
  const served = serving(own, before).filter((operation) => isMeant(operation, before));
  const left = serving(merged, { ...after, host: undefined });
  const known = new Set(own.map(identityOf));
  const isCandidate = (each: Operation) =>
    !known.has(identityOf(each)) && mayMatch(each, after) && lacking(each, after).length === 0;
  // Where code and a document disagree, one of them is stale, and either may be.
  const was = served.find(({ hosts }) => !left.some((each) => !each.hosts === !hosts));
  if (!was || after.host !== before.host || (left.length > 0 && left.some((each) => !known.has(identityOf(each)))))
    return undefined;
  const now = merged.find((each) => matches(each, after) && !left.includes(each));
  const isUnsure = left.length > 0 || (!now && merged.some((each) => isCandidate(each) && !isSibling(each, was)));
  return { severity: isUnsure ? "medium" : "high", was, now, lacks: now ? lacking(now, after) : [] };
}

/** Two paths of one file below one unseen prefix differ as they are written. */
function isSibling(one: Operation, other: Operation): boolean {
  return (
    !!one.floating &&
    !!other.floating &&
    one.file === other.file &&
    segmentsOf(one.path).length >= segmentsOf(other.path).length &&
    !one.path.includes(HOLE)
  );
}
