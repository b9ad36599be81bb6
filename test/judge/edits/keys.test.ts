import { describe, expect, test } from "vitest";
import { inParallel, inSequence, quoted, versionsOf } from "./support.js";

const json = JSON.stringify;
const manifest = (name, size) => `kind: Pod\nmetadata: {name: ${name}}\nsize: ${size}\n`;
const docs = (...each) => each.join("---\n");
const named = (name, port) => ({ name, port });

// The path, the base, the earlier version, a harmless later version, its clashing twin and the key.
const TWINS = {
  "one line of JSON": ["a.json", '{"a":1,"b":1}', '{"a":2,"b":1}', '{"a":2,"b":2}', '{"a":3,"b":1}', "a"],
  "reordered JSONC": ["a.jsonc", "{}", '{"a":1,"b":2}', '{\n// why\n"b": 2.0,\n"a": 1,\n}', '{"b":2}', "a"],
  "restyled YAML": ["a.yml", "a: {b: x}", "a: {b: y}", 'a:\n    b: "y"\n', "a:\nb: y\n", "a.b"],
  TOML: ["a.toml", "[t]\na = 1\n", "[t]\na = 2\n", "t = { b = 1, a = 2 }\n", "[t]\na = 3\n", "t.a"],
  "a list": ["a.json", '{"l":[1]}', '{"l":[1,2]}', '{"l":[3,1,2,4]}', '{"l":[1,3]}', "l[2]"],
  "filling an empty map": ["a.json", "{}", '{"m":{}}', '{"m":{"a":1}}', '{"m":1}', "m"],
  "named items": [
    "a.json",
    json([named("web", 1)]),
    json([named("web", 2)]),
    json([named("db", 3), named("web", 2)]),
    json([named("db", 2), named("web", 3)]),
    "[name=web].port",
  ],
  "unnamed items": [
    "a.yml",
    "- {run: x, env: a}",
    "- {run: x, env: b}",
    "- {run: new}\n- {run: y, env: b}",
    "- {run: new}\n- {run: x, env: c}",
    "[0].env",
  ],
  "several documents": [
    "a.yaml",
    manifest("web", 1),
    manifest("web", 2),
    docs(manifest("db", 3), manifest("web", 2)),
    docs(manifest("db", 2), manifest("web", 3)),
    "size",
  ],
};

describe.each(Object.entries(TWINS))("in sequence, %s", (_, [path, base, earlier, harmless, clashing, key]) => {
  test("is no clash in other keys", async () => {
    expect(await versionsOf(path, base, earlier, harmless)).toMatchObject({ clash: false, keys: [] });
  });
  test("clashes in the same key", async () => {
    expect(await versionsOf(path, base, earlier, clashing)).toMatchObject({ clash: true, keys: [key] });
  });
});

test("quotes both values at their lines", async () => {
  const overlap = await versionsOf("a.yml", "a: 1\n", "a: 2\nb: 1\n", "# top\na: 3\n");
  expect(quoted(overlap)).toEqual([
    ["a a.yml:1 a = 2", "b a.yml:2 a = 3"],
    ["a a.yml:2 b = 1", "b a.yml:0 (removed b)"],
  ]);
});

test("a key that someone else set in between is no longer the earlier one's", async () => {
  expect((await versionsOf("a.yml", "a: 1", "a: 2", "a: 3", "a: 4")).clash).toBe(false);
  expect((await versionsOf("a.yml", "a: 1", "a: 2", "a: 2\nb: 3", "a: 4")).clash).toBe(true);
});

test("a key may move to another file, but not change on the way", async () => {
  const base = { "a.yml": "x: 1\n" };
  const move = async (text) => (await inSequence(base, { "a.yml": "x: 1\nport: 2\n" }, { ...base, "b.yml": text }))[0];
  expect((await move("port: 2\n")).clash).toBe(false);
  expect((await move("port: 3\n")).keys).toEqual(["port"]);
});

test("deleting a config file removes its keys", async () => {
  expect((await versionsOf("a.toml", "a = 1", "a = 2", null)).keys).toEqual(["a"]);
});

test.each([
  ["different values", "a.json", '{"a":1}', '{"a":2}', '{"a":3}', ["a"]],
  ["the same value", "a.json", '{"a":1}', '{"a":2}', '{ "a": 2 }', []],
  ["other keys", "a.json", '{"a":1,"b":1}', '{"a":2,"b":1}', '{"a":1,"b":2}', []],
  ["one new key at both ends", "a.yml", "m: 1\n", "a: 1\nm: 1\n", "m: 1\na: 2\n", ["a"]],
  ["a value and a map", "a.yml", "m: 1\n", "m: 2\n", "m: {a: 1}\n", ["m"]],
  ["appended values", "a.toml", "l = [1]", "l = [1, 2]", "l = [1, 3]", []],
  ["appended objects", "a.yml", "- run: a", "- run: a\n- run: b", "- run: a\n- run: c", []],
  ["one named item", "a.json", "[]", json([named("web", 1)]), json([named("web", 2)]), ["[name=web].port"]],
  ["a file that both added", "a.json", null, '{"a":1,"b":1}', '{"a":2,"b":1}', ["a"]],
  ["a file that does not parse", "a.json", '{"a":1}', '{"a":2', '{"a":3}', []],
  ["lines", "a.txt", "a\n", "b\n", "c\n", []],
])("in parallel: %s", async (_, path, base, ours, theirs, keys) => {
  expect(await inParallel(path, base, ours, theirs)).toMatchObject({ path, clash: keys.length > 0, keys });
});
