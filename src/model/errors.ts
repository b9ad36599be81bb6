import type { Finding } from "./finding.js";

/** Failures of a request. Each becomes an HTTP error. */
export type RequestErrorCode =
  | "invalid_request"
  | "invalid_json"
  | "unauthorized"
  | "forbidden"
  | "unknown_repo"
  | "not_found"
  | "method_not_allowed"
  | "claim_overlap"
  | "task_blocked"
  | "task_finished"
  | "task_held"
  | "not_open"
  | "conflict_changed"
  | "too_large"
  | "unavailable"
  | "internal";

/** Failures to inspect work. Each becomes the `error_code` of an `unknown` verdict. */
export type InspectionErrorCode =
  | "unresolved_ref"
  | "ambiguous_ref"
  | "broken_ref"
  | "worktree_missing"
  | "worktree_busy"
  | "worktree_too_large"
  | "no_base_branch"
  | "no_candidate"
  | "no_repository"
  | "unrelated_histories"
  | "shallow_history"
  | "missing_objects"
  | "timeout"
  | "fetch_failed"
  | "forge_unavailable"
  | "analysis_timeout"
  | "analysis_failed"
  | "too_many_files"
  | "git_failed";

/** Why a verifier gave no word on a tree. Under `verify: true` each is an `error_code` too. */
export type VerifierErrorCode =
  | "no_verifier"
  | "setup_failed"
  | "command_not_found"
  | "verifier_timeout"
  | "verifier_crashed"
  | "report_missing"
  | "disk_limit"
  | "nothing_checked"
  | "red_base"
  | "flaky_verifier"
  | "search_limit"
  | "fork_not_verified"
  | "merge_conflict";

/** `startup` stops the service before it listens. */
export type ErrorCode = RequestErrorCode | InspectionErrorCode | VerifierErrorCode | "startup";

export interface ErrorDetails {
  /** What the user can do about it. */
  hint?: string;
  /** The request field at fault. */
  field?: string;
  /** What stood in the way of a claim. */
  findings?: Finding[];
  cause?: unknown;
}

/** The only error that Deconflict throws on purpose. A conflict is a value, never an error. */
export class DeconflictError extends Error {
  override readonly name = "DeconflictError";
  readonly code: ErrorCode;
  readonly hint: string | undefined;
  readonly field: string | undefined;
  readonly findings: Finding[] | undefined;

  constructor(code: ErrorCode, message: string, details: ErrorDetails = {}) {
    super(message, { cause: details.cause });
    this.code = code;
    this.hint = details.hint;
    this.field = details.field;
    this.findings = details.findings;
  }

  /** The cause and its remedy, on one line. */
  get explanation(): string {
    return this.hint ? `${this.message}; ${this.hint}` : this.message;
  }
}

/** The result for one item of a batch, where a failed item must not hide the others. */
export type Attempt<T> = T | DeconflictError;

export function failed(value: unknown): value is DeconflictError {
  return value instanceof DeconflictError;
}

export function orThrow<T>(attempt: Attempt<T>): T {
  if (failed(attempt)) throw attempt;
  return attempt;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function asDeconflictError(error: unknown): DeconflictError {
  return failed(error) ? error : new DeconflictError("internal", messageOf(error), { cause: error });
}

export function succeeds<T>(attempt: Attempt<T>): attempt is T {
  return !failed(attempt);
}
