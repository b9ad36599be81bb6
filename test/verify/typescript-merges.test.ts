import { expect, test } from "vitest";
import { TestRepo } from "../support/repo.js";
import { config, placesIn, sharedChecker } from "./typescript-support.js";

const { collide, checkRef } = sharedChecker();
const tsconfig = { "tsconfig.json": config() };
const GAP = "\n// one\n// two\n// three\n";

const orders = (fields = "") =>
  `export interface Order { sku: string; ${fields} }\nexport const ship = (batch: { orders: Order[] }) => batch.orders;\n`;

test("a required field breaks a new test that passes literals inside an argument", async () => {
  const { sides, fresh } = await collide(
    { ...tsconfig, "src/orders.ts": orders() },
    { "src/orders.ts": orders("count: number") },
    { "src/orders.test.ts": 'import { ship } from "./orders";\n\nship({ orders: [{ sku: "a" }] });\n' },
  );
  for (const side of sides) expect(side).toEqual({ exit_code: 0, failures: [], output: "" });
  expect(fresh).toEqual(["src/orders.test.ts:3 TS2741"]);
});

test("a side's own failure is not new when the other moves its line, renames its file and changes its type", async () => {
  const use = (body = "", head = "") =>
    `import { ship } from "./orders";\n${head}${GAP}export function send() {\n${GAP}${body}}\n`;
  const { merged, fresh } = await collide(
    { ...tsconfig, "orders.ts": orders("count: number;"), "send.ts": use() },
    { "send.ts": use('  ship({ orders: [{ sku: "a" }] });\n') },
    { "orders.ts": orders("count: number; price: number;"), "send.ts": null, "post.ts": use("", "// more\n") },
  );
  expect(placesIn(merged)).toEqual(["post.ts:12 TS2739"]);
  expect(fresh).toEqual([]);
});

test("failures that both sides add for want of a dependency do not add up to a new one", async () => {
  const routes = (first = "", last = "") => `import { app } from "server";\n${first}${GAP}${last}`;
  const route = "app.use((request) => request);\n";
  const { merged, fresh } = await collide(
    { ...tsconfig, "routes.ts": routes() },
    { "routes.ts": routes(route) },
    { "routes.ts": routes("", route) },
  );
  expect(placesIn(merged)).toEqual(["routes.ts:2 TS7006?"]);
  expect(fresh).toEqual([]);
});

test("a further use that fails in the same words has an id of its own", async () => {
  const within = (name, times = 1) => `export function ${name}() {\n${"  take(1);\n".repeat(times)}}\n`;
  const repo = TestRepo.create({ ...tsconfig, "take.ts": "declare function take(text: string): void;\n" });
  repo.commit({ "a.ts": within("first", 2) + within("second"), "b.ts": "take(1);\n", "c.ts": "take(1);\n" });
  const { failures } = await checkRef(repo, "main");
  expect(new Set(failures.map(({ id }) => id)).size).toBe(5);
});

test("a tree's result does not depend on the trees before it", async () => {
  const repo = TestRepo.create({
    "core/tsconfig.json": config(),
    "core/size.ts": "export const size = 1;\n",
    "web/tsconfig.json": config(),
    "web/main.ts": 'import { size } from "../core/size";\nexport const same = (value) => size.trim();\n',
  });
  const changes = {
    retyped: [{ "core/size.ts": 'export const size = "large";\n' }, ["web/main.ts:2 TS7006"]],
    loosened: [{ "web/tsconfig.json": config({ strict: false }) }, ["web/main.ts:2 TS2339"]],
    moved: [{ "core/size.ts": null, "core/mass.ts": "" }, ["web/main.ts:1 TS2307", "web/main.ts:2 TS7006"]],
  } as const;
  const first = await checkRef(repo, "main");
  expect(placesIn(first)).toEqual(["web/main.ts:2 TS7006", "web/main.ts:2 TS2339"]);
  for (const [name, [files, places]] of Object.entries(changes)) {
    expect(placesIn(await checkRef(repo, repo.branch(name, files)))).toEqual(places);
    expect(await checkRef(repo, "main")).toEqual(first);
  }
});

const USE = "export const text: string = size;\n";
const IMPORTED = `import { size } from "./middle";\n${USE}`;

test.each([
  ["an import of an import", { "main.ts": IMPORTED, "middle.ts": 'export * from /* far */ "./size";\n' }],
  ["a global", { "main.ts": USE, "global.ts": 'declare const size: typeof import("./size").size;\n' }],
  [
    "an augmentation that it does not import",
    {
      "main.ts": 'import type { Box } from "./box";\nexport const text = (box: Box): string => box.size;\n',
      "box.ts": "export interface Box {}\n",
      "more.ts": 'import { size } from "./size";\ndeclare module "./box" { interface Box { size: typeof size } }\n',
    },
  ],
  [
    "the output of a referred project",
    {
      "tsconfig.json": config({ composite: true, outDir: "made" }, { files: ["size.ts"] }),
      "app/tsconfig.json": config({}, { references: [{ path: ".." }] }),
      "app/main.ts": `import { size } from "../made/size";\n${USE}`,
    },
  ],
])("an unchanged file is checked again when a change reaches it through %s", async (_, files) => {
  const repo = TestRepo.create({ ...tsconfig, "size.ts": 'export const size = "large";\n', ...files });
  expect((await checkRef(repo, "main")).failures).toEqual([]);
  const { failures } = await checkRef(repo, repo.commit({ "size.ts": "export const size = 1;\n" }));
  expect(failures).toMatchObject([{ path: expect.stringMatching(/main\.ts$/) }]);
});

test("a circular type is reported where a check of the whole project reports it", async () => {
  const repo = TestRepo.create({
    ...tsconfig,
    "a.ts": 'import type { C } from "./c";\nexport const a: C = 1;\n',
    "b.ts": 'import type { C } from "./c";\nexport type B = C;\n',
    "c.ts": "export type C = number;\n",
    "d.ts": "export {};\n",
  });
  await checkRef(repo, "main");
  const circular = await checkRef(repo, repo.commit({ "c.ts": 'import type { B } from "./b";\nexport type C = B;\n' }));
  expect(placesIn(circular)).toEqual(["b.ts:2 TS2456", "c.ts:2 TS2456"]);
  expect(await checkRef(repo, repo.commit({ "d.ts": "export const d = 1;\n" }))).toEqual(circular);
});
