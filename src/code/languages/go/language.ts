import type { Language } from "../../language.js";
import { lexicon, QUOTES, SLASHES } from "../../text/lexicon.js";
import { bareBraces, constantLine } from "../common.js";
import { CONSTRUCTOR, isPredeclared, outsideHas } from "./builtins.js";
import { essenceOfModule } from "./modules.js";
import { outline } from "./outline.js";
import { extenders, findModule, packageOf } from "./packages.js";

/**
 * - Interfaces are checked at assertions, assignments, arguments, returns and fields, by name and by counts.
 * - A repeated struct field, or literal map key or `case` value, is high. A key or value that is a name is medium, and
 *   two names for one constant are not compared.
 * - Not followed: elements of named containers, and a type parameter's bound outside its own file.
 */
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
