import { spawnSync } from "node:child_process";
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import Database from "better-sqlite3";
import { expect, onTestFinished, test, vi } from "vitest";
import { problemResponse } from "../../src/adapters/http/problem.js";
import { asDeconflictError } from "../../src/model/errors.js";
import { lines, TestRepo, tempDir } from "../support/repo.js";
import { eventually, startService } from "../support/service.js";

interface Disk {
  dir: string;
  fill(): void;
  free(): void;
}

const DISK_BYTES = 8 * 1024 * 1024;

/** A small file system of its own, where mounting is allowed. */
function mountedDisk(): Disk | undefined {
  const dir = tempDir();
  if (spawnSync("mount", ["-t", "tmpfs", "-o", `size=${DISK_BYTES}`, "tmpfs", dir]).status !== 0) return undefined;
  onTestFinished(() => void spawnSync("umount", ["-l", dir]));
  const filler = join(dir, "filler");
  return {
    dir,
    fill: () => expect(() => writeFileSync(filler, Buffer.alloc(DISK_BYTES))).toThrow("ENOSPC"),
    free: () => rmSync(filler),
  };
}

/** SQLite reports a full disk when its database may not grow. This works everywhere. */
function cappedDatabase(): Disk {
  const pragma = vi.spyOn(Database.prototype, "pragma");
  onTestFinished(() => pragma.mockRestore());
  const cap = (pages: number) => {
    const opened = pragma.mock.contexts as Database.Database[];
    opened.find(({ name }) => name.endsWith("deconflict.db")).pragma(`max_page_count = ${pages}`);
  };
  return { dir: tempDir(), fill: () => cap(1), free: () => cap(1_000_000) };
}

/** Sends numbered requests until one is refused, since the first may fit in pages that have room. */
async function untilRefused(send) {
  const accepted = [];
  for (let n = 0; n < 200; n++) {
    const { status, headers, body } = await send(n);
    if (status < 300) {
      accepted.push(body);
      continue;
    }
    expect(body).toMatchObject({ status: 503, code: "unavailable", detail: expect.stringContaining("disk") });
    expect(headers.get("Retry-After")).toBe("5");
    return accepted;
  }
  throw new Error("nothing was refused");
}

test.for(["a capped database", "a full file system"])("%s refuses writes, and loses nothing", async (kind, context) => {
  const disk = kind === "a capped database" ? cappedDatabase() : mountedDisk();
  if (!disk) return context.skip("mounting is not allowed here; the capped database stands in");
  const repo = TestRepo.create();
  const clashing = repo.branch("agent/a", { "a.txt": lines({ 5: "a" }) });
  repo.commit({ "a.txt": lines({ 5: "main" }) });
  const service = await startService(repo, { dataDir: disk.dir });
  const gate = (n: number) => service.post("/merge-gate", { base_ref: "main", topic_ref: "agent/a", task_id: `g${n}` });
  const signal = (n: number) => service.post("/completions", { wp_id: `s${n}`, agent: "ann" }, { Prefer: "wait=0" });

  disk.fill();
  const verdicts = await untilRefused(gate);
  const tasks = await untilRefused((n) => service.put(`/tasks/t${n}`, { files: [`${"x".repeat(500)}${n}`] }));
  const scans = await untilRefused(signal);
  expect(verdicts.filter(({ clean }) => clean)).toEqual([]);
  expect((await service.get("/tasks?limit=1000")).body.items).toHaveLength(tasks.length);
  expect((await service.get("/history")).status).toBe(200);

  disk.free();
  for (const { check_id } of verdicts) expect((await service.get(`/checks/${check_id}`)).status).toBe(200);
  await eventually(async () => {
    const { items } = (await service.get("/scans?limit=1000")).body;
    expect(items.map(({ status }) => status)).toEqual(scans.map(() => "done"));
  });
  expect((await gate(1000)).body).toMatchObject({ outcome: "conflict", conflicted_files: ["a.txt"], error: "" });
  const scan = await service.post("/completions", { wp_id: "a", agent: "ann", commit_hash: clashing });
  expect(scan.body.outcome).toBe("conflict");
  expect((await service.get("/history/verify")).body.ok).toBe(true);
  expect((await service.get("/history?type=signal.rejected")).body.items).toEqual([]);
});

test.each([
  ["SQLITE_FULL", 503],
  ["SQLITE_IOERR_FSYNC", 503],
  ["ENOSPC", 503],
  ["EDQUOT", 503],
  ["SQLITE_CONSTRAINT", 500],
])("an error caused by %s is a %i", (code, status) => {
  const error = new Error("cannot store", { cause: Object.assign(new Error("failed"), { code }) });
  expect(problemResponse(asDeconflictError(error)).status).toBe(status);
});
