import { readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { digestOf } from "../base/canonical.js";

let version: number | undefined;

/** Changes with anything that can change a file's facts: the code in this folder, and the pinned grammars. */
export function readerVersion(): number {
  version ??= digestOfReader();
  return version;
}

function digestOfReader(): number {
  const folder = fileURLToPath(new URL(".", import.meta.url));
  const files = readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((name) =>
    /(?<!\.d)\.[jt]s$/.test(name),
  );
  const { dependencies } = createRequire(import.meta.url)("../../package.json");
  const texts = files.sort().map((name) => readFileSync(join(folder, name), "utf8"));
  return Number.parseInt(digestOf([dependencies, texts]).slice(0, 7), 16) + 1;
}
