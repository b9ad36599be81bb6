import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { api } from "../../src/adapters/http/api.js";
import { startService } from "../support/service.js";

const read = (path) => readFileSync(new URL(`../../${path}`, import.meta.url), "utf8");

test("openapi/openapi.json is the served document (`npm run openapi` updates it)", async () => {
  const { body } = await (await startService()).get("/openapi.json");
  expect(JSON.parse(read("openapi/openapi.json"))).toEqual(body);
});

test("the manual lists every route", () => {
  const manual = read("docs/api.md");
  const routes = api.openAPIRegistry.definitions.map(({ route }) => `\`${route.method.toUpperCase()} ${route.path}\``);
  expect(routes).toContain("`POST /merge-gate`");
  expect(routes.filter((route) => !manual.includes(route))).toEqual([]);
});
