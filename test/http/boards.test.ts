import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { BOARD_LIMITS } from "../../src/tasks/boards/limits.js";
import { TestRepo, tempDir } from "../support/repo.js";
import { eventually, startService } from "../support/service.js";

const statuses = async (service) => (await service.get("/tasks")).body.items.map(({ id, status }) => `${id} ${status}`);

test("Markdown and CSV are read whatever their label or byte-order mark", async () => {
  const service = await startService();
  for (const [text, type, expected] of [
    ["- [-] 1. é\n", "text/markdown", "1 in_progress"],
    ["ID;Title;Status\r\nA-1;é;Done\r\n", "text/csv; charset=utf-8", "A-1 completed"],
  ]) {
    for (const label of [type, "application/x-www-form-urlencoded", "application/json"]) {
      await service.put("/tasks", []);
      await service.put("/tasks", Buffer.from(`\ufeff${text}`, "utf16le"), { "Content-Type": label });
      expect(await statuses(service)).toEqual([expected]);
    }
  }
  const { status, body } = await service.put("/tasks", 'As in\n{"id": 1}\n', { "Content-Type": "text/markdown" });
  expect([status, body.detail]).toEqual([400, expect.stringContaining("spec-kit")]);
});

test("a description is kept, changed, cut and removed, and a hold ends with its status", async () => {
  const service = await startService();
  expect((await service.put("/tasks/1", { description: "a", status: "deferred" })).body.description).toBe("a");
  const { body } = await service.patch("/tasks/1", { description: "b".repeat(20_000) });
  expect(body).toMatchObject({ description: "b".repeat(BOARD_LIMITS.descriptionChars), on_hold: "deferred" });
  const last = (await service.patch("/tasks/1", { description: null, status: "open" })).body;
  expect([last.id, last.description, last.on_hold]).toEqual(["1", undefined, undefined]);
});

test("only beads' assignee holds an issue", async () => {
  const service = await startService();
  const issue = { status: "in_progress", owner: "pat@example.com", issue_type: "task" };
  await service.put("/tasks", [
    { id: 1, ...issue },
    { id: 2, ...issue, assignee: "bob" },
  ]);
  expect((await service.post("/tasks/1/claim", { owner: "ann" })).status).toBe(200);
  expect((await service.post("/tasks/2/claim", { owner: "ann" })).body.code).toBe("task_held");
});

test("a folder is read at the start, and followed", async () => {
  const folder = tempDir();
  const write = (id, status) => writeFileSync(join(folder, `${id}.json`), JSON.stringify({ id, subject: "a", status }));
  write(1, "pending");
  mkdirSync(join(folder, "archive"));
  writeFileSync(join(folder, "archive", "tasks.md"), "- [ ] 1. Old\n");
  const service = await startService(undefined, { args: ["--tasks-file", folder] });
  expect(await statuses(service)).toEqual(["1 pending"]);
  write(1, "completed");
  write(2, "pending");
  await eventually(async () => expect(await statuses(service)).toEqual(["1 completed", "2 pending"]));
  rmSync(join(folder, "1.json"));
  await eventually(async () => expect(await statuses(service)).toEqual(["2 pending"]));
});

const tagged = (tasks) => ({ master: { tasks }, next: { tasks: [{ id: 1, title: "Other", files: ["a.txt"] }] } });

test("a lease follows its task when a second tag comes and goes, over a restart", async () => {
  const tasks = [{ id: 1, title: "Tax", files: ["a.txt"] }];
  const first = await startService();
  await first.put("/tasks", { master: { tasks } });
  await first.post("/tasks/1/claim", { owner: "ann" });
  await first.put("/tasks", tagged(tasks));
  await first.stop();

  const service = await startService(undefined, { dataDir: first.dataDir });
  await service.put("/tasks", tagged(tasks));
  for (const id of ["1", "master%2F1"]) {
    const { body } = await service.get(`/tasks/${id}`);
    expect(body).toMatchObject({ id: "master/1", former_id: "1", lease: { owner: "ann" } });
    expect((await service.post(`/tasks/${id}/claim`, { owner: "ann" })).status).toBe(200);
  }
  expect((await service.post("/tasks/next%2F1/claim", { owner: "bob" })).body.code).toBe("claim_overlap");
  await service.put("/tasks", { master: { tasks } });
  expect(await statuses(service)).toEqual(["1 in_progress"]);
  expect((await service.post("/tasks/master%2F1/release")).body).toMatchObject({ id: "1", status: "pending" });
});

test("blocks and completions follow their tasks to a tag", async () => {
  const repo = TestRepo.create({ "a.txt": "one\n" });
  const [a, b] = ["a", "b"].map((name) => repo.branch(name, { "a.txt": `${name}\n` }));
  const service = await startService(repo);
  const complete = async (wp_id, branch, commit_hash) =>
    (await service.post("/completions", { wp_id, agent: branch, branch, commit_hash, files_modified: ["a.txt"] })).body;
  const tasks = [{ id: 1 }, { id: 2 }, { id: 3, dependencies: [2] }, { id: 4 }];
  await service.put("/tasks", { master: { tasks } });
  const scan = await complete("1", "a", a);
  expect((await complete("2", "b", b)).blocked_wp_ids).toEqual(["3"]);

  await service.put("/tasks", tagged([...tasks, { id: 5, dependencies: [1] }]));
  for (const id of ["1", "master/1"]) expect((await complete(id, "a", a)).scan_id).toBe(scan.scan_id);
  expect((await service.get("/scans?wp_id=master/1")).body.items).toHaveLength(1);
  await service.post("/completions", { wp_id: "4", agent: "c", files_modified: ["c.txt"] });
  const { items } = (await service.get("/tasks")).body;
  expect(items.map(({ id, status, blocked }) => `${id} ${blocked ? "held" : status}`)).toEqual([
    "master/1 completed",
    "master/2 completed",
    "master/3 held",
    "master/4 completed",
    "master/5 held",
    "next/1 held",
  ]);
  expect((await service.get("/blocks")).body.items.map(({ wp_id }) => wp_id)).not.toContain("3");
  expect((await service.post("/tasks/3/claim", { owner: "ann" })).body.code).toBe("task_blocked");
});
