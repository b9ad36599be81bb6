import type { Language } from "../../language.js";
import { isGlobal, outsideHas } from "./outside.js";
import { findModule, outline, packageOf } from "./packages.js";
import { CONSTRUCTOR } from "./syntax.js";

export const java: Language = {
  name: "java",
  extensions: [".java"],
  reader: async () => (await import("./reader.js")).reader,
  constructorName: CONSTRUCTOR,
  findModule,
  isGlobal,
  outsideHas,
  inheritsOverloads: true,
  exactMembers: true,
  outline,
  packageOf,
};
