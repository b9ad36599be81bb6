import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { flagOf, SETTING_ROWS, variableOf } from "../src/config.js";
import { TestRepo, tempDir } from "./support/repo.js";
import { configFrom } from "./support/service.js";

const load = (args = [], env = {}, cwd = tempDir()) => configFrom(args, env, cwd);

function configFile(content) {
  const file = join(tempDir(), "deconflict.yaml");
  writeFileSync(file, content);
  return file;
}

describe("precedence", () => {
  test("with nothing set, the defaults hold and no repository is served", async () => {
    expect(await load([], { HOME: "/home/ada" })).toMatchObject({
      repos: [{ name: "default" }],
      host: "127.0.0.1",
      port: 7420,
      logLevel: "info",
      gitPath: "git",
      gitTimeoutMs: 30_000,
      logicalTimeoutMs: 30_000,
      dataDir: "/home/ada/.local/share/deconflict/default",
    });
  });

  test("a flag beats a variable, which beats the file", async () => {
    const file = configFile("port: 1\nhost: from-file\ngit_concurrency: 3\nlog_level:\n");
    const env = { DECONFLICT_CONFIG: file, DECONFLICT_PORT: "2", DECONFLICT_HOST: "from-variable" };
    expect(
      await load(["--port", "0", "--allow-unauthenticated"], { ...env, DECONFLICT_GIT_CONCURRENCY: "" }),
    ).toMatchObject({
      port: 0,
      host: "from-variable",
      gitConcurrency: 3,
      logLevel: "info",
    });
  });

  test("reads the limits of the logical analysis", async () => {
    const config = await load(["--logical-timeout", "2m"], { DECONFLICT_PARSER_THREADS: "7" });
    expect(config).toMatchObject({ logicalTimeoutMs: 120_000, parserThreads: 7 });
    await expect(load(["--parser-threads", "0"])).rejects.toThrow("a whole number from 1 to 64");
  });

  test("a repository's base branch beats the file's, and a flag beats both", async () => {
    const file = configFile("base_branch: dev\nrepos: [a, {path: b, base-branch: 1.10}]");
    const branches = async (...args) => (await load(["--config", file, ...args])).repos.map((repo) => repo.baseBranch);
    expect(await branches()).toEqual(["dev", "1.10"]);
    expect(await branches("--base-branch", "trunk")).toEqual(["trunk", "trunk"]);
  });

  test.each([
    ["45", 45_000],
    ["0.5", 500],
    ["250ms", 250],
    ["2m", 120_000],
  ])("the time %s is %i ms", async (written, ms) => {
    expect((await load(["--git-timeout", written])).gitTimeoutMs).toBe(ms);
  });
});

describe("repositories", () => {
  test("a path starts at the current folder, and its folder gives the name", async () => {
    const cwd = tempDir();
    const args = ["a", "b.git", "c/.git", "web=~/d", "./e=f"].flatMap((repo) => ["--repo", repo]);
    expect((await load(args, { HOME: "/home/ada" }, cwd)).repos).toMatchObject([
      { name: "a", path: join(cwd, "a") },
      { name: "b", path: join(cwd, "b.git") },
      { name: "c", path: join(cwd, "c/.git") },
      { name: "web", path: "/home/ada/d" },
      { name: "e=f", path: join(cwd, "e=f") },
    ]);
  });

  test("the variable lists them with commas", async () => {
    expect((await load([], { DECONFLICT_REPO: "/srv/a, web=/srv/b," })).repos).toMatchObject([
      { name: "a", path: "/srv/a" },
      { name: "web", path: "/srv/b" },
    ]);
  });

  test("with none named, the one around the current folder is served", async () => {
    const repo = TestRepo.create({ "deep/a.txt": "a\n" });
    expect((await load([], {}, join(repo.path, "deep"))).repos).toMatchObject([{ name: "app", path: repo.path }]);
  });

  test.each([
    "repo: web=code/app",
    "repos: [web=code/app]",
    "repo: {name: web, path: code/app}",
    "repos: [{name: web, path: code/app}]",
    "repos: {web: code/app}",
    "repos: {web: {path: code/app}}",
  ])("`%s` is read relative to the file", async (yaml) => {
    const file = configFile(yaml);
    expect((await load(["--config", file])).repos).toMatchObject([
      { name: "web", path: join(dirname(file), "code/app") },
    ]);
  });
});

describe("the default data folder", () => {
  test("is one for each repository, however its path is spelt", async () => {
    const [one, other] = [TestRepo.create(), TestRepo.create()];
    const link = join(tempDir(), "app");
    symlinkSync(one.path, link);
    const dataDir = async (path) => (await load(["--repo", path], { XDG_DATA_HOME: "/xdg" })).dataDir;
    expect(await dataDir(one.path)).toMatch(/^\/xdg\/deconflict\/app-[0-9a-f]{8}$/);
    expect(await dataDir(link)).toBe(await dataDir(one.path));
    expect(await dataDir(other.path)).not.toBe(await dataDir(one.path));
  });

  test("is never inside a served repository", async () => {
    const repo = TestRepo.create();
    const inside = join(repo.path, "share");
    mkdirSync(inside);
    const { dataDir } = await load(["--repo", repo.path], { XDG_DATA_HOME: inside, HOME: "/home/ada" });
    expect(dirname(dataDir)).toBe("/home/ada/.local/share/deconflict");
    await expect(load([], { HOME: inside }, inside)).rejects.toThrow("is inside a served repository");
  });
});

describe("the config file", () => {
  const yaml = "data-dir: /srv/données\r\nport: 8000\r\n";

  test.each([
    ["CRLF", yaml],
    ["a byte-order mark", `\ufeff${yaml}`],
    ["UTF-16LE", Buffer.from(`\ufeff${yaml}`, "utf16le")],
    ["UTF-16BE", Buffer.from(`\ufeff${yaml}`, "utf16le").swap16()],
  ])("is read with %s", async (_name, content) => {
    expect(await load(["--config", configFile(content)])).toMatchObject({ dataDir: "/srv/données", port: 8000 });
  });

  test.each([
    ["prot: 1", "unknown key 'prot'"],
    ["repos: [{path: a, branch: b}]", "repos: unknown key 'branch'"],
    ["repos: [{name: a}]", "expected a repository with a path"],
    ["repos: [{name: ../a, path: a}]", "expected a name"],
    ["repos: [x/app, y/app]", "are both named 'app'"],
    ["repo: a\nrepos: [b]", "'repos' sets repo a second time"],
    ["port: 70000", 'port: expected a whole number from 0 to 65535, got "70000"'],
    ["git_timeout: soon", "git_timeout: expected a time"],
    ["log_level: loud", "expected one of debug, info"],
    ["- port", "expected a map of settings"],
    ["port: 1\nport: 2", /Map keys must be unique at line 2, column 1$/],
    [Buffer.from("host: é", "latin1"), "not valid for encoding utf-8"],
  ])("refuses %j", async (content, message) => {
    await expect(load(["--config", configFile(content)])).rejects.toThrow(message);
  });
});

test("a bad value is blamed on the flag or variable that gave it", async () => {
  await expect(load(["--port", "http"])).rejects.toThrow(/^--port: /);
  expect((await load([], { DECONFLICT_PORT: "tcp://10.0.0.11:80" })).port).toBe(7420);
  await expect(load([], { DECONFLICT_PORT: "http" })).rejects.toThrow(/^DECONFLICT_PORT: /);
});

test.each(SETTING_ROWS.map(([key]) => key))("the manual documents %s", (key) => {
  const manual = readFileSync(new URL("../docs/configuration.md", import.meta.url), "utf8");
  const keyCells = manual.match(/^\|[^|]+/gm).join("");
  // The file's own path is no key in it.
  if (key === "config") expect(manual).toContain(`\`${flagOf(key)}\` or \`${variableOf(key)}\``);
  else expect(keyCells).toContain(`\`${key}\``);
});
