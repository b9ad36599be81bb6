import { zip } from "../base/collections.js";
import type { LogicalMode } from "../model/check.js";
import type { DeconflictError } from "../model/errors.js";
import type { Finding, Warning } from "../model/finding.js";
import type { Verifier } from "../model/verifier.js";
import type { Runs } from "../verify/runs.js";
import type { BaseView, Survey } from "../work/survey.js";
import type { Work } from "../work/work.js";
import type { Clash } from "./clashes.js";
import { Inspection } from "./inspection.js";
import type { Analysers } from "./names/analysers.js";
import type { Policy } from "./policy.js";
import { stopsMerge } from "./policy.js";

export interface Retrial {
  verifier: Verifier;
  base: Work;
  works: Work[];
}

/** All that the judge needs to know of one repository. */
export interface RepoContext extends Omit<Survey, "git"> {
  policy: Policy;
  analysers: Analysers;
  runs: Runs;
  /** Asks for the runs that would show whether a stored conflict still holds. */
  wishRetrial?(conflictId: string, retrial: Retrial): void;
  /** Waits a little for the checks that are running, and says whether checks keep coming. Absent within a check. */
  giveWay?(): Promise<boolean>;
  /** Spares the second comparison that tells which findings are `uncommitted`. */
  ignoresCommitment?: boolean;
  /** What was wrong with the stored task set as it was given. */
  taskWarnings?: Warning[];
}

/** One question to the judge, which keeps its account in `inspection`. */
export interface Inquiry extends RepoContext, Survey {
  inspection: Inspection;
  /** Aborted when nobody waits for the answer any more. */
  signal?: AbortSignal;
}

export type GitInquiry = Inquiry & { git: BaseView };

/** What stands between two pieces of work. `first` is the base, or the work that lands before `second`. */
export interface Pairing {
  first: Work;
  second: Work;
  /** git's answer, which no override changes. */
  clashes: Clash[];
  findings: Finding[];
  /** Why the two could not be compared. */
  error?: DeconflictError;
}

type Found = Pick<Pairing, "clashes" | "findings">;

export function conflictedFiles({ clashes }: Found): string[] {
  return clashes.map(({ file }) => file.path);
}

export function stopsLanding({ clashes, findings }: Found, logical: LogicalMode): boolean {
  return clashes.length > 0 || findings.some((finding) => stopsMerge(finding, logical));
}

/** git's conflicts, and the files of the findings that stop a merge. */
export function stoppingFiles(pairing: Found, logical: LogicalMode): string[] {
  const broken = pairing.findings.filter((finding) => stopsMerge(finding, logical)).flatMap(({ files }) => files);
  return [...new Set([...conflictedFiles(pairing), ...broken])].sort();
}

/** The pairings whose findings may rest on uncommitted lines. */
export function inDoubt(pairings: Pairing[]): Pairing[] {
  return pairings.filter(({ first, second, findings }) => findings.length > 0 && (first.head || second.head));
}

/** Marks each finding that the same two pieces of work do not have between their commits. */
export function markUncommitted(pairings: Pairing[], onCommits: Pairing[]): void {
  const keysOf = ({ first, second, findings }: Pairing) =>
    findings.map(({ rule, symbol }) => JSON.stringify([first.name, second.name, rule, symbol]));
  const committed = new Set(onCommits.flatMap(keysOf));
  for (const pairing of pairings) {
    pairing.findings = zip(pairing.findings, keysOf(pairing)).map(([finding, key]) =>
      committed.has(key) ? finding : { ...finding, uncommitted: true },
    );
  }
}

/** The same inquiry with an account of its own, which looks only as far as these findings need. */
export function toConfirm<Some extends Inquiry>(inquiry: Some, pairings: Pairing[]): Some {
  const needsNames = pairings.some(({ findings }) => findings.some(({ type }) => type === "logical"));
  return { ...inquiry, inspection: new Inspection(needsNames ? "warn" : "off") };
}
