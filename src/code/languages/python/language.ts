import type { Language } from "../../language.js";
import { constantLine } from "../common.js";
import { isBuiltin, outsideHas } from "./builtins.js";
import { httpHints } from "./hints.js";
import { graphFolderOf, readRevision } from "./migrations.js";
import { findModule } from "./modules.js";
import { barePython, pythonLexicon } from "./tokens.js";

export const python: Language = {
  name: "python",
  extensions: [".py", ".pyi"],
  reader: async () => (await import("./reader.js")).reader,
  lexicon: pythonLexicon,
  constants: {
    files: /\.py$/,
    bare: barePython,
    line: constantLine(/(_?[A-Z][A-Z\d_]*) *(?::[^=]+)?/),
    repeatable: true,
  },
  http: httpHints,
  migrationFiles: /\.py$/,
  vendored: /(^|\/)site-packages\//,
  migrations: { graphFolderOf, readRevision },
  testFiles: /[._](test|spec)\.py$|(^|\/)(test_[^/]*|conftest)\.py$/,
  manifests: /(^|\/)pyproject\.toml$/,
  indexName: "__init__",
  lateMembers: "always",
  constructorName: "__init__",
  findModule,
  isGlobal: isBuiltin,
  outsideHas,
};
