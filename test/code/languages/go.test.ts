import { expect, test } from "vitest";
import { constraintOf, overlapOf, writtenConstraint } from "../../../src/code/languages/go/constraints.js";
import { outline } from "../../../src/code/languages/go/outline.js";
import { breaksOf } from "../../support/logical.js";

const file = (code: string, name = "app") => `package ${name}\n\n${code}\n`;
const mod = { "go.mod": "module example.com/app\n" };

/** One side rewrites `lib.go`, and the other adds a file to its package. */
function against(before: string, after: string, user: string) {
  return breaksOf({
    base: { ...mod, "lib.go": file(before) },
    a: { "lib.go": file(after) },
    b: { "use.go": file(user) },
  });
}

const box = (parameters: string) => `type Box struct{}
func (b *Box) Put(${parameters}) {}
type Crate struct{ *Box }
type Bag struct{}
func (b Bag) Put() {}
func open() (Bag, *Box, error) { return Bag{}, nil, nil }
func all[T any](x T) map[string][]*Box { return nil }`;

test.each([
  ["an embedded pointer", "func f(c Crate) { c.Put() }", true],
  ["a second result", "func f() { _, b, _ := open(); b.Put() }", true],
  ["a first result of another type", "func f() { b, _, _ := open(); b.Put() }", false],
  ["a map of slices", 'func f() { for _, b := range all(1)["k"] { b.Put() } }', true],
  ["a channel", "func f(c chan *Box) { b := <-c; b.Put() }", true],
  ["a type switch", "func f(x any) {\nswitch b := x.(type) {\ncase *Box:\nb.Put()\n}\n}", true],
  ["a name before it is shadowed", "func f(b *Box) { { b.Put(); b := Bag{}; _ = b } }", true],
  ["a name after it is shadowed", "func f(b *Box) { { _ = b; b := Bag{}; b.Put() } }", false],
  ["a method expression", "func f() { (*Box).Put(new(Box)) }", true],
])("follows %s", async (_name, user, breaks) => {
  expect(await against(box(""), box("n int"), user)).toEqual(breaks ? ["high signature_mismatch Put"] : []);
});

const pair = "func two() (int, int) { return 1, 2 }\n";
const [narrow, wide] = ["type P struct{ x int }", "type P struct{ x, y int }"];

test.each([
  ["a new result", "func g() int", "func g() (int, error)", "var x = g()", ["high signature_mismatch g"]],
  ["a new result that is dropped", "func g() int", "func g() (int, error)", "func f() { g() }", []],
  ["forwarded results", `${pair}func g(a, b int)`, `${pair}func g(a, b int)\nvar z int`, "func f() { g(two()) }", []],
  [
    "a spread",
    "func g(a ...int)",
    "func g(n int, a ...int)",
    "func f(a []int) { g(a...) }",
    ["high signature_mismatch g"],
  ],
  ["a positional literal", narrow, wide, "var p = []P{{1}}", ["high signature_mismatch P"]],
  ["a keyed literal", narrow, wide, "var p = P{x: 1}", []],
  ["a removed key", wide, narrow, "var p = &P{y: 1}", ["high missing_symbol y"]],
  ["a conversion", narrow, wide, "func f(p P) { _ = P(p) }", ["low signature_changed P"]],
])("judges %s", async (_name, before, after, user, expected) => {
  expect(await against(before, after, user)).toEqual(expected);
});

const store = (more: string) =>
  `type Store interface {\nGet()\n${more}}\ntype App struct{ s Store }\nfunc run(s Store) {}`;
const disk = "type Disk struct{}\nfunc (Disk) Get() {}\n";

test.each([
  ["func f() { run(Disk{}) }", true],
  ["func f() Store { return &Disk{} }", true],
  ["var app = App{s: Disk{}}", true],
  ["func (Disk) Put() {}\nvar _ Store = Disk{}", false],
  ["type Wrap struct{ Store }\nvar _ Store = Wrap{}", false],
])("checks a grown interface against %j", async (user, breaks) => {
  expect(await against(store(""), store("Put()\n"), disk + user)).toEqual(
    breaks ? ["high unimplemented_member Put"] : [],
  );
});

const helper = file("func helper() {}");
const method = file("func (t T) helper() {}");
const repeatable = file("func init() {}\nvar _ = 1");

test.each([
  ["a.go", helper, "b_test.go", helper, true],
  ["a.go", method, "b.go", method, true],
  ["a.go", method, "b.go", helper, false],
  ["a.go", helper, "b_test.go", file("func helper() {}", "app_test"), false],
  ["a_linux.go", helper, "a_windows.go", helper, false],
  ["a.go", `//go:build race\n\n${helper}`, "b.go", `//go:build !race\n\n${helper}`, false],
  ["a.go", repeatable, "b.go", repeatable, false],
])("duplicates %#: %s", async (first, one, second, two, clash) => {
  const found = await breaksOf({ base: { "t.go": file("type T int") }, a: { [first]: one }, b: { [second]: two } });
  expect(found).toEqual(clash ? ["high duplicate_definition helper"] : []);
});

test.each([
  ["replace example.com/lib/v2 => ./lib", ["high missing_symbol Old"]],
  ["", []],
])("follows a required module only where it is replaced: %j", async (replace, expected) => {
  const base = {
    "go.mod": `module example.com/app\nrequire example.com/lib/v2 v2.0.0\n${replace}\n`,
    "lib/go.mod": "module example.com/lib/v2\n",
    "lib/lib.go": file("func Old() {}", "lib"),
  };
  const b = { "use.go": file('import "example.com/lib/v2"\n\nvar f = lib.Old') };
  expect(await breaksOf({ base, a: { "lib/lib.go": file("func New() {}", "lib") }, b })).toEqual(expected);
});

test.each([
  ["nil", ["high unused_import os"]],
  ["os.Stdin", []],
])("finds an import that the sides leave unused together, beside %s", async (kept, expected) => {
  const version = (x: string, y: string) => ({
    "a.go": file(`import "os"\n\nvar x any = ${x}\n\nvar kept any = ${kept}\n\nvar y any = ${y}`),
  });
  const [base, a, b] = [version("os.Args", "os.Stderr"), version("1", "os.Stderr"), version("os.Args", "2")];
  expect(await breaksOf({ base, a, b })).toEqual(expected);
});

test("outlines top-level names, whatever strings and comments hold", () => {
  const words = outline(
    file(
      'var (\n\ta, b = `\n)}`, "{"\n\tc int // {\n)\nfunc (l *List[K, V]) Push(x int) {\n\tlocal := 1\n}\ntype T struct{}',
    ),
  );
  expect([...words]).toEqual(expect.arrayContaining(["a", "b", "c", "List.Push", "T"]));
  expect(words).not.toContain("local");
});

test("tells which files can be built together", () => {
  const older = writtenConstraint("// +build linux,cgo darwin\n");
  expect(overlapOf(constraintOf("p/a_windows_amd64_test.go"), "unix")).toBe("apart");
  expect(overlapOf(constraintOf("p/a.go", older), "darwin")).toBe("nested");
  expect(overlapOf("race", "cgo")).toBe("overlapping");
  expect(constraintOf("p/linux.go")).toBe("");
});
