import { posix } from "node:path";
import { parse } from "jsonc-parser";
import { LRUCache } from "lru-cache";
import type { Project } from "../../language.js";

export type ManifestObject = Record<string, unknown>;

export function asObject(value: unknown): ManifestObject {
  return typeof value === "object" && value !== null && !Array.isArray(value) ? (value as ManifestObject) : {};
}

/** Every string in a value, in order. */
export function stringsIn(value: unknown): string[] {
  if (typeof value === "string") return [value];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(stringsIn) : [];
}

export function join(...parts: string[]): string {
  return posix.join(".", ...parts).replace(/^\.\/?$|\/$/, "");
}

/** Each changed file is read in a tree of its own, and all of them ask for the same few manifests. */
const parsed = new LRUCache<string, ManifestObject>({
  maxSize: 1_000_000,
  sizeCalculation: (_manifest, text) => 100 + text.length,
  memoMethod: (text) => asObject(parse(text)),
});

/** Empty for a file that is missing or unreadable. */
export function manifestAt(project: Project, path: string): ManifestObject {
  return project.remember(`js manifest ${path}`, () => parsed.memo(project.manifest(path) ?? ""));
}

/** The files with one of those names in a folder and in those above it, the nearest first. */
export function manifestsAbove(project: Project, folder: string, ...names: string[]): string[] {
  const here = names.map((name) => join(folder, name)).filter((path) => project.has(path));
  return folder === "" ? here : [...here, ...manifestsAbove(project, join(folder, ".."), ...names)];
}

/** What a map such as `paths` or `exports` gives for a key: its own entry, else that of the longest `*` pattern. */
export function mapped(map: ManifestObject, key: string): string[] {
  if (Object.hasOwn(map, key)) return stringsIn(map[key]);
  const [best] = Object.keys(map)
    .map((pattern) => pattern.split("*") as [string, string?])
    .filter(([head, tail]) => tail !== undefined && key.startsWith(head) && key.slice(head.length).endsWith(tail))
    .sort(([a], [b]) => b.length - a.length);
  if (!best) return [];
  const middle = key.slice(best[0].length, key.length - (best[1]?.length ?? 0));
  return stringsIn(map[best.join("*")]).map((target) => target.replaceAll("*", () => middle));
}
