import { spawnSync } from "node:child_process";
import { cpSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { groupBy } from "../src/base/collections.js";
import { tempDir } from "./support/repo.js";

const ROOT = fileURLToPath(new URL("..", import.meta.url));
const sources = new Map(
  readdirSync(join(ROOT, "src"), { recursive: true, encoding: "utf8" })
    .filter((path) => /\.tsx?$/.test(path))
    .map((path) => [path, readFileSync(join(ROOT, "src", path), "utf8")]),
);

test("no two exported types share a name", () => {
  const declaration = /^export (?:declare |abstract |const )*(?:type|interface|class|enum) (\w+)/gm;
  const types = [...sources].flatMap(([path, text]) =>
    [...text.matchAll(declaration)].map(([, name]) => ({ name, path })),
  );
  expect(types).toContainEqual({ name: "Work", path: "work/work.ts" });
  expect([...groupBy(types, ({ name }) => name).values()].filter((group) => group.length > 1)).toEqual([]);
});

test("there is no import cycle, even through types", () => {
  const importsOf = (path: string) =>
    [...(sources.get(path) ?? "").matchAll(/\b(?:from |import ?\(?)"(\.\.?\/[^"]+)\.js"/g)].map(
      ([, target]) => `${join(dirname(path), target)}.ts`,
    );
  const cycles: string[] = [];
  const finished = new Set<string>();
  function visit(path: string, trail: string[]) {
    if (trail.includes(path)) cycles.push([...trail.slice(trail.indexOf(path)), path].join(" > "));
    else if (!finished.has(path)) {
      for (const target of importsOf(path)) visit(target, [...trail, path]);
      finished.add(path);
    }
  }
  for (const path of sources.keys()) visit(path, []);
  expect(importsOf("judge/inquiry.ts")).toContain("work/work.ts");
  expect(cycles).toEqual([]);
});

const LOW = ["model", "base"];
const ADAPTER = [...LOW, "app", "config"];
const MAY_IMPORT: Record<string, string[]> = {
  model: [],
  base: ["model"],
  git: LOW,
  store: LOW,
  tasks: LOW,
  code: [...LOW, "tasks"],
  work: [...LOW, "git", "tasks"],
  verify: [...LOW, "git", "store", "tasks", "code"],
  judge: [...LOW, "git", "tasks", "code", "work", "verify"],
  conflicts: [...LOW, "git", "store", "tasks", "code", "work", "verify", "judge"],
  app: [...LOW, "git", "store", "tasks", "code", "work", "verify", "judge", "conflicts"],
  "adapters/hooks": ADAPTER,
  "adapters/http": [...ADAPTER, "adapters/hooks"],
  "adapters/mcp": [...ADAPTER, "adapters/hooks"],
  "adapters/cli": [...ADAPTER, "adapters/hooks", "adapters/mcp"],
  config: [...LOW, "git", "tasks"],
  dashboard: ["model"],
};

test("Biome refuses exactly the imports that go the wrong way", () => {
  const dir = tempDir();
  cpSync(join(ROOT, "biome.json"), join(dir, "biome.json"));
  const folders = Object.keys(MAY_IMPORT);
  const expected: string[] = [];
  for (const from of folders) {
    mkdirSync(join(dir, "src", from), { recursive: true });
    const probe = (name: string, specifier: string, isAllowed: boolean) => {
      const path = `src/${from}/to-${name.replace("/", "-")}.ts`;
      writeFileSync(join(dir, path), `export type { Some } from "${specifier}";\n`);
      if (!isAllowed) expected.push(path);
    };
    for (const to of folders.filter((folder) => folder !== from))
      probe(to, `${relative(from, to)}/index.js`, MAY_IMPORT[from].includes(to));
    if (from !== "git") probe("inside-git", `${relative(from, "git")}/shadow.js`, false);
    probe("sqlite", "better-sqlite3", from === "store");
    probe("processes", "node:child_process", from === "git" || from === "verify");
  }
  const args = [
    "lint",
    "--vcs-enabled=false",
    "--only=style/noRestrictedImports",
    "--reporter=github",
    "--max-diagnostics=none",
    "src",
  ];
  const { stdout } = spawnSync(join(ROOT, "node_modules/.bin/biome"), args, { cwd: dir, encoding: "utf8" });
  const refused = new Set(stdout.match(/src\/[\w/-]+\.ts/g));
  expect([...refused].sort()).toEqual(expected.sort());
});
