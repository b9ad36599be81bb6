import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";

const ROOT = fileURLToPath(new URL("../../src/code", import.meta.url));

/** What each file imports, types included. */
const imports = new Map(
  readdirSync(ROOT, { recursive: true, encoding: "utf8" })
    .filter((path) => path.endsWith(".ts"))
    .map((path) => {
      const specs = readFileSync(join(ROOT, path), "utf8").matchAll(/(?:from |import\()"(\.[^"]+)\.js"/g);
      return [path, [...specs].map(([, spec]) => join(dirname(path), `${spec}.ts`))];
    }),
);

test("no file of src/code is in an import cycle", () => {
  const done = new Set<string>();
  const visit = (path: string, trail: string[]) => {
    if (done.has(path)) return;
    expect(trail).not.toContain(path);
    for (const next of imports.get(path) ?? []) visit(next, [...trail, path]);
    done.add(path);
  };
  for (const path of imports.keys()) visit(path, []);
});

test("only the registry imports from a language's folder", () => {
  const languageOf = (path: string) => /^languages\/(\w+)\//.exec(path)?.[1];
  const importers = [...imports]
    .filter(([path, targets]) => targets.some((to) => languageOf(to) && languageOf(to) !== languageOf(path)))
    .map(([path]) => path);
  expect(importers).toEqual(["languages/registry.ts"]);
});
