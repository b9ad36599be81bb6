import type { Language } from "../../language.js";
import { lexicon, QUOTES, SLASHES, TRIPLE } from "../../text/lexicon.js";
import { bareBraces, constantLine } from "../common.js";
import { isGlobal, outsideHas } from "./outside.js";
import { findModule, outline, packageOf } from "./packages.js";
import { CONSTRUCTOR } from "./syntax.js";

/**
 * - A package is sought across modules, nearest first. Constructors, `@Override` and method references are uses.
 * - A repeated `case` constant is high. Generated members other than Lombok's plain ones are at most medium.
 * - Not followed: type variables with several bounds, and any bound outside its own file.
 */
export const java: Language = {
  name: "java",
  extensions: [".java"],
  reader: async () => (await import("./reader.js")).reader,
  lexicon: lexicon(/\.java$/, SLASHES, `${TRIPLE}|${QUOTES}`),
  constants: {
    files: /\.java$/,
    bare: bareBraces,
    line: constantLine(/(?:\t| {0,4})(?:[a-z]+ )?(?:static final|final static) [\w.]+ (\w+) */),
    numberSuffix: /[LlFfDd]$/,
    repeatable: false,
  },
  migrationFiles: /\.java$/,
  testFiles: /Test\.java$/,
  constructorName: CONSTRUCTOR,
  findModule,
  isGlobal,
  outsideHas,
  inheritsOverloads: true,
  exactMembers: true,
  outline,
  packageOf,
};
