import { describe, expect, test } from "vitest";
import { parseHere } from "../../../src/code/parse.js";
import { breaksOf } from "../../support/logical.js";

/** `«old¦new»` marks what one side changes in the library, and `added` is the other side's new file. */
function across(library: Record<string, string>, added: Record<string, string>) {
  const version = (choice: string) =>
    Object.fromEntries(Object.entries(library).map(([path, text]) => [path, text.replace(/«(.*?)¦(.*?)»/gs, choice)]));
  return breaksOf({ base: version("$1"), a: version("$2"), b: added });
}

/** One file: each side changes one of two places, which are marked as `«old¦new»` and lie lines apart. */
function within(path: string, first: string, second: string) {
  const version = (a: string, b: string) => ({
    [path]: `${first.replace(/«(.*?)¦(.*?)»/gs, a)}\n//\n//\n//\n${second.replace(/«(.*?)¦(.*?)»/gs, b)}\n`,
  });
  return breaksOf({ base: version("$1", "$1"), a: version("$2", "$1"), b: version("$1", "$2") });
}

const MISMATCH = ["high signature_mismatch f"];
const CHANGED = ["low signature_changed f"];
const MISSING = ["high missing_symbol f"];
const TWICE = ["high duplicate_definition f"];
const LACKING = ["high unimplemented_member f"];
const GROWS = "f(a: string«¦, b: string»)";

describe("a TypeScript module and a new user of it", () => {
  test.each<[string, string, string, string[]]>([
    ["an arrow", "export const f = (a: 1«¦, b: 1») => a;", "lib.f(1);", MISMATCH],
    ["a dropped parameter", "export function f(a: 1«, b: 1¦») {}", "lib.f(1, 1);", MISMATCH],
    ["this and void", "export function f(«¦this: Date, »a: 1«¦, b: void») {}", "lib.f(1);", CHANGED],
    ["spread arguments", `export function ${GROWS} {}`, "lib.f(...pair);", CHANGED],
    ["an excused line", `export function ${GROWS} {}`, "// @ts-expect-error\nlib.f(1);", []],
    [
      "a removed overload",
      "export function f(): 1;\n«export function f(a: 1): 1;¦»\nexport function f(a?: 1) {}",
      "lib.f(1);",
      MISMATCH,
    ],
    [
      "a function type",
      "export type F = (a: 1«¦, b: 1») => void;",
      "(g: lib.F) => g(1);",
      ["high signature_mismatch F"],
    ],
    [
      "an inherited constructor",
      "class f { constructor(«¦a: 1») {} }\nexport class B extends f {}",
      "new lib.B();",
      MISMATCH,
    ],
    [
      "a call of super",
      "export class f { «¦constructor(a: 1) {}» }",
      "class B extends lib.f { constructor() { super(); } }",
      MISMATCH,
    ],
    [
      "a parameter property",
      `export interface S { ${GROWS}: void }`,
      "class B { constructor(private s?: lib.S | null) {} m() { this.s!.f(''); } }",
      MISMATCH,
    ],
    [
      "an awaited list",
      `class S { ${GROWS} {} }\nexport async function all(): Promise<S[]> {}`,
      "for (const s of await lib.all()) s?.f('');",
      MISMATCH,
    ],
    ["an enum member", "export enum E { a, «f¦g» }", "lib.E.f;", MISSING],
    ["a namespace's type", "export namespace N { export type «f¦g» = 1 }", "let x: lib.N.f;", MISSING],
    ["a member made private", "export class S { «¦private »f() {} }", "new lib.S().f();", MISSING],
    [
      "a member moved to a base",
      "class B { «¦f() {}» }\nexport class S extends B { «f() {}¦» }",
      "new lib.S().f();",
      [],
    ],
    [
      "a member moved behind a utility type",
      "interface B { «¦f: 1» }\nexport interface S extends Omit<B, 'x'> { «f: 1¦» }",
      "(s: lib.S) => s.f;",
      [],
    ],
    [
      "a narrowed variable",
      "export class B { «f() {}¦» }\nexport class S extends B { «¦f() {}» }",
      "(b: lib.B) => b instanceof lib.S && b.f();",
      [],
    ],
    [
      "a component's props",
      "export interface P { «f¦g»: 1 }",
      "import React from 'react';\nclass C extends React.Component<lib.P> { m() { const { f } = this.props; } }",
      MISSING,
    ],
    ["a member moved into a union", "export type T = { «f: 1¦» } & (A | { «¦f: 1» });", "(t: lib.T) => t.f;", []],
    ["a key set through this", "export const o = { «f: 1,¦» m() { «¦this.f = 1;» } };", "lib.o.f;", []],
    ["an abstract member", "export abstract class B { «¦abstract f(): void;» }", "class S extends lib.B {}", LACKING],
    ["an abstract implementer", "export interface I { «¦f(): 1» }", "abstract class S implements lib.I {}", []],
    [
      "a class merged with an interface",
      "export interface I { «¦f(): 1» }",
      "interface S extends lib.I {}\nclass S implements lib.I {}",
      [],
    ],
    [
      "a member that a merged interface declares",
      "export interface I { «¦f(): 1» }",
      "class S implements lib.I {}\ninterface S { f(): 1 }",
      [],
    ],
    ["an intersection", "export type T = { a: 1 } & { «¦f: 1» };", "const t = { a: 1 } satisfies lib.T;", LACKING],
    ["a returned object", "export interface I { a: 1; «¦f: 1» }", "(): lib.I[] => { return [{ a: 1 }]; };", LACKING],
    ["an optional member", "export interface I { a: 1; «¦f?: 1» }", "const i: lib.I = { a: 1 };", []],
    [
      "a spread, a cast and a partial",
      "export interface I { a: 1; «¦f: 1» }",
      "(o: lib.I): lib.I => ({ ...o });\nconst i = { a: 1 } as lib.I;\nconst p: Partial<lib.I> = { a: 1 };",
      [],
    ],
  ])("%s", async (_, library, user, expected) => {
    const added = { "use.ts": `import * as lib from "./lib";\n${user}\n` };
    expect(await across({ "lib.ts": library }, added)).toEqual(expected);
  });
});

describe("a JavaScript module and a new user of it", () => {
  const grown = (body: string) => `exports.f = function (a«¦, b») { «¦${body}» };`;
  test.each<[string, string, string, string[]]>([
    ["a needed parameter", grown("return find(a, b);"), "lib.f(1);", MISMATCH],
    ["a demanded parameter", grown("if (!b) throw new Error();"), "lib.f(1);", MISMATCH],
    ["a tested parameter", grown("if (b) find(b);"), "lib.f(1);", CHANGED],
    ["a documented option", `/** @param {string} [b] */\n${grown("find(b);")}`, "lib.f(1);", CHANGED],
    ["a surplus argument", "exports.f = (a«, b¦») => a;", "lib.f(1, 2);", CHANGED],
    ["a wrapped function", "exports.f = once((a«¦, b») => a«¦ + b»);", "lib.f(1);", ["medium signature_mismatch f"]],
    ["a whole-module function", "function f(a«¦, b») { a«¦ + b»; }\nmodule.exports = f;", "lib(1);", MISMATCH],
    ["an exported object", "module.exports = { a, «f¦g»() {} };", "const { f } = lib;", MISSING],
    ["a key assigned later", "module.exports = { a, «f: 1¦» };\n«¦module.exports.f = 1;»", "lib.f;", []],
    ["a lone default export", "«module.exports =¦export default» { f() {} };", "lib.f();", []],
    ["a default import", "exports.«f¦g» = 1;", "import all from './lib';\nall.f;", MISSING],
    ["a dynamic import", "export const «f¦g» = 1;", "const { f } = await import('./lib.js');", MISSING],
    [
      "a prototype",
      "function S() {}\nS.prototype.«f¦g» = function () {};\nexports.S = S;",
      "new lib.S().f();",
      MISSING,
    ],
    ["a field made by assignment", "export class S { m() { this.«f¦g» = 1; } }", "new lib.S().f;", MISSING],
    ["a guarded member", "export class S { «f¦g»() {} }", "const s = new lib.S();\nif (s.f) s.f();", []],
  ])("%s", async (_, library, user, expected) => {
    const added = { "use.js": `const lib = require("./lib");\n${user}\n` };
    expect(await across({ "lib.js": library }, added)).toEqual(expected);
  });
});

describe("two changes to one file", () => {
  test.each<[string, string, string, string, string[]]>([
    ["a removed import", "a.ts", "«import { f } from 'x';¦»", "«¦let x: typeof f;»", MISSING],
    ["a JSX component", "a.jsx", "«import F from 'x';¦»", "«¦<F><b /></F>;»", ["high missing_symbol F"]],
    ["a typeof guard", "a.mjs", "«import f from 'x';¦»", "«¦if (typeof f === 'function') f();»", []],
    ["an import that is also global", "a.ts", "«import { URL } from 'url';¦»", "«¦new URL('');»", []],
    ["a local", "a.ts", "function m() { const { «f¦g» } = o;", "«¦log(f);» }", MISSING],
    ["a hoisted var", "a.mjs", "function m() { «var f;¦{ var f; }»", "«¦log(f);» }", []],
    ["a shadowing name", "a.ts", "«const f = 1;¦»", "«¦try {} catch (f) { log(f); }»", []],
    ["an inferred type", "a.ts", "«type f = 1;¦»", "«¦type T = F extends () => infer f ? f : 1;»", []],
    ["a type that a value does not replace", "a.ts", "«type f = 1;¦const f = 1;»", "«¦let x: f;»", MISSING],
    ["a createClass member", "a.js", "createReactClass({ «f¦g»() {},", "«¦m() { this.f(); },» });", MISSING],
    [
      "an emitter's own member",
      "a.ts",
      "import { EventEmitter } from 'events';\nclass S extends EventEmitter { «f() {} emit() {}¦»",
      "«¦m() { this.f(); this.emit(); }» }",
      MISSING,
    ],
    ["a key of state", "a.js", "class S { state = { a, «f: 1¦» };", "«¦m() { log(this.state.f); }» }", []],
    ["one import twice", "a.ts", "«¦import { f } from 'x';»", "«¦import type { f } from 'x';»", TWICE],
    ["one key twice", "a.js", "run({ «¦f: 1,»", "«¦f() {},» });", TWICE],
    ["one re-export twice", "a.ts", "«¦export { f } from 'x';»", "«¦export { g as f } from 'y';»", TWICE],
    ["accessors and statics", "a.ts", "class S { «¦get f() {}»", "«¦set f(v) {} static f() {}» }", []],
    ["a type and a value", "a.ts", "«¦export interface f {}»", "«¦export const f = 1;»", []],
    ["two blocks", "a.ts", "«¦{ const f = 1; }»", "«¦{ const f = 2; }»", []],
  ])("%s", async (_, path, first, second, expected) => {
    expect(await within(path, first, second)).toEqual(expected);
  });
});

describe("finding modules", () => {
  const source = `export function ${GROWS} {}`;
  test.each<[string, string, Record<string, string>]>([
    ["a barrel", "../lib", { "lib/index.ts": "export * from './f.js';", "lib/f.ts": source }],
    [
      "inherited tsconfig paths",
      "@/f",
      {
        "app/tsconfig.json": '{ "extends": "../base", /* shared */ }',
        "base.json": '{ "compilerOptions": { "paths": { "@/*": ["./lib/*"] } } }',
        "lib/f.ts": source,
      },
    ],
    ["package imports", "#f", { "package.json": '{ "imports": { "#*": "./dist/*.js" } }', "src/f.ts": source }],
    [
      "a workspace package",
      "@shop/core",
      {
        "package.json": '{ "workspaces": ["*"] }',
        "core/package.json": '{ "name": "@shop/core", "exports": { ".": { "types": "./lib/esm/main.d.ts" } } }',
        "core/src/main.ts": source,
      },
    ],
  ])("%s", async (_, spec, library) => {
    expect(await across(library, { "app/use.ts": `import { f } from "${spec}";\nf("");\n` })).toEqual(MISMATCH);
  });

  test("a published copy of a package is not the repository's", async () => {
    const library = {
      "package.json": '{ "name": "shop" }',
      "index.ts": source,
      "demo/package.json": '{ "dependencies": { "shop": "1.0.0" } }',
    };
    expect(await across(library, { "demo/use.ts": 'import { f } from "shop";\nf("");\n' })).toEqual([]);
  });

  test("a moved asset is missing, and a file that became TypeScript is not", async () => {
    const breaks = await breaksOf({
      base: { "f.js": "export const f = 1;", "a.css": "a {}" },
      a: { "f.js": null, "f.ts": "export const f = 1;", "a.css": null, "b.css": "a {}" },
      b: { "use.ts": 'import { f } from "./f.js";\nimport "./a.css";\n' },
    });
    expect(breaks).toEqual(["high missing_symbol ./a.css"]);
  });
});

test.each([
  [".ts", 'export type * from "./a";'],
  [".ts", "interface F {\n  <T>(a: T): Box<T>\n  // two\n  <T, U>(a: T, b: U): U\n}"],
  [".js", '<a href="/find?&q=1&b" />;'],
  [".ts", "interface P { done: (boolean) => void }\ntype W<T> = { [K in keyof T] ? : never };"],
  [".tsx", "@(wrap as Wrap<P, any>)\nabstract class A { protected abstract async m(); }"],
  [".ts", "interface Box<in out T> {}"],
  [".js", "function f(a: ?string, b: {| c: number |}): void { return <b />; }"],
])("reads what the %s grammar cannot: %s", async (extension, text) => {
  expect((await parseHere(text, extension))?.damaged).toBe(false);
});
