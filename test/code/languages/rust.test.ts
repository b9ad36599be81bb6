import { expect, test } from "vitest";
import { breaksOf } from "../../support/logical.js";

const manifest = (name: string, more = "") => `[package]\nname = "${name}"\nedition = "2021"\n${more}`;
const crate = { "Cargo.toml": manifest("app"), "src/lib.rs": "pub mod shop;\nmod user;\n", "src/user.rs": "" };
const run = (body: string) => `fn run(cart: &Cart) { ${body} }`;
const cart = (members: string, more = "") => `pub struct Cart;\nimpl Cart { ${members} }\n${more}`;
const total = "pub fn total(&self) {}";
const taxed = "pub fn total(&self, tax: u8) {}";
const opens = "pub async fn open() -> Result<Box<Cart>, ()> {}";
const MISMATCH = ["high signature_mismatch total"];
const MISSING = ["high missing_symbol total"];

// One side changes `shop` from the first text to the second, while the other writes the third.
test.each<[string, string, string, string, string[]]>([
  ["a method", cart(total), cart(taxed), run("cart.total();"), MISMATCH],
  ["a method called through its type", cart(total), cart(taxed), run("Cart::total(cart);"), MISMATCH],
  ["a method of a unit value", cart(taxed), cart(total), run("Cart.total(1);"), MISMATCH],
  ["await, ? and Box", cart(total, opens), cart("", opens), run("open().await?.total();"), MISSING],
  ["a shadowed variable", cart(total), cart(""), run("let cart = other(); cart.total();"), []],
  ["a variable before it is shadowed", cart(total), cart(""), run("let cart = cart.total();"), MISSING],
  ["a call in a macro", cart(total), cart(taxed), run("assert_eq!(cart.total(), ());"), MISMATCH],
  ["a closure in a macro", cart(total), cart(taxed), run("assert!(all(|cart| cart.total()));"), []],
  ["an unknown macro", cart(total), cart(taxed), run("quote!(cart.total());"), []],
  ["a field named like a method", cart(total), "pub struct Cart { total: u8 }", run("cart.total();"), MISSING],
  [
    "a method that moves to a trait",
    cart(total),
    cart("", "pub trait Sum { fn total(&self) {} }\nimpl Sum for Cart {}"),
    run("cart.total();"),
    [],
  ],
  [
    "a method that moves behind Deref",
    cart(total),
    cart("", `pub struct In;\nimpl In { ${total} }\nimpl std::ops::Deref for Cart { type Target = In; }`),
    run("cart.total();"),
    [],
  ],
  [
    "a macro that may add it",
    cart(total),
    cart("", "sums!(Cart);"),
    run("cart.total();"),
    ["medium missing_symbol total"],
  ],
  [
    "an impl that becomes a derive",
    "pub struct Cart;\nimpl Default for Cart { fn default() -> Self { Cart } }",
    "#[derive(Default)]\npub struct Cart;",
    run("Cart::default();"),
    [],
  ],
  [
    "a struct literal",
    "pub struct Cart { a: u8 }",
    "pub struct Cart { a: u8, b: u8 }",
    run("Cart { a: 1 };"),
    ["high signature_mismatch Cart"],
  ],
  [
    "a literal with a base",
    "pub struct Cart { a: u8 }",
    "pub struct Cart { a: u8, b: u8 }",
    run("Cart { a: 1, ..*cart };"),
    ["low signature_changed Cart"],
  ],
  [
    "a variant's pattern",
    "pub enum Cart { Full(u8) }",
    "pub enum Cart { Full(u8, u8) }",
    run("if let Cart::Full(_) = cart {}"),
    ["high signature_mismatch Full"],
  ],
  [
    "an item that the trait lost",
    "pub trait Sum { fn total(&self); }",
    "pub trait Sum {}",
    "impl Sum for u8 {\nfn total(&self) {}\n}",
    MISSING,
  ],
  [
    "a trait with a supertrait",
    "pub trait Id { fn id(&self); }\npub trait Sum: Id {}",
    "pub trait Id { fn id(&self); }\npub trait Sum: Id { fn total(&self); fn provided(&self) {} }",
    "impl Sum for u8 {}",
    ["high unimplemented_member total"],
  ],
  [
    "a re-export from an inline module",
    "pub fn total() {}",
    "mod total { pub fn total(tax: u8) {} }\npub use total::total;",
    "mod tests { use super::*; fn run() { total(); } }",
    MISMATCH,
  ],
  [
    "cfg alternatives",
    "pub fn total() {}",
    "#[cfg(unix)]\npub fn total(tax: u8) {}\n#[cfg(windows)]\npub fn total() {}",
    "fn run() { total(); }",
    ["low signature_changed total"],
  ],
  [
    "an attribute macro",
    "pub fn total() {}",
    "#[inject]\npub fn total(tax: u8) {}",
    "fn run() { total(); }",
    ["medium signature_mismatch total"],
  ],
])("%s", async (_title, before, after, user, expected) => {
  const base = { ...crate, "src/shop.rs": `${before}\n` };
  const b = { "src/user.rs": `use crate::shop::*;\n${user}\n` };
  expect(await breaksOf({ base, a: { "src/shop.rs": `${after}\n` }, b })).toEqual(expected);
});

test.each([
  ["an import", "use std::fmt;", ["high duplicate_definition fmt"]],
  ["a method in two impls", `impl Cart { ${total} }`, ["high duplicate_definition total"]],
  ["a function under cfg", "#[cfg(unix)]\nfn total() {}", []],
])("both sides add %s", async (_title, item, expected) => {
  const text = "\nstruct Cart;\n\nstruct Other;\n\n";
  const [base, a, b] = [text, `${item}\n${text}`, `${text}${item}\n`].map((each) => ({ "src/shop.rs": each }));
  expect(await breaksOf({ base: { ...crate, ...base }, a, b })).toEqual(expected);
});

test("follows a renamed workspace dependency, a library path and #[path]", async () => {
  const base = {
    "Cargo.toml": '[workspace]\n[workspace.dependencies]\nmy-shop = { path = "shop", package = "shop" }\n',
    "shop/Cargo.toml": manifest("shop", '[lib]\npath = "root.rs"\n'),
    "shop/root.rs": '#[path = "impl/sums.rs"]\npub mod prices;\n',
    "shop/impl/sums.rs": "pub fn total() {}\n",
    "app/Cargo.toml": manifest("app", "[dev-dependencies]\nmy-shop.workspace = true\n"),
  };
  const b = { "app/tests/it.rs": "use my_shop::prices::{self as p};\nfn run() { p::total(); }\n" };
  expect(await breaksOf({ base, a: { "shop/impl/sums.rs": "pub fn total(tax: u8) {}\n" }, b })).toEqual(MISMATCH);
});

test("finds a use of a dependency that the other side dropped", async () => {
  const base = { ...crate, "src/shop.rs": "", "Cargo.toml": manifest("app", '[dependencies]\nhex = "1"\n') };
  const b = { "src/user.rs": "fn run() { hex::encode(1); }\n" };
  expect(await breaksOf({ base, a: { "Cargo.toml": manifest("app") }, b })).toEqual(["high missing_symbol hex"]);
});
