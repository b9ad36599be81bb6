// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the examples are source code
import { describe, expect, it } from "vitest";
import { onlyFormatting, readSource } from "../../../src/code/text/source.js";

/** What it is, a text, the same text formatted otherwise, and a real edit that looks much like it. */
type Twins = [string, string, string, string];

const SCRIPT: Twins[] = [
  ["quotes", "f('a b')", 'f("a b")', 'f("a  b")'],
  ["escaped quotes", String.raw`f('it\'s')`, `f("it's")`, String.raw`f("it\\'s")`],
  ["quotes against a template", "f('${a}')", 'f("${a}")', "f(`${a}`)"],
  ["quotes in JSX", "x = <p id='a'>say 'hi'</p>", `x = <p id="a">say 'hi'</p>`, `x = <p id='a'>say "hi"</p>`],
  ["a module's quotes", "import a from 'a'", 'import a from "a";', 'import a from "./a";'],
  ["semicolons", "a();\nb(); // why\n", "a()\nb() // why\n", "a(),\nb() // why\n"],
  ["statements on one line", "if (x) { a(); b() }", "if (x) {\n  a();\n  b();\n}", "if (x) { a() } b()"],
  ["a semicolon before a bracket", "a = b;\n[c].map(d);", "a = b\n;[c].map(d)", "a = b\n[c].map(d)"],
  ["a semicolon before a template", "a = b;\n`c`.at(0);", "a = b\n;`c`.at(0)", "a = b\n`c`.at(0)"],
  ["a bare return", "if (a) return;\nb();", "if (a) return\nb()", "if (a) return b()"],
  ["an empty body", "while (a());\nb();", "while (a());\nb()", "while (a())\nb()"],
  ["a do loop", "do { a(); } while (b);\nc();", "do { a() } while (b)\nc()", "do { a() } while (b())\nc"],
  ["a loop's head", "for (; a;) b();", "for (;a;) b()", "for (;; a) b()"],
  ["an arrow's parameter", "m(x => x)", "m((x) => x)", "m(([x]) => x)"],
  ["a wrapped return", "return a && b;", "return (\n  a &&\n  b\n);", "return\n  a && b;"],
  ["a wrapped value", "x = a + b\ny()", "x = (\n  a + b\n)\ny()", "x = (a + b)\n(y)()"],
  ["grouping", "x = (a + b) * c", "x = ((a + b) * c);", "x = a + b * c"],
  ["a wrapped element", "f(a && <b>x, y</b>)", "f(a && (\n  <b>x, y</b>\n))", "f(a(<b>x, y</b>))"],
  ["a returned object", "f(() => ({ a }))", "f(() => ({\n  a,\n}))", "f(() => { a })"],
  ["a sequence", "f((a, b))", "f(\n  (a, b),\n)", "f(a, b)"],
  ["a conditional", "f(x => (x ? a : b))", "f((x) => x ? (a) : b)", "f((x => x) ? a : b)"],
  ["a trailing comma", "x = [a // last\n]", "x = [\n  a, // last\n]", "x = [a,, // last\n]"],
  ["type parameters", "type A<B, C> = D", "type A<\n  B,\n  C,\n> = D;", "type A<C, B> = D"],
  ["spaces in a regex", "m(/a b/g)", "m( /a b/g )", "m(/a  b/g)"],
  ["a quote in a regex", "m(/'/, 'a')", `m(/'/, "a")`, `m(/"/, 'a')`],
  ["slashes in a regex", String.raw`m(/[/]\/*/, a)`, String.raw`m(/[/]\/*/,a,)`, String.raw`m(/[/]\/ */, a)`],
  ["division", "x = a / b / c", "x = a/b/c", "x = a / (b / c)"],
  ["code in a template", "t(`a ${f('b')} c`)", 't(`a ${ f("b") } c`)', "t(`a ${f('b')}  c`)"],
  ["nested templates", "t(`${a ? `b c` : d}`, e)", "t(`${a?`b c`:d}`,e)", "t(`${a ? `b  c` : d}`, e)"],
  ["an escaped backtick", "t(`\\` a`, b)", "t(`\\` a`,b)", "t(`\\`a`, b)"],
];

const PYTHON: Twins[] = [
  ["quotes", "f('a', b'c')", 'f("a", b"c")', 'f("a", "c")'],
  ["triple quotes", "'''a\n  b'''", '"""a\n  b"""', '"""a\n b"""'],
  ["a raw string", String.raw`f(r'\d\'')`, String.raw`f(r"\d\'")`, String.raw`f(r"\d'")`],
  ["wrapped imports", "from a import b, c\nd()", "from a import (\n    b,\n    c,\n)\nd()", "from a import (c,)\nd()"],
  ["one wrapped import", "from a import b", "from a import (\n    b,\n)", "from a import (b as c,)"],
  ["a wrapped condition", "if a and b:\n  c", "if (\n  a\n  and b\n):\n  c", "if (a, b):\n  c"],
  ["a wrapped value", "x = a + b", "x = (\n    a + b\n)", "x = (\n    a + b,\n)"],
  ["a returned pair", "return (a, b)", "return (\n    a,\n    b,\n)", "return ((a, b),)"],
  ["an assertion", "assert a, b", "assert (\n    a\n), b", "assert (a, b)"],
  ["membership", "for a in b or c: d in (e or f)", "for a in (b or c): d in (e or f)", "for a in b or c: d in e or f"],
  ["a test of membership", "if a in (b or c): d", "if (a in (b or c)): d", "if a in b or c: d"],
  ["a generator", "x = [(a for a in b)]", "x = [\n  (a for a in b),\n]", "x = [a for a in b]"],
  ["a tuple argument", "f(k=(a, b))", "f(\n  k=(a, b),\n)", "f(k=a, b)"],
  ["a subscript", "x = t[a] + [b]", "x = t[\n  a\n] + [b,]", "x = t[a,] + [b]"],
  ["a semicolon", "a;\nb", "a\nb", "a,\nb"],
];

const same = (path: string, a: string, b: string) =>
  onlyFormatting(readSource(path, a).tokens, readSource(path, b).tokens);

describe.each([
  ["a.tsx", SCRIPT],
  ["a.py", PYTHON],
])("formatting in %s", (path, twins) => {
  it.each(twins)("%s", (_, text, formatted, edited) => {
    expect([same(path, text, formatted), same(path, text, edited)]).toEqual([true, false]);
  });

  it.each(["(", "= /[", "`${", "for a in (b):", "'", "; // a\n,"])("reads a long run of %j", (piece) => {
    const text = piece.repeat(50_000);
    expect(same(path, text, `${text}x`)).toBe(false);
  });
});

it("leaves quotes and semicolons their meaning in other languages", () => {
  expect(same("A.java", "f('a');", 'f("a");')).toBe(false);
  expect(same("a.rs", "{ a }", "{ a; }")).toBe(false);
});

it("keeps a line as it was when the next one needs a semicolon", () => {
  const firstLine = (text: string) => readSource("a.ts", text).lines[0]?.key;
  expect(firstLine("a();\n[b].map(c);")).toBe(firstLine("a();\nd();"));
});
