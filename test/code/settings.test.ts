import { expect, test } from "vitest";
import { keyText, readSettings } from "../../src/code/settings.js";

const read = (path, text) =>
  readSettings(path, text)?.map(({ key, value, line }) => `${line} ${keyText(key)} ${value}`);

test("the three formats give the same values", () => {
  const expected = ['1 a.s "x"', "1 a.n 10", "1 a.big 12345678901234567890", "1 a.l[true] true", "1 a.e {}"];
  expect(read("a.json", '{"a":{"s":"\\u0078","n":1e1,"big":12345678901234567890,"l":[true],"e":{}}}')).toEqual(
    expected,
  );
  expect(read("a.yml", "a: {s: x, n: 0xa, big: 12345678901234567890, l: [true], e: {}}")).toEqual(expected);
  expect(read("a.toml", "a = {s = 'x', n = 1_0, big = 12345678901234567890, l = [true], e = {}}")).toEqual(expected);
});

test("a repeated key is listed each time", () => {
  expect(read("a.json", '\ufeff{"a":1,\r\n"a":2}')).toEqual(["1 a 1", "2 a 2"]);
  expect(read("a.yaml", "a: 1\na: !Ref b\n")).toEqual(["1 a 1", '2 a !Ref "b"']);
});

test("TOML keys have their lines", () => {
  const text = `note = """\n[no]\n"""\n[[bin]] # x = [\npath = "a"\n[[bin]]\n"b.c".d = [\n  1,\n  2,\n]\n[bin.env]\nx = 1\n`;
  expect(read("a.toml", text)).toEqual([
    '1 note "[no]\\n"',
    '5 bin[0].path "a"',
    "8 bin[1].b.c.d[1] 1",
    "9 bin[1].b.c.d[2] 2",
    "12 bin[1].env.x 1",
  ]);
});

test("each of several documents has its own keys", () => {
  expect(read("a.yml", "a: 1\n---\na: 2\n---\n")).toEqual(["1 [0].a 1", "3 [1].a 2"]);
});

test("aliases are not expanded", () => {
  const levels = Array.from({ length: 40 }, (_, n) => `l${n + 1}: &l${n + 1} [*l${n}, *l${n}]`);
  expect(readSettings("a.yml", ["l0: &l0 [x]", ...levels].join("\n"))).toHaveLength(81);
  expect(read("a.yml", "a: &a\n  self: *a\n")).toEqual(["2 a.self *a"]);
});

const deep = "[".repeat(20_000) + "]".repeat(20_000);

test.each([
  ["another kind of file", "a.txt", "a: 1"],
  ["broken JSON", "a.json", '{"a":'],
  ["broken TOML", "a.toml", "a = 1\na = 2"],
  ["a template", "a.yaml", "a: {{ name }}"],
  ["deep JSON", "a.json", deep],
  ["deep YAML", "a.yml", deep],
  ["deep YAML lists", "a.yml", `${"- ".repeat(20_000)}a`],
  ["YAML just past the depth limit", "a.yml", `${"- ".repeat(65)}a`],
  ["deep TOML", "a.toml", `a = ${deep}`],
  ["long YAML", "a.yml", "a: 1\n".repeat(300_000)],
])("%s has no settings", (_, path, text) => {
  expect(readSettings(path, text)).toBeUndefined();
});
