import type { Lexicon } from "../text/lexicon.js";

/** All that is known of a language at the light depth. */
export interface LightLanguage {
  name: string;
  extensions: string[];
  /** A name in `@vscode/tree-sitter-wasm`, or a package's `.wasm` file. */
  grammar: string;
  /**
   * Patterns that capture the same node add up, so each can say one thing. A capture that is not listed means nothing.
   * - `@define.type`, `.function`, `.method`, `.value`, `.macro`: a definition, with `@name` and perhaps `@parameters`.
   *   A macro is in reach everywhere. A function or value inside a function is a local.
   * - `@define.constructor`: a definition inside a type, which a call of the type must fit.
   * - `@parameters.none`: a definition with no list takes no arguments. Without this, any call fits.
   * - `@parameter`: a child of the list, with its name as `@label`. Add `@optional`, `@keyword`, `@rest`,
   *   `@rest.keywords`, or `@self` for one that a receiver may fill.
   * - On any part of a definition: `@override` may answer to a library, `@private` is out of other files' reach,
   *   `@extension` is called like a member, and `@repeatable` is never a duplicate. Nor are definitions that differ in
   *   the text of `@variant`.
   * - `@use`, `@use.type`: a name that is needed here, with its `@qualifier` (a path) or `@receiver` (a value).
   *   `@absolute` starts it at the root.
   * - `@arguments`, `@call`, `@block`: the use is called with a list, with none, or with a trailing lambda. An argument
   *   may be `@rest`, or `@keyword` with a `@label`.
   * - `@local`: in this function, the bare name is no use.
   * - `@namespace`, `@namespace.rest`: a block, or a line that holds for what follows, with `@name`.
   * - `@import` (perhaps with `@alias` and `@prefix`), `@import.all`, `@import.global`: the path of one name, of a
   *   namespace, or of a namespace for every file.
   * - Inside a type: `@base` says that members may have moved to a new base, and `@dynamic` that any member may exist.
   * - `@mention`: text whose words may be defined unseen, so they are never missing.
   * - `@conditional`: a block that may not be compiled, so nothing in it is high.
   * - `@ignore`: a name, an argument or a list that does not count.
   */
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
