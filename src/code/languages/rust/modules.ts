import { folderOf, nameOf } from "../../analysis/snapshot.js";
import type { Module, Project } from "../../language.js";
import { ANY_TYPE } from "./builtins.js";
import { cratesOf, isCrateRoot, isEdition2015, join, packageAt } from "./manifests.js";

/*
 * A spec is one of:
 *   crate, self, super, super::super, ...   as seen from the file's own module
 *   extern                                  the crates that the file can name
 *   a/b                                     `mod b;` inside `mod a { }`
 *   a/#x.rs                                 `#[path = "x.rs"] mod b;` inside `mod a { }`
 */

const OUTSIDE_CRATE: Module = { filesFor: () => [], open: true };
const MAX_NESTING = 64;

const isSource = (path: string) => path.endsWith(".rs");
const withoutExtension = (path: string) => path.slice(0, -".rs".length);

function moduleAt(project: Project, path: string): Module {
  return project.remember(`rust module ${path}`, () => ({ filesFor: () => [path] }));
}

/** The files that declare this one with a plain `mod`. */
function declarersOf(project: Project, path: string): string[] {
  const stem = nameOf(path) === "mod.rs" ? folderOf(path) : withoutExtension(path);
  const folder = folderOf(stem);
  const owners = project
    .filesIn(folder)
    .filter((file) => isSource(file) && (nameOf(file) === "mod.rs" || isCrateRoot(project, file)));
  const candidates = project.has(`${folder}.rs`) ? [`${folder}.rs`, ...owners] : owners;
  return project.outlining(candidates, `mod ${nameOf(stem)}`).filter((file) => file !== path);
}

/** Several crates may share a file, and then its `super` and `crate` have no one meaning. */
function parentsOf(project: Project, path: string): string[] {
  return project.remember(`rust parents ${path}`, () => {
    const declarers = declarersOf(project, path);
    if (declarers.length > 0) return declarers;
    const siblings = project.filesIn(folderOf(path)).filter((file) => isSource(file) && file !== path);
    return project.outlining(siblings, `path ${nameOf(path)}`);
  });
}

function parentOf(project: Project, path: string | undefined): string | undefined {
  const parents = path === undefined || isCrateRoot(project, path) ? [] : parentsOf(project, path);
  return parents.length === 1 ? parents[0] : undefined;
}

/** For a file whose `mod` cannot be found: the only crate that is rooted in its package's `src`. */
function soleRootAbove(project: Project, path: string): string | undefined {
  const source = join(packageAt(project, folderOf(path))?.folder ?? "", "src");
  if (!path.startsWith(`${source}/`) || path.startsWith(`${source}/bin/`)) return undefined;
  const roots = project.filesIn(source).filter((file) => isCrateRoot(project, file));
  return roots.length === 1 ? roots[0] : undefined;
}

function rootOf(project: Project, path: string): string | undefined {
  let file: string | undefined = path;
  for (let depth = 0; file !== undefined && depth < MAX_NESTING; depth++) {
    if (isCrateRoot(project, file)) return file;
    file = parentOf(project, file);
  }
  return soleRootAbove(project, path);
}

function externCrates(project: Project, from: string): Module {
  const owner = packageAt(project, folderOf(from));
  if (!owner?.manifest) return { filesFor: () => [], open: owner !== undefined };
  const crates = cratesOf(project, owner);
  const root = isEdition2015(owner) ? rootOf(project, from) : undefined;
  return {
    filesFor: () => (root && root !== from ? [root] : []),
    child(name) {
      const library = crates.get(name);
      if (library) return moduleAt(project, library);
      // The library of a package from elsewhere may drop its hyphens, as `md-5` does.
      const known = crates.has(name) || [...crates.keys()].some((crate) => crate.replaceAll("_", "") === name);
      return known ? OUTSIDE_CRATE : undefined;
    },
  };
}

/** The folders in which a file's modules may be. One that `#[path]` loaded owns its folder, as a `mod.rs` does. */
function homesOf(project: Project, from: string): string[] {
  if (nameOf(from) === "mod.rs" || isCrateRoot(project, from)) return [folderOf(from)];
  return declarersOf(project, from).length > 0 ? [withoutExtension(from)] : [withoutExtension(from), folderOf(from)];
}

function childFile(project: Project, from: string, spec: string): string | undefined {
  const [inline = "", written] = spec.split("#");
  const homes = inline === "" ? [folderOf(from)] : homesOf(project, from).map((home) => join(home, inline));
  return homes
    .flatMap((home) => (written === undefined ? [`${home}.rs`, join(home, "mod.rs")] : [join(home, written)]))
    .find((path) => project.has(path));
}

export function findModule(project: Project, from: string, spec: string): Module | "external" | "missing" {
  const known = (path: string | undefined) => (path === undefined ? "external" : moduleAt(project, path));
  if (spec === "extern") return externCrates(project, from);
  if (spec === "self") return known(from);
  if (spec === "crate") return known(rootOf(project, from));
  if (/^super(?:::|$)/.test(spec))
    return known(spec.split("::").reduce<string | undefined>((path) => parentOf(project, path), from));
  if (spec === ANY_TYPE) return "external";
  const child = childFile(project, from, spec);
  return child === undefined ? "missing" : known(child);
}

/** Every impl in the type's package counts, since a trait or a `Deref` gives members that the impl does not spell. */
export function extenders(project: Project, path: string, type: string): string[] {
  if (type.includes(" ")) return [];
  const folder = packageAt(project, folderOf(path))?.folder ?? "";
  const source = join(folder, "src");
  const home = path.startsWith(`${source}/`) ? source : folderOf(path);
  return project.remember(`rust impls ${home} ${type}`, () =>
    project.outlining(project.filesBelow(home).filter(isSource), `impl ${type}`),
  );
}
