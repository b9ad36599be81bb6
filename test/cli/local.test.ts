import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { render, styled } from "../../src/adapters/cli/terminal.js";
import { tempDir } from "../support/repo.js";
import { eventually, startService } from "../support/service.js";
import { deconflict, fleet, start } from "./support.js";

test.each([
  ["check main agent/a", 0, "clean: agent/a merges into main"],
  ["check agent/a agent/b", 1, "conflict: agent/b conflicts with agent/a in 1 file"],
  ["check main nope", 2, "unknown: cannot resolve topic ref 'nope'"],
  ["check main agent/a --repo ..", 2, "is not a git repository"],
  ["check agent/sign agent/call", 0, "high signature_mismatch"],
  ["check --logical agent/sign agent/call", 1, "high signature_mismatch"],
  ["check --logical off agent/sign agent/call", 0, "clean"],
  ["check main agent/b --in-flight agent/*", 1, "agent/b conflicts with agent/a"],
  ["check main agent/b --in-flight nope", 2, "cannot resolve in-flight ref 'nope'"],
  ["check main agent/b --in-flight", 0, "clean"],
  ["matrix agent/*", 1, "agent/a and agent/b: a.txt"],
  ["matrix agent/a nope", 2, "1 not checked"],
  ["check --help", 0, "Examples:"],
])("%s exits with %i", async (line, status, text) => {
  const result = await deconflict(line.split(" "), fleet().path);
  expect(result).toEqual({ status, stdout: expect.stringContaining(text), stderr: "", left: [] });
  expect(result.stdout).not.toMatch(/(?!\n)\p{Cc}/u);
});

test.each(["check main", "check a b --logical=loud", "check a b --config none.yaml", "chek"])(
  "%s is misuse",
  async (line) => {
    const stderr = expect.stringMatching(/^deconflict: .+\n$/);
    expect(await deconflict(line.split(" "))).toMatchObject({ status: 2, stdout: "", stderr });
  },
);

test("--json is the service's verdict, with no check id", async () => {
  const repo = fleet();
  const { body } = await (await startService(repo)).post("/merge-gate", { base_ref: "agent/a", topic_ref: "agent/b" });
  const { stdout } = await deconflict(["check", "agent/a", "agent/b", "--json", "--repo", repo.path]);
  expect(JSON.parse(stdout)).toEqual({ ...body, check_id: "" });
  expect(stdout).not.toMatch(/(?!\n)\p{Cc}/u);
});

test("a worktree keeps its own HEAD, and takes the rules of its repository's entry", async () => {
  const [repo, dir] = [fleet(), tempDir()];
  const [worktree, config] = [join(dir, "call"), join(dir, "config.yaml")];
  repo.git("worktree", "add", worktree, "agent/call");
  writeFileSync(config, JSON.stringify({ repos: [{ path: repo.path, rules: { signature_mismatch: "low" } }] }));
  const result = await deconflict(["check", "agent/sign", "HEAD", "--logical", "--config", config], worktree);
  expect(result).toMatchObject({ status: 0, stdout: expect.stringContaining("low signature_mismatch") });
});

test("Ctrl-C removes the scratch folder", async () => {
  const git = join(tempDir(), "git");
  writeFileSync(git, '#!/bin/sh\ncase "$*" in *merge-tree*) sleep 5 ;; esac\nexec git "$@"\n', { mode: 0o755 });
  const { child, home, done } = start(["check", "agent/a", "agent/b", "--git-path", git], fleet().path);
  await eventually(() => expect(readdirSync(home)).toHaveLength(1));
  child.kill("SIGINT");
  expect(await done).toMatchObject({ status: 130, left: [] });
});

test("a reader that leaves changes no exit status", async () => {
  const { child, done } = start(["check", "agent/a", "agent/b"], fleet().path);
  child.stdout.destroy();
  expect(await done).toMatchObject({ status: 1, stderr: "", left: [] });
});

test("on a terminal, the only escapes are the style's", () => {
  expect(render([styled("high", "a\x1b[2Jb")], true)).toBe("\x1b[31ma [2Jb\x1b[0m");
});

test.each(["check agent/sign agent/call", "matrix agent/sign agent/call"])(
  "%s follows the logical setting",
  async (line) => {
    const { path } = fleet();
    const config = join(tempDir(), "config.yaml");
    writeFileSync(config, JSON.stringify({ repos: [{ path, logical: "block" }] }));
    const status = async (flags: string[], env = {}) =>
      (await deconflict([...line.split(" "), ...flags], path, env)).status;
    expect(await status([], { DECONFLICT_LOGICAL: "block" })).toBe(1);
    expect(await status(["--config", config])).toBe(1);
    expect(await status(["--config", config, "--logical", "warn"], { DECONFLICT_LOGICAL: "block" })).toBe(0);
  },
);

test("serve names a bad logical mode", async () => {
  expect((await deconflict(["serve", "--logical", "loud"])).stderr).toContain("--logical: expected one of off, warn");
});

test.each([
  ["check main agent/a", "no conflict in git or by names; types and tests did not run"],
  ["check main agent/a --logical off", "no conflict in git; names, types and tests did not run"],
  ["check agent/sign agent/call", "compared in git and by names; types and tests did not run"],
  ["check main nope", "no commits were compared; not inspected: nope (unresolved_ref)"],
  ["check main agent/a --in-flight agent/sign", "no conflict in git or by names; types and tests did not run"],
  ["matrix agent/sign agent/call", "compared in git and by names; types and tests did not run"],
  [
    "matrix agent/a nope",
    "compared in git and by names; types and tests did not run; not inspected: nope (unresolved_ref)",
  ],
])("%s says how far it looked", async (line, words) => {
  expect((await deconflict(line.split(" "), fleet().path)).stdout).toContain(`\ncoverage: ${words}\n`);
});
