import { isBuiltin } from "node:module";
import { posix } from "node:path";
import {
  asObject,
  join,
  manifestAt,
  manifestsAbove,
  mapped,
  stringsIn,
} from "../../code/languages/typescript/manifests.js";
import { entriesOf, packageFolder, sourcesOf, splitSpec } from "../../code/languages/typescript/packages.js";
import { placeOf, type Tsconfig } from "./configs.js";
import { isDeclaration } from "./paths.js";
import type { TsProject } from "./projects.js";
import { isWithin, type SourceTree } from "./source-tree.js";

const ENDINGS = [".ts", ".tsx", ".mts", ".cts", ".d.ts", ".d.mts", ".d.cts", ".js", ".jsx", ".mjs", ".cjs"];
const ENDING = /(?:\.d)?\.[cm]?[jt]sx?$/;

export const isRelative = (spec: string): boolean => /^\.\.?(?:\/|$)/.test(spec);

/** A project's `paths`, from the root of the tree. */
export function aliasesIn({ options, pathsHome = "", folder }: Tsconfig): Record<string, string[]> {
  const home = typeof options.baseUrl === "string" ? options.baseUrl : pathsHome;
  return Object.fromEntries(
    Object.entries(asObject(options.paths)).map(([alias, targets]) => [
      alias,
      stringsIn(targets).map((target) => placeOf(target, home, folder)),
    ]),
  );
}

/** The folder whose layout `outDir` repeats. */
export function rootDirOf({ options, roots, folder }: TsProject): string {
  if (typeof options.rootDir === "string") return options.rootDir;
  const sources = roots.filter((path) => !isDeclaration(path));
  if (options.composite || sources[0] === undefined) return folder;
  let common = join(sources[0], "..");
  for (const path of sources) while (!isWithin(common, path)) common = join(common, "..");
  return common;
}

/** Finds the sources behind imports that the compiler could only follow after an install and a build. */
export class Imports {
  readonly #outputs: { built: string; source: string }[];
  /** The bare specifiers, anywhere in the tree, that may mean one of its packages. */
  readonly #specifiers: string[];

  constructor(
    private readonly tree: SourceTree,
    projects: TsProject[],
    specifiers: Set<string>,
  ) {
    this.#outputs = projects.flatMap((project) =>
      stringsIn([project.options.declarationDir, project.options.outDir]).map((built) => ({
        built,
        source: rootDirOf(project),
      })),
    );
    const names = new Set(tree.packages.filesNamed("package.json").map((path) => manifestAt(tree.packages, path).name));
    this.#specifiers = [...specifiers]
      .filter((spec) => !spec.includes("*") && !isBuiltin(spec))
      .filter((spec) => spec.startsWith("#") || names.has(splitSpec(spec).name))
      .sort();
  }

  /** The project's own aliases, then `baseUrl`, which the compiler has lost, and the packages of the workspace. */
  pathsFor(project: TsProject): Record<string, string[]> {
    const aliases = aliasesIn(project);
    const paths = Object.fromEntries(
      Object.entries(aliases).map(([alias, targets]) => [
        alias,
        targets.flatMap((each) => [each, ...this.#unbuilt(each)]),
      ]),
    );
    const { baseUrl } = project.options;
    if (typeof baseUrl === "string") paths["*"] = [...(paths["*"] ?? []), join(baseUrl, "*")];
    for (const spec of this.#specifiers) {
      const source = this.#sourceOf(project.folder, spec);
      if (source !== undefined) paths[spec] = [...mapped(aliases, spec), source];
    }
    return paths;
  }

  /** Where in the tree an import looks. Empty for an import of a dependency. */
  placesOf(project: TsProject, from: string, spec: string): string[] {
    const folder = join(from, "..");
    if (isRelative(spec)) return [join(folder, spec)];
    const { "*": _, ...aliases } = aliasesIn(project);
    const { baseUrl } = project.options;
    const underBase = typeof baseUrl === "string" && spec.includes("/") ? [join(baseUrl, spec)] : [];
    return [
      ...mapped(aliases, spec),
      ...underBase.filter((path) => this.tree.below(join(path, "..")).length > 0),
      ...this.#entries(folder, spec),
    ];
  }

  /** The source file that a path means, with or without its ending. */
  fileAt(path: string): string | undefined {
    if (path.endsWith(".json") && this.tree.has(path)) return path;
    const stems = [path.replace(ENDING, ""), join(path, "index")];
    return stems.flatMap((stem) => ENDINGS.map((ending) => stem + ending)).find((each) => this.tree.has(each));
  }

  #sourceOf(folder: string, spec: string): string | undefined {
    const root = spec.startsWith("#") ? folder : this.#rootOf(folder, spec);
    if (root === undefined) return undefined;
    return this.tree.remember(`source ${root}\0${spec}`, () =>
      this.#entries(folder, spec)
        .flatMap((entry) => [...this.#unbuilt(entry), entry])
        .map((place) => this.fileAt(place))
        .find(Boolean),
    );
  }

  #rootOf(folder: string, spec: string): string | undefined {
    const { name } = splitSpec(spec);
    return this.tree.remember(`package ${folder}\0${name}`, () => packageFolder(this.tree.packages, folder, name));
  }

  #entries(folder: string, spec: string): string[] {
    const { packages } = this.tree;
    if (spec.startsWith("#")) {
      const [manifest] = manifestsAbove(packages, folder, "package.json");
      if (manifest === undefined) return [];
      const targets = mapped(asObject(manifestAt(packages, manifest).imports), spec).filter(isRelative);
      return targets.flatMap((target) => sourcesOf(join(manifest, ".."), target));
    }
    const root = this.#rootOf(folder, spec);
    return root === undefined ? [] : entriesOf(packages, root, splitSpec(spec).subpath);
  }

  #unbuilt(path: string): string[] {
    return this.#outputs
      .filter(({ built }) => built !== "" && (built === path || isWithin(built, path)))
      .map(({ built, source }) => join(source, posix.relative(`/${built}`, `/${path}`).replace(ENDING, "")));
  }
}
