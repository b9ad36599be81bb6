import type { Node } from "web-tree-sitter";
import type { HttpFacts, HttpHints } from "./api/facts.js";
import type { Facts } from "./facts.js";
import type { FactsBuilder } from "./facts-builder.js";
import type { NameFacts } from "./light/facts.js";
import type { LightLanguage } from "./light/language.js";
import type { MigrationReader } from "./migrations/revision.js";
import type { Lexicon } from "./text/lexicon.js";

/**
 * One tree of the repository. Paths have no leading or trailing slash, and the root folder is `""`.
 * A read of something that is not loaded yet throws, and its caller is run again, so never catch around these.
 */
export interface Project {
  has(path: string): boolean;
  isFolder(path: string): boolean;
  /** The paths of the files directly in a folder, sorted. */
  filesIn(folder: string): string[];
  /** The paths of the files at any depth below a folder, sorted. */
  filesBelow(folder: string): string[];
  /** The paths of all the files with this name, sorted. */
  filesNamed(name: string): string[];
  /** A manifest's text, reduced to its language's `essence`. Undefined for a file that is missing, too large or in conflict. */
  manifest(path: string): string | undefined;
  /** Those of some source files that hold every one of the words. Far cheaper than parsing them. */
  mentioning(paths: string[], words: string[]): string[];
  /** Those of some source files whose language's `outline` has the word. */
  outlining(paths: string[], word: string): string[];
  notes(path: string): Facts["notes"] | undefined;
  /** Computes once for this tree. The key must hold everything else that the value depends on. */
  remember<T>(key: string, compute: () => T): T;
}

export interface Module {
  /** The files whose `exports` may hold a name. */
  filesFor(name: string): string[];
  /** A module below this one, which is tried when no file has the name. */
  child?(name: string): Module | undefined;
  /** It may have names that none of those files shows. */
  open?: boolean;
}

/** How a language's files become facts. It runs in a worker. */
export interface LanguageReader {
  /** The grammars to try on a file, until one parses it without errors. Each is a name in `@vscode/tree-sitter-wasm`, or a package's `.wasm` file. */
  grammarsFor(path: string): string[];
  /** A rewrite that keeps every line, and lets the grammar read what it otherwise cannot. Tried after a parse with errors. */
  repair?(text: string): string;
  /** `extension` is all that it may know of the file's name, since facts are cached by content. */
  read?(root: Node, facts: FactsBuilder, extension: string): void;
  /** What a light language has in place of `read`. */
  readNames?(root: Node, text: string): NameFacts;
  /** Routes and requests. Asked only of a file that the language's `http` hints at. */
  readHttp?(root: Node, text: string): HttpFacts | undefined;
}

/** How to find a file's top-level constants by line, with no grammar. */
export interface Constants {
  files: RegExp;
  /** The text without comments and long strings, on the same lines. */
  bare(text: string): string;
  /** Captures the name, then the literal. */
  line: RegExp;
  /** What may follow a number's digits to give its type. */
  numberSuffix?: RegExp;
  /** A second declaration is legal, and replaces the first. */
  repeatable: boolean;
}

/** All that is known of one language. It is loaded at start-up, so whatever needs a parse is behind `reader`. */
export interface Language {
  name: string;
  /** With their dots. The longest that fits a file name is its extension, as `.d.ts` before `.ts`. */
  extensions: string[];
  reader(): Promise<LanguageReader>;
  /** Set when its names are only matched across the tree, and not resolved. */
  light?: LightLanguage;
  lexicon: Lexicon;
  constants: Constants;
  http?: HttpHints;
  /** The names of the files that a migration tool can run. */
  migrationFiles: RegExp;
  migrations?: MigrationReader;
  /** The paths of other people's code, and of what a build wrote. */
  vendored?: RegExp;
  /** The paths that are tests by their name. */
  testFiles?: RegExp;
  /** The paths of the files that describe a project, which `findModule` may read. */
  manifests?: RegExp;
  /** Keeps of a manifest only what finding a module reads, so that a new version number disturbs nothing. */
  essence?: { files: RegExp; of(text: string): string };
  /** The manifests whose change can send any import elsewhere. */
  moduleSettings?: RegExp;
  /** The name, without extension, of a file that is imported by its folder's name. */
  indexName?: string;
  /** Other such names of files that tend to re-export. */
  barrelNames?: string[];
  /** The member whose signature a call of a type must fit. */
  constructorName: string;
  /** `external` is a module known to come from elsewhere, and `missing` any other that is not in the repository. */
  findModule(project: Project, from: string, spec: string): Module | "external" | "missing";
  /** Whether a name exists without being defined or imported. */
  isGlobal(name: string): boolean;
  /** Whether an outside base type, such as `react.Component`, has a member. Undefined when the type is not known. */
  outsideHas?(type: string, member: string): boolean | undefined;
  /** A type may use a member that only its subtypes have: in every file, or in those that note that they are `unchecked`. */
  lateMembers?: "always" | "unchecked";
  /** A method adds to the inherited ones of its name, and does not hide them. */
  inheritsOverloads?: boolean;
  /** An implementer's method must have as many parameters as the one that is required. */
  exactMembers?: boolean;
  /** A type implements an interface by having its members, as another interface can too. */
  structural?: boolean;
  /** A quick superset of the words by which a file is sought, such as the names that it declares, read without a parse. */
  outline?(text: string): Iterable<string>;
  /** The files that share a file's `shared` scope. */
  packageOf?(project: Project, path: string): Module;
  /** The files whose `extensions` may give the type defined at `path` that member. */
  extenders?(project: Project, path: string, type: string, member: string): string[];
}
