import { ORIGIN, type RefTable } from "../git/refs.js";
import type { RefRequest } from "../git/resolve.js";
import { DeconflictError } from "../model/errors.js";
import type { Warning } from "../model/finding.js";
import { LIMITS } from "../model/limits.js";

/** The refs that a request's names and patterns stand for, each once, in order. */
export function expandRefs(refs: RefTable, names: string[]): { requests: RefRequest[]; warnings: Warning[] } {
  const requests = new Map<string, RefRequest>();
  const warnings: Warning[] = [];
  for (const name of new Set(names)) {
    const matches = name.includes("*") ? refs.expand(name) : [{ name }];
    if (matches.length === 0) warnings.push({ code: "no_match", message: `no branch matches '${name}'` });
    for (const match of matches)
      if (!requests.has(match.name)) requests.set(match.name, { ...match, role: "in-flight" });
    if (requests.size > LIMITS.refs) {
      throw new DeconflictError("too_large", `in_flight_refs expands to more than the limit of ${LIMITS.refs} refs`, {
        field: "in_flight_refs",
      });
    }
  }
  return { requests: [...requests.values()], warnings };
}

/** Whether a pattern merely picked up the pushed copy of the candidate's own branch. */
export function isRemoteCopy({ fullName }: RefRequest, candidateLabel: string | undefined): boolean {
  return candidateLabel !== undefined && fullName === ORIGIN + candidateLabel;
}
