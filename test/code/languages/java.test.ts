import { describe, expect, test } from "vitest";
import { breaksOf } from "../../support/logical.js";

const at = (root: string, name: string, body: string) => ({
  [`${root}/java/${name.replaceAll(".", "/")}.java`]: `package ${name.replace(/\.\w+$/, "")};\n${body}\n`,
});
const lib = (body: string) => at("core/src/main", "shop.Cart", body);
const cart = (members: string, header = "class Cart") => lib(`public ${header} {\n${members}\n}`);
const user = (body: string) => at("web/src/test", "web.Page", body);
const page = (members: string, header = "") => user(`import shop.Cart;\nclass Page ${header} {\n${members}\n}`);
const run = (statements: string) => page(`void run(Cart cart, Object any) {\n${statements}\n}`);
const lombok = (annotation: string, members: string) =>
  lib(`import lombok.*;\n${annotation} class Cart {\n${members}\n}`);

const ADD = cart("public static void add(int n) {}");
const PUT = cart("public static void put(int n) {}");
const GONE = { "core/src/main/java/shop/Cart.java": null };
const NO_ADD = ["high missing_symbol add"];
const NO_FIT = ["high signature_mismatch Cart"];

/** A title, the base, the two sides, and the findings above low. */
const CASES: [string, object, object, object, string[]][] = [
  ["a static import", ADD, PUT, user("import static shop.Cart.add;\nclass Page {}"), NO_ADD],
  ["a static wildcard", ADD, PUT, user("import static shop.Cart.*;\nclass Page { { add(1); } }"), NO_ADD],
  ["a package wildcard", ADD, PUT, user("import shop.*;\nclass Page { { Cart.add(1); } }"), NO_ADD],
  ["a qualified name", ADD, PUT, user("class Page { { shop.Cart.add(1); } }"), NO_ADD],
  ["a test in the same package", ADD, PUT, at("core/src/test", "shop.T", "class T { { Cart.add(1); } }"), NO_ADD],
  ["var", ADD, PUT, run("var other = new Cart();\nother.add(1);"), NO_ADD],
  ["a pattern", ADD, PUT, run("if (any instanceof Cart found) found.add(1);"), NO_ADD],
  ["a method reference", ADD, PUT, run("each(cart::add);"), NO_ADD],
  ["an array", ADD, PUT, page("void run(Cart[] all) { for (var one : all) one.add(1); }"), NO_ADD],
  ["a field read before a local hides it", ADD, PUT, page("Cart c;\nvoid f() { c.add(1); int c = 0; }"), NO_ADD],
  ["a lambda's parameter hides a field", ADD, PUT, page("Cart c;\nvoid f() { each(c -> c.add(1)); }"), []],
  ["a type variable hides a class", ADD, PUT, page("<Cart extends Bag> void f(Cart c) { c.add(1); }"), []],
  ["a field is no method", ADD, cart("public int add;"), run("cart.add(1);"), NO_ADD],
  ["a method made private", ADD, cart("private void add(int n) {}"), run("cart.add(1);"), NO_ADD],
  ["a deleted class", ADD, GONE, page(""), ["high missing_symbol Cart"]],
  [
    "a class moved to another module",
    ADD,
    { ...GONE, ...at("api/src/main", "shop.Cart", "class Cart {}") },
    page(""),
    [],
  ],
  ["a class turned into Kotlin", ADD, { ...GONE, "core/src/main/kotlin/shop/Cart.kt": "class Cart" }, page(""), []],
  [
    "the nearest module",
    { ...ADD, ...at("web/src/main", "shop.Cart", "class Cart { void add(int n) {} }") },
    PUT,
    run("cart.add(1);"),
    [],
  ],
  ["varargs", ADD, cart("void add(int n, int... more) {}"), run("cart.add(1);"), []],
  [
    "an inherited overload",
    ADD,
    lib("class Cart extends Bag { void add() {} }\nclass Bag { void add(int n) {} }"),
    run("cart.add(1);"),
    [],
  ],
  ["a library's base", ADD, cart("", "class Cart extends lib.Bag"), run("cart.add(1);"), ["medium missing_symbol add"]],
  ["a member of Object", cart("public String toString() {}"), cart(""), run("cart.toString();"), []],
  ["the default constructor", cart(""), cart("Cart(int n) {}"), run("new Cart();"), NO_FIT],
  ["the implicit super()", cart(""), cart("Cart(int n) {}"), page("Page() {}", "extends Cart"), NO_FIT],
  ["super(…)", cart("Cart(int n) {}"), cart(""), page("Page() { super(1); }", "extends Cart"), NO_FIT],
  ["a record", cart("", "record Cart(int a)"), cart("", "record Cart(int a, int b)"), run("new Cart(1);"), NO_FIT],
  ["@Override", cart("void add() {}"), cart(""), page("@Override void add() {}", "extends Cart"), NO_ADD],
  [
    "a case label",
    cart("A, B", "enum Cart"),
    cart("A", "enum Cart"),
    run("switch (cart) { case B: }"),
    ["high missing_symbol B"],
  ],
  [
    "an anonymous class",
    cart("", "interface Cart"),
    cart("void add();", "interface Cart"),
    run("new Cart() {};"),
    ["high unimplemented_member add"],
  ],
  [
    "a default method",
    cart("", "interface Cart"),
    cart("default void add() {}", "interface Cart"),
    run("new Cart() {};"),
    [],
  ],
  [
    "a getter left to Lombok",
    cart("boolean isFull() {}"),
    lombok("@Getter", "boolean full;"),
    run("cart.isFull();"),
    [],
  ],
  [
    "a Lombok getter",
    lombok("@Data", "int size;"),
    lombok("@Data", "int count;"),
    run("cart.getSize();"),
    ["high missing_symbol getSize"],
  ],
  [
    "a Lombok constructor",
    lombok("@Data", "final int a;"),
    lombok("@Data", "final int a, b;"),
    run("new Cart(1);"),
    NO_FIT,
  ],
  [
    "overloads of one count",
    cart("int a;\nint b;"),
    cart("void f(int n) {}\nint a;\nint b;"),
    cart("int a;\nint b;\nvoid f(long n) {}"),
    [],
  ],
];

describe("Java", () => {
  test.each(CASES)("%s", async (_, base, a, b, expected) => {
    expect((await breaksOf({ base, a, b })).filter((finding) => !finding.startsWith("low"))).toEqual(expected);
  });
});
