import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { tempDir } from "./support/repo.js";
import { configFrom } from "./support/service.js";

async function reposFrom(yaml: string, args: string[] = [], env = {}) {
  const cwd = tempDir();
  writeFileSync(join(cwd, "config.yaml"), yaml);
  return (await configFrom(["--config=config.yaml", ...args], env, cwd)).repos;
}

describe("the tasks file", () => {
  const filesFrom = async (yaml, args?, env?) => (await reposFrom(yaml, args, env)).map((repo) => repo.tasksFile);

  test("needs no name with one repository, or none", async () => {
    expect(await filesFrom("", ["--tasks-file=/t"])).toEqual(["/t"]);
    expect(await filesFrom("repo: a\ntasks_file: ~/t", [], { HOME: "/home/ada" })).toEqual(["/home/ada/t"]);
  });

  test("comes from a flag, a variable, the repository's entry or the top level", async () => {
    const yaml = "repos: [a, {path: b, tasks-file: /own}]\ntasks_file: {a: /top, b: /top}";
    const env = { DECONFLICT_TASKS_FILE: "a=/env-a, b=/env-b" };
    expect(await filesFrom(yaml)).toEqual(["/top", "/own"]);
    expect(await filesFrom(yaml, [], env)).toEqual(["/env-a", "/env-b"]);
    expect(await filesFrom(yaml, ["--tasks-file=a=/flag"], env)).toEqual(["/flag", "/own"]);
  });

  test.each([
    [["/t"], "--tasks-file: which repository is /t for? Write NAME=PATH, with one of a, b"],
    [["c=/t"], "--tasks-file: unknown repository 'c'"],
    [["a=/t", "a=/u"], "'a' is given both /t and /u"],
  ])("%j stops start-up", async (files, message) => {
    await expect(
      reposFrom(
        "repos: [a, b]",
        files.map((file) => `--tasks-file=${file}`),
      ),
    ).rejects.toThrow(message);
  });
});

describe("rule overrides", () => {
  test("the top-level ones come first, then the repository's own", async () => {
    const repos = await reposFrom(`
      repos:
        - a
        - path: b
          rules: {same_file: off, "*": {severity: Low, paths: ./gen/}}
      rules:
        - {rule: signature_changed, severity: high}
        - {rule: [claim_overlap, blocked], severity: low, paths: ["**/*.lock"], repo: a}`);
    const shared = { rule: "signature_changed", severity: "high" };
    expect(repos.map((repo) => repo.rules)).toStrictEqual([
      [shared, ...["claim_overlap", "blocked"].map((rule) => ({ rule, severity: "low", paths: ["**/*.lock"] }))],
      [shared, { rule: "same_file", severity: "off" }, { rule: "*", severity: "low", paths: ["gen/"] }],
    ]);
  });

  test.each([
    ["rules: {same_files: off}", "rules: unknown rule 'same_files'"],
    ["rules: {same_file: loud}", 'same_file: expected one of high, medium, low, off, got "loud"'],
    ["rules: [{rule: same_file}]", "same_file: expected a severity"],
    ["rules: [{severity: low}]", "values for rule"],
    ["rules: {same_file: {severity: low, glob: a}}", "unknown key 'glob'"],
    ["rules: {same_file: {severity: low, paths: []}}", "values for paths"],
    ["rules: {same_file: {severity: low, paths: /a}}", "relative to the repository"],
    ["rules: {same_file: {severity: low, repo: web}}", "unknown repository 'web'"],
    ["repos: [{path: a, rules: {same_file: {severity: low, repo: a}}}]", "'repo' has no place"],
    ["rules: off", "expected an entry"],
  ])("%s stops start-up", async (yaml, message) => {
    await expect(reposFrom(yaml)).rejects.toMatchObject({ code: "startup", message: expect.stringContaining(message) });
  });
});

describe("the logical mode", () => {
  const modesFrom = async (yaml, args?, env?) => (await reposFrom(yaml, args, env)).map((repo) => repo.logical);

  test("comes from a flag, a variable, the repository's entry or the top level", async () => {
    const yaml = "repos: [a, {path: b, logical: off}]\nlogical: block";
    const env = { DECONFLICT_LOGICAL: "warn" };
    expect(await modesFrom("repo: a")).toEqual([undefined]);
    expect(await modesFrom(yaml)).toEqual(["block", "off"]);
    expect(await modesFrom(yaml, [], env)).toEqual(["warn", "warn"]);
    expect(await modesFrom(yaml, ["--logical=block"], env)).toEqual(["block", "block"]);
  });

  test.each(["logical: loud", "repos: [{path: a, logical: loud}]", "repos: [{path: a, logical: false}]"])(
    "refuses %s",
    (yaml) => expect(modesFrom(yaml)).rejects.toThrow(/expected/),
  );
});
