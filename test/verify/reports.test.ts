import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { decodeBlob } from "../../src/base/text.js";
import { REPORT_FORMATS, ReportedFailure } from "../../src/model/verifier.js";
import { RUN_LIMITS } from "../../src/verify/commands/limits.js";
import { paceOf } from "../../src/verify/commands/pace.js";
import { REPORT_READERS, type ReportFormat, readReport } from "../../src/verify/commands/reports/registry.js";
import { TreePaths } from "../../src/verify/commands/reports/tree-paths.js";

const ROOT = "/deconflict/tree";
const TREE = [
  ...["src/a.ts", "src/a.c", "src/a.h", "src/lib.py", "src/lib.rs", "main.py", "test_u.py", "my app/é.py"],
  ...["pkg/bad/bad.go", "pkg/one/a_test.go", "pkg/two/a_test.go"],
  ...["test/a.test.js", "test/b.test.js", "tests/test_a.py", "tests/test_b.py"],
];

async function read(format: ReportFormat, text: string, root = ROOT) {
  const clean = (each: string) => each.replaceAll(`${root}/`, "");
  return (await readReport(format, text, { paths: new TreePaths(TREE, root), clean, pace: paceOf() })).failures;
}

const show = ({ path, line, message }: ReportedFailure) => `${path}:${line} ${message}`;
const shown = async (format: ReportFormat, text: string) => (await read(format, text)).map(show);
const sample = (file: string) => readFileSync(new URL(`reports/${file}`, import.meta.url), "utf8");

const TSC = [1, 2, 3].map((line) => `src/a.ts:${line} error TS2322: Type`);
const CARGO = ["src/lib.rs:2 error[E0308]: mismatched types"];

/** What the tools wrote, and how each of its failures starts. */
const SAMPLES: [ReportFormat, string, string[]][] = [
  ["lines", "tsc.txt", TSC],
  ["lines", "tsc-pretty.txt", TSC],
  ["lines", "gcc.txt", ["src/a.h:1 error: unknown type name ‘nothing’", "src/a.c:4 error: ‘missing’ undeclared"]],
  ["lines", "ruff.txt", ["my app/é.py:1 F401", "my app/é.py:3 F821"]],
  ["lines", "cargo.txt", CARGO],
  ["lines", "cargo-long.txt", CARGO],
  [
    "lines",
    "go.txt",
    [
      "pkg/bad/bad.go:3 undefined: gone",
      "pkg/one/a_test.go:6 TestSum/small: got 2",
      "pkg/two/a_test.go:7 TestSum: panic: assignment to entry in nil map",
    ],
  ],
  ["lines", "traceback.txt", ["src/lib.py:2 ValueError: invalid", "main.py:7 json.decoder.JSONDecodeError"]],
  ["lines", "unittest.txt", ["src/lib.py:2 test_b (test_u.T.test_b): ValueError", "test_u.py:7 test_a"]],
  [
    "junit",
    "vitest.xml",
    ["test/a.test.js:3 sums > adds <é>: expected 2 to be 3", "test/b.test.js:1 test/b.test.js: Cannot find module"],
  ],
  [
    "junit",
    "pytest.xml",
    [
      "tests/test_b.py:1 tests.test_b: ImportError: cannot import name 'gone' from 'src.lib' (src/lib.py)",
      "tests/test_a.py:8 test_number[x]: ValueError",
      "tests/test_a.py:8 test_number[y]: ValueError",
      "tests/test_a.py:12 test_object: assert <object",
    ],
  ],
  ["sarif", "ruff.sarif", ["my app/é.py:1 F401: `os` imported but unused", "my app/é.py:3 F821"]],
];

test("every format has a reader and a sample", () => {
  expect(Object.keys(REPORT_READERS)).toEqual([...REPORT_FORMATS]);
  expect([...new Set(SAMPLES.map(([format]) => format))]).toEqual([...REPORT_FORMATS]);
});

describe.each(SAMPLES)("%s: %s", (format, file, starts) => {
  const text = sample(file);

  test("gives each failure once, with its place and an id of its own", async () => {
    const failures = (await read(format, text)).map((each) => ReportedFailure.parse(each));
    expect(failures.map((each, index) => show(each).slice(0, starts[index]?.length))).toEqual(starts);
    expect(new Set(failures.map(({ id }) => id)).size).toBe(starts.length);
  });

  test("gives the same ids for other lines, times, addresses and workspaces", async () => {
    const elsewhere = text
      .replaceAll(ROOT, "/data/verifiers/1/tree")
      .replace(/(\.(?:ts|js|py|go|rs|c|h)[:(]|line |"startLine": |\[93m)(?=\d)/g, "$14")
      .replace(/0x[\da-f]{4}/g, "0xabcd")
      .replace(/\b0\.0(?=\d)/g, "7.1");
    const [here, there] = [await read(format, text), await read(format, elsewhere, "/data/verifiers/1/tree")];
    expect(there.map(({ id, path }) => [id, path])).toEqual(here.map(({ id, path }) => [id, path]));
    expect(there[0].line).not.toBe(here[0].line);
  });

  test("reads the same with a byte-order mark, CRLF or UTF-16, and amid other output", async () => {
    const windows = `\ufeff${text.replaceAll("\n", "\r\n")}`;
    const forms = [windows, decodeBlob(Buffer.from(windows, "utf16le")), `> app@1.0.0 check\n\n${text}\nDone.\n`];
    for (const form of forms) expect(await read(format, form)).toEqual(await read(format, text));
  });

  if (format !== "lines")
    test("is refused when it is cut short, empty or something else", async () => {
      for (const bad of [text.slice(0, text.length * 0.7), "", "Killed", "<html></html>", '{"a": 1}'])
        await expect(read(format, bad)).rejects.toThrow(/^is /);
    });
});

describe("lines", () => {
  test("a failure outside the tree has no path, and what only looks like one is none", async () => {
    const text = [
      "node_modules/x/a.ts(1,2): error TS1: bad",
      "../../../etc/other.c:1: error: bad",
      "error TS18003: No inputs were found",
      "FAIL\texample.invalid/app\t600.1s",
      "12:30:45: error rate is 0",
      "localhost:8080: listening",
      "main.py:3: DeprecationWarning: old",
      "    a_test.go:6: only a log",
    ];
    expect(await shown("lines", text.join("\n"))).toEqual([
      ":0 node_modules/x/a.ts: error TS1: bad",
      ":0 ../../../etc/other.c: error: bad",
      ":0 error TS18003: No inputs were found",
      ":0 example.invalid/app failed",
    ]);
  });

  test("a file named from a subfolder is found, unless it could be several", async () => {
    const text = "./bad.go:1:1: wrong\nsrc\\a.ts(2,1): error TS1: wrong\na_test.go:3:1: error: wrong";
    expect((await read("lines", text)).map(({ path }) => path)).toEqual(["pkg/bad/bad.go", "src/a.ts", ""]);
  });

  test("a test of cargo is known by its name", async () => {
    const panic = (thread: number, said: string) => `thread 'is_one' (${thread}) panicked at src/lib.rs:3:5:\n${said}`;
    const [first] = await read("lines", panic(68, "got 2"));
    expect(show(first)).toBe("src/lib.rs:3 is_one: got 2");
    expect((await read("lines", panic(70, "got 3")))[0].id).toBe(first.id);
  });

  test("other words, another file or a repeat make another id, and another failure before it does not", async () => {
    const idsOf = async (...lines: string[]) => (await read("lines", lines.join("\n"))).map(({ id }) => id);
    const one = "src/a.ts:1: expected 1 argument";
    const ids = await idsOf("src/a.ts:1: expected 2 argument", "src/a.c:1: expected 1 argument", one, one);
    expect(new Set(ids).size).toBe(4);
    expect(await idsOf(one)).toEqual([ids[2]]);
  });

  test("too many failures leave only the exit status", async () => {
    expect(await read("lines", "main.py:1: wrong\n".repeat(RUN_LIMITS.failures + 1))).toEqual([]);
  });
});

describe("junit", () => {
  test("a report in which no test ran is refused", async () => {
    for (const text of ['<testsuites tests="0"/>', '<testsuite><testcase name="t"><skipped/></testcase></testsuite>'])
      await expect(read("junit", text)).rejects.toThrow("lists no test that ran");
  });

  test("takes CDATA, a suite's own error and colours, and expands no entity", async () => {
    const text = `<!DOCTYPE testsuite [<!ENTITY x SYSTEM "main.py">]><testsuite name="s"><error message="no start"/>
      <testcase name="t" file="main.py" line="4"><failure><![CDATA[\x1b[31ma < b]]> &x;&#0;</failure></testcase></testsuite>`;
    expect(await shown("junit", text)).toEqual([":0 s: no start", "main.py:4 t: a < b &x;&#0;"]);
  });
});

describe("sarif", () => {
  const logOf = (...results: object[]) =>
    JSON.stringify({
      runs: [
        {
          tool: { driver: { rules: [{ id: "R", defaultConfiguration: { level: "error" } }] } },
          originalUriBaseIds: { PKG: { uri: `file://${ROOT}/pkg/two/` } },
          artifacts: [{ location: { uri: "my%20app/%C3%A9.py" } }],
          results,
        },
      ],
    });
  const at = (artifactLocation: object) => ({ ruleId: "R", locations: [{ physicalLocation: { artifactLocation } }] });
  const warning = { message: { text: "warned" } };

  test("follows bases, indexes and a rule's level, and leaves out what is no failure", async () => {
    const none = [warning, { level: "note" }, { ruleId: "R", kind: "pass" }, { ruleId: "R", suppressions: [{}] }];
    const text = logOf(at({ uri: "a_test.go", uriBaseId: "PKG" }), at({ index: 0 }), ...none);
    expect(await shown("sarif", text)).toEqual(["pkg/two/a_test.go:0 R", "my app/é.py:0 R"]);
  });

  test("gives warnings where there is no error, and refuses a log that has not looked", async () => {
    expect(await shown("sarif", logOf(warning))).toEqual([":0 warned"]);
    expect(await shown("sarif", logOf())).toEqual([]);
    for (const text of ['{"runs": []}', '{"runs": [{}]}'])
      await expect(read("sarif", text)).rejects.toThrow("is not SARIF");
  });
});
