import { groupBy, uniqueBy } from "../../base/collections.js";
import { positionOf } from "../../base/text.js";
import type { TreeEntry } from "../../git/index.js";
import { type ReportedFailure, type RunResult, unworkable } from "../../model/verifier.js";
import type { Compiler, ProjectReport } from "./compiler.js";
import { faultIn } from "./configs.js";
import { Doubts, isRoutine } from "./doubts.js";
import { FailureIds } from "./identity.js";
import { layOut } from "./layout.js";
import { TYPE_LIMITS } from "./limits.js";
import { isTypeScript } from "./paths.js";
import { findProjects, type TsProject } from "./projects.js";
import { messageFor, resultOf } from "./result.js";
import { SourceTree } from "./source-tree.js";
import { type Texts, TreeTooLarge } from "./texts.js";

export async function checkTree(entries: TreeEntry[], texts: Texts, compiler: Compiler): Promise<RunResult> {
  try {
    return await check(entries, texts, compiler);
  } catch (error) {
    if (!(error instanceof TreeTooLarge)) throw error;
    return unworkable("nothing_checked", `the tree has over ${TYPE_LIMITS.treeBytes / 1e6} MB of source`);
  }
}

async function check(entries: TreeEntry[], texts: Texts, compiler: Compiler): Promise<RunResult> {
  const tree = new SourceTree(entries, texts);
  const projects = await findProjects(tree);
  if (projects.length === 0) return unworkable("nothing_checked", "the tree has no tsconfig.json");
  const layout = await layOut(tree, projects);
  const reports = await compiler.check(tree, projects, layout);
  const checked = new Set(reports.flatMap((report) => report.checked));
  if (checked.size === 0) return unworkable("nothing_checked", "no tsconfig of the tree covers a TypeScript file");
  const doubts = new Doubts(tree, layout.imports, reports);
  const failures = [...configFailures(tree, projects), ...reports.flatMap((each) => failuresOf(tree, each, doubts))];
  return resultOf(
    // Where a failure stands twice, the sure one speaks for both.
    uniqueBy([...failures.filter(({ unsure }) => !unsure), ...failures], ({ id, path }) => `${id} ${path}`),
    entries.map(({ path }) => path).filter((path) => isTypeScript(path) && !checked.has(path)),
  );
}

function configFailures(tree: SourceTree, projects: TsProject[]): ReportedFailure[] {
  return [...new Set(projects.flatMap(({ path, bases }) => [path, ...bases]))].flatMap((path) => {
    const offset = faultIn(tree, path);
    if (offset === undefined) return [];
    const { line } = positionOf(tree.text(path)?.content ?? "", offset);
    return { id: `unreadable ${path}`, path, line, message: "this config is not valid JSON" };
  });
}

function failuresOf(tree: SourceTree, { project, complaints }: ProjectReport, doubts: Doubts): ReportedFailure[] {
  return [...groupBy(complaints, ({ path }) => path)].flatMap(([path, ofFile]) => {
    const ids = new FailureIds(tree.text(path)?.content ?? "");
    return ofFile.flatMap((complaint) => {
      const standing = doubts.standingOf(project, complaint);
      if (standing === "noise") return [];
      return {
        id: ids.next(complaint, isRoutine(complaint)),
        path,
        line: complaint.line + 1,
        message: messageFor(complaint.code, complaint.text),
        ...(standing === "unsure" && { unsure: true }),
      };
    });
  });
}
