import { expect, test } from "vitest";
import { analyse, breaksOf } from "../support/logical.js";

/** One side puts its line at `@A` of the text, and the other at `@B`. */
function example(path: string, text: string, a: string, b: string) {
  const version = (first: string, second: string) => ({
    [path]: text.replace("@A\n", first && `${first}\n`).replace("@B\n", second && `${second}\n`),
  });
  return { base: version("", ""), a: version(a, ""), b: version("", b) };
}

const list = (open: string, entries: string[], close: string) => [open, "@A", ...entries, "@B", close, ""].join("\n");
const FIELDS = ["a: 1,", "b: 2,"];
const VALUES = ["    A = 1", "    B = 2"];
const routes = (head: string) => list(head, ["// one", "// two"], "");
const EXPRESS = routes('import express from "express";\nconst app = express();\nconst other = express();');
const FLASK = list("from flask import Flask\napp = Flask(__name__)", ["one = 1", "two = 2"], "");
const answer = (path: string, on = "app.get") => `${on}("${path}", (req, res) => res.end());`;
const view = (name: string) => `@app.route("/a")\ndef ${name}(): pass`;
const HIGH = ["high duplicate_definition x"];
const MEDIUM = ["medium duplicate_definition x"];

test.each<[string, string, string, string, string, string[]]>([
  ["a Rust field", "a.rs", list("fn f() { P {", FIELDS, "}; }"), "x: 1,", "x,", HIGH],
  ["a Rust field in a macro", "a.rs", list("fn f() { vec![P {", FIELDS, "}]; }"), "x: 1,", "x: 1,", HIGH],
  ["Rust fields under cfg", "a.rs", list("fn f() { P {", FIELDS, "}; }"), "#[cfg(a)] x: 1,", "#[cfg(b)] x: 2,", []],
  ["a Go field", "a.go", list("package p\nvar v = P{", FIELDS, "}"), "x: 1,", "x: 2,", HIGH],
  ["a Go map key", "a.go", list("package p\nvar v = map[string]int{", FIELDS, "}"), '"x": 1,', "`x`: 2,", HIGH],
  ["two Go literals", "a.go", list("package p\nvar v = []P{{", ["a: 1,", "}, {", "a: 1,"], "}}"), "x: 1,", "x: 1,", []],
  [
    "a Java case",
    "A.java",
    list("class A { void f(E e) { switch (e) {", ["case a:", "case b:"], "}}}"),
    "case x:",
    "case x:",
    HIGH,
  ],
  ["a Python keyword", "a.py", list("print(", ["a=1,", "b=2,"], ")"), "x=1,", "x=2,", HIGH],
  ["a Python key", "a.py", list("v = {", ['"a": 1,', '"b": 2,'], "}"), '"x": 1,', "'x': 2,", MEDIUM],
  ["a TypeScript key", "a.ts", list("f({", FIELDS, "});"), "x: 1,", "x: 2,", HIGH],
  ["a JavaScript key", "a.js", list("f({", FIELDS, "});"), "x: 1,", "x: 2,", MEDIUM],
  ["a JSX attribute", "a.tsx", list("<div", ["a={1}", "b={2}"], "/>;"), "x={1}", "x={2}", HIGH],
  ["a Rust number", "a.rs", list("enum E {", ["A = 1,", "B = 2,"], "}"), "C = 0x3,", "D,", ["high number_clash 3"]],
  [
    "a unique enum",
    "a.py",
    list("from enum import Enum, unique\n@unique\nclass E(Enum):", VALUES, ""),
    "    C = 3",
    "    D = 3",
    ["high number_clash 3"],
  ],
  ["an enum's alias", "a.py", list("from enum import Enum\nclass E(Enum):", VALUES, ""), "    C = 3", "    D = 3", []],
  ["a route", "a.js", EXPRESS, answer("/a/:id"), answer("/a/:key"), ["medium duplicate_definition GET /a/:id"]],
  [
    "a chained route",
    "a.js",
    EXPRESS,
    answer("/a"),
    'app.route("/a").get((req, res) => res.end());',
    ["medium duplicate_definition GET /a"],
  ],
  ["another router", "a.js", EXPRESS, answer("/a"), answer("/a", "other.get"), []],
  ["middleware", "a.js", EXPRESS, 'app.get("/a", (req, res, next) => next());', answer("/a"), []],
  ["named middleware", "a.js", EXPRESS, 'function m(q, s, go) { go(); }\napp.get("/a", m);', answer("/a"), []],
  ["a conditional route", "a.js", EXPRESS, `if (process.env.A) ${answer("/a")}`, answer("/a"), []],
  ["a Flask route", "a.py", FLASK, view("first"), view("second"), ["medium duplicate_definition GET /a"]],
])("both sides add %s", async (_, path, text, a, b, expected) => {
  expect(await breaksOf(example(path, text, a, b))).toEqual(expected);
});

test("a view that two files register under one name is refused", async () => {
  const views = `from server import app\n${view("index")}\n`;
  const base = { "server.py": "from flask import Flask\napp = Flask(__name__)\n" };
  expect(await breaksOf({ base, a: { "one.py": views }, b: { "two.py": views } })).toEqual([
    "high duplicate_definition GET /a",
  ]);
});

test("each side's own entry is quoted", async () => {
  const { findings } = await analyse(example("a.py", list("print(", ["a=1,", "b=2,"], ")"), "x=1,", "x=1,"));
  expect(findings[0].evidence.map(({ line }) => line)).toEqual([2, 4]);
});
