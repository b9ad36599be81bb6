import type { LogicalMode } from "../model/check.js";
import type { DeconflictError } from "../model/errors.js";
import type { Finding, Warning } from "../model/finding.js";
import type { BaseView, Survey } from "../work/survey.js";
import type { Work } from "../work/work.js";
import type { Clash } from "./clashes.js";
import type { Inspection } from "./inspection.js";
import type { Analysers } from "./names/analysers.js";
import type { Policy } from "./policy.js";
import { stopsMerge } from "./policy.js";

/** All that the judge needs to know of one repository. */
export interface RepoContext extends Omit<Survey, "git"> {
  policy: Policy;
  analysers: Analysers;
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
