import { describe, expect, test } from "vitest";
import { analyse, breaksOf } from "../support/logical.js";

type Files = Record<string, string>;

/** One side rewrites `home`, and the other adds `user`. */
const edit = (
  extension: string,
  before: string,
  after: string,
  user: string,
  others: Files = {},
  more: Files = {},
) => ({
  base: { [`home.${extension}`]: before, ...others },
  a: { [`home.${extension}`]: after, ...more },
  b: { [`user.${extension}`]: user },
});

/** The sides add lines at the two ends of one block. */
function twice(extension: string, [open, close]: string[], first: string, second: string) {
  const file = (top: string, bottom: string) => ({
    [`home.${extension}`]: `${open}\n${top}\n\n\n\n\n${bottom}\n${close}\n`,
  });
  return { base: file("", ""), a: file(first, ""), b: file("", second) };
}

const ledger = (namespace: string, body = "") => `namespace ${namespace};\npublic class Ledger { ${body} }\n`;
const report = (code: string) =>
  `using Shop.Books;\nnamespace Shop.Api;\nclass Report { object Make(Ledger l) => ${code}; }\n`;
const wallet = (body: string, head = "Wallet") => `class ${head}\n  ${body}\nend\n`;
const cart = (body: string, namespace = "Shop") => `<?php\nnamespace ${namespace};\nclass Cart { ${body} }\n`;
const till = (code: string) => `<?php\nnamespace Web;\nuse Shop\\Cart;\n${code}\n`;
const books = (body: string) => ledger("Shop.Books", body);
const CLASS = ["class A {", "}"];

const CASES: Record<string, [string, Parameters<typeof breaksOf>[0], string?][]> = {
  "C#": [
    [
      "a class leaves its namespace",
      edit("cs", books(""), ledger("Shop.Money"), report("new Ledger()")),
      "medium missing_symbol Ledger",
    ],
    [
      "a class is removed, perhaps for the standard library's",
      edit("cs", books(""), "", report("1")),
      "medium missing_symbol Ledger",
    ],
    [
      "a class is renamed",
      edit("cs", books(""), books("").replace("Ledger", "Journal"), report("1")),
      "high missing_symbol Ledger",
    ],
    [
      "a first constructor",
      edit("cs", books(""), books("public Ledger(int a) {}"), report("new Ledger()")),
      "high signature_mismatch Ledger",
    ],
    [
      "a new parameter",
      edit("cs", books("public int Sum() => 1;"), books("public int Sum(int a) => 1;"), report("l.Sum()")),
      "medium signature_mismatch Sum",
    ],
    ["one method twice", twice("cs", CLASS, "void F(int a) {}", "int F(int b) => 1;"), "high duplicate_definition F"],
    [
      "a folder is removed",
      { base: { "lib/Ledger.cs": books("") }, a: { "lib/Ledger.cs": null }, b: { "user.cs": report("1") } },
      "medium missing_symbol Ledger",
    ],
    [
      "a generic namesake gains a constructor",
      edit(
        "cs",
        `${books("")}class Ledger<T> {}`,
        `${books("")}class Ledger<T> { Ledger(T a) {} }`,
        report("new Ledger()"),
      ),
    ],
    ["overloads", twice("cs", CLASS, "void F(int a) {}", "void F(string a) {}")],
    ["alternatives", twice("cs", CLASS, "#if X\nvoid F() {}\n#endif", "#if !X\nvoid F() {}\n#endif")],
    [
      "params",
      edit(
        "cs",
        books("public int Sum(int a) => 1;"),
        books("public int Sum(params int[] a) => 1;"),
        report("l.Sum(1)"),
      ),
    ],
    [
      "a global using",
      edit("cs", books(""), ledger("Shop.Money"), report("1"), {}, { "all.cs": "global using Shop.Money;\n" }),
    ],
    ["an override goes", edit("cs", books("public override int ReadByte() => 1;"), books(""), report("l.ReadByte()"))],
    ["a library's class of that name", edit("cs", ledger("Other"), "", report("1"))],
  ],
  Ruby: [
    [
      "a method is renamed",
      edit("rb", wallet("def total; end"), wallet("def total_cents; end"), "expect(Wallet.new.total).to eq 5\n"),
      "medium missing_symbol total",
    ],
    [
      "a new keyword",
      edit("rb", wallet("def initialize(a); end"), wallet("def initialize(a, b:); end"), "Wallet.new(1)\n"),
      "medium signature_mismatch Wallet",
    ],
    [
      "a class leaves its module",
      edit("rb", "module A\nclass W; end\nend\n", "module A\nend\nmodule B\nclass W; end\nend\n", "A::W.new\n"),
      "medium missing_symbol W",
    ],
    [
      "one method twice",
      twice("rb", ["class A", "end"], "def f; end", "def f(a); end"),
      "medium duplicate_definition f",
    ],
    ["a class opened again", twice("rb", ["", ""], wallet("def f; end"), wallet("def f; 1; end"))],
    [
      "a method becomes an attribute",
      edit("rb", wallet("def net_sum; end"), wallet("attr_reader :net_sum"), "w.net_sum\n"),
    ],
    ["method_missing", edit("rb", wallet("def net_sum; end"), wallet("def method_missing(*); end"), "w.net_sum\n")],
    ["a new base", edit("rb", wallet("def net_sum; end"), wallet("", "Wallet < Money"), "w.net_sum\n")],
    [
      "the remover still calls it",
      edit("rb", wallet("def net_sum; end"), wallet(""), "w.net_sum\n", { "old.rb": "x.net_sum\n" }),
    ],
    ["a common word on an unknown value", edit("rb", wallet("def total; end"), wallet(""), "order.total\n")],
    [
      "keywords as a hash",
      edit("rb", wallet("def pay_in(a:); end"), wallet("def pay_in(options); end"), "w.pay_in(a: 1)\n"),
    ],
  ],
  PHP: [
    [
      "a class leaves its namespace",
      edit("php", cart(""), cart("", "Sale"), till("new Cart();")),
      "high missing_symbol Cart",
    ],
    [
      "a new parameter",
      edit("php", cart("function addItem() {}"), cart("function addItem($a) {}"), till("$c->addItem();")),
      "medium signature_mismatch addItem",
    ],
    [
      "one method twice",
      twice("php", ["<?php class A {", "}"], "function f() {}", "function f($a) {}"),
      "high duplicate_definition f",
    ],
    [
      "a constructor with a private property",
      edit("php", cart("function __construct() {}"), cart("function __construct(private $a) {}"), till("new Cart();")),
      "high signature_mismatch Cart",
    ],
    ["an import that is not used", edit("php", cart(""), "<?php\n", till(""))],
    [
      "an argument left over",
      edit("php", cart("function addItem($a) {}"), cart("function addItem() {}"), till("$c->addItem(1);")),
    ],
    ["another case", edit("php", cart("function addItem() {}"), cart("function additem() {}"), till("$c->addItem();"))],
  ],
  Kotlin: [
    [
      "one constructor property twice",
      twice("kt", ["data class K(", ")"], "val z: Int,", "val z: Int,"),
      "high duplicate_definition z",
    ],
    [
      "a class leaves its package",
      edit("kt", "package a\nclass Cart\n", "package b\nclass Cart\n", "package c\nimport a.Cart\n"),
      "high missing_symbol Cart",
    ],
    [
      "a new parameter",
      edit("kt", "fun pay(a: Int) {}\n", "fun pay(a: Int, b: Int) {}\n", "fun f() {\n  pay(1)\n}\n"),
      "medium signature_mismatch pay",
    ],
    ["one function twice", twice("kt", CLASS, "fun f(a: Int) {}", "fun f(b: Int) {}"), "high duplicate_definition f"],
    [
      "a default before a lambda",
      edit("kt", "fun pay(f: F) {}\n", "fun pay(a: Int = 1, f: F) {}\n", "fun f() {\n  pay { }\n}\n"),
    ],
    [
      "a class turned into Java",
      edit("kt", "class Cart\n", "", "fun f(c: Cart) {}\n", {}, { "Cart.java": "class Cart {}\n" }),
    ],
  ],
  C: [
    [
      "a function is renamed",
      edit("c", "int sum(int a) { return a; }\n", "int add(int a) { return a; }\n", "int f(void) { return sum(1); }\n"),
      "medium missing_symbol sum",
    ],
    [
      "a new parameter",
      edit("c", "int sum(void) { return 1; }\n", "int sum(int a) { return a; }\n", "int f(void) { return sum(); }\n"),
      "medium signature_mismatch sum",
    ],
    [
      "one function twice",
      twice("c", ["", ""], "int f(void) { return 1; }", "int f(int a) { return a; }"),
      "high duplicate_definition f",
    ],
    ["one prototype twice", twice("c", ["", ""], "int f(void);", "int f(void);")],
    [
      "a function becomes a macro",
      edit("c", "int sum(int a) { return a; }\n", "#define sum(a) (a)\n", "int f(void) { return sum(1); }\n"),
    ],
    [
      "another file's static function",
      edit("c", "static int sum(int a) { return a; }\n", "", "int f(void) { return sum(1); }\n"),
    ],
    ["a test for a macro", edit("c", "#define FAST 1\n", "", "#ifdef FAST\nint x;\n#endif\n")],
  ],
  "C++": [
    [
      "a class leaves its namespace",
      edit("cc", "namespace a { class W {}; }\n", "namespace b { class W {}; }\n", "a::W w;\n"),
      "medium missing_symbol W",
    ],
    [
      "a new parameter",
      edit(
        "h",
        "struct W { int payIn(); };\n",
        "struct W { int payIn(int a); };\n",
        "int f(W w) { return w.payIn(); }\n",
      ),
      "medium signature_mismatch payIn",
    ],
    [
      "one member twice",
      twice("h", ["class A {", "};"], "void f(int a);", "void f(int b);"),
      "high duplicate_definition f",
    ],
    ["a const overload", twice("h", ["class A {", "};"], "int f();", "int f() const;")],
    ["tests made by a macro", twice("cc", ["", ""], "TEST(A, b) { }", "TEST(A, c) { }")],
    ["the standard library's name", edit("cc", "int clamp(int a) { return a; }\n", "", "int x = std::clamp(1);\n")],
  ],
};

describe.each(Object.entries(CASES))("%s", (_language, cases) => {
  test.each(cases.map(([name, example, found]) => ({ name, example, found })))("$name", async ({ example, found }) => {
    expect(await breaksOf(example)).toEqual(found ? [found] : []);
  });
});

describe("a side deletes a class and edits the file to which the other adds a use", () => {
  const page = (imported: string, first: string, last: string) =>
    `using ${imported};\nclass Page {\n${first} one;\n\n\n\n${last}\n}\n`;
  const script = (name: string, last: string) => `<?php\nuse Shop\\${name};\nnew ${name}();\n\n\n\n${last}\n`;

  test("it is found when the import went with it", async () => {
    const found = await breaksOf({
      base: { "cart.php": cart(""), "run.php": script("Cart", "") },
      a: { "cart.php": cart("").replace("Cart", "Bag"), "run.php": script("Bag", "") },
      b: { "run.php": script("Cart", "new Cart(1);") },
    });
    expect(found).toEqual(["medium missing_symbol Cart"]);
  });

  test("it is no alarm when a library's class takes its place", async () => {
    const found = await breaksOf({
      base: { "ledger.cs": books(""), "page.cs": page("Shop.Books", "Ledger", "") },
      a: { "ledger.cs": null, "page.cs": page("Vendor", "Ledger", "") },
      b: { "page.cs": page("Shop.Books", "Ledger", "Ledger two;") },
    });
    expect(found).toEqual([]);
  });
});

test("a parse error is a gap, unless a macro can explain it", async () => {
  const { gaps } = await analyse({
    base: { "a.txt": "a\n" },
    a: { "a.txt": "b\n" },
    b: { "api.c": "API int CALL f(void) { EACH(x) { g(x) } }\n", "bad.rb": "def (\n" },
  });
  expect(JSON.stringify(gaps)).toContain("bad.rb");
  expect(JSON.stringify(gaps)).not.toContain("api.c");
});
