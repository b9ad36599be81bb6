import { execFile, execFileSync } from "node:child_process";
import {
  cpSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { fleet, ROOT } from "../cli/support.js";
import { build, spawnService } from "../support/process.js";
import { GIT_ENV, tempDir } from "../support/repo.js";

const project = realpathSync(mkdtempSync(join(tmpdir(), "deconflict-package-")));
const installed = (...parts: string[]) => join(project, "node_modules", ...parts);
let shipped: string[];

/** What `npm install --ignore-scripts` leaves: the packed files, their dependencies alone, and no SQLite addon. */
beforeAll(() => {
  build();
  const args = ["pack", "--dry-run", "--json", "--ignore-scripts", "--offline", "--no-update-notifier"];
  // npm 12 gives a map, and the earlier ones a list.
  const [{ files }] = Object.values(JSON.parse(execFileSync("npm", args, { cwd: ROOT, encoding: "utf8" })));
  shipped = files.map(({ path }) => path);
  for (const path of shipped) cpSync(join(ROOT, path), installed("deconflict", path));

  const { dependencies } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
  for (const name of [...Object.keys(dependencies), "bindings", "@types/node"]) {
    const source = join(ROOT, "node_modules", name);
    mkdirSync(dirname(installed(name)), { recursive: true });
    if (name !== "better-sqlite3") symlinkSync(source, installed(name));
    else
      for (const part of ["package.json", "lib"])
        cpSync(join(source, part), installed(name, part), { recursive: true });
  }
}, 180_000);
afterAll(() => rmSync(project, { recursive: true, force: true }));

function node(args: string[], cwd: string, env = {}, input = "") {
  return new Promise((resolve) => {
    const options = { cwd, env: { ...GIT_ENV, HOME: tempDir(), ...env } };
    const child = execFile(process.execPath, args, options, (_error, stdout, stderr) =>
      resolve({ status: child.exitCode, stdout, stderr }),
    );
    onTestFinished(() => void child.kill("SIGKILL"));
    child.stdin.on("error", () => undefined).end(input);
  });
}

const deconflict = (args: string[], ...rest) => node([installed("deconflict/dist/main.js"), ...args], ...rest);

test("the package holds the program, the manual and the library's declarations, and no more", () => {
  const wanted = /^(README\.md|package\.json|openapi\/openapi\.json|(dist|docs|migrations)\/[^.].*)$/;
  expect(shipped.filter((path) => !wanted.test(path))).toEqual([]);
  expect(shipped).toEqual(expect.arrayContaining(["docs/architecture.md", "dist/dashboard/index.html"]));
  expect(shipped.filter((path) => path.endsWith(".d.ts") && !/^dist\/(index\.|model\/|git\/)/.test(path))).toEqual([]);
});

test("a strict program compiles against the library, and runs with no addon", async () => {
  writeFileSync(
    join(project, "use.mts"),
    `import { type GitCall, type GitResult, runGit, validateProjectedMerge } from "deconflict";
    const gitRunner = (call: GitCall): Promise<GitResult> => runGit(call);
    const verdict = await validateProjectedMerge(".", "agent/a", "agent/b", { gitRunner });
    // @ts-expect-error
    verdict.outcome satisfies number;
    console.log(verdict.conflicted_files.join());`,
  );
  const tsc = [installed("typescript/bin/tsc"), "--strict", "--module", "nodenext", "--types", "node", "use.mts"];
  expect(await node(tsc, project)).toMatchObject({ status: 0, stdout: "" });
  expect(await node([join(project, "use.mjs")], fleet().path)).toMatchObject({ stdout: "a.txt\n" });
});

test("with no addon, the commands that need no database work", async () => {
  const { path } = fleet();
  const { url } = await spawnService(["--repo", path]);
  const run = (args: string[], input?: string) => deconflict(args, path, { DECONFLICT_URL: url }, input);
  const says = (status: number, text: string) => ({ status, stdout: expect.stringContaining(text) });
  expect(await run(["check", "agent/sign", "agent/call", "--logical=block"])).toMatchObject(says(1, "cart.py"));
  expect(await run(["matrix", "agent/a", "agent/b"])).toMatchObject(says(1, "a.txt"));
  expect(await run(["verify", "--sandbox=none", "--run", "true", "agent/a"])).toMatchObject(says(0, "1 ref verified"));
  expect(await run(["train", "agent/a", "agent/b"])).toMatchObject(says(1, "agent/b"));
  expect(await run(["init"])).toMatchObject(says(0, "deconflict.yaml"));
  expect(await run(["doctor"])).toMatchObject({ stdout: expect.stringContaining(`answers at ${url}`) });
});

test("with no addon, the others name it and the cure", async () => {
  const { path } = fleet();
  const cause = "deconflict: the SQLite addon, better-sqlite3, was not built";
  const cure = `run \`npm run install\` in ${installed("better-sqlite3")};`;
  for (const [status, ...args] of [
    [1, "serve", "--port=0"],
    [2, "backup", "copy.db"],
  ]) {
    const answer = await deconflict(args, path);
    expect(answer).toMatchObject({ status, stderr: expect.stringContaining(cause) });
    expect(answer.stderr).toContain(cure);
  }
});
