import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readAssignments } from "../../src/code/contradictions/read.js";
import { analyse, breaksOf } from "../support/logical.js";
import { tempDir } from "../support/repo.js";
import { configFrom } from "../support/service.js";

/** Each side adds a line at its own end of the file. */
function bothAdd(path: string, entry: (key: string, value: string) => string, values = ["1", "2"], key = "TTL") {
  const [head, tail] = path.endsWith(".json") ? ["{\n", '"z": 0}\n'] : ["", ""];
  const middle = ["A", "B", "C", "D"].map((name) => entry(name, "0")).join("");
  const [first, second] = values.map((value) => entry(key, value));
  const file = (body: string) => ({ [path]: head + body + tail });
  return { base: file(middle), a: file(first + middle), b: file(middle + second) };
}
const equals = (key: string, value: string) => `${key} = ${value}\n`;

test.each([
  ["a.json", (key, value) => `"${key}": ${value},\n`, "TTL"],
  ["a.yaml", (key, value) => `${key}:\n  size: ${value}\n`, "TTL.size"],
  ["a.toml", (key, value) => `[${key}]\nsize = ${value}.5\n`, "TTL.size"],
  ["a.ini", equals, "TTL"],
  ["a.properties", equals, "TTL"],
  [".env", equals, "TTL"],
])("a key twice in %s is high", async (path, entry, symbol) => {
  expect(await breaksOf(bothAdd(path, entry))).toEqual([`high config_contradiction ${symbol}`]);
});

test("one value twice is no contradiction", async () => {
  expect(await breaksOf(bothAdd(".env", equals, ["1", '"1"']))).toEqual([]);
});

test.each([
  ["DB_PASSWORD", "hunter"],
  ["STORE", "postgres://app:hunter@db/x"],
  ["VENDOR", "sk-hunter0000"],
])("the value of %s is masked", async (key, value) => {
  const { findings } = await analyse(bothAdd(".env", equals, [`${value}1`, `${value}2`], key));
  expect(findings).toHaveLength(1);
  expect(JSON.stringify(findings)).not.toContain("hunter");
});

function drift(one: string, two: string, key = "DB_POOL_SIZE", theirs = "30") {
  const file = (path: string, value: string) => ({ [path]: equals(key, value) });
  return { base: { ...file(one, "10"), ...file(two, "10") }, a: file(one, "20"), b: file(two, theirs) };
}

test.each([
  ["a distinctive key", drift(".env", "app/settings.py"), ["medium config_contradiction DB_POOL_SIZE"]],
  ["one new value", drift(".env", "a.toml", "DB_POOL_SIZE", "20"), []],
  ["a common key", drift("a.toml", "b.toml", "timeout"), []],
  ["environments", drift(".env.production", ".env.development"), []],
  ["environment folders", drift("prod/a.ini", "staging/a.ini"), []],
  ["fixtures", drift("a.ini", "test/a.ini"), []],
])("two files that agreed: %s", async (_, example, expected) => {
  expect(await breaksOf(example)).toEqual(expected);
});

test("grouped files match keys across formats", async () => {
  const example = {
    base: { README: "" },
    a: { "c/a.yaml": "db:\n  pool_size: 5\n" },
    b: { ".env": "DB_POOL_SIZE=6\n" },
  };
  expect(await breaksOf(example)).toEqual([]);
  expect(await breaksOf({ ...example, settings: { configGroups: [["c/*.yaml", ".env"]] } })).toEqual([
    "high config_contradiction DB_POOL_SIZE",
  ]);
});

test.each([
  ["a.ts", "export const SIZE: number = 1_000; // why\nconst SUM = 1 + 2;\n/*\nconst OLD = 1;\n*/"],
  ["a.py", 'SIZE: Final = 1000  # why\n"""\nOLD = 1\n"""\nif x:\n    INNER = 2'],
  ["a.go", "const (\n\tSIZE int = 1000\n\tNext = iota\n)"],
  ["A.java", "class A {\n    public static final long SIZE = 1000L;\n}"],
  ["a.rs", "pub const SIZE: usize = 1_000usize;"],
])("the literal constants of %s", (path, text) => {
  expect(readAssignments(path, text)?.map(({ name, value }) => [name, value])).toEqual([["SIZE", "1000"]]);
});

test("config_groups joins the top-level groups and a repository's own, and refuses a flat list", async () => {
  const groupsFrom = async (yaml: string) => {
    const cwd = tempDir();
    writeFileSync(join(cwd, "c.yaml"), yaml);
    return (await configFrom(["--config=c.yaml"], {}, cwd)).repos.map((repo) => repo.configGroups);
  };
  const yaml = "config_groups: [[a, b]]\nrepos: [x, {path: y, config_groups: {own: [c, d]}}]";
  expect((await groupsFrom(yaml)).map((groups) => groups?.join(" "))).toEqual(["a,b", "a,b c,d"]);
  await expect(groupsFrom("config_groups: [a, b]")).rejects.toThrow("config_groups: expected a list of groups");
});
