import { posix } from "node:path";
import { manifestAt, stringsIn } from "../../code/languages/typescript/manifests.js";
import { digestOf } from "./digest.js";
import { Imports } from "./imports.js";
import { optionsFor } from "./options.js";
import { isJavaScript, isTypeScript } from "./paths.js";
import type { TsProject } from "./projects.js";
import { allowsJs } from "./root-files.js";
import { mounted, type SourceTree } from "./source-tree.js";
import { jsxRuntimesOf } from "./texts.js";

/** A tree as the compiler is given it. */
export interface ProjectLayout {
  /** By mounted name. Each project's config is replaced by one that stands alone. */
  files: Map<string, string>;
  imports: Imports;
  /** What a file with JSX may import without saying so. */
  jsxRuntimes: string[];
  /** A digest of the options, but for where they send imports. */
  setting: string;
  /** A digest of all that decides where an import leads, beside the TypeScript files. */
  resolution: string;
}

/**
 * Globals of test runners, which are declared as `any`. For each use of an unknown name the compiler searches for a
 * similar one, and in a project with many tests that takes longer than the check.
 */
export const STAND_INS =
  "describe it test expect expectTypeOf vi jest beforeEach afterEach beforeAll afterAll process".split(" ");
const STAND_INS_FILE = mounted("stand-ins.deconflict.d.ts");

/** A config under another name, so that code which imports the project's own still gets that. */
export const configNameOf = (path: string): string => `${mounted(path)}.deconflict.json`;

export async function layOut(tree: SourceTree, projects: TsProject[]): Promise<ProjectLayout> {
  const readsJs = projects.some(allowsJs);
  const sources = tree.paths.filter((path) => isTypeScript(path) || (readsJs && isJavaScript(path)));
  await tree.load(sources);
  const jsxSources = new Set(["react", ...projects.flatMap(({ options }) => stringsIn(options.jsxImportSource))]);
  const jsxRuntimes = [...jsxSources].flatMap(jsxRuntimesOf);
  const specifiers = new Set([...jsxRuntimes, ...sources.flatMap((path) => tree.text(path)?.specifiers ?? [])]);
  // Data can be far larger than the code, so only what may be imported is read.
  const imported = new Set(["package.json", ...[...specifiers].map((spec) => posix.basename(spec))]);
  const data = tree.paths.filter((path) => path.endsWith(".json") && imported.has(posix.basename(path)));
  await tree.load(data);

  const files = new Map<string, string>();
  // Unread JavaScript must still exist, or an import of it would be reported as missing.
  for (const path of readsJs ? [] : tree.paths.filter(isJavaScript)) files.set(mounted(path), "");
  for (const path of [...sources, ...data]) {
    const text = tree.text(path);
    if (text) files.set(mounted(path), text.content);
  }
  files.set(STAND_INS_FILE, STAND_INS.map((name) => `declare var ${name}: any;`).join("\n"));
  const imports = new Imports(tree, projects, specifiers);
  const configs = projects.map((project) => {
    const compilerOptions = optionsFor(tree, project, imports.pathsFor(project));
    const references = referencesOf(project, projects).map(({ path }) => ({ path: configNameOf(path) }));
    // Last, so that a project's own declaration of such a name counts.
    const roots = [...project.roots.map(mounted).filter((name) => files.has(name)), STAND_INS_FILE];
    files.set(configNameOf(project.path), JSON.stringify({ compilerOptions, references, files: roots }));
    return { path: project.path, compilerOptions, references };
  });
  const manifests = tree.packages.filesNamed("package.json");
  const setting = digestOf([
    configs.map((config) => ({ ...config, compilerOptions: { ...config.compilerOptions, paths: undefined } })),
    manifests.map((path) => [path, manifestAt(tree.packages, path).type]),
  ]);
  const others = tree.paths.filter((path) => !isTypeScript(path));
  const resolution = digestOf([configs, manifests.map((path) => tree.oid(path)), others]);
  return { files, imports, jsxRuntimes, setting, resolution };
}

/**
 * The compiler resolves the imports of a referred project's files by that project's options. A package that is read
 * from its source needs that for its aliases, whether or not anything refers to it.
 */
function referencesOf(project: TsProject, projects: TsProject[]): TsProject[] {
  const own = new Set(project.owned);
  const hasAliases = ({ options, folder }: TsProject) =>
    folder !== project.folder && (options.paths !== undefined || options.baseUrl !== undefined);
  return projects.filter(
    (other) =>
      other !== project &&
      (project.references.includes(other.path) || hasAliases(other)) &&
      !other.roots.some((path) => own.has(path)),
  );
}
