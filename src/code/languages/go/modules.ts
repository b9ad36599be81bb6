import { posix } from "node:path";
import { folderOf, foldersAbove } from "../../analysis/snapshot.js";
import type { Project } from "../../language.js";

interface Manifest {
  /** Module paths, each with its folder in the repository: the module's own, and its local replacements. */
  local: [string, string][];
  required: string[];
  /** The other modules of its workspace, below which `required` may be incomplete. */
  others?: string[];
}

const within = (spec: string, module: string) => spec === module || spec.startsWith(`${module}/`);

function joined(folder: string, relative: string): string {
  return posix
    .join(folder || ".", relative)
    .replace(/\/$/, "")
    .replace(/^\.$/, "");
}

/** A `go.mod` as JSON. A requirement counts only where it may lie below a module of the repository. */
export function essenceOfModule(written: string): string {
  const text = written.replace(/\/\/.*|"/g, "");
  const name = /^[ \t]*module\s+(\S+)/m.exec(text)?.[1];
  if (!name) return "";
  const replaced = [...text.matchAll(/^[ \t]*(?:replace[ \t]+)?(\S+)(?:[ \t]+v\S+)?[ \t]+=>[ \t]*(\.\S*)/gm)].map(
    ([, module = "", target = ""]): [string, string] => [module, target],
  );
  const roots = [folderOf(name) || name, ...replaced.map(([module]) => module)];
  const required = [...text.matchAll(/^[ \t]*(?:require[ \t]+)?(\S+)[ \t]+v\d/gm)]
    .map(([, module = ""]) => module)
    .filter((module) => roots.some((root) => within(module, root)));
  return JSON.stringify({ local: [[name, "."], ...replaced], required } satisfies Manifest);
}

function manifestIn(project: Project, folder: string): Manifest | undefined {
  return project.remember(`go.mod ${folder}`, () => {
    const essence = project.manifest(joined(folder, "go.mod"));
    if (!essence) return undefined;
    const { local, required } = JSON.parse(essence) as Manifest;
    const placed = local.map(([module, target]): [string, string] => [module, joined(folder, target)]);
    return { local: placed.filter(([, target]) => !target.startsWith("..")), required };
  });
}

/** The modules that a `go.work` joins. */
function workspaceIn(project: Project, folder: string): Manifest["local"] {
  const text = project.manifest(joined(folder, "go.work")) ?? "";
  return [...text.matchAll(/^[ \t]*(?:use[ \t]+)?"?(\.[^\s"]*)/gm)].flatMap(
    ([, used = ""]) => manifestIn(project, joined(folder, used))?.local.slice(0, 1) ?? [],
  );
}

function manifestFor(project: Project, from: string): Manifest | undefined {
  return project.remember(`go module ${folderOf(from)}`, () => {
    const folders = [...new Set([...foldersAbove(from), ""])].sort((a, b) => b.length - a.length);
    const own = folders.map((folder) => manifestIn(project, folder)).find(Boolean);
    if (!own) return undefined;
    const workspace = folders.flatMap((folder) => workspaceIn(project, folder));
    const others = workspace.map(([module]) => module).filter((module) => !own.local.some(([name]) => name === module));
    return { local: [...own.local, ...workspace], required: own.required, others };
  });
}

/** The folder that an import path names. Undefined for one that is fetched or vendored. */
export function folderOfImport(project: Project, from: string, spec: string): string | undefined {
  const { local = [], required = [], others = [] } = manifestFor(project, from) ?? {};
  const [nearest] = local.filter(([module]) => within(spec, module)).sort(([a], [b]) => b.length - a.length);
  if (!nearest) return undefined;
  const [module, folder] = nearest;
  // A module below this one is taken at its required version, whatever the repository has in that folder.
  if (required.some((other) => other.length > module.length && within(spec, other))) return undefined;
  const found = joined(folder, `.${spec.slice(module.length)}`);
  // Such a module has a `go.mod` of its own, and is no part of the workspace, or it would be the nearest.
  const isNested = (each: string) => each.length > folder.length && project.has(joined(each, "go.mod"));
  return others.includes(module) && [found, ...foldersAbove(found)].some(isNested) ? undefined : found;
}
