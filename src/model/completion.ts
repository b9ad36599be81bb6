import type { Warning } from "./finding.js";
import type { ScanStatus, Signal } from "./scan.js";

/** Where a completion's commit stood when it could first be read. Landing it later changes none of this. */
export interface Place {
  sha: string;
  /** The branch that holds it, when one is known. */
  ref?: string;
  /** The branch that it shares with other completions of the same `line`. */
  line?: string;
  /** Where its change starts, unless other tasks completed commits since. Empty for a first commit. */
  from: string;
  basis: "base_commit" | "fork" | "first_parent";
  /** With the basis `fork`, its commits since then, newest first. */
  commits: string[];
  /** The newest of those that other tasks completed. */
  after: { sha: string; from: string }[];
}

/** A signal, and what the service has learnt about it. */
export interface Completion {
  signal: Signal;
  /** Equal for two signals with the same payload. */
  identity: string;
  /** The task's files and branch when the signal came, since its lease ends then. */
  claim: string[];
  taskBranch?: string;
  warnings: Warning[];
  place?: Place;
  /** Later scans compare their work with this one. */
  scanned?: boolean;
  /** Its last scan could not use its commit, and runs again when it can. */
  awaiting?: boolean;
  landed?: boolean;
  /** Its task had failed or was cancelled when it left the set. */
  abandoned?: boolean;
}

/** One entry of the queue: a completion, or an audit when it has none. */
export interface ScanRecord {
  scan_id: string;
  repo: string;
  received_at: string;
  status: ScanStatus;
  due_at: number | undefined;
  attempts: number;
  /** Its commit may still be in flight, or arrive. The others are retired, and cost a check nothing. */
  live: boolean;
  completion: Completion | undefined;
}

export type CompletionRecord = ScanRecord & { completion: Completion };
