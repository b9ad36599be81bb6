import type { Language } from "../../language.js";
import { lexicon, SLASHES } from "../../text/lexicon.js";
import { bareBraces, constantLine } from "../common.js";
import { CONSTRUCTOR, isGlobal, outsideHas } from "./builtins.js";
import { extenders, findModule } from "./modules.js";
import { outline } from "./outline.js";

/**
 * - `cfg` definitions are alternatives, never duplicates. A repeated struct field or discriminant, implicit ones
 *   included, is high. What an unknown macro, derive or outside trait may define is at most medium.
 * - No break: a method that moves into a blanket impl, whatever its bounds, or into an impl in another crate of the
 *   repository.
 * - Not followed: closures and patterns in a macro's arguments, imports needed only for a trait's methods, and a type
 *   parameter's bound outside its own file.
 */
export const rust: Language = {
  name: "rust",
  extensions: [".rs"],
  reader: async () => (await import("./reader.js")).reader,
  // A lone quote is a lifetime.
  lexicon: lexicon(/\.rs$/, SLASHES, String.raw`"[^"\\]*(?:\\[^][^"\\]*)*"?|'\\?.'`),
  constants: {
    files: /\.rs$/,
    bare: bareBraces,
    line: constantLine(/(?:pub(?:\(\w+\))? )?(?:const|static) (\w+) *:[^=]+/),
    numberSuffix: /[iuf](?:\d+|size)$/,
    repeatable: false,
  },
  migrationFiles: /\.rs$/,
  manifests: /(^|\/)Cargo\.toml$/,
  indexName: "mod",
  barrelNames: ["lib", "prelude"],
  constructorName: CONSTRUCTOR,
  findModule,
  isGlobal,
  outsideHas,
  exactMembers: true,
  outline,
  extenders,
};
