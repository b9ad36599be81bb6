import { DeconflictError } from "../model/errors.js";
import type { Warning } from "../model/finding.js";
import type { BoardFormat, Task } from "../model/task.js";
import { checkClaim } from "./claims/limits.js";
import { normalizePaths } from "./paths.js";
import { readTaskSet } from "./read-set.js";

/** A claim as it was typed, as plain paths and globs. */
export function readClaim(files: unknown, roots: string[]): { paths: string[]; warnings: Warning[] } {
  const claim = normalizePaths(files, roots);
  refuseOverLimit(claim.paths, "files");
  return claim;
}

export function readTasks(
  input: unknown,
  roots: string[],
  strict = false,
  format?: BoardFormat,
): { tasks: Task[]; warnings: Warning[] } {
  const set = readTaskSet(input, { roots, strict, format });
  for (const { id, files } of set.tasks) refuseOverLimit(files, `task ${id}`);
  return set;
}

export function refuseOverLimit(files: string[], whose: string): void {
  const problem = checkClaim(files);
  if (problem) throw new DeconflictError("invalid_request", `${whose}: ${problem}`, { field: "files" });
}
