import { createHash } from "node:crypto";
import { LRUCache } from "lru-cache";
import { API, type Diagnostic, DiagnosticCategory, type Program, type Snapshot } from "typescript/async";
import { createFileSystemWithLib } from "typescript/fs";
import { configNameOf, type Layout } from "./layout.js";
import { TYPE_LIMITS } from "./limits.js";
import { isJavaScript, isTypeScript } from "./paths.js";
import type { TsProject } from "./projects.js";
import { mounted, type SourceTree, TREE_ROOT, unmounted } from "./source-tree.js";

/** One of the compiler's errors. */
export interface Complaint {
  path: string;
  code: number;
  /** From 0, as are the columns. */
  line: number;
  column: number;
  /** Absent when it goes on past its first line. */
  endColumn: number | undefined;
  /** With its explanations, a line each. */
  text: string;
}

export interface ProjectReport {
  project: TsProject;
  checked: string[];
  complaints: Complaint[];
}

const TEXT_CHARS = 2000;
/** A file lies outside `rootDir`, as any package does that is read from its source. */
const OUTSIDE_ROOT = 6059;

/** The compiler's process. It is given each tree whole, and sees no disk but its own libraries. */
export class Compiler {
  readonly #api = new API({ cwd: TREE_ROOT, useCaseSensitiveFileNames: true });
  readonly #known = new LRUCache<string, Complaint[]>({
    maxSize: TYPE_LIMITS.cacheBytes,
    sizeCalculation: (complaints) => complaints.reduce((sum, { text }) => sum + 200 + text.length, 200),
  });
  /** The compiler parses a file again only when no open snapshot has it. */
  #warm: Snapshot[] = [];

  async check(tree: SourceTree, projects: TsProject[], { files }: Layout): Promise<ProjectReport[]> {
    const root = await this.#api.createSnapshot({ fileSystem: createFileSystemWithLib([...files]) });
    const warm = [root];
    let warmFiles = 0;
    const surroundings = surroundingsOf(tree, files);
    const taken = new Set(projects.flatMap(({ owned }) => owned));
    const reports: ProjectReport[] = [];
    for (const project of projects.filter(({ owned }) => owned.length > 0)) {
      const config = configNameOf(project.path);
      const snapshot = await root.update({ openProjects: [config] });
      const program = snapshot.getConfiguredProject(config)?.program;
      if (!program) throw new Error(`the compiler did not open ${project.path}`);
      const names = await program.getSourceFileNames();
      const read = new Set(names.flatMap((name) => unmounted(name) ?? []));
      // A file that no project includes is checked by the first that imports it.
      const strays = [...read].filter((path) => !taken.has(path));
      for (const path of strays) taken.add(path);
      const checked = [...project.owned, ...strays].filter((path) => read.has(path) && isChecked(tree, project, path));
      const key = hashOf([surroundings, config, checked, [...read].map((path) => [path, tree.oid(path)])]);
      const complaints = this.#known.get(key) ?? (await complaintsOf(program, checked));
      this.#known.set(key, complaints);
      reports.push({ project, checked, complaints });
      warmFiles += names.length;
      if (warm.length === 1 || warmFiles <= TYPE_LIMITS.warmFiles) warm.push(snapshot);
      else await snapshot.dispose();
    }
    await Promise.all(this.#warm.map((snapshot) => snapshot.dispose()));
    this.#warm = warm;
    return reports;
  }
}

function isChecked(tree: SourceTree, { options }: TsProject, path: string): boolean {
  if (!isJavaScript(path)) return isTypeScript(path);
  return options.checkJs === true || (tree.text(path)?.content.includes("@ts-check") ?? false);
}

/** All that a project's errors depend on, beside the files that it reads. */
function surroundingsOf(tree: SourceTree, files: Map<string, string>): string {
  return hashOf(
    [...files]
      .filter(([name]) => !isTypeScript(name))
      .map(([name, content]) => {
        const isSetting = name.endsWith("/package.json") || !tree.has(unmounted(name) ?? "");
        return [name, isSetting ? content : ""];
      }),
  );
}

const hashOf = (value: unknown) => createHash("sha256").update(JSON.stringify(value)).digest("base64");

async function complaintsOf(program: Program, paths: string[]): Promise<Complaint[]> {
  if (paths.length === 0) return [];
  const names = paths.map(mounted);
  // `tsc` stops at the first kind that has errors, so that a syntax error would hide all the rest.
  const all = [...(await program.getSyntacticDiagnostics(names)), ...(await program.getSemanticDiagnostics(names))];
  return all.flatMap((diagnostic) => {
    const { fileName = "", code, category, startPosition: start, endPosition: end } = diagnostic;
    const path = unmounted(fileName);
    if (path === undefined || category !== DiagnosticCategory.Error || code === OUTSIDE_ROOT) return [];
    const [line, column] = [start?.line ?? 0, start?.character ?? 0];
    const text = linesOf(diagnostic).join("\n").replaceAll(`${TREE_ROOT}/`, "").slice(0, TEXT_CHARS);
    return { path, code, line, column, endColumn: end?.line === line ? end.character : undefined, text };
  });
}

function linesOf({ text, messageChain = [] }: Diagnostic): string[] {
  return [text, ...messageChain.flatMap(linesOf)];
}
