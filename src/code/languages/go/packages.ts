import { mapAll } from "../../analysis/session.js";
import { folderOf } from "../../analysis/snapshot.js";
import type { Module, Project } from "../../language.js";
import { constraintOf, type Overlap, overlapOf } from "./constraints.js";
import { folderOfImport } from "./modules.js";

const isTest = (path: string) => path.endsWith("_test.go");

/** The go command passes over files whose names start with a dot or an underscore. */
function sourcesIn(project: Project, folder: string): string[] {
  return project.remember(`go files ${folder}`, () =>
    project.filesIn(folder).filter((path) => /(?:^|\/)[^._/][^/]*\.go$/.test(path)),
  );
}

function overlap(project: Project, first: string, second: string): Overlap {
  if (first === second) return "nested";
  const of = (path: string) =>
    project.remember(`go build ${path}`, () => constraintOf(path, project.notes(path)?.build));
  return overlapOf(of(first), of(second));
}

/** Keeps a file that cannot be read, since it may hold anything. */
function keeping(project: Project, paths: string[], fits: (path: string, name?: string) => boolean): string[] {
  const notes = mapAll(paths, (path) => project.notes(path));
  return paths.filter((path, index) => !notes[index] || fits(path, notes[index].package));
}

/** The files that have a word in their outline, and are in the package of `path` in some build. */
function siblings(project: Project, path: string, word: string): string[] {
  return project.remember(`go siblings ${path}\0${word}`, () => {
    const own = project.notes(path)?.package;
    const holders = project.outlining(sourcesIn(project, folderOf(path)), word);
    return keeping(project, holders, (other, name) => name === own && overlap(project, path, other) !== "apart");
  });
}

export function packageOf(project: Project, path: string): Module {
  return {
    filesFor(name) {
      const files = siblings(project, path, name);
      if (!files.includes(path)) return isTest(path) ? files : files.filter((other) => !isTest(other));
      // These are the files with which its own definition may clash. A test can, but unrelated tags are alternatives.
      const clashing = files.filter((other) => overlap(project, path, other) === "nested");
      // Programs that are run one by one share a folder, and each has a `main`.
      return isScript(project, path) ? [path] : clashing;
    },
  };
}

function isScript(project: Project, path: string): boolean {
  if (/(?:^|\/)testdata\//.test(path)) return true;
  const mains = project.notes(path)?.package === "main" ? siblings(project, path, "main") : [];
  return mains.includes(path) && mains.length > 2;
}

export function extenders(project: Project, path: string, type: string, member: string): string[] {
  return type ? siblings(project, path, `${type}.${member}`) : [];
}

export function findModule(project: Project, from: string, spec: string): Module | "external" | "missing" {
  const folder = folderOfImport(project, from, spec);
  if (folder === undefined) return "external";
  // An external test also sees what the package's own tests export.
  const withTests = isTest(from) && folderOf(from) === folder;
  const files = sourcesIn(project, folder).filter((path) => withTests || !isTest(path));
  if (files.length === 0) return "missing";
  const importable = (path: string, name = "") =>
    !(isTest(path) && name.endsWith("_test")) &&
    overlapOf("", project.notes(path)?.build ?? "") !== "apart" &&
    (/\bignore\b/.test(project.notes(from)?.build ?? "") || overlap(project, from, path) !== "apart");
  const found = new Map([["", files]]);
  return {
    filesFor(name) {
      if (!found.has(name)) found.set(name, keeping(project, project.outlining(files, name), importable));
      return found.get(name) as string[];
    },
  };
}
