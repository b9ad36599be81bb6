import { basename, dirname } from "node:path";
import { isRemoteUrl, parseRemoteUrl } from "../model/remote-url.js";
import type { RepoSettings } from "../model/settings.js";
import { readForge, type WrittenForge } from "./forge.js";
import { configGroups } from "./groups.js";
import { splitName } from "./per-repo.js";
import { ownRules } from "./rules.js";
import {
  boolean,
  expected,
  isMap,
  logicalMode,
  longDuration,
  mergeLike,
  type PathOrigin,
  path,
  text,
  type ValueReader,
  watchPatterns,
} from "./values.js";
import { verifiers } from "./verifiers.js";

/** A forge's defaults need the environment and the repository itself, so they are filled in later. */
export type WrittenRepo = RepoSettings & { writtenForge?: WrittenForge };

const ENTRY_KEYS = [
  "name",
  "path",
  "url",
  "base_branch",
  "logical",
  "merge_like",
  "watch",
  "idle_after",
  "tasks_file",
  "completions_dir",
  "rules",
  "config_groups",
  "verifiers",
  "typescript",
  "forge",
];

/** `app`, `app.git` and `app/.git` are all called `app`. */
export function repoAt(folder: string): RepoSettings {
  const named = basename(folder) === ".git" ? dirname(folder) : folder;
  return { name: basename(named).replace(/\.git$/, "") || "default", path: folder };
}

function repoFrom(url: unknown): RepoSettings {
  if (typeof url !== "string") throw new Error("expected a repository's URL as text");
  const { shown } = parseRemoteUrl(url);
  return { name: repoAt(shown.replaceAll(":", "/")).name, url };
}

function repoIn(where: unknown, place: PathOrigin): RepoSettings {
  return typeof where === "string" && isRemoteUrl(where) ? repoFrom(where) : repoAt(path(where, place));
}

/** Fit for a message. */
function placeOf({ path, url }: RepoSettings): string | undefined {
  return url === undefined ? path : parseRemoteUrl(url).shown;
}

function fromText(written: unknown, place: PathOrigin): RepoSettings {
  const { name, rest } = splitName(written);
  const repo = repoIn(rest, place);
  return { ...repo, name: name ?? repo.name };
}

function fromMap(written: Record<string, unknown>, place: PathOrigin): WrittenRepo {
  const entry = Object.fromEntries(Object.entries(written).map(([key, value]) => [key.replaceAll("-", "_"), value]));
  const unknown = Object.keys(entry).find((key) => !ENTRY_KEYS.includes(key));
  if (unknown !== undefined) throw new Error(`unknown key '${unknown}'; a repository takes ${ENTRY_KEYS.join(", ")}`);
  if (!entry.path && !entry.url) throw expected("a repository with a path or a url", written);
  if (entry.path && entry.url) throw new Error("a repository takes a path or a url, not both");
  const repo: WrittenRepo = entry.url ? repoFrom(entry.url) : repoIn(entry.path, place);
  if (entry.name) repo.name = text(entry.name);
  if (entry.base_branch) repo.baseBranch = text(entry.base_branch);
  if ((entry.watch ?? "") !== "") repo.watch = watchPatterns(entry.watch, place);
  if ((entry.idle_after ?? "") !== "") repo.idleAfterMs = longDuration(entry.idle_after, place);
  if ((entry.logical ?? "") !== "") repo.logical = logicalMode(entry.logical, place);
  if (entry.merge_like) repo.mergeLike = mergeLike(entry.merge_like, place);
  if (entry.tasks_file) repo.tasksFile = path(entry.tasks_file, place);
  if (entry.completions_dir) repo.completionsDir = path(entry.completions_dir, place);
  if (entry.rules) repo.rules = ownRules(entry.rules, place);
  if (entry.config_groups) repo.configGroups = configGroups(entry.config_groups);
  if (entry.verifiers) repo.verifiers = verifiers(entry.verifiers, place);
  if (entry.typescript) repo.typescript = boolean(entry.typescript, place);
  if (entry.forge) repo.writtenForge = readForge(entry.forge);
  return repo;
}

function entriesOf(value: unknown): unknown[] {
  if (Array.isArray(value)) return value;
  if (!isMap(value) || typeof (value.path ?? value.url) === "string") return [value];
  return Object.entries(value).map(([name, entry]) => (isMap(entry) ? { name, ...entry } : { name, path: entry }));
}

/** Reads one `[NAME=]PATH`, `[NAME=]URL` or `{name, path, ...}`, a list of those, or a map by name. */
export const repos: ValueReader<RepoSettings[]> = (value, place) => {
  const byName = new Map<string, RepoSettings>();
  for (const entry of entriesOf(value)) {
    const repo = isMap(entry) ? fromMap(entry, place) : fromText(entry, place);
    if (/^\.\.?$|[/\\\p{Cc}]/u.test(repo.name)) throw expected("a name that could be a folder's", repo.name);
    const taken = byName.get(repo.name);
    if (taken)
      throw new Error(`${placeOf(taken)} and ${placeOf(repo)} are both named '${repo.name}'; name them with NAME=PATH`);
    byName.set(repo.name, repo);
  }
  return [...byName.values()];
};
