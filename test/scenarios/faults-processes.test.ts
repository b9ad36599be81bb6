import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { beforeEach, expect, test, vi } from "vitest";
import { scratchDirOf } from "../../src/store/data-folder.js";
import { lines, TestRepo, tempDir } from "../support/repo.js";
import { eventually, startService } from "../support/service.js";

const parser = vi.hoisted(() => ({ options: {} }));
beforeEach(() => {
  parser.options = {};
});

vi.mock("../../src/code/pool.js", async (original) => {
  const { ParserPool } = await original<typeof import("../../src/code/pool.js")>();
  return {
    ParserPool: class extends ParserPool {
      constructor(threads: number) {
        super(threads, parser.options);
      }
    },
  };
});

const REFS = { base_ref: "agent/a", topic_ref: "agent/b" };

function clashing() {
  const repo = TestRepo.create();
  repo.branch("agent/a", { "a.txt": lines({ 5: "a" }) });
  repo.branch("agent/b", { "a.txt": lines({ 5: "b" }) });
  return repo;
}

function isRunning(pid: number): boolean {
  try {
    // An ended process stays listed until its new parent collects it.
    return process.kill(pid, 0) && !/\) Z /.test(existsSync("/proc") ? readFileSync(`/proc/${pid}/stat`, "utf8") : "");
  } catch {
    return false;
  }
}

test("a git that hangs is ended, gives a time-out, and the scan that met it runs again", async () => {
  const [repo, dir] = [clashing(), tempDir()];
  const [git, flag, pids] = [join(dir, "git"), join(dir, "hang"), join(dir, "pids")];
  const hang = `[ -e '${flag}' ] && echo $$ >>'${pids}' && exec sleep 100`;
  writeFileSync(git, `#!/bin/sh\ncase "$*" in *merge-tree*) ${hang};; esac\nexec git "$@"\n`, { mode: 0o755 });
  const service = await startService(repo, { args: ["--git-path", git, "--git-timeout=3s"] });
  writeFileSync(flag, "");

  const [gate, early, scan] = await Promise.all([
    service.post("/merge-gate", REFS),
    service.post("/predispatch", { ...REFS, in_flight_refs: [], advisory: false }),
    service.post("/completions", { wp_id: "b", agent: "bea", commit_hash: advancePast(repo) }),
  ]);
  expect(gate.body).toMatchObject({ clean: false, outcome: "unknown", error_code: "timeout" });
  expect(early.body).toMatchObject({ would_conflict: true, outcome: "unknown", error_code: "timeout" });
  expect(scan.body.outcome).toBe("unknown");
  expect((await service.get("/health")).status).toBe(200);

  rmSync(flag);
  const hung = readFileSync(pids, "utf8").trim().split("\n").map(Number);
  await eventually(() => expect(hung.filter(isRunning)).toEqual([]));
  await eventually(async () => {
    expect((await service.post("/merge-gate", REFS)).body).toMatchObject({ outcome: "conflict", error: "" });
    expect((await service.get(`/scans/${scan.body.scan_id}`)).body.outcome).toBe("conflict");
  });
});

/** Makes `main` clash with `agent/b`, and gives the latter's commit. */
function advancePast(repo: TestRepo): string {
  repo.commit({ "a.txt": lines({ 5: "main" }) });
  return repo.sha("agent/b");
}

test("a parser thread that crashes is never taken for a clean analysis, and is replaced", async () => {
  const dir = tempDir();
  const [worker, flag] = [join(dir, "worker.mjs"), join(dir, "crash")];
  writeFileSync(
    worker,
    `import { existsSync } from "node:fs";
    const real = ${JSON.stringify(new URL("../../dist/code/worker.js", import.meta.url))};
    export default async (task) =>
      existsSync(${JSON.stringify(flag)}) ? process.exit(3) : (await (await import(real)).default)(task);`,
  );
  parser.options = { worker: pathToFileURL(worker) };
  const repo = TestRepo.create({ "users.py": "def get_user(id):\n    return id\n" });
  repo.branch("agent/a", { "users.py": "def get_user(id, org):\n    return id\n" });
  repo.branch("agent/b", { "report.py": "from users import get_user\n\nget_user(1)\n" });
  const service = await startService(repo, { config: { parser_threads: 2 } });
  const gate = async (logical: string) => (await service.post("/merge-gate", { ...REFS, logical })).body;

  writeFileSync(flag, "");
  expect(await gate("block")).toMatchObject({ clean: false, outcome: "unknown", error_code: "analysis_failed" });
  expect(await gate("warn")).toMatchObject({ clean: true, warnings: [{ code: "analysis_failed" }] });
  rmSync(flag);
  await eventually(async () => {
    expect(await gate("block")).toMatchObject({ outcome: "conflict", findings: [{ rule: "signature_mismatch" }] });
  });
});

test("scratch that a crash left is cleared at the next start, and a stop leaves none", async () => {
  const dataDir = tempDir();
  const left = join(scratchDirOf(dataDir), "shadow-left", "git");
  mkdirSync(left, { recursive: true });
  writeFileSync(join(left, "HEAD"), "ref: refs/heads/none\n");
  const shadows = () =>
    readdirSync(scratchDirOf(dataDir), { recursive: true }).filter((name) => /shadow-[^/]*$/.test(String(name)));

  const service = await startService(clashing(), { dataDir });
  expect(existsSync(left)).toBe(false);
  for (const logical of ["off", "warn", "block"]) await service.post("/merge-gate", { ...REFS, logical });
  expect(shadows()).toHaveLength(1);
  await service.stop();
  expect(shadows()).toEqual([]);
});
