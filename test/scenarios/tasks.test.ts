import { describe, expect, test } from "vitest";
import { LIMITS } from "../../src/model/limits.js";
import { TestRepo } from "../support/repo.js";
import { startService } from "../support/service.js";

const running = (id, ...files) => ({ id, status: "in_progress", files });
const pair = (task_a, task_b, ...shared_files) => ({ task_a, task_b, shared_files });
const items = async (service, path) => (await service.get(path)).body.items;
const ids = async (service, query = "") => (await items(service, `/tasks${query}`)).map(({ id }) => id);

describe("file_conflicts", () => {
  test.each([
    [
      "two in progress that share a file",
      [running("A", "lib/foo.ex", "lib/bar.ex"), running("B", "lib/bar.ex")],
      [pair("A", "B", "lib/bar.ex")],
    ],
    [
      "three on one file, with ids ordered as strings",
      [running(71, "a.ex"), running(9, "a.ex"), running(138, "a.ex")],
      [pair("138", "71", "a.ex"), pair("138", "9", "a.ex"), pair("71", "9", "a.ex")],
    ],
    ["two in progress with no files", [running("A"), running("B")], []],
    ["one pending and one in progress", [{ id: "A", files: ["a.ex"] }, running("B", "a.ex")], []],
    ["one in review and one in progress", [{ id: "A", status: "in_review", files: ["a"] }, running("B", "a")], []],
    ["a directory and a file in it", [running("A", "src"), running("B", "src/a.ts")], [pair("A", "B", "src/a.ts")]],
    [
      "two globs that a new file could match",
      [running("A", "web/*.css"), running("B", "web/theme*")],
      [pair("A", "B", "web/*.css", "web/theme*")],
    ],
    ["a plain file and a glob", [running("A", "NOTES.md"), running("B", "**/*.ts")], []],
    ["literal brackets", [running("A", "app/[id].ts"), running("B", "app/i.ts")], []],
  ])("%s", async (_name, tasks, file_conflicts) => {
    const service = await startService();
    const summary = { task_count: tasks.length, file_conflicts, file_conflicts_truncated: false, warnings: [] };
    expect((await service.put("/tasks", { tasks })).body).toEqual(summary);
    expect((await service.get("/tasks")).body).toMatchObject(summary);
    expect(await items(service, "/conflicts")).toHaveLength(file_conflicts.length);
  });

  test("the repository tells a directory from a file, and makes its absolute paths relative", async () => {
    const repo = TestRepo.create({ "lib/a.ts": "a\n", Makefile: "all:\n" });
    const tasks = [running("A", `${repo.path}/lib`), running("B", "**/*.ts"), running("C", "Makefile")];
    const { body } = await (await startService(repo)).put("/tasks", tasks);
    expect(body).toMatchObject({ file_conflicts: [{ task_a: "A", task_b: "B" }], warnings: [] });
  });

  test("a thousand tasks on one file are cut to the first pairs", async () => {
    const service = await startService();
    const tasks = Array.from({ length: 1000 }, (_, index) => running(`t${1000 + index}`, "hot.ts"));
    const { body } = await service.put("/tasks", tasks);
    expect(body).toMatchObject({ task_count: 1000, file_conflicts_truncated: true });
    expect(body.file_conflicts).toHaveLength(LIMITS.claimPairs);
    expect(body.file_conflicts.slice(998, 1000)).toEqual([
      pair("t1000", "t1999", "hot.ts"),
      pair("t1001", "t1002", "hot.ts"),
    ]);
    expect((await service.put("/tasks", tasks.slice(0, 2))).body.file_conflicts_truncated).toBe(false);
    expect(await items(service, "/conflicts")).toHaveLength(1);
  });
});

describe("a pair as a conflict", () => {
  const TWO = [
    { ...running("A", "a.ts", "b.ts"), owner: "ada" },
    { ...running("B", "b.ts"), owner: "bo" },
  ];

  test.each([
    ["a task finishes", (service) => service.patch("/tasks/A", { status: "completed" })],
    ["a task goes to review", (service) => service.patch("/tasks/A", { status: "in_review" })],
    ["a claim narrows", (service) => service.put("/tasks/A", running("A", "a.ts"))],
    ["a task is deleted", (service) => service.delete("/tasks/B")],
    ["the set is emptied", (service) => service.put("/tasks", { tasks: [] })],
  ])("clears when %s, and reopens with the same id", async (_name, change) => {
    const service = await startService();
    await service.put("/tasks", TWO);
    const [conflict] = await items(service, "/conflicts");
    expect(conflict).toMatchObject({ type: "claim", rule: "claim_overlap", severity: "medium", source: "tasks" });
    expect(conflict).toMatchObject({ files: ["b.ts"], task_ids: ["A", "B"], agents: ["ada", "bo"], blocking: false });

    expect((await change(service)).status).toBe(200);
    expect((await service.get("/tasks")).body.file_conflicts).toEqual([]);
    expect(await items(service, "/conflicts?status=all")).toMatchObject([{ status: "cleared" }]);

    await service.put("/tasks", TWO.toReversed());
    expect(await items(service, "/conflicts?task_id=B")).toMatchObject([{ conflict_id: conflict.conflict_id }]);
  });

  test("follows the shared files under one id", async () => {
    const service = await startService();
    await service.put("/tasks", TWO);
    const [{ conflict_id }] = await items(service, "/conflicts");
    await service.patch("/tasks/B", { files: ["a.ts"] });
    expect(await items(service, "/conflicts?status=all")).toMatchObject([{ conflict_id, files: ["a.ts"] }]);
  });

  test("an unchanged set adds nothing, however it is spelt, before and after a restart", async () => {
    const repo = TestRepo.create();
    const first = await startService(repo);
    await first.put("/tasks", TWO);
    const state = (service) => Promise.all(["/history", "/tasks", "/conflicts"].map((path) => items(service, path)));
    const before = await state(first);
    expect(before[0].map(({ type }) => type).sort()).toEqual(["conflict.detected", "tasks.replaced"]);

    await first.put("/tasks", { tasks: TWO });
    await first.put("/tasks", TWO.map((task) => JSON.stringify({ ...task, status: "In Progress" })).join("\r\n"));
    await first.patch("/tasks/A", { owner: "ada" });
    expect(await state(first)).toEqual(before);

    await first.stop();
    const second = await startService(repo, { dataDir: first.dataDir });
    expect(await state(second)).toEqual(before);
    expect((await second.put("/tasks", TWO)).body.file_conflicts).toEqual([pair("A", "B", "b.ts")]);
    expect(await state(second)).toEqual(before);
    expect((await second.get("/history/verify")).body.ok).toBe(true);
  });
});

describe("single tasks", () => {
  test("PUT replaces, PATCH keeps the other fields, and DELETE removes", async () => {
    const service = await startService();
    await service.put("/tasks/7", { title: "Retry", owner: "ada", files: "./a.ts", priority: 2 });
    const { body } = await service.patch("/tasks/7", { status: "doing", owner: null });
    expect(body).toMatchObject({ id: "7", title: "Retry", status: "in_progress", files: ["a.ts"], priority: 2 });
    expect(body).not.toHaveProperty("owner");

    await service.put("/tasks/7", {});
    const plain = {
      id: "7",
      status: "pending",
      files: [],
      predicted_files: [],
      blocked_by: [],
      resolves: [],
      repo: "default",
    };
    expect((await service.get("/tasks/7")).body).toEqual({ ...plain, blocked: false, blocks: [] });

    expect((await service.delete("/tasks/7")).body.id).toBe("7");
    for (const answer of [service.get("/tasks/7"), service.patch("/tasks/7", {}), service.delete("/tasks/7")]) {
      expect((await answer).body).toMatchObject({ status: 404, code: "not_found" });
    }
    const types = (await items(service, "/history?task_id=7")).map(({ type }) => type);
    expect(types).toEqual(["task.updated", "task.updated", "task.updated", "task.deleted"]);
  });

  test("a field that cannot be read is named, and changes nothing", async () => {
    const service = await startService();
    await service.put("/tasks/7", { files: ["a.ts"] });
    expect((await service.patch("/tasks/7", { files: true })).body).toMatchObject({ status: 400, field: "files" });
    expect((await service.put("/tasks/7", [])).status).toBe(400);
    expect((await service.get("/tasks/7")).body.files).toEqual(["a.ts"]);
  });

  test("the list pages and filters", async () => {
    const service = await startService();
    await service.put("/tasks", [running("a"), { id: "b", owner: "bo" }, running("c")]);
    const { next } = (await service.get("/tasks?limit=2")).body;
    expect(await ids(service, "?limit=2")).toEqual(["a", "b"]);
    expect((await service.get(`/tasks?after=${encodeURIComponent(next)}`)).body).toMatchObject({
      items: [{ id: "c" }],
      next: null,
    });
    expect(await ids(service, "?status=in_progress")).toEqual(["a", "c"]);
    expect(await ids(service, "?owner=bo")).toEqual(["b"]);
  });
});

describe("bad sets", () => {
  const TORN = '{"id": "a"}\n{"id": "b", "fil\n{"id": "c"}\n';

  test("an unreadable row is named and skipped, unless the request is strict", async () => {
    const service = await startService();
    expect((await service.put("/tasks?strict=true", TORN)).body).toMatchObject({
      status: 400,
      detail: expect.stringMatching(/line 2/i),
    });
    expect(await ids(service)).toEqual([]);
    const { warnings } = (await service.put("/tasks?strict=false", TORN)).body;
    expect(warnings).toMatchObject([{ message: expect.stringMatching(/line 2/i) }]);
    expect(await ids(service)).toEqual(["a", "c"]);
  });

  test("a body with no readable task leaves the set alone", async () => {
    const service = await startService();
    await service.put("/tasks", [{ id: "kept" }]);
    for (const body of [undefined, "\n", "{}", "null", "<html>", '{"tasks": [{"id": "a"', '[{"title": "no id"}]']) {
      expect((await service.put("/tasks", body)).status, body).toBe(400);
    }
    expect(await ids(service)).toEqual(["kept"]);
  });

  test("a cycle and an unknown dependency are warnings", async () => {
    const { body } = await (await startService()).put("/tasks", [
      { id: "hen", blocked_by: ["egg"] },
      { id: "egg", blocked_by: ["hen"] },
      { id: "late", blocked_by: ["ghost"] },
    ]);
    expect(body.task_count).toBe(3);
    const messages = body.warnings.map(({ message }) => message);
    expect(messages).toHaveLength(2);
    expect(messages).toContainEqual(expect.stringMatching(/hen.*egg|egg.*hen/));
    expect(messages).toContainEqual(expect.stringContaining("ghost"));
  });
});

test("each repository has a set of its own, and a list spans them", async () => {
  const service = await startService({ api: TestRepo.create(), web: TestRepo.create() });
  expect((await service.put("/tasks", [])).body).toMatchObject({ status: 400, field: "repo" });
  expect((await service.put("/tasks?repo=shop", [])).body.code).toBe("unknown_repo");
  await service.put("/tasks?repo=api", [running("1", "a.txt")]);
  await service.put("/tasks?repo=web", [running("1", "b.txt"), running("2", "a.txt", "b.txt")]);

  expect((await service.get("/tasks/1?repo=api")).body).toMatchObject({ repo: "api", files: ["a.txt"] });
  expect((await service.get("/tasks?repo=api")).body).toMatchObject({ task_count: 1, file_conflicts: [] });
  const first = (await service.get("/tasks?limit=1")).body;
  expect(first).toMatchObject({ task_count: 3, file_conflicts: [{ ...pair("1", "2", "b.txt"), repo: "web" }] });
  const all = [...first.items, ...(await items(service, `/tasks?after=${encodeURIComponent(first.next)}`))];
  expect(all.map(({ repo, id }) => `${repo} ${id}`)).toEqual(["api 1", "web 1", "web 2"]);
  expect(await items(service, "/conflicts")).toMatchObject([{ repo: "web" }]);
});
