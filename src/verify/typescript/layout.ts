import { posix } from "node:path";
import { Imports } from "./imports.js";
import { optionsFor } from "./options.js";
import { isJavaScript, isTypeScript } from "./paths.js";
import type { TsProject } from "./projects.js";
import { allowsJs } from "./root-files.js";
import { mounted, type SourceTree } from "./source-tree.js";

/** A tree as the compiler is given it. */
export interface Layout {
  /** By mounted name. Each project's config is replaced by one that stands alone. */
  files: Map<string, string>;
  imports: Imports;
}

/** A config under another name, so that code which imports the project's own still gets that. */
export const configNameOf = (path: string): string => `${mounted(path)}.deconflict.json`;

export async function layOut(tree: SourceTree, projects: TsProject[]): Promise<Layout> {
  const readsJs = projects.some(allowsJs);
  const sources = tree.paths.filter((path) => isTypeScript(path) || (readsJs && isJavaScript(path)));
  await tree.load(sources);
  const specifiers = new Set(sources.flatMap((path) => tree.text(path)?.specifiers ?? []));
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
  const imports = new Imports(tree, projects, specifiers);
  for (const project of projects) {
    const config = {
      compilerOptions: optionsFor(tree, project, imports.pathsFor(project)),
      files: project.roots.map(mounted).filter((name) => files.has(name)),
      references: referencesOf(project, projects).map(({ path }) => ({ path: configNameOf(path) })),
    };
    files.set(configNameOf(project.path), JSON.stringify(config));
  }
  return { files, imports };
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
