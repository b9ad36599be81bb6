import { spawnSync } from "node:child_process";
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { describe, expect, test } from "vitest";
import { progressBar } from "../../src/adapters/cli/progress.js";
import { GIT_ENV, lines, TestRepo, tempDir } from "../support/repo.js";

const MAIN = fileURLToPath(new URL("../../dist/main.js", import.meta.url));

function replay(args: string[], cwd = tempDir()) {
  const [home, temp] = [tempDir(), tempDir()];
  const env = { ...GIT_ENV, HOME: home, TMPDIR: temp };
  const { status, stdout, stderr } = spawnSync(process.execPath, [MAIN, "replay", ...args], {
    cwd,
    env,
    encoding: "utf8",
  });
  return { status, stdout, stderr, left: [...readdirSync(home), ...readdirSync(temp)] };
}

const reportOf = (...args: string[]) => JSON.parse(replay([...args, "--json"]).stdout);

/** Commits `ours` on main and merges `theirs` into it, with `edits` made in the merge itself. */
function merge(repo: TestRepo, name: string, ours: object | undefined, theirs: object, edits = {}) {
  repo.branch(name, theirs);
  if (ours) repo.commit(ours);
  repo.tryGit("merge", "--no-ff", "--no-commit", name);
  return repo.commit(edits, name);
}

const price = (parameters: string) => `def price(${parameters}):\n    return 1\n`;
const caller = (args: string) => `from shop import price\n\nprice(${args})\n`;

function history() {
  const repo = TestRepo.create({ "shop.py": price("item"), "notes.txt": lines() });
  merge(repo, "broken", { "shop.py": price("item, tax") }, { "till.py": caller("1") });
  const mend = { "cart.py": caller("1, 2, 3") };
  merge(repo, "mended", { "shop.py": price("item, tax, day") }, { "cart.py": caller("1, 2") }, mend);
  merge(repo, "clashing", { "notes.txt": lines({ 3: "x" }) }, { "notes.txt": lines({ 3: "y" }) }, { "notes.txt": "" });
  merge(repo, "straight", undefined, { "b.txt": "b\n" });
  merge(repo, "harmless", { "a.py": "a = 1\n" }, { "tool.lua": "puts 1\n" });
  return repo;
}

describe("deconflict replay", () => {
  test("counts diverged merges, and tells a break that was mended in the merge", () => {
    const report = reportOf("--repo", history().path);
    expect(report).toMatchObject({ ref: "main", examined: 4, textual_conflicts: 1, clean: 3, flagged: 2, blocked: 2 });
    expect(report.alarm_rate).toBeCloseTo(2 / 3);
    expect(report.rules).toEqual([{ rule: "signature_mismatch", severity: "high", merges: 2, findings: 2 }]);
    expect(report.merges).toMatchObject([
      { subject: "harmless", findings: [], warnings: [{ message: expect.stringContaining("tool.lua") }] },
      { subject: "clashing", outcome: "conflict", conflicted_files: ["notes.txt"] },
      { subject: "mended", findings: [{ edited_in_merge: true }] },
      { subject: "broken", findings: [{ edited_in_merge: false }] },
    ]);
  });

  test("prints evidence and totals for the repository around it, and leaves nothing behind", () => {
    const repo = history();
    const objects = repo.git("count-objects");
    const result = replay(["--merges", "3"], repo.path);
    expect(result).toMatchObject({ status: 0, stderr: "", left: [] });
    expect(result.stdout).toMatch(/mended\n {2}high signature_mismatch.*cart\.py:3 {2}price\(1, 2\).*mended there/s);
    expect(result.stdout).toMatch(/tool\.lua.*examined +3\n.*alarm rate +50\.0%\n$/s);
    expect(result.stdout).not.toContain("till.py");
    expect(repo.git("count-objects")).toBe(objects);
  });

  test("applies the rules that the config file gives the repository", () => {
    const { path } = history();
    const config = join(tempDir(), "deconflict.yaml");
    writeFileSync(config, `repos: [other, {name: shop, path: ${path}, rules: {signature_mismatch: medium}}]`);
    for (const repo of [path, "shop"]) {
      expect(reportOf("--config", config, "--repo", repo)).toMatchObject({ repo: "shop", flagged: 2, blocked: 0 });
    }
    expect(replay(["--config", config]).stderr).toContain("several repositories");
  });

  test("never counts a merge that it could not check as clean", () => {
    const repo = history();
    repo.git("checkout", "-q", "--orphan", "foreign");
    repo.commit({ "c.txt": "c\n" });
    repo.git("merge", "-q", "--allow-unrelated-histories", "-m", "joined", "main");
    const joined = reportOf("--repo", repo.path, "--ref", "foreign", "--merges", "1");
    expect(joined).toMatchObject({ examined: 1, unknown: 1, clean: 0, alarm_rate: null });
    const late = reportOf("--repo", repo.path, "--ref", "mended", "--logical-timeout", "1ms");
    expect(late.merges).toMatchObject([{ outcome: "unknown", error: expect.stringContaining("did not finish") }]);
  });

  test("says so when the history has no merges", () => {
    expect(replay(["--repo", TestRepo.create().path]).stdout).toContain("no merge of diverged branches");
  });

  test.each([
    [[], "in no git repository"],
    [["--repo", "."], "is not a git repository"],
    [["--merges", "0"], "whole number"],
  ])("refuses %j", (args, message) => {
    expect(replay(args)).toMatchObject({ status: 1, stdout: "", stderr: expect.stringContaining(message), left: [] });
  });

  test("draws its progress on a terminal only", () => {
    const drawn = (isTTY: boolean) => {
      const written: string[] = [];
      progressBar({ isTTY, write: (text) => written.push(text) }, "merges").show(1, 2);
      return written.join("");
    };
    expect(drawn(true)).toContain(`[${"#".repeat(15)}${".".repeat(15)}] 1/2 merges`);
    expect(drawn(false)).toBe("");
  });
});
