import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { request } from "node:http";
import { connect } from "node:net";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { json } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { GIT_ENV, TestRepo, tempDir } from "../support/repo.js";
import { eventually, startService } from "../support/service.js";

const inRoot = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));

beforeAll(() => {
  execFileSync(process.execPath, [inRoot("scripts/build.mjs")]);
});

/** Runs a script of the project as a process of its own. */
function run(script, args, { cwd = tempDir(), env = {} } = {}) {
  const child = spawn(process.execPath, [inRoot(script), ...args], {
    cwd,
    env: { ...GIT_ENV, HOME: tempDir(), DECONFLICT_PORT: "0", ...env },
  });
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"]) child[name].on("data", (chunk) => (output[name] += chunk));
  const exited = once(child, "close").then(([code]) => ({ code, ...output }));
  onTestFinished(async () => {
    child.kill("SIGKILL");
    await exited;
  });

  const logged = (message) =>
    eventually(() => {
      const lines = output.stdout.split("\n").slice(0, -1);
      const line = lines.map((text) => JSON.parse(text)).find(({ msg }) => msg === message);
      expect(line, output.stderr).toBeDefined();
      return line;
    });
  return { child, exited, logged };
}

const serve = (args, options?) => run("dist/main.js", ["serve", ...args], options);
const reposAt = async (url) => (await (await fetch(`${url}/repos`)).json()).items;

test("with no flags it serves the repository around it, and leaves nothing there", async () => {
  const repo = TestRepo.create({ "deep/a.txt": "a\n" });
  const { url } = await serve([], { cwd: join(repo.path, "deep") }).logged("listening");
  expect(await reposAt(url)).toMatchObject([{ name: "app", path: repo.path }]);
  expect(repo.git("status", "--porcelain", "--ignored")).toBe("");
});

test("the start script reads a relative path from where npm was called", async () => {
  const repo = TestRepo.create();
  const env = { INIT_CWD: dirname(repo.path) };
  const { url } = await run("scripts/start.mjs", ["--repo", "app"], { cwd: inRoot("."), env }).logged("listening");
  expect(await reposAt(url)).toMatchObject([{ path: repo.path }]);
});

test("the start script stops when the shell that npm ran it in is killed", async () => {
  const script = ["-c", '"$@" & wait', "sh", process.execPath, inRoot("scripts/start.mjs"), "--port", "0"];
  const shell = spawn("sh", script, { cwd: tempDir(), env: { ...GIT_ENV, HOME: tempDir() } });
  const log = createInterface(shell.stdout)[Symbol.asyncIterator]();
  expect((await log.next()).value).toContain('"listening"');
  shell.kill();
  expect((await log.next()).value).toContain('"stopping"');
  expect((await log.next()).value).toContain('"stopped"');
});

test("/docs loads everything from the service itself", async () => {
  const { url } = await serve([]).logged("listening");
  const page = await (await fetch(`${url}/docs`)).text();
  const links = [...page.matchAll(/(?:href=|src=|fetch\()"(?!data:)([^"]*)"/g)].map(([, link]) => link);
  expect(links).toEqual(["docs/swagger-ui.css", "docs/swagger-ui-bundle.js", "openapi.json"]);
  expect(page).not.toContain("//");
  for (const link of links) {
    const answer = await fetch(`${url}/${link}`);
    expect([answer.status, (await answer.text()).length > 10_000]).toEqual([200, true]);
  }
});

test.each(["SIGINT", "SIGTERM"])("%s lets the request in progress finish, and waits for no other", async (signal) => {
  const { child, exited, logged } = serve(["--repo", TestRepo.create().path, "--git-timeout", "1h"]);
  const { url } = await logged("listening");
  const idle = connect(Number(new URL(url).port), "127.0.0.1").resume();
  await once(idle, "connect");
  const sending = request(`${url}/merge-gate`, { method: "POST", headers: { Expect: "100-continue" } });
  await once(sending, "continue");

  child.kill(signal);
  await logged("stopping");
  child.kill(signal);
  await expect(fetch(`${url}/health`)).rejects.toThrow();

  const [answer] = await once(sending.end(JSON.stringify({ base_ref: "main", topic_ref: "main" })), "response");
  expect(await json(answer)).toMatchObject({ clean: true });
  expect(await exited).toMatchObject({ code: 0, stderr: "", stdout: expect.stringContaining('"stopped"') });
});

describe("start-up stops with one line for", () => {
  async function expectRefusal(args, cause) {
    const { code, stderr } = await serve(args).exited;
    expect(stderr).toMatch(/^deconflict: [^\n]+\n$/);
    expect(stderr).toContain(cause);
    expect(code).toBe(1);
  }

  function fileWith(content) {
    const file = join(tempDir(), "file");
    writeFileSync(file, content, { mode: 0o755 });
    return file;
  }

  test("a folder that is no repository", () => {
    const folder = tempDir();
    return expectRefusal(["--repo", folder], folder);
  });

  test("a path that does not exist", () => expectRefusal(["--repo", "missing"], "missing"));

  test("an old git", () => {
    const git = fileWith("#!/bin/sh\necho 'git version 2.34.1'\n");
    return expectRefusal(["--repo", TestRepo.create().path, "--git-path", git], "2.39");
  });

  test("no git", () => expectRefusal(["--repo", TestRepo.create().path, "--git-path", "no-such-git"], "no-such-git"));

  test("a port in use", async () => {
    const { port } = new URL((await startService()).url);
    await expectRefusal(["--port", port], `port ${port} on 127.0.0.1 is in use`);
  });

  test("a data folder that cannot be made", () => {
    const folder = join(fileWith(""), "data");
    return expectRefusal(["--data-dir", folder], folder);
  });

  test("a config file that is not YAML", () => expectRefusal(["--config", fileWith("repos: [a\nport: 1\n")], "line 2"));

  test("a missing config file", () => expectRefusal(["--config", "absent.yaml"], "absent.yaml"));

  test("a misspelt flag", () => expectRefusal(["--prot", "1"], "Did you mean --port?"));
});
