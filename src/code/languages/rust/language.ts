import type { Language } from "../../language.js";
import { CONSTRUCTOR, isGlobal, outsideHas } from "./builtins.js";
import { extenders, findModule } from "./modules.js";
import { outline } from "./outline.js";

export const rust: Language = {
  name: "rust",
  extensions: [".rs"],
  reader: async () => (await import("./reader.js")).reader,
  constructorName: CONSTRUCTOR,
  findModule,
  isGlobal,
  outsideHas,
  exactMembers: true,
  outline,
  extenders,
};
