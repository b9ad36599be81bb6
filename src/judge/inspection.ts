import { WORKTREE } from "../git/index.js";
import type { LogicalMode, Outcome } from "../model/check.js";
import type { Coverage, CoverageGap } from "../model/coverage.js";
import { Level } from "../model/coverage.js";
import { asDeconflictError, DeconflictError, type VerifierErrorCode } from "../model/errors.js";
import type { Warning } from "../model/finding.js";
import type { AnyWork } from "../work/work.js";

/** The warnings which mean that something was not put to git. */
const GAP_CODES = new Set([
  "fetch_failed",
  "unreadable_row",
  "tasks_file_unreadable",
  "custom_merge_driver",
  "submodule_not_judged",
  "lines_not_compared",
  "commit_unreadable",
  "base_commit_needed",
  "work_gone",
  "pairs_truncated",
  "merge_setting_ignored",
  "worktree_filter_skipped",
  "worktree_file_too_large",
  "worktree_nested_repository",
  "worktree_busy",
  "worktree_missing",
  "worktree_too_large",
  "worktree_unreadable",
  "nothing_committed",
  "forge_unavailable",
]);

/** Causes that lie in a task's own `branch` field. Any other means that work which exists went uninspected. */
const FAULTS_OF_THE_TASK = ["unresolved_ref", "ambiguous_ref", "unrelated_histories"];

/** What every answer says of itself. */
export interface Conclusion {
  outcome: Outcome;
  error: string;
  error_code: string;
  warnings: Warning[];
  coverage: Coverage;
}

/** The account of one answer: what was read, what was not and why, and the outcome that follows. */
export class Inspection {
  /** The refs that were taken out of an answer about many. */
  readonly unchecked = new Set<string>();
  readonly #resolved = new Map<string, string>();
  readonly #warnings = new Map<string, Warning>();
  readonly #levels = new Set<Level>();
  readonly #gaps = new Map<string, Omit<CoverageGap, "files"> & { files: Set<string> }>();
  #firstError: { error: DeconflictError; ref: string } | undefined;
  #cutShort: DeconflictError | undefined;
  #isPartial = false;

  constructor(readonly logical: LogicalMode) {}

  /** The commit that each name stood for. */
  get resolved(): Record<string, string> {
    return Object.fromEntries(this.#resolved);
  }

  /** What keeps the answer from being `clean`, and the in-flight ref behind it, if one was. */
  get failure(): { error: DeconflictError; ref: string } | undefined {
    return this.#firstError ?? (this.#cutShort && { error: this.#cutShort, ref: "" });
  }

  get gaps(): CoverageGap[] {
    return [...this.#gaps.values()].map((gap) => ({ ...gap, files: [...gap.files].sort() }));
  }

  /** Notes that commits were compared, at the levels that the mode asks for. */
  ran(logical = this.logical): void {
    this.#levels.add("merge");
    if (logical !== "off") this.#levels.add("names");
  }

  /** Notes that a verifier gave its word on a tree. */
  looked(level: Level): void {
    this.#levels.add(level);
  }

  /** A verifier that had to pass gave no word. Its gap has been noted. */
  failToVerify({ code, message }: Warning): void {
    this.#firstError ??= { error: new DeconflictError(code as VerifierErrorCode, message), ref: "" };
  }

  /** Records the commit of each piece of work, and what was noticed in reading it. */
  admit(works: AnyWork[]): void {
    for (const { name, label, commit, head, warnings = [] } of works) {
      if (!commit || this.#resolved.has(name)) continue;
      this.#resolved.set(name, (label?.startsWith(WORKTREE) ? commit : (head ?? commit)).sha);
      this.note(warnings, name);
    }
  }

  note(warnings: Warning[], ref = ""): void {
    for (const { code, message } of warnings) this.warn(code, message, ref);
  }

  /** Of warnings that were given elsewhere, only what they leave unread. */
  noteGaps(warnings: Warning[]): void {
    for (const { code } of warnings) if (GAP_CODES.has(code)) this.gap("merge", code);
  }

  warn(code: string, message: string, ref = "", files: string[] = []): void {
    this.#warnings.set(message, { code, message });
    if (GAP_CODES.has(code)) this.gap("merge", code, ref, files);
  }

  /** A gap leaves the outcome as it is. */
  gap(level: Level, code: string, ref = "", files: Iterable<string> = []): void {
    const key = `${level} ${code} ${ref}`;
    const gap = this.#gaps.get(key) ?? { level, ref, files: new Set(), code };
    for (const file of files) gap.files.add(file);
    this.#gaps.set(key, gap);
  }

  /** `ref` is what could not be read, if it is one piece of work. */
  fail(thrown: unknown, ref = "", isInFlight = false): void {
    const error = asDeconflictError(thrown);
    this.#firstError ??= { error, ref: isInFlight ? ref : "" };
    this.warn(error.code, error.explanation, ref);
    this.gap(error.code === "no_verifier" ? "verify" : "merge", error.code, ref);
  }

  /** The work that was asked about could not all be seen. No error is at fault, and the answer is still not `clean`. */
  markPartial(): void {
    this.#isPartial = true;
  }

  /** Work in flight that a candidate could not be compared with. */
  skip({ name, taskId, hasClaim, isOptional, commit }: AnyWork, cause: DeconflictError): void {
    const message = commit ? `cannot check in-flight ref '${name}': ${cause.message}` : cause.message;
    if (isOptional) {
      this.warn(cause.code, message);
      this.gap("merge", cause.code, name);
    } else if (!hasClaim || !FAULTS_OF_THE_TASK.includes(cause.code)) {
      this.fail(new DeconflictError(cause.code, message, { hint: cause.hint }), name, true);
    } else if (cause.code === "unresolved_ref") {
      this.warn(
        "branch_not_found",
        `the branch '${name}' of task ${taskId} does not exist yet, so its claim stands in`,
      );
    } else {
      this.warn(
        cause.code,
        `the branch '${name}' of task ${taskId} cannot be used (${message}), so its claim stands in`,
      );
      this.gap("merge", cause.code, name);
    }
  }

  /** Takes one ref out of an answer about many, which stands for the rest. */
  leaveOut({ name: ref, isOptional }: AnyWork, { code, message, explanation }: DeconflictError): void {
    if (this.unchecked.has(ref)) return;
    this.unchecked.add(ref);
    if (!isOptional) this.markPartial();
    this.warn(code, message.includes(ref) ? explanation : `cannot check '${ref}': ${explanation}`, ref);
    this.gap("merge", code, ref);
  }

  /** The logical rules did not finish, which is an error only where their findings would have counted. */
  cutShort(error: DeconflictError): void {
    if (this.logical === "block") this.#cutShort ??= error;
  }

  /** Work that is stopped anyway needs nothing more from the logical rules. */
  forgiveCutShort(): void {
    this.#cutShort = undefined;
  }

  /** Takes in the warnings and coverage of one step. `scratch` names work that only that step knows. */
  absorb(step: Inspection, scratch?: string): void {
    for (const level of step.#levels) this.#levels.add(level);
    for (const [message, warning] of step.#warnings) this.#warnings.set(message, warning);
    for (const { level, code, ref, files } of step.#gaps.values())
      this.gap(level, code, ref === scratch ? "" : ref, files);
  }

  conclude(foundConflict: boolean): Conclusion {
    const { gaps, failure } = this;
    const isUnknown = failure !== undefined || this.#isPartial;
    return {
      outcome: foundConflict ? "conflict" : isUnknown ? "unknown" : "clean",
      error: failure?.error.explanation ?? "",
      error_code: failure?.error.code ?? "",
      warnings: [...this.#warnings.values()],
      coverage: { levels: Level.options.filter((level) => this.#levels.has(level)), complete: gaps.length === 0, gaps },
    };
  }
}
