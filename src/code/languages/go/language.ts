import type { Language } from "../../language.js";
import { lexicon, QUOTES, SLASHES } from "../../text/lexicon.js";
import { bareBraces, constantLine } from "../common.js";
import { CONSTRUCTOR, isPredeclared, outsideHas } from "./builtins.js";
import { essenceOfModule } from "./modules.js";
import { outline } from "./outline.js";
import { extenders, findModule, packageOf } from "./packages.js";

export const go: Language = {
  name: "go",
  extensions: [".go"],
  reader: async () => (await import("./reader.js")).reader,
  lexicon: lexicon(/\.go$/, SLASHES, `${QUOTES}|\`[^\`]*\`?`),
  constants: {
    files: /\.go$/,
    bare: bareGo,
    line: constantLine(/(?:const|var) (\w+) *(?: [\w.]+ *)?/),
    repeatable: false,
  },
  migrationFiles: /(?<!_test)\.go$/,
  vendored: /(^|\/)vendor\//,
  testFiles: /[._](test|spec)\.go$/,
  manifests: /(^|\/)go\.(mod|work)$/,
  essence: { files: /(^|\/)go\.mod$/, of: essenceOfModule },
  constructorName: CONSTRUCTOR,
  findModule,
  isGlobal: isPredeclared,
  outsideHas,
  exactMembers: true,
  structural: true,
  outline,
  packageOf,
  extenders,
};

/** Writes each line of a `const (...)` block as a declaration of its own. */
function bareGo(text: string): string {
  const block = /^(?:const|var) \(\n(?:(?:[ \t].*)?\n)*/gm;
  return bareBraces(text).replace(block, (lines) => lines.replace(/^(\t| {2,4})(?=\w)/gm, "const "));
}
