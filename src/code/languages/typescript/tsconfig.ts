import type { Project } from "../../language.js";
import { asObject, join, type ManifestObject, manifestAt, manifestsAbove, mapped, stringsIn } from "./manifests.js";
import { packageFolder, splitSpec } from "./packages.js";

interface Aliases {
  baseUrl?: string;
  paths?: ManifestObject;
  /** The folder of the file that set `paths`. */
  home?: string;
}

/** The paths that the nearest tsconfig.json or jsconfig.json makes of a bare specifier. */
export function aliasesOf(project: Project, folder: string, spec: string): string[] {
  const { baseUrl, paths = {}, home = "" } = project.remember(`js aliases ${folder}`, () => nearest(project, folder));
  const targets = mapped(paths, spec).map((target) => join(baseUrl ?? home, target));
  return baseUrl === undefined ? targets : [...targets, join(baseUrl, spec)];
}

function nearest(project: Project, folder: string): Aliases {
  const [path] = manifestsAbove(project, folder, "tsconfig.json", "jsconfig.json");
  if (!path) return {};
  // A root config often only refers to the ones that hold the options.
  const referred = stringsIn(manifestAt(project, path).references)
    .filter((target) => target.endsWith(".json"))
    .map((target) => join(path, "..", target));
  const all = [path, ...referred].map((each) => read(project, each, new Set()));
  return all.find(({ paths, baseUrl }) => paths || baseUrl !== undefined) ?? {};
}

function read(project: Project, path: string, seen: Set<string>): Aliases {
  if (seen.has(path)) return {};
  seen.add(path);
  const config = manifestAt(project, path);
  const home = join(path, "..");
  const parents = stringsIn(config.extends).flatMap((spec) => parentAt(project, home, spec) ?? []);
  const aliases: Aliases = Object.assign({}, ...parents.map((parent) => read(project, parent, seen)));
  const { baseUrl, paths } = asObject(config.compilerOptions);
  if (typeof baseUrl === "string") aliases.baseUrl = join(home, baseUrl);
  return paths ? { ...aliases, paths: asObject(paths), home } : aliases;
}

function parentAt(project: Project, folder: string, spec: string): string | undefined {
  const { name, subpath } = splitSpec(spec);
  const isRelative = spec.startsWith(".");
  const root = isRelative ? folder : packageFolder(project, folder, name);
  if (root === undefined) return undefined;
  const path = join(root, isRelative ? spec : subpath);
  return [path, `${path}.json`, join(path, "tsconfig.json")].find((each) => project.has(each));
}
