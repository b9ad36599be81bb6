import { expect, test } from "vitest";
import { breaksOf } from "../support/logical.js";

type Case = [name: string, before: string, after: string, use: string, expected: string[]];

/** One side changes `home` from the first text to the second, while the other writes `user`. */
function check(home: string, user: string, head: string, more: Record<string, string>, cases: Case[]) {
  test.each(cases)(`${home}: %s`, async (_, before, after, use, expected) => {
    const example = { base: { ...more, [home]: before }, a: { [home]: after }, b: { [user]: `${head}${use}\n` } };
    expect(await breaksOf(example)).toEqual(expected);
  });
}

const GONE = ["high missing_symbol load"];
const store = (members: string) => `pub trait Named {}\npub trait Store { ${members} }\n`;
const [LOADS, EMPTY] = [store("fn load(&self);"), store("")];
const [NOTE, WIDER] = ["pub struct Note { a: u8 }", "pub struct Note { a: u8, b: u8 }"];
const LACKS = ["high signature_mismatch Note"];
const OWN = "pub struct Cart;\nimpl Cart { pub fn load(&self) {} }";
const blanket = (rest: string) => `pub struct Cart;\npub trait Ext { fn ${rest}(&self) {} }\nimpl<T> Ext for T {}`;
const CRATE = {
  "Cargo.toml": '[package]\nname = "app"\nedition = "2021"\n',
  "src/lib.rs": "mod shop;\nmod user;\n",
  "src/user.rs": "",
};

check("src/shop.rs", "src/user.rs", "use crate::shop::*;\n", CRATE, [
  ["a literal in vec!", NOTE, WIDER, "fn f() { vec![Note { a: 1 }]; }", LACKS],
  ["a literal after a closure", NOTE, WIDER, "fn f() { assert_eq!(g(|x| x), Note { a: h::<u8>(|y| y) }); }", LACKS],
  ["a literal with a base", NOTE, WIDER, "fn f(n: Note) { vec![Note { a: 1, ..n }]; }", ["low signature_changed Note"]],
  ["a pattern in matches!", NOTE, WIDER, "fn f(n: Note) { assert!(matches!(n, Note { a: 1, .. })); }", []],
  ["two bounds", LOADS, EMPTY, "fn f<T: Named + Store>(t: T) { T::load(&t); }", GONE],
  ["impl Trait", LOADS, EMPTY, "fn f(t: impl Named + Store) { t.load(); }", GONE],
  ["a method's where", LOADS, EMPTY, "struct W<T>(T);\nimpl<T> W<T> { fn f(t: T) where T: Store { t.load(); } }", GONE],
  ["a qualified path", LOADS, EMPTY, "fn f<T: Store>(t: T) { <T as Store>::load(&t); }", GONE],
  ["a move into a blanket impl", OWN, blanket("load"), "fn f(c: Cart) { c.load(); }", []],
  ["a blanket impl without it", OWN, blanket("save"), "fn f(c: Cart) { c.load(); }", GONE],
]);

const pair = (g: string, f: string) => `package p\nfunc g() ${g} { panic(0) }\nfunc f(${f}) {}\n`;
const goStore = (members: string) => `package p\ntype Store interface { ${members} }\n`;
check("a.go", "b.go", "package p\n", { "go.mod": "module m\n" }, [
  [
    "results that grow with parameters",
    pair("int", "a int"),
    pair("(int, int)", "a, b int"),
    "func h() { f(g()) }",
    ["low signature_changed f"],
  ],
  [
    "parameters that grow alone",
    pair("(int, int)", "a, b int"),
    pair("(int, int)", "a, b, c int"),
    "func h() { f(g()) }",
    ["high signature_mismatch f"],
  ],
  ["a constraint", goStore("load()"), goStore(""), "func h[T Store](t T) { t.load() }", GONE],
]);

check("Store.java", "User.java", "", {}, [
  [
    "a bound",
    "interface Store { void load(); }",
    "interface Store {}",
    "class User { <T extends Store> void f(T t) { t.load(); } }",
    GONE,
  ],
]);

const family = (base: string, sub: string) =>
  `export class Base { ${base} }\nexport class Store extends Base { ${sub} }\nexport function same<T extends Base>(t: T): T { return t; }`;
check("store.ts", "user.ts", 'import type { Store } from "./store";\n', {}, [
  [
    "a method that moves down to the type argument",
    family("load() {}", ""),
    family("", "load() {}"),
    'import { same } from "./store";\nexport const f = (s: Store) => same(s).load();',
    [],
  ],
  [
    "a constraint",
    "export interface Store { load(): void }",
    "export interface Store { save(): void }",
    "export function f<T extends Store>(t: T) { t.load(); }",
    GONE,
  ],
]);

const cart = (method: string, body = "pass") => `class Cart:\n    def ${method}: ${body}\n`;
const retried = (parameters: string) =>
  `from tenacity import retry\n@retry(reraise=True)\ndef pull(${parameters}): pass\n`;
const ADDS = cart("add_item(self)");
const CALL = "def f(c): (c or c).add_item()";
check("shop.py", "user.py", "", {}, [
  ["a known decorator", retried(""), retried("url"), "from shop import pull\npull()", ["high signature_mismatch pull"]],
  ["an untraced rename", ADDS, cart("put_item(self)"), CALL, ["medium missing_symbol add_item"]],
  ["an untraced new parameter", ADDS, cart("add_item(self, n)"), CALL, ["medium signature_mismatch add_item"]],
  ["a plain name", cart("add(self)"), cart("put(self)"), "def f(c): c.add()", []],
  ["a name that another class has", ADDS, ADDS.replace("Cart", "Basket"), CALL, []],
  ["a wrapper's name", cart("add_item(self)", "self.inner.add_item()"), cart("other(self)"), CALL, []],
  ["a name that the remover still calls", ADDS, "def g(x): x.add_item()\n", CALL, []],
]);
