import { describe, expect, test } from "vitest";
import { breaksOf } from "../../support/logical.js";

type Files = Record<string, string | null>;
/** `lib.py` before and after one side's change; the other side's new `use.py`, and a harmless one; the finding. */
type Change = [title: string, before: string, after: string, broken: string, harmless: string, finding: string];

const using = (code: string) => `import lib\nfrom lib import *\n${code}\n`;
const method = (parameters: string, decorator = "") =>
  `class Db:\n${decorator && `    ${decorator}\n`}    def get(${parameters}): pass\n`;
const record = (header: string, fields: string) => `${header}\n${fields.replace(/^|; /g, "\n    ")}\n`;
const DATACLASS = "from dataclasses import *\nfrom dataclasses import dataclass, field\n@dataclass\nclass Row:";
const ATTRS = "import attr\n@attr.s\nclass Row:";
const TUPLE = "from typing import NamedTuple\nclass Row(NamedTuple):";
const ZOPE = "from zope.interface import Interface\nclass Db(Interface):\n";
const HUB = "class Hub:\n    def db(self) -> 'Db': pass\n    async def later(self) -> Db | None: pass\n";
const ABSTRACT = "import abc\nclass Job(abc.ABC):\n    @abc.abstractmethod\n    def run(self): pass\n";
const [OLD, NEW] = [method("self, a"), method("self, a, b")];
const GET = "high signature_mismatch get";
const ROW = "high signature_mismatch Row";

// biome-ignore format: a table
const CHANGES: Change[] = [
  ["keyword-only", "def get(a, b=1): pass", "def get(a, *, b=1): pass", "get(1, 2)", "get(1, b=2)", GET],
  ["positional-only", "def get(a): pass", "def get(a, /): pass", "lib.get(a=1)", "get(1)", GET],
  ["a spread", "def get(a): pass", "def get(a, b): pass", "get(1)", "get(*[1]); get(**{})", GET],
  ["an expected TypeError", OLD, NEW, "Db().get(1)", "with raises(TypeError):\n    Db().get(1)", GET],
  ["a method through its class", OLD, NEW, "Db.get(Db(), 1)", "def f(db):\n    db.get(1)", GET],
  ["a class method", method("cls, a", "@classmethod"), method("cls", "@classmethod"), "Db.get(1)", "Db.get", GET],
  ["a static method", method("a", "@staticmethod"), method("", "@staticmethod"), "Db().get(1)", "Db().get", GET],
  ["a zope interface", `${ZOPE}    def get(a): pass`, `${ZOPE}    def get(a, b=0, *, c): pass`, "def f(db: Db): db.get(1)", "def f(db: Db): db.get(**{})", GET],
  ["an unknown decorator", method("self, a", "@odd"), method("self", "@odd"), "Db().get(1)", "Db.get", "medium signature_mismatch get"],
  ["inheritance", OLD, NEW, "class A(Db):\n    def get(self): super().get(1)", "class A(Db):\n    def get(self): self.get()", GET],
  ["an annotated return", OLD + HUB, NEW + HUB, "class A:\n    def __init__(self, hub: Hub):\n        self.db = None\n        self.db = hub.db()\n    def f(self): self.db.get(1)", "def f(hub: Hub):\n    db = hub.db()\n    db = {}\n    db.get(1)", GET],
  ["await", OLD + HUB, NEW + HUB, "async def f(h: Hub):\n    (await h.later()).get(1)", "def f(h: Hub):\n    h.later().get(1)", GET],
  ["containers", OLD, NEW, "def f(all: list[Db]):\n    for db in all: db.get(1)", "def f(all: dict[str, Db]):\n    all.get(1)\n    for key in all: key.get(1)", GET],
  ["a type comment", OLD, NEW, "db = make()  # type: Db\ndb.get(1)", "db = make()  # type: ignore\ndb.get(1)", GET],
  ["narrowing", OLD, NEW, "def f(db: Db):\n    db.get(1)", "def f(db: Db):\n    if isinstance(db, dict): db.get(1)", GET],
  ["a replaced method", OLD, NEW, "db = Db()\ndb.get(1)", "db = Db()\ndb.get = print\ndb.get(1)", GET],
  ["an injected attribute", OLD, NEW, "class A:\n    def __init__(self, db): self.db = db\nclass B(A):\n    def f(self): self.db.get(1)\nB(db=Db())", "class A:\n    def __init__(self, db): self.db = db\nclass B(A):\n    def f(self): self.db.get(1)\nA(Db())\nB({})", GET],
  ["a first constructor", "class Row: pass", "class Row:\n    def __init__(self, a): pass", "Row()", "class A(Row):\n    def __init__(self): pass\nA()", ROW],
  ["a dataclass", record(DATACLASS, "a: int"), record(DATACLASS, "a: int; b: int = field(); c: int = field(init=False)"), "Row(1)", "Row(*[1])", ROW],
  ["attrs", record(ATTRS, "_a = attr.ib(); b = attr.ib(0)"), record(ATTRS, "_a = attr.ib(); b: int = 0"), "Row(a=1, b=2)", "Row(a=1)", ROW],
  ["a named tuple", record(TUPLE, "a: int"), record(TUPLE, "a: int; b: int"), "Row(1)", "Row._make([])", ROW],
  ["hasattr", OLD, "class Db: pass", "Db().get", "def f(db: Db):\n    return db.get if hasattr(db, 'get') else 0", "high missing_symbol get"],
  ["a store", "class Db:\n    def __init__(self): self.size = 0", "class Db:\n    def __init__(self): pass", "Db().size += 1", "Db().size = 1", "high missing_symbol size"],
  ["__getattr__", OLD, "class Db:\n    def __getattr__(self, name): pass", "Db().get", "Db()", "medium missing_symbol get"],
  ["__getattribute__", OLD, "class Db:\n    def __getattribute__(self, name): pass", "Db().get", "Db()", "medium missing_symbol get"],
  ["type parameters with defaults", "def get[T = int](a): pass", "def get[T = dict[str, int], U = T](a, b): pass", "get(1)", "def f[get](a: get): pass", GET],
  ["a known outside base", "import unittest\nclass Case(unittest.TestCase):\n    def setUp(self): pass\n    def assertOk(self): pass", "import unittest\nclass Case(unittest.TestCase): pass", "Case().assertOk()", "Case().setUp()", "high missing_symbol assertOk"],
  ["what every object has", `${OLD}    def __repr__(self): pass`, "class Db: pass", "Db().get", "Db().__repr__()", "high missing_symbol get"],
  ["a guarded import", OLD, "", "from lib import Db", "try:\n    from lib import Db\nexcept ImportError:\n    Db = None", "high missing_symbol Db"],
  ["a quoted annotation", OLD, "", "def f(a: 'list[lib.Db]'): pass", "def f(a: Literal['Db'], b: Annotated[int, 'Db'], c: 'a Db'): pass", "high missing_symbol Db"],
  ["cast", OLD, "", "import typing as t\nt.cast('Db', 1)", "cast('Db', 1)", "high missing_symbol Db"],
  ["an f-string", OLD, "", "f'{Db}'", "'{Db}'", "high missing_symbol Db"],
  ["__all__", OLD, "", "__all__ = ['Db']", "names = ['Db']", "high missing_symbol Db"],
  ["a mock's target", OLD, "", "from unittest import mock\nmock.patch('lib.Db')", "from unittest import mock\nmock.patch('lib.Db', create=True)", "high missing_symbol Db"],
  ["class scope", "size = 1", "", "class A:\n    size = 2\n    def f(self): return size", "class A:\n    size = 2\n    twice = [n for n in range(size)]", "high missing_symbol size"],
  ["comprehension scope", "size = 1", "", "def f():\n    [size for size in ()]\n    return size", "def f():\n    [(size := n) for n in ()]\n    return size", "high missing_symbol size"],
  ["global", "size = 1", "", "def f(size):\n    def g():\n        global size\n        return size", "def f():\n    global size\n    size = 1\nprint(size)", "high missing_symbol size"],
  ["patterns", "size = 1", "", "match 1:\n    case lib.size: pass", "match 1:\n    case [size]: print(size)", "high missing_symbol size"],
  ["an abstract member", ABSTRACT, `${ABSTRACT}    @property\n    @abc.abstractmethod\n    def name(self): pass`, "class A(Job):\n    def run(self): pass", "class A(Job):\n    name = 1\n    def run(self): pass\nclass BaseB(Job):\n    def run(self): pass\nclass C(Job): pass", "high unimplemented_member name"],
  ["a diamond", `${OLD}class L(Db): pass\nclass R(Db):\n    def get(self, a): pass`, `${NEW}class L(Db): pass\nclass R(Db):\n    def get(self, a): pass`, "L().get(1)", "class A(L, R): pass\nA().get(1)", GET],
  ["a removed constructor", "class Row:\n    def __init__(self, a=0): pass", "class Row: pass", "Row(1)", "class A(Row):\n    def __init__(self): super().__init__()", ROW],
];

const alarms = async (base: Files, a: Files, b: Files) =>
  (await breaksOf({ base, a, b })).filter((finding: string) => !finding.startsWith("low"));

describe("a change to a module, under new code that uses it", () => {
  test.each(CHANGES)("%s", async (_title, before, after, broken, harmless, finding) => {
    const judge = (code: string) => alarms({ "lib.py": before }, { "lib.py": after }, { "use.py": using(code) });
    expect(await judge(broken)).toEqual([finding]);
    expect(await judge(harmless)).toEqual([]);
  });

  test.each(["@mock.patch('os.sep')", "@curry"])("%s hides the signature", async (decorator) => {
    const [base, a] = [{ "lib.py": method("self, a", decorator) }, { "lib.py": method("self, a, b", decorator) }];
    expect(await alarms(base, a, { "use.py": using("Db().get(1)") })).toEqual([]);
  });
});

describe("both sides add to one file", () => {
  const middle = "\n\none = 1\ntwo = 2\nthree = 3\n\n";
  const both = (top: string, bottom: string) =>
    alarms({ "m.py": middle }, { "m.py": top + middle }, { "m.py": `${middle}${bottom}\n` });

  test.each([
    ["class Cart: pass", "def Cart(): pass", "Cart"],
    ["from os import sep", "def sep(): pass", "sep"],
  ])("%s clashes with %s", async (top, bottom, name) => {
    expect(await both(top, bottom)).toEqual([`high duplicate_definition ${name}`]);
  });

  test.each([
    ["LIMIT", "1", "2"],
    ["N", "1", "2"],
    ["MODE", '"MODE_A"', '"MODE_B"'],
    ["TITLE", '"a b"', '"ab"'],
    ["LIMIT", "f(1)", "f(2)"],
  ])("%s, added as %s and as %s, is one finding", async (name, top, bottom) => {
    expect(await both(`${name} = ${top}`, `${name} = ${bottom}`)).toEqual([`high duplicate_definition ${name}`]);
  });

  test("a constant that both sides move and change is one finding", async () => {
    const file = (top: string, centre: string, bottom: string) => ({
      "m.py": `${top}${middle}${centre}${middle.replace(/^\w/gm, "x$&")}${bottom}`,
    });
    const found = await alarms(file("", "LIMIT = 0\n", ""), file("LIMIT = 1\n", "", ""), file("", "", "LIMIT = 2\n"));
    expect(found).toEqual(["high config_contradiction LIMIT"]);
  });

  test("repeats that Python means to allow", async () => {
    const code = "import os\nLIMIT = 1\ndef _(): pass\n@show.register\ndef each(): pass\nif os:\n    def f(): pass";
    expect(await both(code, code)).toEqual([]);
  });

  test("one test method twice", async () => {
    const file = (first: string, last: string) => ({
      "t.py": `class T:\n${first}    a = 1\n    b = 2\n    c = 3\n${last}`,
    });
    const added = "    def test_it(self): pass\n";
    expect(await alarms(file("", ""), file(added, ""), file("", added))).toEqual(["high duplicate_definition test_it"]);
  });

  test("a removed import under a new use", async () => {
    const file = (top: string, bottom: string) => ({ "m.py": top + middle + bottom });
    const found = await alarms(file("import os.path", ""), file("", ""), file("import os.path", "os.getcwd()\n"));
    expect(found).toEqual(["high missing_symbol os"]);
  });
});
