import { expect, test } from "vitest";
import { breaksOf } from "../support/logical.js";

const POETRY = '[[package]]\nname = "shop"\nversion = "1"\n\n[package.dependencies]\n';
const dependency = (name: string) => `${name} = "*"\n`;
const item = (name: string) => `        {\n            "name": "${name}",\n            "version": "1"\n        },\n`;

test.each([
  ["poetry.lock", POETRY, dependency, "high duplicate_definition shop 1.dependencies.m"],
  ["composer.lock", '{\n    "packages": [\n', item, "medium duplicate_definition m"],
])("an entry is added twice to %s", async (path, head, entry, expected) => {
  const [base, a, b] = ["abcd", "mabcd", "abcmd"].map((names) => ({ [path]: head + [...names].map(entry).join("") }));
  expect(await breaksOf({ base, a, b })).toEqual([expected]);
});
