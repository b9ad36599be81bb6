import type { Language } from "../../language.js";
import { bareBraces, constantLine } from "../common.js";
import { findModule } from "./modules.js";
import { isGlobal, outsideHas } from "./outside.js";
import { essenceOfPackage } from "./packages.js";
import { scriptLexicon } from "./tokens.js";

/** TypeScript and JavaScript are one language here, since their files import each other. */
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
