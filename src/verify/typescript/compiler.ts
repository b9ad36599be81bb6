import { setImmediate } from "node:timers/promises";
import { API, type Program, type Snapshot } from "typescript/async";
import { createFileSystemWithLib } from "typescript/fs";
import { groupBy } from "../../base/collections.js";
import { type Complaint, complaintOf } from "./complaint.js";
import { configNameOf, type ProjectLayout } from "./layout.js";
import { TYPE_LIMITS } from "./limits.js";
import { type ByFile, dependsOnOrder, PastChecks, stillTrue } from "./past-checks.js";
import { isJavaScript, isTypeScript } from "./paths.js";
import { mapProgram, type ProgramMap } from "./program-map.js";
import type { TsProject } from "./projects.js";
import { mounted, type SourceTree, TREE_ROOT } from "./source-tree.js";

export interface ProjectReport {
  project: TsProject;
  checked: string[];
  complaints: Complaint[];
}

/** The compiler's process. It is given each tree whole, and sees no disk but its own libraries. */
export class Compiler {
  readonly #api = new API({ cwd: TREE_ROOT, useCaseSensitiveFileNames: true });
  readonly #past = new PastChecks();
  /** The compiler parses a file again only when no open snapshot has it. */
  #warm: Snapshot[] = [];

  async check(tree: SourceTree, projects: TsProject[], layout: ProjectLayout): Promise<ProjectReport[]> {
    const root = await this.#api.createSnapshot({ fileSystem: createFileSystemWithLib([...layout.files]) });
    const warm = [root];
    let warmFiles = 0;
    const taken = new Set(projects.flatMap(({ owned }) => owned));
    const reports: Promise<ProjectReport>[] = [];
    const underWay = new Set<Promise<unknown>>();
    for (const project of projects.filter(({ owned }) => owned.length > 0)) {
      const { snapshot, program } = await open(root, project);
      const maps = this.#past.of(project.path).map((check) => check.map);
      const map = await mapProgram(program, tree, layout, maps);
      // A file that no project includes is checked by the first that imports it.
      const strays = [...map.files.keys()].filter((path) => !taken.has(path));
      for (const path of strays) taken.add(path);
      const checked = [...project.owned, ...strays].filter(
        (path) => map.files.has(path) && isChecked(tree, project, path),
      );
      warmFiles += map.files.size;
      const staysOpen = warm.length === 1 || warmFiles <= TYPE_LIMITS.warmFiles;
      if (staysOpen) warm.push(snapshot);
      const report = this.#report(root, program, map, { project, checked });
      const done: Promise<unknown> = report
        .then(() => (staysOpen ? undefined : snapshot.dispose()))
        .then(() => underWay.delete(done));
      // A failure is met at the next wait for it.
      done.catch(() => {});
      underWay.add(done);
      reports.push(report);
      // The client joins the requests of one turn into a batch, which the compiler works through in order.
      await setImmediate();
      if (underWay.size >= TYPE_LIMITS.projectsAtOnce) await Promise.race(underWay);
    }
    await Promise.all(underWay);
    await Promise.all(this.#warm.map((snapshot) => snapshot.dispose()));
    this.#warm = warm;
    return Promise.all(reports);
  }

  async #report(
    root: Snapshot,
    program: Program,
    map: ProgramMap,
    { project, checked }: Omit<ProjectReport, "complaints">,
  ): Promise<ProjectReport> {
    const known = stillTrue(map, checked, this.#past.of(project.path));
    let byFile = await complaintsOf(program, checked, known);
    const isPartial = known.size > 0 && known.size < checked.length;
    if (isPartial && dependsOnOrder(byFile)) byFile = await afresh(root, project, checked);
    this.#past.add(project.path, { map, byFile });
    return { project, checked, complaints: [...byFile.values()].flat() };
  }
}

async function open(root: Snapshot, { path }: TsProject): Promise<{ snapshot: Snapshot; program: Program }> {
  const snapshot = await root.update({ openProjects: [configNameOf(path)] });
  const program = snapshot.getConfiguredProject(configNameOf(path))?.program;
  if (!program) throw new Error(`the compiler did not open ${path}`);
  return { snapshot, program };
}

/** Checks all the files in their order, with a checker that has seen none of them. */
async function afresh(root: Snapshot, project: TsProject, paths: string[]): Promise<ByFile> {
  const { snapshot, program } = await open(root, project);
  const byFile = await complaintsOf(program, paths, new Map());
  await snapshot.dispose();
  return byFile;
}

function isChecked(tree: SourceTree, { options }: TsProject, path: string): boolean {
  if (!isJavaScript(path)) return isTypeScript(path);
  return options.checkJs === true || (tree.text(path)?.content.includes("@ts-check") ?? false);
}

async function complaintsOf(program: Program, paths: string[], known: ByFile): Promise<ByFile> {
  const names = paths.filter((path) => !known.has(path)).map(mounted);
  // `tsc` stops at the first kind that has errors, so that a syntax error would hide all the rest.
  const kinds =
    names.length > 0
      ? await Promise.all([program.getSyntacticDiagnostics(names), program.getSemanticDiagnostics(names)])
      : [];
  const found = groupBy(
    kinds.flat().flatMap((diagnostic) => complaintOf(diagnostic) ?? []),
    ({ path }) => path,
  );
  return new Map(paths.map((path) => [path, known.get(path) ?? found.get(path) ?? []]));
}
