import { folderOf, pathIn } from "../../analysis/snapshot.js";
import type { Module, Project } from "../../language.js";

/** Other languages whose files give Java classes. */
const FOREIGN = ["kt", "scala", "groovy"];
/** Definitions from which a class of the same name is generated, wherever they lie. */
const SCHEMAS = ["proto", "avsc", "thrift", "aidl", "g4"];
const GENERATED = /^(?:AutoValue_|Immutable|Modifiable|Dagger)([A-Z][^_]*)/;
/** The most files of one name that are parsed to see whether they declare a package that their folder does not spell. */
const MAX_STRAYS = 4;

const pathOf = (name: string) => name.replaceAll(".", "/");
const isIn = (path: string, name: string) => `/${folderOf(path)}`.endsWith(`/${pathOf(name)}`);

export function outline(text: string): string[] {
  return [...text.matchAll(/\b(?:class|interface|enum|record)\s+([\p{L}\p{N}_$]+)/gu)].map(([, name = ""]) => name);
}

/** A spec is the name of a package. */
export function findModule(project: Project, from: string, spec: string): Module | "external" {
  const own = project.notes(from)?.package ?? "";
  if (spec.startsWith("java.") && !own.startsWith("java.")) return "external";
  const wildcard = spec.endsWith(".*");
  const name = wildcard ? spec.slice(0, -2) : spec;
  const root = own && isIn(from, own) ? folderOf(from).slice(0, -own.length) : undefined;
  const folders = root === undefined ? [] : withMain(root + pathOf(name));
  return {
    filesFor: (type) => classFiles(project, { from, name, folders }, type),
    // A wildcard over a package that is not in this module may well be a library's.
    open: wildcard && !folders.some((folder) => project.isFolder(folder)),
  };
}

export function packageOf(project: Project, from: string): Module {
  const place = { from, name: project.notes(from)?.package ?? "", folders: withMain(folderOf(from)) };
  return { filesFor: (type) => classFiles(project, place, type) };
}

/** A folder, and its counterpart in the module's main sources. */
function withMain(folder: string): string[] {
  return [...new Set([folder, folder.replace(/(^|\/)src\/[^/]+\/java(?=\/|$)/, "$1src/main/java")])];
}

/** A package as one file sees it. `folders` are where that file's own module would keep it. */
interface Package {
  from: string;
  name: string;
  folders: string[];
}

/** A path that is not Java, or is not there, makes the engine treat the class as unknown rather than absent. */
function classFiles(project: Project, place: Package, type: string): string[] {
  if (!/^[\p{Lu}_$]/u.test(type)) return type ? namedFiles(project, place, `${type}.java`) : [];
  return project.remember(["java class", folderOf(place.from), place.name, type, ...place.folders].join("\0"), () => {
    for (const search of [ownFiles, secondaryFiles, strayFiles, unseenFiles]) {
      const paths = search(project, place, type);
      if (paths.length > 0) return paths;
    }
    return [];
  });
}

function ownFiles(project: Project, place: Package, type: string): string[] {
  return namedFiles(project, place, `${type}.java`);
}

/** The files of that name in the package, from the nearest module that has one. */
function namedFiles(project: Project, { from, name, folders }: Package, file: string): string[] {
  const near = folders.map((folder) => pathIn(folder, file)).find((path) => project.has(path));
  if (near) return [near];
  const paths = name ? project.filesNamed(file).filter((path) => isIn(path, name)) : [];
  const nearest = Math.max(...paths.map((path) => sharedFolders(path, from)));
  return paths.filter((path) => sharedFolders(path, from) === nearest);
}

function sharedFolders(a: string, b: string): number {
  const others = b.split("/");
  return a.split("/").findIndex((part, index) => part !== others[index]);
}

/** A class that is not public may be in a file of another name. */
function secondaryFiles(project: Project, { folders }: Package, type: string): string[] {
  const sources = folders.flatMap((folder) => project.filesIn(folder)).filter((path) => path.endsWith(".java"));
  const tops = (path: string) => project.notes(path)?.types?.split(" ").includes(type) ?? true;
  return project.outlining(sources, type).filter(tops);
}

function strayFiles(project: Project, { name }: Package, type: string): string[] {
  const paths = project.filesNamed(`${type}.java`);
  return name && paths.length <= MAX_STRAYS ? paths.filter((path) => project.notes(path)?.package === name) : [];
}

/** Where the class may come from another language or a generator. */
function unseenFiles(project: Project, place: Package, type: string): string[] {
  const origin = GENERATED.exec(type)?.[1];
  if (origin && ownFiles(project, place, origin).length > 0) return [`${type}.generated`];
  const snake = type.replace(/(?<=[a-z\d])(?=[A-Z])/g, "_").toLowerCase();
  const named = [
    ...FOREIGN.flatMap((extension) => namedFiles(project, place, `${type}.${extension}`)),
    ...SCHEMAS.flatMap((extension) => [type, snake].flatMap((stem) => project.filesNamed(`${stem}.${extension}`))),
  ];
  if (named.length > 0) return named;
  // In those languages a file need not be named after its classes.
  const folders = place.folders.flatMap((folder) => [
    folder,
    ...["kotlin", "scala", "groovy"].map((language) => folder.replace(/(src\/[^/]+\/)java/, `$1${language}`)),
  ]);
  const foreign = [...new Set(folders)]
    .flatMap((folder) => project.filesIn(folder))
    .filter((path) => FOREIGN.some((extension) => path.endsWith(`.${extension}`)));
  return project.mentioning(foreign, [type]);
}
