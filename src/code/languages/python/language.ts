import type { Language } from "../../language.js";
import { constantLine } from "../common.js";
import { isBuiltin, outsideHas } from "./builtins.js";
import { httpHints } from "./hints.js";
import { graphFolderOf, readRevision } from "./migrations.js";
import { findModule } from "./modules.js";
import { barePython, pythonLexicon } from "./tokens.js";

/**
 * - Constructors of dataclasses, attrs classes and named tuples are checked, unless they inherit from another file.
 * - The standard library's decorators keep a signature, as do the common ones for retries, caches, routes and tracing.
 * - A repeated keyword argument is high, and a repeated dictionary key medium.
 * - At most medium: other decorators, unknown bases, metaclasses, `__getattr__`, `setattr`, `globals()`, and a member
 *   that only a subclass has.
 * - Not followed: a type parameter's bound, removing `import a.b` while `import a.c` stays, and a name dropped from
 *   `__all__`.
 */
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
