import type { Language } from "../../language.js";
import { isBuiltin, outsideHas } from "./builtins.js";
import { findModule } from "./modules.js";

export const python: Language = {
  name: "python",
  extensions: [".py", ".pyi"],
  reader: async () => (await import("./reader.js")).reader,
  lateMembers: "always",
  constructorName: "__init__",
  findModule,
  isGlobal: isBuiltin,
  outsideHas,
};
