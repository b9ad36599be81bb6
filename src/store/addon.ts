import { createRequire } from "node:module";
import { dirname } from "node:path";
import Database from "better-sqlite3";
import { DeconflictError, messageOf } from "../model/errors.js";

function faultOf(cause: unknown): string {
  const message = messageOf(cause);
  if (message.startsWith("Could not locate the bindings file")) {
    return "was not built, because its install script did not run or failed";
  }
  if (message.includes("NODE_MODULE_VERSION")) return `was built for another Node than this one, ${process.version}`;
  return `does not load: ${message}`;
}

/** better-sqlite3 loads its addon when a file is first opened, where a failure would read as that file's fault. */
export function requireSqlite(): void {
  try {
    new Database(":memory:").close();
  } catch (cause) {
    const folder = dirname(createRequire(import.meta.url).resolve("better-sqlite3/package.json"));
    throw new DeconflictError("startup", `the SQLite addon, better-sqlite3, ${faultOf(cause)}`, {
      // `npm rebuild` needs other flags for each kind of install, and npm 12 reports success where it built nothing.
      hint: `run \`npm run install\` in ${folder}; where it has to compile, it needs python3, make and a C++ compiler`,
      cause,
    });
  }
}
