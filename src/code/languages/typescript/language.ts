import type { Language } from "../../language.js";
import { findModule } from "./modules.js";
import { isGlobal, outsideHas } from "./outside.js";

/** TypeScript and JavaScript are one language here, since their files import each other. */
export const typescript: Language = {
  name: "typescript",
  extensions: [".ts", ".tsx", ".mts", ".cts", ".d.ts", ".js", ".jsx", ".mjs", ".cjs"],
  reader: async () => (await import("./reader.js")).reader,
  lateMembers: "unchecked",
  constructorName: "constructor",
  findModule,
  isGlobal,
  outsideHas,
};
