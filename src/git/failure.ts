import { DeconflictError } from "../model/errors.js";
import type { GitResult } from "./process.js";

/** git lists what it means, such as unknown extensions, on indented lines below. */
const ERROR_LINE = /^(?:error|fatal|BUG): (.*(?:(?<=:)(?:\n\t.*)+)?)$/m;
const MISSING =
  /unable to read|could not read|bad object|bad tree|not a tree object|not something we can merge|missing|corrupt|unable to parse/i;

/** git 2.39 reads a missing tree as an empty one, prints an error, and exits 0 with a "clean" merge. */
export function succeeded(result: GitResult): boolean {
  return result.exitCode === 0 && !ERROR_LINE.test(result.stderr);
}

export function outputOf(result: GitResult): Buffer {
  if (!succeeded(result)) throw failureOf(result);
  return result.stdout;
}

export function missingObjects(detail: string): DeconflictError {
  return new DeconflictError("missing_objects", `objects are missing from the repository (${detail})`, {
    hint: "fetch them: a partial clone needs `git fetch --refetch --no-filter`, a damaged one `git fsck`",
  });
}

export function failureOf({ stderr, exitCode, timedOut }: GitResult): DeconflictError {
  if (timedOut) return new DeconflictError("timeout", stderr, { hint: "try again, or raise the git time limit" });
  // A missing commit can make related histories look unrelated.
  if (stderr.includes("unrelated histories") && !MISSING.test(stderr)) {
    return new DeconflictError("unrelated_histories", "the two commits have unrelated histories", {
      hint: "rebase the work onto the base branch",
    });
  }
  const detail =
    ERROR_LINE.exec(stderr)?.[1]?.replaceAll("\n\t", " ") ??
    (stderr.trim().split("\n")[0] || `exit code ${exitCode ?? "none"}`);
  if (exitCode !== null && MISSING.test(detail)) return missingObjects(detail);
  return new DeconflictError("git_failed", `git failed: ${detail}`, {
    hint: "check that the repository is still there and readable, and that the data folder has space",
  });
}
