import { type ParseError, parse } from "jsonc-parser";
import {
  asObject,
  join,
  type ManifestObject,
  manifestAt,
  stringsIn,
} from "../../code/languages/typescript/manifests.js";
import { entriesOf, packageFolder, splitSpec } from "../../code/languages/typescript/packages.js";
import type { SourceTree } from "./source-tree.js";

/** A tsconfig with all that it extends. Its paths start at the root of the tree, except the targets of `paths`. */
export interface Tsconfig {
  path: string;
  folder: string;
  options: ManifestObject;
  files?: string[];
  include?: string[];
  exclude?: string[];
  /** The folder of the file that set `paths`. */
  pathsHome?: string;
  references: string[];
  /** The files of the tree that it extends, at any depth. */
  bases: string[];
  /** What it extends that the tree does not have. */
  lostBases: string[];
}

const CONFIG_DIR = /^\$\{configDir\}/;
const FOLDER_OPTIONS = ["baseUrl", "rootDir", "outDir", "declarationDir"];
const FOLDER_LIST_OPTIONS = ["rootDirs", "typeRoots"];

/** A path as a config in `home` means it, when the project is in `folder`. An absolute one leads out of the tree. */
export function placeOf(written: string, home: string, folder: string): string {
  const path = written.replaceAll("\\", "/");
  if (CONFIG_DIR.test(path)) return join(folder, path.replace(CONFIG_DIR, ""));
  return /^(?:\w:)?\//.test(path) ? join("..", path) : join(home, path);
}

export async function readTsconfig(tree: SourceTree, path: string): Promise<Tsconfig> {
  const folder = join(path, "..");
  const config: Tsconfig = { path, folder, options: {}, references: [], bases: [], lostBases: [] };
  await apply(tree, config, path, []);
  const { references } = manifestAt(tree.packages, path);
  config.references = (Array.isArray(references) ? references : [])
    .flatMap((reference) => stringsIn(asObject(reference).path))
    .flatMap((target) => configAmong(tree, [placeOf(target, folder, folder)]) ?? []);
  return config;
}

/** Where a config stops being JSON. What can be read of it is used all the same. */
export function faultIn(tree: SourceTree, path: string): number | undefined {
  const errors: ParseError[] = [];
  parse(tree.text(path)?.content ?? "", errors, { allowTrailingComma: true, allowEmptyContent: true });
  return errors[0]?.offset;
}

async function apply(tree: SourceTree, config: Tsconfig, path: string, heirs: string[]): Promise<void> {
  await tree.load([path]);
  const written = manifestAt(tree.packages, path);
  const home = join(path, "..");
  for (const spec of stringsIn(written.extends)) {
    const base = baseAt(tree, home, spec);
    if (base === undefined) config.lostBases.push(spec);
    else if (base !== path && !heirs.includes(base)) {
      config.bases.push(base);
      await apply(tree, config, base, [...heirs, path]);
    }
  }
  const places = (value: unknown) => stringsIn(value).map((each) => placeOf(each, home, config.folder));
  for (const key of ["files", "include", "exclude"] as const)
    if (Array.isArray(written[key])) config[key] = places(written[key]);
  for (const [name, value] of Object.entries(asObject(written.compilerOptions))) {
    if (value === null) delete config.options[name];
    else if (FOLDER_OPTIONS.includes(name)) config.options[name] = places(value)[0];
    else config.options[name] = FOLDER_LIST_OPTIONS.includes(name) ? places(value) : value;
    if (name === "paths") config.pathsHome = home;
  }
}

function baseAt(tree: SourceTree, home: string, spec: string): string | undefined {
  const installed = /node_modules\/(.*)/.exec(spec)?.[1];
  if (!installed && /^[./\\]/.test(spec)) return configAmong(tree, [placeOf(spec, home, home)]);
  const { name, subpath } = splitSpec(installed ?? spec);
  const root = packageFolder(tree.packages, home, name);
  if (root === undefined) return undefined;
  return configAmong(tree, [join(root, subpath), ...entriesOf(tree.packages, root, subpath)]);
}

function configAmong(tree: SourceTree, places: string[]): string | undefined {
  return places
    .flatMap((place) => [place, `${place}.json`, join(place, "tsconfig.json")])
    .find((path) => path.endsWith(".json") && tree.has(path));
}
