import type { Lexicon } from "../text/lexicon.js";

/** All that is known of a language at the light depth. `docs/adding-a-language.md` explains the captures. */
export interface LightLanguage {
  name: string;
  extensions: string[];
  /** A name in `@vscode/tree-sitter-wasm`, or a package's `.wasm` file. */
  grammar: string;
  queries: string;
  lexicon?: Lexicon;
  /** Languages of one family use each other's names. By default it is the `name`. */
  family?: string;
  /** Files of other kinds that can define its names. A name may have moved to a changed one that spells it. */
  companions?: RegExp;
  /** Files that are pasted into others, so that nothing in them is private. */
  headers?: RegExp;
  /** A file's imports decide what its bare names mean. With `nested`, it also sees the namespaces around its own. */
  namespaces?: "flat" | "nested";
  /** Every file sees types of the standard library that it does not import. */
  implicitImports?: boolean;
  /** A bare name never means a member. */
  explicitReceiver?: boolean;
  /** Functions of one name may differ in their parameters. */
  overloads?: boolean;
  /** Any parameter can be passed by its name. */
  namedArguments?: boolean;
  /** Arguments that are left over are ignored. */
  extraArguments?: boolean;
  /** Keywords that a function does not declare arrive as one more positional argument. */
  keywordsAsMap?: boolean;
  /** A second definition is legal, and replaces the first. */
  redefinition?: boolean;
  caseless?: boolean;
  /** Macros make parse errors usual, so a few of them are no gap. */
  macros?: boolean;
  /** Members that values have without any definition in the repository, with spaces between. */
  builtins?: string;
}

export const familyOf = ({ family, name }: LightLanguage): string => family ?? name;
