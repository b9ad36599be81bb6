import { compareText } from "../../base/collections.js";
import { join, stringsIn } from "../../code/languages/typescript/manifests.js";
import type { Tsconfig } from "./configs.js";
import { isJavaScript, isTypeScript } from "./paths.js";
import type { SourceTree } from "./source-tree.js";

/** In `include`, a wildcard passes over hidden names and the folders of package managers. */
const VISIBLE = "(?!\\.|(?:bower_components|jspm_packages)/)";

function patternOf(glob: string, guard: string): string {
  return glob
    .split("/")
    .filter((part, index, parts) => part !== "" && (part !== "**" || parts[index - 1] !== "**"))
    .map((part) => {
      if (part === "**") return `(?:/${guard}[^/]+)*`;
      const name = part.replace(/[.+^${}()|[\]\\]/g, "\\$&").replace(/\*+|\?/g, (w) => (w === "?" ? "[^/]" : "[^/]*"));
      return `/${/^[*?]/.test(part) ? guard : ""}${name}`;
    })
    .join("");
}

function included(tree: SourceTree, written: string): string[] {
  const glob = /[.*?][^/]*$/.test(written) && tree.below(written).length === 0 ? written : join(written, "**/*");
  const pattern = new RegExp(`^${patternOf(glob, VISIBLE)}$`);
  return tree
    .below(join(glob.replace(/[*?].*/s, "x"), ".."))
    .filter((path) => pattern.test(`/${path}`))
    .sort((a, b) => compareText(walkOrder(a), walkOrder(b)));
}

/** A folder's files come before its folders, as for the compiler. The order decides how declarations merge. */
const walkOrder = (path: string) => `/${path}`.replace(/\/(?=[^/]*$)/, "\0").replaceAll("/", "\x01");

/** Of `a.ts`, `a.tsx`, `a.d.ts` and `a.js`, the compiler takes the first, since the others may be built from it. */
function isOutranked(path: string, others: Set<string>): boolean {
  const [, stem, ending = ""] = /^(.*?)\.((?:d\.)?[cm]?[jt]sx?)$/s.exec(path) ?? [];
  const format = /[cm]/.exec(ending)?.[0] ?? "";
  const sources = format ? [`${format}ts`] : ["ts", "tsx"];
  const better = sources.includes(ending) ? sources.slice(0, sources.indexOf(ending)) : sources;
  return better.some((each) => others.has(`${stem}.${each}`));
}

export function allowsJs({ options }: Tsconfig): boolean {
  return (options.allowJs ?? options.checkJs) === true;
}

/** The source files that a config's `files`, `include` and `exclude` select. */
export function rootFilesOf(tree: SourceTree, config: Tsconfig): string[] {
  const { files, options, include = files ? [] : [config.folder] } = config;
  const { exclude = stringsIn([options.outDir, options.declarationDir]) } = config;
  const excluded = exclude.map((glob) => new RegExp(`^${patternOf(glob, "")}(?:/|$)`));
  const isSource = (path: string) => isTypeScript(path) || (allowsJs(config) && isJavaScript(path));
  const found = new Set(
    include
      .flatMap((glob) => included(tree, glob))
      .filter((path) => isSource(path) && !excluded.some((pattern) => pattern.test(`/${path}`))),
  );
  const named = (files ?? []).filter((path) => tree.has(path) && isSource(path));
  return [...new Set([...named, ...[...found].filter((path) => !isOutranked(path, found))])];
}
