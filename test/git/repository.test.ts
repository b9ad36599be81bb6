import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { LRUCache } from "lru-cache";
import { expect, test } from "vitest";
import { createGitRunner } from "../../src/git/runner.js";
import { compareInGit, openRepository, partiesOf, runGit } from "../support/engine.js";
import { GIT_ENV, lines, TestRepo, tempDir } from "../support/repo.js";
import { eventually } from "../support/service.js";

function fleet(count) {
  const repo = TestRepo.create();
  const names = Array.from({ length: count }, (_, n) => `agent/${n}`);
  for (const [n, name] of names.entries())
    repo.branch(name, n < 2 ? { "a.txt": lines({ 5: name }) } : { [`f${n}`]: name });
  const check = (repository) =>
    repository.view(async (view) => {
      const [base, candidate, ...others] = await partiesOf(view, ["main", ...names]);
      const { withOthers } = await compareInGit(view, base, candidate, others);
      return {
        shadow: view.engine.shadow,
        results: withOthers.map(({ findings, error }) => error?.code ?? findings.length),
      };
    });
  return { repo, check };
}

test("a repeated check only reads the refs", async () => {
  const { repo, check } = fleet(6);
  const calls = [];
  const repository = await openRepository(repo, { run: (call) => calls.push(call.args) && runGit(call) });
  const first = await check(repository);
  calls.length = 0;
  expect((await check(repository)).results).toEqual(first.results);
  expect(calls).toEqual([expect.arrayContaining(["for-each-ref"])]);
});

test("a merge that crashes git fails alone", async () => {
  const { repo, check } = fleet(6);
  // Only work that shares a file with what the base has changed needs a merge.
  repo.commit({ f3: "agent/3" });
  const poison = repo.sha("agent/3");
  const crash = { stdout: Buffer.alloc(0), stderr: "BUG: merge-ort.c", exitCode: null, timedOut: false };
  const run = async (call) => (call.args.includes("merge-tree") && call.input.includes(poison) ? crash : runGit(call));
  expect((await check(await openRepository(repo, { run }))).results).toEqual([1, 0, "git_failed", 0, 0]);
});

test("a shadow that outgrows its limit, or disappears, is replaced and the answers stay", async () => {
  const { repo, check } = fleet(3);
  const repository = await openRepository(repo, { maxShadowBytes: -1 });
  const first = await check(repository);
  await repository.view(async ({ engine }) => {
    engine.merger.count += 1000;
  });
  const second = await check(repository);
  await eventually(() => expect(existsSync(first.shadow.dir)).toBe(false));
  rmSync(second.shadow.dir, { recursive: true });
  const third = await check(repository);
  expect([first, second, third].map(({ results }) => results)).toEqual(Array(3).fill([1, 0]));
});

test("no more git processes run at once than allowed", async () => {
  const dir = tempDir();
  const run = createGitRunner({ gitPath: "sh", env: GIT_ENV, gitConcurrency: 2 });
  const script = "touch $$; sleep 0.05; ls | wc -l; rm $$";
  const results = await Promise.all(Array.from({ length: 8 }, () => run({ args: ["-c", script], cwd: dir })));
  expect(Math.max(...results.map(({ stdout }) => Number(stdout)))).toBeLessThanOrEqual(2);
  expect(results.map(({ exitCode }) => exitCode)).toEqual(Array(8).fill(0));
});

test("arguments, input and folder names reach the program as text", async () => {
  const odd = `a 'b' "c" $(touch x) \`touch y\` \\n %s;\n-é`;
  const cwd = join(tempDir(), odd);
  mkdirSync(cwd);
  const run = createGitRunner({ gitPath: "sh", env: GIT_ENV });
  const result = await run({ args: ["-c", 'printf %s "$1"; cat; pwd >&2; exit 3', "sh", odd], cwd, input: odd });
  expect({ ...result, stdout: result.stdout.toString() }).toEqual({
    stdout: odd + odd,
    stderr: `${cwd}\n`,
    exitCode: 3,
    timedOut: false,
  });
  expect(readdirSync(cwd)).toEqual([]);
});

test("one git process does merge after merge", async () => {
  const repo = TestRepo.create({ file: "0" });
  for (const name of ["one", "two", "three"]) repo.branch(name, name === "two" ? { other: name } : { file: name });
  repo.commit({ file: "main" });
  const [git, starts] = ["git", "starts"].map((name) => `${tempDir()}/${name}`);
  writeFileSync(git, `#!/bin/sh\ncase "$*" in *merge-tree*) echo >> '${starts}';; esac\nexec git "$@"\n`, {
    mode: 0o755,
  });
  const run = createGitRunner({ gitPath: git, env: GIT_ENV });
  await (await openRepository(repo, { run })).view(async (view) => {
    const [base, ...works] = await partiesOf(view, ["main", "one", "two", "three"]);
    const counts = [];
    for (const { commit } of works)
      counts.push((await view.engine.projector.merge(base.commit, commit)).conflicts.length);
    expect(counts).toEqual([1, 0, 1]);
  });
  expect(readFileSync(starts, "utf8")).toBe("\n");
});

test("a kept process's answer can be made to wait for its complaints", async () => {
  const run = createGitRunner({ gitPath: "sh", env: GIT_ENV });
  // The answer begins first, so its pipe is the first to be read.
  const script = "while read line; do printf begun; echo $line >&2; echo end; done";
  const call = { args: ["-c", script], cwd: tempDir(), answerEnd: "end\n", withComplaints: true };
  for (let round = 0; round < 20; round++) {
    const answer = run({ ...call, input: `${round}\n` });
    await new Promise((resolve) => setImmediate(resolve));
    execFileSync("sleep", ["0.01"]);
    expect((await answer).stderr).toBe(`${round}\n`);
  }
});

test("of a branch that keeps gaining commits, only the latest landings are kept", async () => {
  const { repo } = fleet(1);
  await (await openRepository(repo)).view(async ({ engine }) => {
    const cache = new LRUCache({ max: 10_000 });
    const kept = async (inFlight) => {
      const [tip] = await engine.objects.commits([repo.sha("main")]);
      await engine.projector.land(tip, Array(inFlight).fill(tip));
      for (let key = 0; key < 5000; key++) cache.set(key, true);
      engine.projector.keepFew(cache);
      return cache.size;
    };
    expect([await kept(200), await kept(2000), await kept(1)]).toEqual([500, 3200, 3200]);
  });
});

test("merges go on after the shadow has lost its loose objects", async () => {
  const repo = TestRepo.create();
  for (const name of ["one", "two"]) repo.branch(name, { "a.txt": lines({ 2: name }) });
  repo.commit({ "a.txt": lines({ 15: "main" }) });
  // No process is kept, as after a pause.
  const run = ({ answerEnd, ...call }) => runGit(call);
  await (await openRepository(repo, { run })).view(async (view) => {
    const { projector, shadow } = view.engine;
    const [base, ...works] = await partiesOf(view, ["main", "one", "two"]);
    for (const { commit } of works) {
      expect((await projector.merge(base.commit, commit)).conflicts).toEqual([]);
      for (const name of readdirSync(shadow.objectsDir))
        if (name.length === 2) rmSync(join(shadow.objectsDir, name), { recursive: true });
    }
  });
});
