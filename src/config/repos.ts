import { basename, dirname } from "node:path";
import type { RepoSettings } from "../model/settings.js";
import { configGroups } from "./groups.js";
import { namedPath } from "./per-repo.js";
import { ownRules } from "./rules.js";
import { expected, isMap, type Place, path, type Reader, text } from "./values.js";

export type RepoAtPath = RepoSettings & { path: string };

const ENTRY_KEYS = ["name", "path", "base_branch", "tasks_file", "completions_dir", "rules", "config_groups"];

/** `app`, `app.git` and `app/.git` are all called `app`. */
export function repoAt(folder: string): RepoAtPath {
  const named = basename(folder) === ".git" ? dirname(folder) : folder;
  return { name: basename(named).replace(/\.git$/, "") || "default", path: folder };
}

function fromText(written: unknown, place: Place): RepoAtPath {
  const named = namedPath(written, place);
  return { ...repoAt(named.path), ...named };
}

function fromMap(written: Record<string, unknown>, place: Place): RepoAtPath {
  const entry = Object.fromEntries(Object.entries(written).map(([key, value]) => [key.replaceAll("-", "_"), value]));
  const unknown = Object.keys(entry).find((key) => !ENTRY_KEYS.includes(key));
  if (unknown !== undefined) throw new Error(`unknown key '${unknown}'; a repository takes ${ENTRY_KEYS.join(", ")}`);
  if (!entry.path) throw expected("a repository with a path", written);
  const repo = repoAt(path(entry.path, place));
  if (entry.name) repo.name = text(entry.name);
  if (entry.base_branch) repo.baseBranch = text(entry.base_branch);
  if (entry.tasks_file) repo.tasksFile = path(entry.tasks_file, place);
  if (entry.completions_dir) repo.completionsDir = path(entry.completions_dir, place);
  if (entry.rules) repo.rules = ownRules(entry.rules, place);
  if (entry.config_groups) repo.configGroups = configGroups(entry.config_groups);
  return repo;
}

function entriesOf(value: unknown): unknown[] {
  if (Array.isArray(value)) return value;
  if (!isMap(value) || typeof value.path === "string") return [value];
  return Object.entries(value).map(([name, entry]) => (isMap(entry) ? { name, ...entry } : { name, path: entry }));
}

/** Reads one `[NAME=]PATH` or `{name, path, ...}`, a list of either, or a map by name. */
export const repos: Reader<RepoAtPath[]> = (value, place) => {
  const byName = new Map<string, RepoAtPath>();
  for (const entry of entriesOf(value)) {
    const repo = isMap(entry) ? fromMap(entry, place) : fromText(entry, place);
    if (/^\.\.?$|[/\\\p{Cc}]/u.test(repo.name)) throw expected("a name that could be a folder's", repo.name);
    const taken = byName.get(repo.name);
    if (taken)
      throw new Error(`${taken.path} and ${repo.path} are both named '${repo.name}'; name them with NAME=PATH`);
    byName.set(repo.name, repo);
  }
  return [...byName.values()];
};
