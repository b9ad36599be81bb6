import type { Language } from "../../language.js";
import { CONSTRUCTOR, isPredeclared, outsideHas } from "./builtins.js";
import { outline } from "./outline.js";
import { extenders, findModule, packageOf } from "./packages.js";

export const go: Language = {
  name: "go",
  extensions: [".go"],
  reader: async () => (await import("./reader.js")).reader,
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
