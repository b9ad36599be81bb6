import { folderOf, foldersAbove, nameOf, pathIn } from "../../analysis/snapshot.js";
import type { Module, Project } from "../../language.js";
import { STANDARD_LIBRARY } from "./standard-library.js";

type Answer = Module | "external" | "missing";

const MANIFESTS = ["pyproject.toml", "setup.py", "setup.cfg"];
const COMPILED = /\.(?:pyx|so|pyd)$/;
/** Modules that a build usually writes, and that git often ignores. */
const GENERATED = /_pb2(?:_grpc)?$|^_version$/;

const isPackage = (project: Project, folder: string) => project.has(pathIn(folder, "__init__.py"));
const isProject = (project: Project, folder: string) => MANIFESTS.some((name) => project.has(pathIn(folder, name)));

/** `spec` is as written in an import. The empty one is the importing module itself. */
export function findModule(project: Project, from: string, spec: string): Answer {
  const dots = spec.length - spec.replace(/^\.+/, "").length;
  const parts = spec.slice(dots).split(".").filter(Boolean);
  if (spec === "") return fileModule(project, from);
  if (dots > 0) {
    const folder = foldersAbove(from)[dots - 1];
    return folder === undefined ? "external" : descend(project, packageAt(project, folder), parts);
  }
  const [top = "", ...rest] = parts;
  if (STANDARD_LIBRARY.has(top)) return "external";
  const module = topModule(project, from, top);
  if (module) return descend(project, module, rest);
  return topPackages(project).has(top) || project.notes(from)?.editsPath ? "external" : "missing";
}

function descend(project: Project, start: Module, parts: string[]): Answer {
  let module = start;
  for (const part of parts) {
    const child = module.child?.(part);
    if (!child) {
      const aliased = module.filesFor(part).some((path) => project.notes(path)?.editsModules);
      return aliased || GENERATED.test(part) ? "external" : "missing";
    }
    module = child;
  }
  return module;
}

/** A real module in any root wins over a bare folder, as it does on `sys.path`. */
function topModule(project: Project, from: string, name: string): Module | undefined {
  const near = rootsAbove(project, from);
  for (const root of near) {
    const module = regularModule(project, root, name);
    // A script that is named after a library means the library.
    if (module && !(module.filesFor("").includes(from) && !module.child)) return module;
  }
  const far = projectRoots(project).filter((root) => !near.includes(root));
  const elsewhere = far.flatMap((root) => regularModule(project, root, name) ?? []);
  if (elsewhere.length === 1) return elsewhere[0];
  const portions = [...near, ...far]
    .map((root) => pathIn(root, name))
    .filter((folder) => project.isFolder(folder) && !isPackage(project, folder) && !isProject(project, folder))
    .filter((folder) => project.filesBelow(folder).some((path) => path.endsWith(".py")));
  return portions.length > 0 ? namespaceOf(project, portions) : undefined;
}

/** The folders above a file that lie outside every package, nearest first, each with its `src`. */
function rootsAbove(project: Project, from: string): string[] {
  return project.remember(`python roots ${folderOf(from)}`, () => {
    const above = foldersAbove(from);
    const top = above.findLastIndex((folder) => folder !== "" && isPackage(project, folder));
    const roots = above.filter((folder, index) => index > top || isProject(project, folder));
    return withSources(project, roots);
  });
}

function projectRoots(project: Project): string[] {
  return project.remember("python projects", () =>
    withSources(project, MANIFESTS.flatMap((name) => project.filesNamed(name)).map(folderOf)),
  );
}

function withSources(project: Project, roots: string[]): string[] {
  const all = roots.flatMap((root) => (project.isFolder(pathIn(root, "src")) ? [root, pathIn(root, "src")] : [root]));
  return [...new Set(all)];
}

/** The names of the packages that some setting, unknown here, may put on the path. */
function topPackages(project: Project): Set<string> {
  return project.remember("python top packages", () => {
    const packages = new Set(project.filesNamed("__init__.py").map(folderOf));
    return new Set([...packages].filter((folder) => !packages.has(folderOf(folder))).map(nameOf));
  });
}

function regularModule(project: Project, folder: string, name: string): Module | undefined {
  const stem = pathIn(folder, name);
  const path = [`${stem}/__init__.py`, `${stem}.py`, `${stem}/__init__.pyi`, `${stem}.pyi`].find((each) =>
    project.has(each),
  );
  return path === undefined ? undefined : fileModule(project, path);
}

function fileModule(project: Project, path: string): Module {
  return project.remember(`python module ${path}`, () => ({
    filesFor: () => [path],
    child: nameOf(path).startsWith("__init__.") ? (name) => childOf(project, [folderOf(path)], name) : undefined,
    open: path.endsWith(".pyi"),
  }));
}

function packageAt(project: Project, folder: string): Module {
  return regularModule(project, folder, "__init__") ?? namespaceOf(project, [folder]);
}

function namespaceOf(project: Project, folders: string[]): Module {
  return project.remember(`python namespace ${folders.join("\0")}`, () => ({
    filesFor: () => [],
    child: (name) => childOf(project, folders, name),
  }));
}

const COMPILED_MODULE: Module = { filesFor: () => [], open: true };

function childOf(project: Project, folders: string[], name: string): Module | undefined {
  for (const folder of folders) {
    const module = regularModule(project, folder, name);
    if (module) return module;
  }
  const portions = folders.map((folder) => pathIn(folder, name)).filter((folder) => project.isFolder(folder));
  if (portions.length > 0) return namespaceOf(project, portions);
  const compiled = (path: string) => COMPILED.test(path) && nameOf(path).startsWith(`${name}.`);
  return folders.some((folder) => project.filesIn(folder).some(compiled)) ? COMPILED_MODULE : undefined;
}
