import { spawnSync } from "node:child_process";
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { GIT_ENV, tempDir } from "../support/repo.js";
import { fleet, MAIN, ROOT } from "./support.js";

function recipe(heading: string): string {
  const section = readFileSync(join(ROOT, "docs/checks.md"), "utf8").split(`## ${heading}\n`)[1] ?? "";
  return /```\w+\n(.*?)```/s.exec(section)?.[1] ?? "";
}

function shell(script: string, cwd: string) {
  const bin = tempDir();
  writeFileSync(join(bin, "deconflict"), `#!/bin/sh\nexec "${process.execPath}" "${MAIN}" "$@"\n`, { mode: 0o755 });
  const env = { ...GIT_ENV, PATH: `${bin}:${process.env.PATH}` };
  return spawnSync("sh", ["-c", script], { cwd, env, encoding: "utf8", timeout: 100_000 });
}

/** A clone of a fleet whose main has taken agent/a. */
function checkout(options: string) {
  const [origin, dir] = [fleet(), tempDir()];
  origin.squash("agent/a");
  shell(`git clone -q ${options} "file://${origin.path}" .`, dir);
  return dir;
}

test("the dispatcher loop holds what collides, and ends by itself", () => {
  const repo = fleet();
  repo.write({ "dispatch.mjs": recipe("A dispatcher loop") });
  mkdirSync(join(repo.path, "node_modules"));
  symlinkSync(ROOT, join(repo.path, "node_modules/deconflict"));
  const { status, stdout } = shell("node dispatch.mjs agent/a agent/b agent/sign agent/call", repo.path);
  expect(stdout.trim().split("\n")).toEqual([
    "dispatch agent/a",
    "hold agent/b: collides with agent/a",
    "dispatch agent/sign",
    "hold agent/call: collides with agent/sign",
  ]);
  expect(status).toBe(0);
});

test("the pre-push hook refuses only a conflict", () => {
  const dir = checkout("");
  mkdirSync(join(dir, ".git/hooks"), { recursive: true });
  writeFileSync(join(dir, ".git/hooks/pre-push"), recipe("A pre-push hook"), { mode: 0o755 });
  const push = (refspec: string) => shell(`git push -q origin ${refspec}`, dir);
  expect(push("origin/agent/b:refs/heads/x")).toMatchObject({ status: 1, stdout: expect.stringContaining("a.txt") });
  expect(push("origin/agent/call:refs/heads/x")).toMatchObject({ status: 0, stdout: expect.stringContaining("clean") });
  expect(push(":refs/heads/x")).toMatchObject({ status: 0, stdout: "" });
});

test.each([
  ["agent/b", 1, /^conflict/],
  ["agent/call", 0, /^clean/],
])("the CI step, in a shallow checkout of %s, exits with %i", (branch, status, text) => {
  const result = shell(recipe("A CI step"), checkout(`--depth 1 --branch ${branch}`));
  expect(result).toMatchObject({ status, stdout: expect.stringMatching(text) });
});
