import { expect, test } from "vitest";
import { schemaParses } from "../../src/code/schemas/syntax.js";
import { analyse, breaksOf } from "../support/logical.js";

const file = (body: string) => `syntax = "proto3";\npackage shop;\n${body}\n`;

/** One file, in which each side fills the place that has its letter. */
function filled(template: string, a: string, b: string) {
  const fill = (one: string, two: string) => ({
    "api/shop.proto": file(template.replace("<a>", `\n${one}\n\n// a\n`).replace("<b>", `\n// b\n\n${two}\n`)),
  });
  return { base: fill("", ""), a: fill(a, ""), b: fill("", b) };
}

test.each([
  [
    "message M { oneof o { bool x = 1; <a> } <b> }",
    "bool y = 2;",
    "map<string, M> z = 0x2;",
    ["high number_clash M.2"],
  ],
  ["message M { message N { <a> } <b> }", "bool y = 2;", "bool z = 2;", []],
  ["message M { <a> <b> }", "reserved 2 to 5, 9;", 'bool z = 4 [(o) = { a: "]" }];', ["high number_clash M.4"]],
  ["message M { <a> <b> }", "bool z = 4;", 'reserved "z";', ["high number_clash M.z"]],
  ["enum E { O = 0; <a> <b> }", "A = 1;", "B = 1;", ["high number_clash E.1"]],
  ["enum E { option allow_alias = true; O = 0; P = 0; <a> <b> }", "A = 1;", "B = 1;", []],
  ["enum E { O = 0; <a> } enum F { P = 0; <b> }", "A = 1;", "A = 1;", ["high duplicate_definition A"]],
  ["<a> <b>", "message N { bool x = 1; }", "message N { bool y = 1; }", ["high duplicate_definition N"]],
  ["<a> <b>", "extend M { bool x = 100; }", "extend M { bool y = 100; }", ["high number_clash M.100"]],
  ["message M { <a> <b> }", "bool x = 1; bool y = 1;", "bool z = 2;", []],
])("in `%s`, `%s` against `%s`", async (template, a, b, expected) => {
  expect(await breaksOf(filled(template, a, b))).toEqual(expected);
});

test("a BOM and CRLF change neither the finding nor its lines", async () => {
  const plain = filled("message M { <a> <b> }", "bool y = 2;", "bool z = 2;");
  const saved = (files) => ({ "api/shop.proto": `\ufeff${files["api/shop.proto"].replaceAll("\n", "\r\n")}` });
  const { findings } = await analyse({ base: saved(plain.base), a: saved(plain.a), b: saved(plain.b) });
  expect(findings).toHaveLength(1);
  expect(findings[0].evidence.map(({ line, text }) => [line, text])).toEqual([
    [10, "bool z = 2;"],
    [4, "bool y = 2;"],
  ]);
});

const money = file("message Money {}\nmessage Rate {}");
const base = { "api/money.proto": money };
const user = { "api/order.proto": file('import "api/money.proto";\nmessage Order { shop.Money total = 1; }') };

test.each([
  ["renamed", { "api/money.proto": money.replace("Money", "Amount") }, ["high api_contract shop.Money"]],
  ["in a moved file", { "api/money.proto": null, "api/cash.proto": money }, ["high api_contract api/money.proto"]],
  [
    "moved behind a public import",
    { "api/money.proto": file('import public "api/cash.proto";'), "api/cash.proto": money },
    [],
  ],
  ["left alone", { "api/money.proto": money.replace("Rate", "Fee") }, []],
])("a new use of a message that is %s", async (_, a, expected) => {
  expect(await breaksOf({ base, a, b: user })).toEqual(expected);
});

test("a new use of a type whose import was removed", async () => {
  const text = file('import "google/protobuf/timestamp.proto";\n\nmessage M {\n}');
  const a = { "m.proto": text.replace(/import.*/, "") };
  const b = { "m.proto": text.replace("}", "google.protobuf.Timestamp at = 1;\n}") };
  expect(await breaksOf({ base: { "m.proto": text }, a, b })).toEqual(["high api_contract google.protobuf.Timestamp"]);
});

test("a file that does not parse is a gap, and removes nothing", async () => {
  const { findings, gaps } = await analyse({ base, a: { "api/money.proto": "message {" }, b: user });
  expect(findings).toEqual([]);
  expect(gaps).toMatchObject([{ path: "api/money.proto", cause: "unparsable" }]);
});

test("a repeat is well formed, and an open brace is not", () => {
  expect(schemaParses("a.proto", "message M { bool x = 1; bool y = 1; }")).toBe(true);
  expect(schemaParses("a.proto", "message M { bool x = 1;")).toBe(false);
  expect(schemaParses("a.gql", "type A { b: Int")).toBe(false);
  expect(schemaParses("a.txt", "")).toBeUndefined();
});
