import { execFile } from "node:child_process";
import { writeFileSync } from "node:fs";
import { getPriority } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, onTestFinished, test, vi } from "vitest";
import { treeOf } from "../../bench/support/trees.mjs";
import { TypeChecker } from "../../src/verify/typescript/checker.js";
import { TYPE_LIMITS } from "../../src/verify/typescript/limits.js";
import { TestRepo, tempDir } from "../support/repo.js";
import { config, run } from "./typescript-support.js";

const FILES = { "tsconfig.json": config(), "a.ts": "export const a = 1;\n" };
const PASSED = { exit_code: 0, failures: [], output: "" };

function isRunning(pid: number) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

async function warmChecker() {
  const checker = new TypeChecker();
  onTestFinished(async () => {
    vi.useRealTimers();
    await checker.close();
  });
  const repo = TestRepo.create(FILES);
  const tree = treeOf(repo.path, "main");
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  expect(await run(checker, tree)).toEqual(PASSED);

  /** Starts a run that the compiler never answers. */
  async function hang(signal?: AbortSignal) {
    const [, compiler] = checker.pids;
    process.kill(compiler, "SIGSTOP");
    const next = treeOf(repo.path, repo.commit({ "a.ts": `export const a = ${compiler};\n` }));
    let started: () => void;
    const reading = new Promise<void>((resolve) => {
      started = resolve;
    });
    const result = run(checker, { ...next, read: (oids) => next.read(oids).finally(started) }, signal);
    await reading;
    return { result, compiler };
  }
  return { checker, tree, hang };
}

test("a hang, a crash and an abort each end one run, and the next works", async () => {
  const { checker, tree, hang } = await warmChecker();
  const late = await hang();
  vi.advanceTimersByTime(TYPE_LIMITS.timeoutMs);
  expect(await late.result).toMatchObject({ exit_code: -1, problem: { code: "verifier_timeout" } });
  expect(await run(checker, tree)).toEqual(PASSED);

  const crashed = await hang();
  process.kill(crashed.compiler, "SIGKILL");
  expect(await crashed.result).toMatchObject({ exit_code: -1, problem: { code: "verifier_crashed" } });
  expect(await run(checker, tree)).toEqual(PASSED);

  const stop = new AbortController();
  const aborted = await hang(stop.signal);
  const queued = run(checker, tree);
  stop.abort(new Error("outdated"));
  await expect(aborted.result).rejects.toThrow("outdated");
  expect(await queued).toEqual(PASSED);
});

test("the same processes serve the next tree, at a low priority, until they have been idle", async () => {
  const { checker, tree } = await warmChecker();
  const { pids } = checker;
  await run(checker, tree);
  expect(checker.pids).toEqual(pids);
  expect(pids.map((pid) => getPriority(pid) >= 10)).toEqual([true, true]);
  vi.advanceTimersByTime(TYPE_LIMITS.idleMs);
  vi.useRealTimers();
  await vi.waitUntil(() => !isRunning(pids[0]), { timeout: 60_000 });
  expect(checker.pids).toEqual([]);
});

test("a blob that cannot be read is a problem", async () => {
  const checker = new TypeChecker();
  onTestFinished(() => checker.close());
  const tree = { ...treeOf(TestRepo.create(FILES).path, "main"), read: () => Promise.reject(new Error("no blob")) };
  expect((await run(checker, tree)).problem?.message).toContain("no blob");
});

test("a checker that is never closed lets Node exit", async () => {
  const script = join(tempDir(), "check.mjs");
  const url = (path) => JSON.stringify(new URL(`../../${path}`, import.meta.url));
  writeFileSync(
    script,
    `import { TypeChecker } from ${url("dist/verify/typescript/checker.js")};
    import { treeOf } from ${url("bench/support/trees.mjs")};
    const tree = treeOf(process.argv[2], "main");
    console.log(JSON.stringify(await new TypeChecker().run({ tree }, new AbortController().signal)));`,
  );
  const { stdout } = await promisify(execFile)(process.execPath, [script, TestRepo.create(FILES).path]);
  expect(JSON.parse(stdout)).toEqual(PASSED);
});
