import type { Language } from "../../language.js";
import { bareBraces, constantLine } from "../common.js";
import { findModule } from "./modules.js";
import { isGlobal, outsideHas } from "./outside.js";
import { essenceOfPackage } from "./packages.js";
import { scriptLexicon } from "./tokens.js";

/**
 * TypeScript and JavaScript are one language here, since their files import each other.
 * - A JavaScript parameter is required unless it has a default, is tested, unused or documented as optional, or the
 *   side that added it leaves its own calls short. Arguments that are left over are harmless.
 * - A repeated object key or JSX attribute is high in TypeScript. In JavaScript only an object's repeated method is.
 * - At most medium: wrapped functions, unknown bases, spreads, the top-level names of scripts, and in JavaScript a
 *   member that only a subclass has.
 * - Also not followed: `Map` elements, a member becoming `static` or `protected`, one name added to two files of an
 *   `export *` barrel, and an old call whose barrel was repointed.
 */
export const typescript: Language = {
  name: "typescript",
  extensions: [".ts", ".tsx", ".mts", ".cts", ".d.ts", ".js", ".jsx", ".mjs", ".cjs"],
  reader: async () => (await import("./reader.js")).reader,
  lexicon: scriptLexicon,
  constants: {
    files: /\.[cm]?[jt]sx?$/,
    bare: bareBraces,
    line: constantLine(/(?:export )?const ([\w$]+) *(?::[^=]+)?/, " as const"),
    numberSuffix: /n$/,
    repeatable: false,
  },
  http: {
    files: /(?<!\.d)\.(?:[cm]?[jt]s|[jt]sx)$/,
    serves: /\b(?:express|Router|\w*Hono)\s*[(<]|\.basePath\(/,
    calls: /\bfetch\(|\baxios\b/,
  },
  migrationFiles: /\.[cm]?[jt]s$/,
  vendored: /(^|\/)node_modules\/|\.min\.js$/,
  testFiles: /[._](test|spec)\.[cm]?[jt]sx?$/,
  manifests: /(^|\/)(package|[jt]sconfig[\w.-]*)\.json$/,
  moduleSettings: /(^|\/)[tj]sconfig[^/]*\.json$/,
  essence: { files: /(^|\/)package\.json$/, of: essenceOfPackage },
  indexName: "index",
  lateMembers: "unchecked",
  constructorName: "constructor",
  findModule,
  isGlobal,
  outsideHas,
};
