import { existsSync, readdirSync, readFileSync, realpathSync } from "node:fs";
import { basename, dirname, isAbsolute, join, resolve } from "node:path";
import { DeconflictError } from "../model/errors.js";
import type { Layout } from "./discover.js";
import { matchesParts } from "./refs.js";

/** No ref can begin like this, since git allows no colon in a ref's name. */
export const WORKTREE = "worktree:";

/** The work tree that a request or a command comes from, which may be the main one. */
export const THIS_WORKTREE = `${WORKTREE}.`;

export interface LinkedWorktree {
  /** `worktree:` and git's name for it. */
  label: string;
  /** Holds its `HEAD` and index. */
  gitDir: string;
  /** Empty when git's record of it is damaged. */
  path: string;
  /** The repository's own work tree, which no pattern stands for, and no name but `worktree:.`. */
  isMain?: boolean;
}

const OPERATIONS = {
  "rebase-merge": "a rebase",
  "rebase-apply": "a rebase or `git am`",
  MERGE_HEAD: "a merge",
  CHERRY_PICK_HEAD: "a cherry-pick",
  REVERT_HEAD: "a revert",
  sequencer: "a series of cherry-picks or reverts",
};

/** Read from git's own records, since `git worktree list` leaves out the names and hides damaged entries. */
export function linkedWorktrees({ commonDir }: Layout): LinkedWorktree[] {
  const records = join(commonDir, "worktrees");
  if (!existsSync(records)) return [];
  const names = readdirSync(records, { withFileTypes: true }).flatMap((entry) =>
    entry.isDirectory() ? [entry.name] : [],
  );
  return names.sort().map((name) => {
    const gitDir = join(records, name);
    const link = lineOf(join(gitDir, "gitdir"));
    return { label: WORKTREE + name, gitDir, path: link && dirname(resolve(gitDir, link)) };
  });
}

export function mainWorktree({ commonDir, bare }: Layout): LinkedWorktree[] {
  if (bare || basename(commonDir) !== ".git") return [];
  const path = dirname(commonDir);
  return [{ label: WORKTREE + path, gitDir: commonDir, path, isMain: true }];
}

/** A locked worktree may be on a drive that is not mounted. So may one whose parent folder is gone too. */
export function mayBeUnmounted({ gitDir, path }: LinkedWorktree): boolean {
  return existsSync(join(gitDir, "locked")) || (path !== "" && !existsSync(dirname(path)));
}

export function matchingWorktrees(all: LinkedWorktree[], pattern: string): LinkedWorktree[] {
  const parts = pattern.split("*");
  return all.filter(({ label, path }) =>
    [label, WORKTREE + (isAbsolute(pattern.slice(WORKTREE.length)) ? path : basename(path))].some((name) =>
      matchesParts(name, parts),
    ),
  );
}

/** A path is only compared with those that git has on record, and never opened. */
export function findWorktree(all: LinkedWorktree[], ref: string): LinkedWorktree {
  const name = ref.slice(WORKTREE.length);
  const isAt = (path: string) => (isAbsolute(name) ? resolve(name) === path : path !== "" && basename(path) === name);
  const named = all.filter(({ label }) => label === ref);
  const [found, rival] = named.length > 0 ? named : all.filter(({ path }) => isAt(path));
  if (!found) {
    throw new DeconflictError("worktree_missing", `'${ref}' names no linked worktree`, {
      hint: "see `git worktree list`",
    });
  }
  if (rival) {
    throw new DeconflictError("ambiguous_ref", `'${ref}' is ambiguous: it fits ${found.path} and ${rival.path}`, {
      hint: "give the path",
    });
  }
  return found;
}

/** Throws unless the folder is still this worktree, and its files are somebody's work rather than git's. */
export function requireSettled({ label, gitDir, path, isMain }: LinkedWorktree): void {
  const link = path && lineOf(join(path, ".git")).replace(/^gitdir: /, "");
  const target = isMain ? gitDir : link && resolve(path, link);
  if (!existsSync(target) || realpathSync(target) !== realpathSync(gitDir)) throw missing(label, path, target);
  requireNoOperation(label, (name) => existsSync(join(gitDir, name)));
}

/** git records absolute paths, so what is mounted elsewhere, or not at all, looks the same as what was deleted. */
function missing(label: string, path: string, target: string): DeconflictError {
  const repair = "run `git worktree repair` or `git worktree prune`";
  const error = (fault: string, hint: string) =>
    new DeconflictError("worktree_missing", `the folder of '${label}' ${fault}`, { hint });
  const mount = (what: string) => `in a container, mount ${what}, its path on the host; otherwise ${repair}`;
  if (path && !existsSync(path)) {
    return error("is gone, or is not mounted at the path that git recorded", mount(`it at ${path}`));
  }
  if (target && !existsSync(target)) {
    const repository = dirname(dirname(target)).replace(/\/\.git$/, "");
    return error(
      "points to a repository that moved, or is mounted elsewhere",
      mount(`the repository at ${repository}`),
    );
  }
  return error("is gone, or is no longer that worktree", repair);
}

/** `exists` tells whether git keeps a file or a ref of that name for the worktree. */
export function requireNoOperation(label: string, exists: (name: string) => boolean): void {
  const operation = Object.entries(OPERATIONS).find(([name]) => exists(name));
  if (operation) throw busy(label, `is in the middle of ${operation[1]}`);
}

export function usesReftable({ gitDir }: LinkedWorktree): boolean {
  return existsSync(join(gitDir, "reftable"));
}

export function busy(label: string, state: string): DeconflictError {
  return new DeconflictError("worktree_busy", `'${label}' ${state}`, { hint: "ask again when that is over" });
}

/** Empty for a file that cannot be read, so that one damaged record hides no other. */
export function lineOf(file: string): string {
  try {
    return readFileSync(file, "utf8").replace(/\r?\n$/, "");
  } catch {
    return "";
  }
}
