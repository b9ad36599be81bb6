import { parse } from "jsonc-parser";
import type { Project } from "../../language.js";
import { asObject, join, manifestAt, manifestsAbove, mapped, stringsIn } from "./manifests.js";

const DEPENDENCIES = ["dependencies", "devDependencies", "peerDependencies", "optionalDependencies"];
const BUILT = /^(?:dist|lib|build|out|esm?|cjs)(?:\/(?:esm?|cjs|mjs|esnext|types|src|lib))*(?:\/|$)/;

const FIELDS = ["name", "workspaces", "imports", "exports", "source", "types", "typings", "module", "main"];

/** The fields that are read here. Of a published dependency, only that it is one. */
export function essenceOfPackage(text: string): string {
  const manifest = asObject(parse(text));
  const plain = (version: unknown) => (typeof version === "string" && /^[\^~]?\d/.test(version) ? "0" : version);
  const versions = (key: string) =>
    Object.entries(asObject(manifest[key])).map(([name, version]) => [name, plain(version)]);
  return JSON.stringify(
    Object.fromEntries([
      ...FIELDS.map((key) => [key, manifest[key]]),
      ...DEPENDENCIES.map((key) => [key, Object.fromEntries(versions(key))]),
    ]),
  );
}

export function splitSpec(spec: string): { name: string; subpath: string } {
  const parts = spec.split("/");
  const length = spec.startsWith("@") ? 2 : 1;
  return { name: parts.slice(0, length).join("/"), subpath: parts.slice(length).join("/") };
}

/** The version that the nearest manifest asks for. */
export function declaredVersion(project: Project, folder: string, name: string): string | undefined {
  return manifestsAbove(project, folder, "package.json")
    .flatMap((path) => DEPENDENCIES.map((key) => asObject(manifestAt(project, path)[key])[name]))
    .find((version) => typeof version === "string");
}

/** The folder of the repository's own package of that name, if code in `folder` gets that and not a published copy. */
export function packageFolder(project: Project, folder: string, name: string): string | undefined {
  const above = manifestsAbove(project, folder, "package.json");
  const version = declaredVersion(project, folder, name);
  if (above[0] && manifestAt(project, above[0]).name === name && !version) return join(above[0], "..");
  const isLinked =
    /^(?:workspace:|file:|link:|\*$)/.test(version ?? "") ||
    above.some((path) => manifestAt(project, path).workspaces) ||
    manifestsAbove(project, folder, "lerna.json", "pnpm-workspace.yaml", "rush.json").length > 0;
  if (!isLinked || version?.startsWith("npm:")) return undefined;
  const [only, another] = project
    .filesNamed("package.json")
    .filter((path) => !path.includes("node_modules/") && manifestAt(project, path).name === name);
  return only && !another ? join(only, "..") : undefined;
}

/** The paths that an import of a package may mean. */
export function entriesOf(project: Project, root: string, subpath: string): string[] {
  const manifest = manifestAt(project, join(root, "package.json"));
  const exports = asObject(manifest.exports);
  const hasSubpaths = Object.keys(exports).some((key) => key.startsWith("."));
  const listed = mapped(hasSubpaths ? exports : { ".": manifest.exports }, subpath ? `./${subpath}` : ".");
  const main = stringsIn([manifest.source, manifest.types, manifest.typings, manifest.module, manifest.main]);
  const usual = subpath ? [subpath, `src/${subpath}`] : [...main, "index", "src/index"];
  return [...listed, ...usual].flatMap((target) => sourcesOf(root, target));
}

/** A built file stands for the source from which it is made. */
export function sourcesOf(root: string, target: string): string[] {
  const path = join(target);
  const stem = path.replace(BUILT, "").replace(/(?:\.d)?\.[cm]?[jt]s$/, "");
  return (BUILT.test(path) ? [join("src", stem), path, stem] : [path]).map((each) => join(root, each));
}
