import { expect, test } from "vitest";
import { breaksOf } from "../support/logical.js";

const PADDING = "    def keep(self):\n        pass\n\n    def rest(self):\n        pass\n";
const reader = (first: string, last = "") => ({ "reader.py": `class Reader:\n${first}${PADDING}${last}` });
const LOAD = "    def load(self):\n        pass\n\n";
const base = {
  ...reader(LOAD),
  "writer.py": "class Writer:\n    pass\n",
  "store.py": "from reader import Reader\nfrom writer import Writer\n\nclass Store(Reader, Writer):\n    pass\n",
};
const b = reader(LOAD, "\n    def again(self):\n        return self.load()\n");

test("a method that moved to a sibling mixin is unsure, and one that went altogether is a break", async () => {
  const moved = { ...reader(""), "writer.py": `class Writer:\n${LOAD}` };
  expect(await breaksOf({ base, a: moved, b })).toEqual(["medium missing_symbol load"]);
  expect(await breaksOf({ base, a: reader(""), b })).toEqual(["high missing_symbol load"]);
});

test("a new overload in a Java interface needs its own body", async () => {
  const contract = (more: string) => ({ "K.java": `interface K {\n  void put(int x);\n${more}}\n` });
  const implementer = (more: string) => ({
    "Z.java": `class Z implements K {\n  public void put(int x) {}\n${more}}\n`,
  });
  const grown = { base: contract(""), a: contract("  void put(String s);\n") };
  expect(await breaksOf({ ...grown, b: implementer("") })).toEqual(["high unimplemented_member put"]);
  expect(await breaksOf({ ...grown, b: implementer("  public void put(String s) {}\n") })).toEqual([]);
});
