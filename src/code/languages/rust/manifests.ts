import { posix } from "node:path";
import { parse } from "smol-toml";
import { folderOf } from "../../analysis/snapshot.js";
import type { Project } from "../../language.js";

type Table = Record<string, unknown>;

export interface Package {
  folder: string;
  /** Undefined when it cannot be read. */
  manifest?: Table;
}

const DEPENDENCY_TABLES = ["", "dev-", "dev_", "build-", "build_"].map((kind) => `${kind}dependencies`);
const TARGET_TABLES = ["bin", "test", "example", "bench"];
const DISCOVERED_ROOT = /^(?:build\.rs|src\/main\.rs|(?:src\/bin|tests|examples|benches)\/[^/]+(?:\/main)?\.rs)$/;

const tableOf = (value: unknown): Table => (typeof value === "object" && value !== null ? (value as Table) : {});
const stringOf = (value: unknown) => (typeof value === "string" ? value : undefined);
const crateName = (name: string) => name.replaceAll("-", "_");

export function join(...parts: string[]): string {
  const path = posix.join(...parts).replace(/\/$/, "");
  return path === "." ? "" : path;
}

function parsed(text: string | undefined): Table | undefined {
  try {
    return text === undefined ? undefined : parse(text);
  } catch {
    return undefined;
  }
}

/** The nearest folder with a manifest, from this one upwards. */
export function packageAt(project: Project, folder: string): Package | undefined {
  return project.remember(`rust package ${folder}`, () => {
    const path = join(folder, "Cargo.toml");
    if (project.has(path)) return { folder, manifest: parsed(project.manifest(path)) };
    return folder === "" ? undefined : packageAt(project, folderOf(folder));
  });
}

function workspaceOf(project: Project, member: Package | undefined): Package | undefined {
  if (!member || member.manifest?.workspace) return member;
  return member.folder === "" ? undefined : workspaceOf(project, packageAt(project, folderOf(member.folder)));
}

export function libraryOf({ folder, manifest }: Package): string {
  return join(folder, stringOf(tableOf(manifest?.lib).path) ?? "src/lib.rs");
}

function libraryNameOf({ manifest }: Package): string {
  return crateName(stringOf(tableOf(manifest?.lib).name) ?? stringOf(tableOf(manifest?.package).name) ?? "");
}

export function isCrateRoot(project: Project, path: string): boolean {
  const owner = packageAt(project, folderOf(path));
  if (!owner) return /(?:^|\/)(?:lib|main)\.rs$/.test(path);
  const { folder, manifest } = owner;
  if (path === libraryOf(owner) || DISCOVERED_ROOT.test(folder ? path.slice(folder.length + 1) : path)) return true;
  return TARGET_TABLES.flatMap((kind) => manifest?.[kind] ?? []).some(
    (target) => join(folder, stringOf(tableOf(target).path) ?? "") === path,
  );
}

/** In that edition, the paths of a `use` start at the crate's root. */
export function isEdition2015({ manifest }: Package): boolean {
  return manifest?.package !== undefined && (tableOf(manifest.package).edition ?? "2015") === "2015";
}

/** The package in the repository that a dependency names. */
function localPackage(project: Project, owner: Package, key: string, entry: Table): Package | undefined {
  const home = entry.workspace ? workspaceOf(project, owner) : owner;
  const source = entry.workspace ? tableOf(tableOf(tableOf(home?.manifest?.workspace).dependencies)[key]) : entry;
  const path = stringOf(source.path);
  if (!home || path === undefined) return undefined;
  const folder = join(home.folder, path);
  return project.has(join(folder, "Cargo.toml")) ? packageAt(project, folder) : undefined;
}

/** The crates that a package can name, each with its root file when that is in the repository. */
export function cratesOf(project: Project, owner: Package): Map<string, string | undefined> {
  return project.remember(`rust crates ${owner.folder}`, () => {
    const crates = new Map<string, string | undefined>();
    const holders = [owner.manifest, ...Object.values(tableOf(owner.manifest?.target))].map(tableOf);
    const entries = holders.flatMap((holder) =>
      DEPENDENCY_TABLES.flatMap((key) => Object.entries(tableOf(holder[key]))),
    );
    if (project.has(libraryOf(owner))) crates.set(libraryNameOf(owner), libraryOf(owner));
    for (const [key, entry] of entries) {
      const local = localPackage(project, owner, key, tableOf(entry));
      const renamed = key !== tableOf(local?.manifest?.package).name;
      const name = local && !renamed ? libraryNameOf(local) : crateName(key);
      const root = local && project.has(libraryOf(local)) ? libraryOf(local) : undefined;
      crates.set(name, crates.has(name) && crates.get(name) !== root ? undefined : root);
    }
    return crates;
  });
}
