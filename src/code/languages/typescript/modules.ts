import { isBuiltin } from "node:module";
import type { Module, Project } from "../../language.js";
import { asObject, join, manifestAt, manifestsAbove, mapped } from "./manifests.js";
import { declaredVersion, entriesOf, packageFolder, sourcesOf, splitSpec } from "./packages.js";
import { aliasesOf } from "./tsconfig.js";

const TYPED = [".ts", ".tsx", ".d.ts", ".mts", ".cts"];
const PLAIN = [".js", ".jsx", ".mjs", ".cjs"];
/** Bundlers also try these. Which platform's file is meant cannot be told, so none of them is read. */
const OTHERS = [
  ...[".json", ".vue", ".svelte", ".coffee", ".node"],
  ...["web", "native", "ios", "android"].flatMap((platform) => ["js", "ts", "tsx"].map((end) => `.${platform}.${end}`)),
];
const SOURCE = /\.[cm]?[jt]sx?$/;
const ASSET: Module = { filesFor: () => [], open: true };

type Outcome = Module | "external" | "missing";

export function findModule(project: Project, from: string, written: string): Outcome {
  // A URL, a runtime's own scheme, or a bundler's loader.
  if (/^[\w-]+:|!/.test(written)) return "external";
  const spec = written.replace(/\?.*/, "");
  const folder = join(from, "..");
  const endings = /tsx?$/.test(from) ? [...TYPED, ...PLAIN] : [...PLAIN, ...TYPED];
  const first = (paths: string[]) => {
    for (const path of paths) {
      const module = moduleAt(project, path, endings, /(?:^|\/)\.{0,2}$/.test(spec));
      if (module) return spec === written ? module : ASSET;
    }
    return undefined;
  };
  if (!/^\.\.?(?:\/|$)/.test(spec)) return findBare(project, folder, spec, first);
  const path = join(folder, spec);
  const isPackage = () => project.has(join(path, "package.json"));
  if (path.startsWith("..") || path.includes("node_modules/")) return "external";
  return first([path]) ?? (isPackage() ? (first(entriesOf(project, path, "")) ?? "external") : "missing");
}

function findBare(project: Project, folder: string, spec: string, first: (paths: string[]) => Module | undefined) {
  const aliased = first([...aliasesOf(project, folder, spec), ...subpathImports(project, folder, spec)]);
  if (aliased) return aliased;
  if (isBuiltin(spec)) return "external";
  const { name, subpath } = splitSpec(spec);
  const root = packageFolder(project, folder, name);
  if (root !== undefined) return first(entriesOf(project, root, subpath)) ?? (subpath ? "missing" : "external");
  // A manifest that cannot be read, as in a conflict, may be what finds the module.
  const manifests = manifestsAbove(project, folder, "package.json", "tsconfig.json", "jsconfig.json");
  const isUnsure = manifests.some((path) => project.manifest(path) === undefined);
  return isUnsure || declaredVersion(project, folder, name) ? "external" : "missing";
}

/** The `imports` of package.json. */
function subpathImports(project: Project, folder: string, spec: string): string[] {
  const [path] = spec.startsWith("#") ? manifestsAbove(project, folder, "package.json") : [];
  if (!path) return [];
  const targets = mapped(asObject(manifestAt(project, path).imports), spec);
  return targets.flatMap((target) => sourcesOf(join(path, ".."), target));
}

function moduleAt(project: Project, path: string, endings: string[], isFolder: boolean): Module | undefined {
  // TypeScript names a file by what it compiles to.
  const compiled = /\.([cm]?)jsx?$/.exec(path);
  const sources = compiled ? ["ts", "tsx"].map((end) => `${path.slice(0, compiled.index)}.${compiled[1]}${end}`) : [];
  const declarations = compiled ? [`${path.slice(0, compiled.index)}.d.${compiled[1]}ts`] : [];
  const exact = endings[0] === ".ts" ? [...sources, ...declarations, path] : [path, ...sources, ...declarations];
  const index = join(path, "index");
  const stems = isFolder ? [index] : [path, index];
  const exists = (each: string) => project.has(each);
  const file = [...(isFolder ? [] : exact), ...stems.flatMap((stem) => endings.map((end) => stem + end))].find(exists);
  if (file)
    return SOURCE.test(file) ? project.remember(`js module ${file}`, () => ({ filesFor: () => [file] })) : ASSET;
  return stems.some((stem) => OTHERS.some((end) => exists(stem + end))) ? ASSET : undefined;
}
