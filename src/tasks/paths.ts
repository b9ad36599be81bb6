import { posix } from "node:path";
import { DeconflictError } from "../model/errors.js";
import type { Warning } from "../model/finding.js";
import { LIMITS } from "../model/limits.js";
import { isBlank, isObject, listOf, wrongValue } from "./values.js";
import { shown, type Warn, WarningList } from "./warnings.js";

/** Most entries match none of this, and are taken as they are. */
const NEEDS_WORK = /[^!-~]|[`\\:]|^[/~]|\/\/|(?:^|\/)\.\.?(?:\/|$)/;
const NOTE = /(?:\s\(new\)|:\d+(?:[-–:]\d+)?)$/i;
const OUTSIDE = /^(?:\/|~\/|[a-z]:\/|\.\.(?:\/|$))/i;
/** Enough for a path with a line range, in backticks, with a note after them. */
const DECORATION_LAYERS = 3;

function undecorated(typed: string): string {
  let path = typed.trim();
  for (let layer = 0; layer < DECORATION_LAYERS; layer++) {
    path = path.replace(NOTE, "").trimEnd();
    if (path.startsWith("`") && path.endsWith("`")) path = path.slice(1, -1).trim();
  }
  return path;
}

const canonical = (path: string): string => posix.normalize(path.replaceAll("\\", "/")).normalize("NFC");

/** Turns typed paths into the plain, relative ones that git shows. */
export class PathReader {
  /** Longest first, because a worktree may lie inside the repository. */
  readonly #roots: string[];

  constructor(roots: string[]) {
    this.#roots = roots.map((root) => canonical(`${root}/`)).sort((a, b) => b.length - a.length);
  }

  /** An entry is a path, or `{path, action}`. */
  read(entries: unknown[], field: string, warn: Warn): string[] {
    const paths = new Set<string>();
    for (const entry of entries) {
      if (isBlank(entry) || (isObject(entry) && isReference(entry.action))) continue;
      const typed = isObject(entry) ? entry.path : entry;
      if (typeof typed !== "string") throw wrongValue(field, "a path", entry);
      if (typed.length > LIMITS.pathLength) throw wrongValue(field, `at most ${LIMITS.pathLength} characters`, typed);
      const path = NEEDS_WORK.test(typed) ? this.#plain(typed, warn) : typed;
      if (path !== "") paths.add(path);
      checkFileCount(paths.size, field);
    }
    return [...paths];
  }

  #plain(typed: string, warn: Warn): string {
    const bare = undecorated(typed);
    if (bare === "") return "";
    const path = canonical(bare);
    if (path === "." || path === "./") return "**";
    if (!OUTSIDE.test(path)) return path;
    const root = this.#roots.find((folder) => `${path}/`.startsWith(folder));
    if (root !== undefined) return path.slice(root.length) || "**";
    warn("path_outside_repo", `${shown(path)} is outside the repository and its worktrees`);
    return path;
  }
}

function isReference(action: unknown): boolean {
  return typeof action === "string" && action.trim().toLowerCase() === "reference";
}

export function checkFileCount(count: number, field: string): void {
  if (count <= LIMITS.filesPerTask) return;
  throw new DeconflictError("too_large", `${field}: over the limit of ${LIMITS.filesPerTask} paths`, {
    field,
    hint: "name a directory or a glob instead",
  });
}

/** Reads a list of typed paths, one path, or null. `roots` are the folders that an absolute path may lie in. */
export function normalizePaths(value: unknown, roots: string[]): { paths: string[]; warnings: Warning[] } {
  const warnings = new WarningList();
  const paths = new PathReader(roots).read(listOf(value), "files", warnings.add);
  return { paths, warnings: warnings.all };
}
