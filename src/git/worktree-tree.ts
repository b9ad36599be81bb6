import type { Stats } from "node:fs";
import { lstat } from "node:fs/promises";
import { join } from "node:path";
import { MEGABYTE } from "../base/batch.js";
import { DeconflictError } from "../model/errors.js";
import type { Warning } from "../model/finding.js";
import { encodePath } from "./bytes.js";
import { pairsOf, type ScratchIndex, unlessMissing } from "./worktree-index.js";
import { busy } from "./worktree-list.js";

export const MAX_UNTRACKED_BYTES = 16 * MEGABYTE;
export const MAX_UNTRACKED_FILES = 10_000;
const PATHS_NAMED = 5;

/**
 * The tree that committing everything would give. It is not made with `git add`, which runs `git status`
 * inside each submodule, and so whatever programs the submodule's config names.
 */
export async function treeOf(index: ScratchIndex): Promise<{ tree: string; warnings: Warning[] }> {
  const { label } = index.worktree;
  const changes = await trackedChanges(index);
  if (changes.some(([status]) => status === "U")) throw busy(label, "has unresolved conflicts");
  const deleted = changes.filter(([status]) => status === "D").map(([, path]) => path);
  const touched = changes.filter(([status]) => status !== "D").map(([, path]) => path);
  const { added, nested, huge } = await untracked(index);
  const filtered = await withFilter(index, [...touched, ...added]);
  const kept = await unchangedAmong(
    index,
    touched.filter((path) => filtered.has(path)),
  );
  const taken = [...touched, ...added].filter((path) => !kept.has(path));

  if (deleted.length > 0) await index.git(["update-index", "--force-remove", "-z", "--stdin"], deleted);
  if (taken.length > 0) await index.git(["update-index", "--add", "--remove", "--replace", "-z", "--stdin"], taken);
  const [tree = ""] = await index.git(["write-tree", "--missing-ok"]);

  const unfiltered = taken.filter((path) => filtered.has(path));
  const limit = `${MAX_UNTRACKED_BYTES / MEGABYTE} MB`;
  const warnings = [
    ...warning("worktree_filter_skipped", `in '${label}', files were read without running their filter`, unfiltered),
    ...warning("worktree_file_too_large", `in '${label}', untracked files over ${limit} were left out`, huge),
    ...warning("worktree_nested_repository", `in '${label}', untracked repositories were left out`, nested),
  ];
  return { tree: tree.trim(), warnings };
}

/** Each file that may differ from the index, after its status letter. */
async function trackedChanges(index: ScratchIndex): Promise<[status: string, path: string][]> {
  return pairsOf(await index.git(["diff-files", "--name-status", "--ignore-submodules=dirty", "-z"]));
}

async function untracked(index: ScratchIndex): Promise<{ added: string[]; nested: string[]; huge: string[] }> {
  const paths = (await index.git(["ls-files", "--others", "--exclude-standard", "-z"])).filter(Boolean);
  if (paths.length > MAX_UNTRACKED_FILES) {
    const message = `'${index.worktree.label}' has more than the limit of ${MAX_UNTRACKED_FILES} untracked files`;
    throw new DeconflictError("worktree_too_large", message, { hint: "add generated files to .gitignore" });
  }
  const files = paths.filter((path) => !path.endsWith("/"));
  const stats = await Promise.all(files.map((path) => statOf(index, path)));
  const isHuge = (at: number) => (stats[at]?.size ?? 0) > MAX_UNTRACKED_BYTES;
  return {
    added: files.filter((_, at) => !isHuge(at)),
    nested: paths.filter((path) => path.endsWith("/")),
    huge: files.filter((_, at) => isHuge(at)),
  };
}

async function withFilter(index: ScratchIndex, paths: string[]): Promise<Set<string>> {
  if (paths.length === 0) return new Set();
  const fields = await index.git(["check-attr", "-z", "--stdin", "filter"], paths);
  return new Set(paths.filter((_, at) => !["unspecified", "unset"].includes(fields[3 * at + 2] ?? "")));
}

/**
 * git doubts a file from the same second as the index and compares its content, which never matches without
 * the filter. Such a file is unchanged if its recorded size and time hold, and it is no newer than the index.
 */
async function unchangedAmong(index: ScratchIndex, filtered: string[]): Promise<Set<string>> {
  if (filtered.length === 0) return new Set();
  const changed = new Set((await index.trustingTimes(() => trackedChanges(index))).map(([, path]) => path));
  const doubted = filtered.filter((path) => !changed.has(path));
  const stats = await Promise.all(doubted.map((path) => statOf(index, path)));
  return new Set(doubted.filter((_, at) => (stats[at]?.ctimeMs ?? Infinity) <= (index.writtenMs ?? 0)));
}

function statOf({ worktree }: ScratchIndex, path: string): Promise<Stats | undefined> {
  return lstat(encodePath(join(worktree.path, path))).catch(unlessMissing);
}

function warning(code: string, what: string, paths: string[]): Warning[] {
  if (paths.length === 0) return [];
  const more = paths.length > PATHS_NAMED ? ` and ${paths.length - PATHS_NAMED} more` : "";
  return [{ code, message: `${what}: ${paths.slice(0, PATHS_NAMED).join(", ")}${more}` }];
}
