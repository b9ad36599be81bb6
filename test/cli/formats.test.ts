import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import MarkdownIt from "markdown-it";
import { describe, expect, test } from "vitest";
import { reportToGithub } from "../../src/adapters/cli/formats/github.js";
import { FORMAT_NAMES } from "../../src/adapters/cli/formats/names.js";
import { FORMATS } from "../../src/adapters/cli/formats/registry.js";
import { reportOf } from "../../src/adapters/cli/formats/report.js";
import { tempDir } from "../support/repo.js";
import { deconflict, fleet } from "./support.js";

// These tests must not write to the summary of a job that runs them.
delete process.env.GITHUB_STEP_SUMMARY;

const ODD = "@team #1 <b>[x](//example.invalid) {0} 100%\r\n::error::no ##[error]no \x1b[2J ```";
const PATH = "dir/a b,c:d%#é.txt";
const KINDS = ["gate", "predispatch", "matrix", "search"];

const clash = (more = {}, line = 3) => ({
  type: "file",
  rule: "merge_conflict",
  severity: "high",
  description: `topic clashes over \`tax\`, ${ODD}`,
  files: [PATH],
  refs: [ODD, "topic"],
  symbol: "",
  evidence: [
    { ref: ODD, sha: "1", path: PATH, line: 9, text: ODD },
    { ref: "topic", sha: "2", path: PATH, line, text: "one\ntwo" },
  ],
  actions: [{ ref: "topic", text: ODD, command: ODD }],
  ...more,
});

function answerOf(kind, outcome, findings = [], more = {}) {
  const verdict = {
    ...{ outcome, findings, error: "", error_code: "", warnings: [], conflicted_files: [] },
    ...{ base_ref: "main", topic_ref: "topic", topic_sha: "2", refs: ["topic"], runs: 1 },
    ...{ base_conflicts: [], unchecked: [], verified: [], broken_alone: [], unverified: [] },
    pairs: [{ ref_a: ODD, ref_b: "topic", conflicted_files: [], findings }],
    culprits: [{ refs: [ODD, "topic"], findings }],
    coverage: { levels: ["merge"], complete: true, gaps: [] },
    ...more,
  };
  return { kind, verdict, base: "main", topic: "topic" } as never;
}

const GAP = {
  warnings: [{ code: "file_too_large", message: ODD }],
  coverage: {
    levels: ["merge"],
    complete: false,
    gaps: [{ level: "names", ref: "topic", files: ["big.py"], code: "file_too_large" }],
  },
};
const FAILURE = { error: `no ref ${ODD}`, error_code: "unresolved_ref" };

describe.each(FORMAT_NAMES)("%s", (name) => {
  test.each(KINDS)("gives the outcome and the coverage of a %s", async (kind) => {
    const clean = await FORMATS[name](answerOf(kind, "clean"));
    expect(clean).toContain("clean");
    expect(clean).toContain(name === "json" ? '"levels"' : "names, types and tests did not run");
    expect(await FORMATS[name](answerOf(kind, "clean", [], GAP))).toContain("big.py");

    const unknown = await FORMATS[name](answerOf(kind, "unknown", [], FAILURE));
    expect(unknown).toMatch(/unknown.*no ref/s);
    expect(unknown).not.toMatch(/clean|no conflict/);

    const conflict = await FORMATS[name](answerOf(kind, "conflict", [clash()], GAP));
    expect(conflict).toMatch(/merge_conflict.*topic clashes over/s);
    expect(conflict).not.toMatch(/clean|(?!\n)\p{Cc}/u);
  });
});

test.each(KINDS)("github annotates the candidate's lines in a %s, and starts no other command", async (kind) => {
  const output = await FORMATS.github(answerOf(kind, "conflict", [clash()], GAP));
  expect(output.split("\n").map((line) => line.split("::")[1])).toEqual([
    "error title=Deconflict",
    "error title=Deconflict%3A merge_conflict,file=dir/a b%2Cc%3Ad%25#é.txt,line=3,endLine=4",
    "warning title=Deconflict",
  ]);
  expect(output).toContain("100%25");
  expect(output).not.toContain("##[");
});

test("the summary stays under 1 MiB with what is there, and one that cannot be written is a warning", () => {
  const path = join(tempDir(), "summary");
  writeFileSync(path, "earlier\n".repeat(100_000));
  const report = reportOf(answerOf("gate", "conflict", Array(1000).fill(clash())));
  expect(reportToGithub(report, path)).toContain("and 900 more places");
  expect(statSync(path).size).toBeLessThanOrEqual(1024 * 1024);
  expect(readFileSync(path, "utf8")).toMatch(/^earlier.*And \d+ more findings/s);
  expect(reportToGithub(report, join(path, "below"))).toMatch(/^::warning .*cannot write the job summary/m);
});

test("markdown has other people's text only as text or code", async () => {
  const renderer = new MarkdownIt({ html: true, linkify: true });
  // As on GitHub, `big.py` is no link.
  renderer.linkify.set({ fuzzyLink: false });
  for (const answer of [answerOf("gate", "conflict", [clash()], GAP), answerOf("gate", "unknown", [], FAILURE)]) {
    const html = renderer.render(await FORMATS.markdown(answer));
    expect(html.replace(/<code.*?<\/code>/gs, "")).not.toMatch(/@team|#1|<b>|<a /);
  }
});

test("sarif has what code scanning needs, and its fingerprints outlive a move", async () => {
  const runOf = async (answer) => JSON.parse(await FORMATS.sarif(answer)).runs[0];
  const nowhere = clash({ rule: "blocked", files: [], evidence: [] });
  const { tool, results, invocations } = await runOf(answerOf("gate", "conflict", [clash(), clash(), nowhere], GAP));
  const at = (region) => [
    { physicalLocation: { artifactLocation: { uri: "dir/a%20b%2Cc%3Ad%25%23%C3%A9.txt" }, region } },
  ];
  expect(tool.driver.rules).toMatchObject([{ id: "merge_conflict", help: { text: expect.any(String) } }]);
  expect(results).toHaveLength(2);
  expect(results[0]).toMatchObject({
    ruleIndex: 0,
    level: "error",
    locations: at({ startLine: 3, endLine: 4 }),
    relatedLocations: at({ startLine: 9 }),
  });
  expect(results[0].message.text).toContain("`tax`, `@team` `#1` `<b>\\[x\\](//example.invalid)` `{{0}}`");
  expect(results[0].partialFingerprints).not.toEqual(results[1].partialFingerprints);
  expect(invocations[0].toolExecutionNotifications.map(({ descriptor }) => descriptor.id)).toContain("blocked");

  const moved = await runOf(answerOf("gate", "conflict", [clash({}, 30)]));
  expect(moved.results[0].partialFingerprints).toEqual(results[0].partialFingerprints);
  expect((await runOf(answerOf("gate", "unknown", [], FAILURE))).invocations[0].executionSuccessful).toBe(false);
});

test("a clean search does not claim that its refs merge", () => {
  expect(reportOf(answerOf("search", "clean")).coverage).toMatch(/^compared in git;/);
});

test("the commands take --format, and exit as they do without it", async () => {
  const [repo, summary] = [fleet(), join(tempDir(), "summary")];
  const run = (line) => deconflict(line.split(" "), repo.path, { GITHUB_STEP_SUMMARY: summary });
  const results = await Promise.all([
    run("check agent/sign agent/call --format github"),
    run("matrix agent/a agent/b --format sarif"),
    run("verify nope --format markdown"),
    run("check main agent/a --format json --json"),
  ]);
  expect(results).toMatchObject([
    { status: 0, stdout: expect.stringMatching(/^::warning .*signature_mismatch,file=cart.py,line=3,/m) },
    { status: 1, stdout: expect.stringContaining('"uri": "a.txt"') },
    { status: 2, stdout: expect.stringMatching(/^## Deconflict, unknown/) },
    { status: 2, stdout: "" },
  ]);
  expect(readFileSync(summary, "utf8")).toContain("def price(item, tax):");
});
