import type { Language } from "../../language.js";
import { lexicon, SLASHES } from "../../text/lexicon.js";
import { bareBraces, constantLine } from "../common.js";
import { CONSTRUCTOR, isGlobal, outsideHas } from "./builtins.js";
import { extenders, findModule } from "./modules.js";
import { outline } from "./outline.js";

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
