import { describe, expect, test } from "vitest";
import { LIMITS } from "../../src/model/limits.js";
import { analyse, breaksOf } from "../support/logical.js";

/** Two edits of one file, each as a replacement of some text. */
function edited(path, base, a, b) {
  const side = (edits) => ({ [path]: edits.reduce((text, [from, to]) => text.replace(from, to), base) });
  return { base: { [path]: base }, a: side(a), b: side(b) };
}

describe("a file that parses on each side and not in the merge", () => {
  test.each([
    [
      "a Python block that loses both its statements",
      edited(
        "app.py",
        "def start():\n    connect()\n\n    # then\n\n    listen()\n\n\nstart()\n",
        [["    connect()\n", ""]],
        [["    listen()\n", ""]],
      ),
    ],
    [
      "an else for an if that is no more",
      edited(
        "app.ts",
        "export function run(ok: boolean) {\n  if (ok) {\n    one();\n    two();\n    three();\n  }\n  done();\n}\n",
        [["if (ok)", "while (ok)"]],
        [["  }\n  done", "  } else {\n    none();\n  }\n  done"]],
      ),
    ],
    [
      "a bracket that both sides take for their own",
      edited(
        "app.go",
        `package app\n\nfunc run() {\n\tif one() {\n${"\t\ta()\n".repeat(30)}\t\tif two() {\n\t\t\tb()\n\t\t}\n\t}\n\tc()\n}\n`,
        [
          ["\tif one() {\n", ""],
          ["\t}\n\tc()", "\tc()"],
        ],
        [
          ["\t\tif two() {\n", ""],
          ["\t}\n\tc()", "\tc()"],
        ],
      ),
    ],
    [
      "a comment far inside lines that the other side has commented out",
      edited(
        "app.ts",
        `export function run() {\n${Array.from({ length: 60 }, (_, n) => `  step${n}();\n`).join("")}}\n`,
        [
          ["  step5();\n", "  /*\n  step5();\n"],
          ["  step55();\n", "  step55();\n  */\n"],
        ],
        [["  step30();\n", "  /* the middle */\n  step30();\n"]],
      ),
    ],
    [
      "an alias whose anchor is gone",
      edited(
        "ci.yml",
        "base: &base\n  image: node\n\nlint:\n  run: lint\n",
        [[" &base", ""]],
        [["run: lint\n", "run: lint\ntest:\n  <<: *base\n"]],
      ),
    ],
    [
      "an alias that is cut off from its anchor's document",
      edited(
        "all.yml",
        "base: &base 1\n\nlint: 2\n\ntest: 3\n",
        [["1\n", "1\n---\n"]],
        [["test: 3\n", "test: 3\nmore: [*base]\n"]],
      ),
    ],
    [
      "an alias in an ordered map, whose anchor is gone",
      edited(
        "ci.yml",
        "base: &base 1\n\nlint: 2\n\ntest: 3\n",
        [[" &base", ""]],
        [["test: 3\n", "test: 3\nmore: !!omap\n  - key: *base\n"]],
      ),
    ],
    [
      "a list that becomes a map",
      edited(
        "app.yaml",
        "hosts:\n  # first\n  # middle\n  # last\nport: 1\n",
        [["  # first\n", "  - a\n  # first\n"]],
        [["  # last\n", "  # last\n  main: b\n"]],
      ),
    ],
    [
      "a comma that neither side needed",
      edited("list.json", '{\n  "names": [\n\n\n\n  ]\n}\n', [["[\n", '[\n    "a"\n']], [["  ]", '    "b"\n  ]']]),
    ],
    [
      "an element that is closed under its old name",
      edited(
        "pom.xml",
        "<a>\n  <b>\n    <c/>\n    <d/>\n    <e/>\n    <f/>\n  </b>\n</a>\n",
        [
          ["<b>", "<g>"],
          ["</b>", "</g>"],
        ],
        [["    <e/>", "  </b>\n  <b>\n    <e/>"]],
      ),
    ],
    [
      "a GraphQL type that loses both its fields",
      edited(
        "shop.graphql",
        "type Cart {\n  id: ID\n\n  # sums\n\n  total: Int\n}\n",
        [["  id: ID\n", ""]],
        [["  total: Int\n", ""]],
      ),
    ],
  ])("%s", async (_name, example) => {
    expect(await breaksOf(example)).toEqual([`high unparsable_merge ${Object.keys(example.base)}`]);
  });

  test("is no collision when an alias names the anchor of a key, or of what holds it", async () => {
    const example = edited(
      "ci.yml",
      "&key base: 1\nlint: &lint\n  one: 1\n\n  two: 2\n\n  three: 3\n",
      [["  one: 1\n", "  one: 1\n  name: *key\n"]],
      [["  three: 3\n", "  three: 3\n  self: *lint\n"]],
    );
    expect(await breaksOf(example)).toEqual([]);
  });

  test("is a gap, and no collision, when only the merge of two YAML files has too many values", async () => {
    const rows = (key) => `${key}:\n${`- [${"1,".repeat(99)}1]\n`.repeat(LIMITS.yamlValues / 200)}`;
    const example = edited(
      "data.yml",
      "one: 1\n\ntwo: 2\n\nthree: 3\n",
      [["one: 1\n", rows("one")]],
      [["three: 3\n", rows("three")]],
    );
    expect(await analyse(example)).toMatchObject({
      findings: [],
      gaps: ["a", "b"].map((ref) => ({ ref, path: "data.yml", cause: "too_large" })),
    });
  });

  test("is no collision when one side alone does not parse", async () => {
    const example = edited(
      "list.json",
      '{\n  "a": 1,\n  "b": 2,\n  "c": 3\n}\n',
      [['"a": 1,', '"a": 1']],
      [['"c": 3', '"c": 3,\n  "d": 4']],
    );
    expect(await breaksOf(example)).toEqual([]);
  });
});

describe("one key added twice with one value", () => {
  const twice = (path, base, line, [early, late]) => edited(path, base, [[early, line + early]], [[late, line + late]]);
  const YAML = ["a: 1\nb: 2\nc: 3\nd: 4\n", "limits:\n  size: 1\n", ["a:", "d:"]];
  const JSON_FILE = ['{\n"a": 1,\n"b": 2,\n"c": 3,\n"d": 4\n}\n', '"limits": 1,\n', ['"a"', '"d"']];

  test.each([
    ["ci.yml", YAML, "high"],
    ["Cargo.toml", ["a = 1\nb = 2\nc = 3\nd = 4\n", "limits = 1\n", ["a =", "d ="]], "high"],
    ["package.json", JSON_FILE, "medium"],
    ["locales/en.json", JSON_FILE, "medium"],
    ["config/locales/en.yml", YAML, "medium"],
  ])("%s", async (path, parts, severity) => {
    expect(await breaksOf(twice(path, ...parts))).toEqual([`${severity} duplicate_definition limits`]);
  });

  test("two wordings of one message lose one", async () => {
    const example = edited(
      "locales/en.json",
      JSON_FILE[0],
      [['"a"', '"pay": "Pay",\n"a"']],
      [['"d"', '"pay": "Buy",\n"d"']],
    );
    expect(await breaksOf(example)).toEqual(["medium duplicate_definition pay"]);
  });

  test("a variable that a list has twice is harmless", async () => {
    expect(
      await breaksOf(
        twice("compose.yml", "environment:\n  - A=1\n  - B=2\n  - C=3\n", "  - X=1\n", ["  - A", "  - C"]),
      ),
    ).toEqual([]);
  });

  const pnpm = (name) => `  '${name}':\n    resolution: {integrity: x}\n\n`;
  const cargo = (name, version = 1) => `[[package]]\nname = "${name}"\nversion = "${version}"\n\n`;
  const npm = (name) => `    "node_modules/${name}": {\n      "version": "1"\n    },\n`;
  const lock = (path, head, entry, tail = "", late = entry("m")) =>
    edited(
      path,
      head + ["a", "b", "c"].map((name) => entry(name)).join("") + tail,
      [[entry("a"), entry("m") + entry("a")]],
      [[entry("c"), late + entry("c")]],
    );

  test.each([
    [lock("pnpm-lock.yaml", "packages:\n\n", pnpm), ["high duplicate_definition packages.m"]],
    [lock("Cargo.lock", "", cargo), ["high duplicate_definition m 1"]],
    [lock("Cargo.lock", "", cargo, "", cargo("m", 2)), []],
    [
      lock("package-lock.json", '{\n  "packages": {\n', npm, '    "": {}\n  }\n}\n'),
      ["medium duplicate_definition packages.node_modules/m"],
    ],
  ])("in a lock file, case %#", async (example, expected) => {
    expect(await breaksOf(example)).toEqual(expected);
  });

  test("a lock file is to be regenerated", async () => {
    const { findings } = await analyse(lock("web/pnpm-lock.yaml", "packages:\n\n", pnpm));
    expect(findings[0].actions[0].command).toBe("(cd ./web && pnpm install --lockfile-only)");
  });
});
