import type { RepoSettings } from "../model/settings.js";
import { isMap, type PathOrigin, path, text, type ValueReader } from "./values.js";

export interface NamedPath {
  name?: string;
  path: string;
}

/** Splits `[NAME=]REST`. A name holds no slash, so `./a=b` has none. */
export function splitName(value: unknown): { name?: string; rest: string } {
  const [, name, rest = text(value)] = /^([^=/\\]+)=(.*)$/s.exec(text(value)) ?? [];
  return { name, rest };
}

function namedPath(value: unknown, place: PathOrigin): NamedPath {
  const { name, rest } = splitName(value);
  return { ...(name !== undefined && { name }), path: path(rest, place) };
}

/** Reads one `[NAME=]PATH`, a list of them, or a map from a name to a path. */
export const namedPaths: ValueReader<NamedPath[]> = (value, place) => {
  if (isMap(value)) return Object.entries(value).map(([name, entry]) => ({ name, path: path(entry, place) }));
  return [value].flat().map((entry) => namedPath(entry, place));
};

const namesOf = (repos: RepoSettings[]) => repos.map((repo) => repo.name).join(", ");

export function checkServed(name: string, repos: RepoSettings[]): void {
  if (repos.some((repo) => repo.name === name)) return;
  throw new Error(`unknown repository '${name}'; the names are ${namesOf(repos)}`);
}

/** At most one path for each repository, by its name. The name may be left out when one is served. */
export function pathsByRepo(entries: NamedPath[], repos: RepoSettings[]): Map<string, string> {
  const byName = new Map<string, string>();
  for (const entry of entries) {
    const name = entry.name ?? (repos.length === 1 ? repos[0]?.name : undefined);
    if (name === undefined) {
      throw new Error(`which repository is ${entry.path} for? Write NAME=PATH, with one of ${namesOf(repos)}`);
    }
    checkServed(name, repos);
    if (byName.has(name)) throw new Error(`'${name}' is given both ${byName.get(name)} and ${entry.path}; keep one`);
    byName.set(name, entry.path);
  }
  return byName;
}
