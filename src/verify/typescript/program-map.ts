import { ModuleKind, type Program } from "typescript/async";
import { digestOf } from "./digest.js";
import type { ProjectLayout } from "./layout.js";
import { isDeclaration, isTypeScript } from "./paths.js";
import { mounted, type SourceTree, unmounted } from "./source-tree.js";

interface MappedFile {
  oid: string | undefined;
  /** The files that its imports lead to, whether or not the program reads them. */
  imports: string[];
}

/** All that the errors of a program's files depend on. */
export interface ProgramMap {
  /** What bears on every file: options, libraries, and which files are global. */
  setting: string;
  /** What bears on where an import leads. */
  resolution: string;
  files: Map<string, MappedFile>;
  /** The files that may declare something for others that do not import them. */
  globals: string[];
}

const MODES = [ModuleKind.None, ModuleKind.CommonJS, ModuleKind.ESNext];

/** Asks the compiler where the imports lead, except those that an `earlier` map has answered. */
export async function mapProgram(
  program: Program,
  tree: SourceTree,
  layout: ProjectLayout,
  earlier: ProgramMap[],
): Promise<ProgramMap> {
  const names = await program.getSourceFileNames();
  const paths = names.flatMap((name) => unmounted(name) ?? []).filter((path) => tree.has(path));
  const read = new Set(paths);
  const resolution = digestOf([layout.resolution, paths.toSorted()]);
  const alike = earlier.filter((map) => map.resolution === resolution);

  async function mapFile(path: string): Promise<[string, MappedFile]> {
    const oid = tree.oid(path);
    const known = alike.map(({ files }) => files.get(path)).find((file) => file?.oid === oid);
    if (known) return [path, known];
    const specifiers = [...(tree.text(path)?.specifiers ?? []), ...(path.endsWith("x") ? layout.jsxRuntimes : [])];
    const modules = await Promise.all(
      specifiers.flatMap((spec) => MODES.map((mode) => program.getResolvedModule(mounted(path), spec, mode))),
    );
    return [path, { oid, imports: modules.flatMap((module) => unmounted(module?.resolvedFileName ?? "") ?? []) }];
  }

  const files = new Map(await Promise.all(paths.map(mapFile)));
  const globals = paths.filter(
    (path) => !path.endsWith(".json") && (isDeclaration(path) || tree.text(path)?.mayBeGlobal),
  );
  // An import of a referred project's output stands for a source that is not named, so any file may be that one.
  const isOpaque = [...files.values()].some(({ imports }) =>
    imports.some((path) => isTypeScript(path) && !read.has(path)),
  );
  const libraries = names.filter((name) => unmounted(name) === undefined);
  const bearing = isOpaque ? paths : globals;
  return { setting: digestOf([layout.setting, libraries, bearing]), resolution, files, globals: bearing };
}
