// Installs the OpenAPI client generator apart from the project, since it needs TypeScript 5.
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { cpSync, existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "./setup.mjs";

const SOURCE = join(ROOT, "test/http/client");

/** The folder that holds its `node_modules`, or undefined when npm could not install them. */
export function provideClientGenerator() {
  const lock = readFileSync(join(SOURCE, "package-lock.json"));
  const folder = join(ROOT, ".cache/client-generator", createHash("sha256").update(lock).digest("hex").slice(0, 12));
  const stamp = join(folder, "installed");
  if (existsSync(stamp)) return folder;
  mkdirSync(folder, { recursive: true });
  for (const file of ["package.json", "package-lock.json", ".npmrc"]) cpSync(join(SOURCE, file), join(folder, file));
  const args = ["ci", "--include=dev", "--ignore-scripts", "--loglevel=error"];
  if (spawnSync("npm", args, { cwd: folder, stdio: ["ignore", 2, 2] }).status !== 0) return undefined;
  writeFileSync(stamp, "");
  return folder;
}
