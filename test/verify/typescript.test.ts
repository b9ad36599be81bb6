import { symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { TYPE_LIMITS } from "../../src/verify/typescript/limits.js";
import { concernsTypes, isTsconfig } from "../../src/verify/typescript/paths.js";
import { TestRepo, tempDir } from "../support/repo.js";
import { config, json, placesIn, sharedChecker } from "./typescript-support.js";

const { check, checkRef } = sharedChecker();
const WRONG = 'export const wrong: number = "one";\n';

test("tells the paths that bear on types, and those that switch the check on", () => {
  const bearing = ["a.ts", "b/c.d.mts", "d.tsx", "e.cjs", "package.json", "f/data.json", "pnpm-workspace.yaml"];
  const others = ["README.md", "a.css", "package-lock.json", "node_modules/a/index.d.ts"];
  expect([...bearing, ...others].filter(concernsTypes)).toEqual(bearing);
  const configs = ["tsconfig.json", "web/tsconfig.app.json"];
  expect([...configs, "node_modules/a/tsconfig.json", "mytsconfig.json"].filter(isTsconfig)).toEqual(configs);
});

describe("projects", () => {
  test("follows a root that has only references, and reads the sources of outputs that were never built", async () => {
    const result = await check({
      "tsconfig.json": json({ files: [], references: [{ path: "./app" }, { path: "./core/build.json" }] }),
      "core/build.json": config({ composite: true, rootDir: "code", outDir: "made" }),
      "core/code/size.ts": `export const size = 1;\n${WRONG}`,
      "app/tsconfig.json": config({}, { references: [{ path: "../core/build.json" }] }),
      "app/main.ts": 'import { size } from "../core/made/size";\nsize.trim();\n',
    });
    expect(placesIn(result)).toEqual(["core/code/size.ts:2 TS2322", "app/main.ts:2 TS2339"]);
    expect(result).toMatchObject({ exit_code: 1, output: expect.stringContaining("app/main.ts:2: TS2339: Property") });
    expect(result.gaps).toBeUndefined();
  });

  test.each([
    ["npm", { "package.json": json({ workspaces: ["packages/*"] }) }, { main: "made/entry.js" }],
    [
      "pnpm",
      { "pnpm-workspace.yaml": "packages: [packages/*]\n" },
      { exports: { ".": { types: "./made/entry.d.ts" }, "./*": "./made/*.js" } },
    ],
  ])("resolves the packages of a %s workspace, each with its own aliases and shared config", async (_, root, entry) => {
    const own = (options) => json({ extends: "@acme/config/base.json", compilerOptions: options, include: ["code"] });
    const result = await check({
      ...root,
      "packages/config/package.json": json({ name: "@acme/config" }),
      "packages/config/base.json": config({ paths: { "@/*": [`$\{configDir}/code/*`] } }),
      "packages/core/package.json": json({ name: "@acme/core", ...entry }),
      "packages/core/tsconfig.json": own({ outDir: "made" }),
      "packages/core/code/entry.ts": 'export { size } from "@/size";\n',
      "packages/core/code/size.ts": "export const size = 1;\n",
      "packages/web/package.json": json({ name: "web", type: "module", dependencies: { "@acme/core": "*" } }),
      "packages/web/tsconfig.json": own({ module: "nodenext" }),
      "packages/web/code/size.ts": 'export const size = "large";\n',
      "packages/web/code/main.ts": 'import { size } from "@acme/core";\nsize.trim();\nimport "@acme/core";\n',
    });
    expect(placesIn(result)).toEqual(["packages/web/code/main.ts:2 TS2339"]);
  });

  test("judges code for an older compiler by that compiler's options and defaults", async () => {
    const compilerOptions = {
      target: "ES5",
      module: "commonjs",
      moduleResolution: "node",
      baseUrl: "src",
      importsNotUsedAsValues: "error",
      types: ["node", "absent"],
    };
    const files = {
      "web/tsconfig.json": `// For the browser.\n${json({ compilerOptions })}`,
      "web/src/util/size.ts": "export = 1;\n",
      "web/src/main.ts": 'import size = require("util/size");\nsize.trim();\nconst s: string = null;\n',
    };
    expect(placesIn(await check(files))).toEqual(["web/src/main.ts:2 TS2339"]);
    const newer = { ...files, "package.json": json({ devDependencies: { typescript: "^6.0.0" } }) };
    expect(placesIn(await check(newer))).toEqual(["web/src/main.ts:2 TS2339", "web/src/main.ts:3 TS2322"]);
  });

  test("follows a `types` entry that leads from node_modules back into the tree", async () => {
    const result = await check({
      "package.json": json({ types: "typings/app.d.ts" }),
      "typings/app.d.ts": "declare const size: number;\n",
      "src/addons/search/package.json": json({ name: "search" }),
      "src/addons/search/tsconfig.json": config({ types: ["../.."] }),
      "src/addons/search/main.ts": "size.trim();\n",
    });
    expect(placesIn(result)).toEqual(["src/addons/search/main.ts:1 TS2339"]);
  });

  test("checks a project whose base config is not installed, and is unsure of it", async () => {
    const result = await check({ "tsconfig.json": json({ extends: "@tsconfig/node20" }), "a.ts": WRONG });
    expect(placesIn(result)).toEqual(["a.ts:1 TS2322?"]);
  });

  test("checks each file once, by the nearest project, and names those that none covers", async () => {
    const loose = "export function same(value) { return value; }\n";
    const result = await check({
      "tsconfig.json": config({}, { include: ["src", "*.config.ts"], exclude: ["**/*.test.ts"] }),
      "tsconfig.test.json": json({ extends: "./tsconfig.json", include: ["src"], exclude: [] }),
      "src/a.ts": `import "../lib/imported";\n${loose}`,
      "src/a.test.ts": WRONG,
      "src/.hidden/b.ts": WRONG,
      "src/old/tsconfig.json": config({ strict: false }),
      "src/old/c.ts": loose,
      "lib/imported.ts": WRONG,
      "lib/unused.ts": WRONG,
      "app.config.ts": WRONG,
    });
    expect(placesIn(result).sort()).toEqual([
      "app.config.ts:1 TS2322",
      "lib/imported.ts:1 TS2322",
      "src/a.test.ts:1 TS2322",
      "src/a.ts:2 TS7006",
    ]);
    expect(result.gaps).toMatchObject([{ code: "not_type_checked", files: ["lib/unused.ts", "src/.hidden/b.ts"] }]);
  });

  test("reads imported JSON, and checks JavaScript where the project asks for that", async () => {
    const result = await check({
      "tsconfig.json": config({ checkJs: true, resolveJsonModule: true }),
      "data.json": json({ size: 1 }),
      "a.js": 'import data from "./data.json";\ndata.size.trim();\n',
    });
    expect(placesIn(result)).toEqual(["a.js:2 TS2339"]);
  });

  test.each([
    ["no config", { "a.ts": WRONG }],
    [
      "a config that covers nothing",
      { "tsconfig.json": json({ files: [], references: [{ path: "gone" }] }), "a.ts": WRONG },
    ],
  ])("says that it checked nothing, given %s", async (_, files) => {
    expect(await check(files)).toMatchObject({ exit_code: -1, problem: { code: "nothing_checked" } });
  });
});

describe("bad input", () => {
  test("a syntax error, a broken config or `noCheck` hides no other error", async () => {
    const result = await check({
      "tsconfig.json": '{ "extends": "./tsconfig.json", "compilerOptions": { "noCheck": true, "jsx": 7 }\n"files" }',
      "a.ts": "export const = ;\n",
      "b.ts": WRONG,
    });
    expect(result.failures.map(({ path }) => path)).toEqual(expect.arrayContaining(["tsconfig.json", "a.ts", "b.ts"]));
  });

  test("nothing outside the tree is read", async () => {
    const outside = tempDir();
    writeFileSync(join(outside, "base.json"), config({ noUnusedLocals: true }));
    writeFileSync(join(outside, "far.ts"), `export const far = "from outside";\n${WRONG}`);
    const up = `../../../../../..${outside}`;
    const specs = [`${outside}/far`, `${up}/far`, "alias", "./link", "./linked/far"];
    const repo = TestRepo.create({
      "tsconfig.json": config(
        { paths: { alias: [`${outside}/far.ts`, `${up}/far.ts`] }, typeRoots: [outside] },
        { extends: [`${outside}/base.json`, `${up}/base.json`], files: ["a.ts", `${outside}/far.ts`], include: [up] },
      ),
      "a.ts": [
        `/// <reference path="${outside}/far.ts" />`,
        ...specs.map((spec, n) => `import { far as far${n} } from "${spec}";\nexport const n${n}: 0 = far${n};`),
        "const unused = 1;",
      ].join("\n"),
    });
    symlinkSync(join(outside, "far.ts"), join(repo.path, "link.ts"));
    symlinkSync(outside, join(repo.path, "linked"));
    const result = await checkRef(repo, repo.commit({}));
    expect(result.problem).toBeUndefined();
    expect(placesIn(result).filter((place) => !/TS2307|TS6053/.test(place))).toEqual([]);
  });

  test("drops what only says that a dependency is missing, and is unsure of what may follow", async () => {
    const result = await check({
      "tsconfig.json": config({ types: ["node"] }),
      "a.ts": [
        'import { serve } from "server";',
        'import styles from "./a.module.css";',
        'import { schema } from "./generated/schema";',
        'import { gone } from "./gone";',
        "describe(process.title, () => serve((request) => request));",
        "declare const store: KVNamespace;",
        WRONG,
      ].join("\n"),
    });
    expect(placesIn(result)).toEqual([
      "a.ts:4 TS2307",
      "a.ts:7 TS2322",
      "a.ts:3 TS2307?",
      "a.ts:5 TS7006?",
      "a.ts:6 TS2304?",
    ]);
  });

  test("doubts a null or a missing member only where a dependency could account for it", async () => {
    const result = await check({
      "tsconfig.json": config(),
      "open.ts": 'import type { Base } from "server";\nexport interface Open extends Base { own: 1 }\n',
      "closed.ts": "export interface Closed extends Array<1> {}\n",
      "a.ts":
        'import assert from "assert";\nexport const size = (text?: string) => { assert(text); return text.length; };\n',
      "b.ts": [
        'import { type Closed, gone } from "./closed";',
        'import type { Open } from "./open";',
        "export const size = (text?: string) => text.length;",
        "export const closed = (value: Closed) => value.more;",
        "export const open = (value: Open) => value.more;",
      ].join("\n"),
    });
    expect(placesIn(result)).toEqual([
      "b.ts:1 TS2305",
      "b.ts:3 TS18048",
      "b.ts:4 TS2339",
      "a.ts:2 TS18048?",
      "b.ts:5 TS2339?",
    ]);
  });

  test("a file that is too large, is not text or has an impossible name is a gap", async () => {
    const result = await check({
      "tsconfig.json": config(),
      "a.ts": "export {};\n",
      "a\\..\\a.ts": WRONG,
      "large.ts": WRONG + " ".repeat(TYPE_LIMITS.fileBytes),
      "video.ts": Buffer.from([0x47, 0, 0xff, 0x10]),
    });
    expect(result).toMatchObject({ exit_code: 0, gaps: [{ files: ["a\\..\\a.ts", "large.ts", "video.ts"] }] });
  });

  test("masks a secret that a message would quote", async () => {
    const secret = "ghp_0123456789abcdefghijABCDEFGHIJ";
    const result = await check({ "tsconfig.json": config(), "a.ts": `export const mode: "open" = "${secret}";\n` });
    expect(result.failures[0].message).toBe(`TS2322: Type '"***"' is not assignable to type '"open"'.`);
    expect(json(result)).not.toContain(secret);
  });

  test("keeps every one of 12,000 failures, in under 3 MB", async () => {
    const wide = `{ ${Array.from({ length: 20 }, (_, n) => `aLongNameOfAField${n}: 1`).join("; ")} }`;
    const uses = Array.from({ length: 12_000 }, (_, n) => `wide.x${n};\n`).join("");
    const result = await check({ "tsconfig.json": config(), "a.ts": `declare const wide: ${wide};\n${uses}` });
    expect(new Set(result.failures.map(({ id }) => id)).size).toBe(12_000);
    expect(Buffer.byteLength(json(result))).toBeLessThan(3e6);
  });
});
