import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { parseMerges } from "../src/git/merge-output.js";
import { build } from "./support/process.js";

const CASES = 200;

// A longer hunt: node bench/fuzz.mjs --seed 7 --cases 100000 --seconds 600
test("spoilt input gives each parser a result or a DeconflictError", { timeout: 300_000 }, async () => {
  build();
  // The caps count CPU time, and are wide enough that only a hang meets them.
  const flags = ["--seed=1", `--cases=${CASES}`, "--max-chars=10000", "--case-ms=20000", "--seconds=10000"];
  const script = fileURLToPath(new URL("../bench/fuzz.mjs", import.meta.url));
  const { stdout, stderr } = await promisify(execFile)(process.execPath, [script, ...flags]).catch((error) => error);
  expect(stderr).toBe("");
  expect(stdout).toMatch(/^globs: .*^boards: .*^report-junit: .*^hook-codex: .*^git-merge: /ms);
  // A target that refused nearly everything would prove little.
  const isSound = new RegExp(`: ${CASES} cases, \\d{2,} read, 0 faults$`);
  expect(stdout.split("\n").filter((line) => line && !isSound.test(line))).toEqual([]);
});

test.each(["3", "99999999", "9".repeat(400)])(
  "a merge's message that lacks the paths it counts is no answer",
  (count) => {
    const output = Buffer.from(["0", "tree", "", count, "a.ts", ""].join("\0"));
    expect(parseMerges(output, [{ ours: "a", theirs: "b" }])).toEqual([]);
  },
);
