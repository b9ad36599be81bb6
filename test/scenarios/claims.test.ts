import { describe, expect, test } from "vitest";
import { TestRepo } from "../support/repo.js";
import { eventually, startService } from "../support/service.js";

const START = Date.parse("2026-03-01T12:00:00Z");
const after = (seconds) => new Date(START + seconds * 1000).toISOString();

const TASKS = [
  { id: "a", files: ["src/a.ts"] },
  { id: "b", files: ["src/"] },
  { id: "c", files: ["docs/c.md"] },
];

async function serving(tasks?, dataDir?, time = { seconds: 0 }) {
  const service = await startService(undefined, { dataDir, clock: () => new Date(after(time.seconds)) });
  if (tasks) await service.put("/tasks", tasks);
  const events = async (type) => (await service.get(`/history?type=${type}`)).body.items;
  return {
    service,
    time,
    events,
    claim: (id, owner, more = {}) => service.post(`/tasks/${id}/claim`, { owner, ...more }),
    task: async (id) => (await service.get(`/tasks/${id}`)).body,
    reasons: async () => (await events("task.released")).map(({ data }) => data.reason),
  };
}

describe("claiming", () => {
  test("a lease lies over the stored task until it is released", async () => {
    const { service, claim, task, events, reasons } = await serving(TASKS);
    const stored = await task("a");
    const leased = { status: "in_progress", owner: "ada", files: ["lib/x.ts"], branch: "agent/a" };
    const { body } = await claim("a", "ada", { files: "./lib/x.ts", branch: "agent/a" });
    expect(body).toMatchObject({ ...leased, expires_at: after(1800) });
    expect(await task("a")).toMatchObject(leased);
    expect(await events("task.claimed")).toMatchObject([{ task_ids: ["a"], actor: "ada" }]);

    expect((await service.post("/tasks/a/release", { owner: "bo" })).body.code).toBe("task_held");
    expect((await service.post("/tasks/a/release")).body).toMatchObject(stored);
    expect((await service.post("/tasks/a/release", { owner: "ada" })).status).toBe(200);
    expect(await task("a")).toEqual(stored);
    expect(await reasons()).toEqual(["released"]);
  });

  test("an overlap is refused with its finding, and changes nothing", async () => {
    const { service, claim, task } = await serving(TASKS);
    await claim("a", "ada");
    const { body, headers } = await claim("b", "bo");
    expect(headers.get("Content-Type")).toBe("application/problem+json");
    expect(body).toMatchObject({
      status: 409,
      code: "claim_overlap",
      findings: [{ rule: "claim_overlap", severity: "medium", files: ["src/a.ts"], task_ids: ["a", "b"] }],
    });
    expect((await task("b")).status).toBe("pending");
    expect((await service.get("/conflicts?status=all")).body.items).toEqual([]);

    await service.post("/tasks/a/release");
    expect((await claim("b", "bo")).status).toBe(200);
  });

  test.each([
    ["completed", [{ id: "t", status: "completed" }], "task_finished"],
    ["failed", [{ id: "t", status: "failed" }], "task_finished"],
    ["cancelled", [{ id: "t", status: "cancelled" }], "task_finished"],
    ["blocked", [{ id: "t", status: "blocked" }], "task_blocked"],
    ["in progress for another owner", [{ id: "t", status: "in_progress", owner: "bo" }], "task_held"],
    [
      "overlapped by one in review",
      [
        { id: "t", files: ["a"] },
        { id: "u", status: "in_review", files: ["a"] },
      ],
      "claim_overlap",
    ],
  ])("a task that is %s cannot be claimed", async (_name, tasks, code) => {
    const { claim } = await serving(tasks);
    expect((await claim("t", "ada")).body).toMatchObject({ status: 409, code, findings: expect.any(Array) });
  });

  test("an unknown task is not found", async () => {
    const { service, claim } = await serving(TASKS);
    expect((await claim("ghost", "ada")).body.code).toBe("not_found");
    expect((await service.post("/tasks/ghost/release")).body.code).toBe("not_found");
  });

  test.each([
    ["file", (index) => `t${index}`, "claim_overlap"],
    ["task", () => "t0", "task_held"],
  ])("of 40 simultaneous claims on one %s, exactly one wins", async (_name, idOf, code) => {
    const service = await startService(TestRepo.create());
    const tasks = Array.from({ length: 40 }, (_, index) => ({ id: `t${index}`, files: ["a.txt"] }));
    await service.put("/tasks", tasks);
    const answers = await Promise.all(
      tasks.map((_, index) => service.post(`/tasks/${idOf(index)}/claim`, { owner: `agent-${index}` })),
    );
    const winners = answers.filter(({ status }) => status === 200);
    expect(winners).toHaveLength(1);
    expect(answers.filter(({ body }) => body.code === code)).toHaveLength(39);
    expect((await service.get("/tasks?status=in_progress")).body.items).toMatchObject([
      { owner: winners[0].body.owner },
    ]);
  });

  test("claims in different repositories never meet", async () => {
    const service = await startService({ api: TestRepo.create(), web: TestRepo.create() });
    for (const repo of ["api", "web"]) await service.put(`/tasks?repo=${repo}`, TASKS);
    expect((await service.post("/tasks/a/claim?repo=api", { owner: "ada" })).body.repo).toBe("api");
    expect((await service.post("/tasks/b/claim", { owner: "bo", repo: "web" })).body.repo).toBe("web");
    expect((await service.post("/tasks/c/claim", { owner: "cy" })).body).toMatchObject({ status: 400, field: "repo" });
  });
});

describe("a lease", () => {
  test("is renewed by its owner, with its files and without an event", async () => {
    const { claim, task, time, events } = await serving(TASKS);
    await claim("a", "ada", { ttl_seconds: 60, files: ["lib/x.ts"] });
    time.seconds = 50;
    expect((await claim("a", "ada", { ttl_seconds: 60 })).body.expires_at).toBe(after(110));
    time.seconds = 100;
    expect(await task("a")).toMatchObject({ status: "in_progress", files: ["lib/x.ts"] });
    expect(await events("task.claimed")).toHaveLength(1);
  });

  test("is renewed despite an overlap that came later, but cannot grow into another claim", async () => {
    const { service, claim, task } = await serving(TASKS);
    await claim("a", "ada");
    await claim("c", "cy");
    await service.patch("/tasks/b", { status: "in_progress" });
    expect((await service.get("/tasks")).body.file_conflicts).toMatchObject([{ task_a: "a", task_b: "b" }]);
    expect((await claim("a", "ada")).status).toBe(200);

    const { body } = await claim("a", "ada", { files: ["src/a.ts", "docs/"] });
    expect(body).toMatchObject({ code: "claim_overlap", findings: [{ files: ["docs/c.md"] }] });
    expect((await task("a")).files).toEqual(["src/a.ts"]);
  });

  test("frees its task and its files when it expires", async () => {
    const { claim, task, time, reasons } = await serving(TASKS);
    await claim("a", "ada", { ttl_seconds: 60 });
    time.seconds = 59;
    expect((await claim("b", "bo")).status).toBe(409);
    time.seconds = 61;
    expect((await claim("b", "bo")).status).toBe(200);
    expect((await task("a")).status).toBe("pending");
    expect(await reasons()).toEqual(["expired"]);
  });

  test("expires, and clears its conflicts, while nobody asks for the tasks", async () => {
    const { service, claim, time, reasons } = await serving(TASKS);
    await claim("a", "ada", { ttl_seconds: 1 });
    await service.patch("/tasks/b", { status: "in_progress" });
    expect((await service.get("/conflicts")).body.items).toHaveLength(1);
    time.seconds = 2;
    await eventually(async () => expect(await reasons()).toEqual(["expired"]));
    expect((await service.get("/conflicts")).body.items).toEqual([]);
  });

  test("outlives a new set, whose task shows afterwards", async () => {
    const { service, claim, task } = await serving(TASKS);
    await claim("a", "ada");
    await service.put("/tasks", [{ id: "a", title: "Renamed", files: ["new.ts"] }]);
    expect(await task("a")).toMatchObject({ title: "Renamed", status: "in_progress", files: ["src/a.ts"] });
    await service.post("/tasks/a/release");
    expect(await task("a")).toMatchObject({ status: "pending", files: ["new.ts"] });
  });

  test.each([
    ["is patched to completed", (service) => service.patch("/tasks/a", { status: "completed" }), "finished"],
    ["fails in a new set", (service) => service.put("/tasks", [{ id: "a", status: "failed" }]), "finished"],
    ["is deleted", (service) => service.delete("/tasks/a"), "removed"],
    ["is missing from a new set", (service) => service.put("/tasks", TASKS.slice(1)), "removed"],
  ])("ends for good when its task %s", async (_name, change, reason) => {
    const { service, claim, task, reasons } = await serving(TASKS);
    await claim("a", "ada");
    await change(service);
    expect(await reasons()).toEqual([reason]);
    await service.put("/tasks", TASKS);
    expect((await task("a")).status).toBe("pending");
  });

  test("is kept over a restart, unless it ran out meanwhile", async () => {
    const first = await serving(TASKS);
    await first.claim("a", "ada");
    await first.claim("c", "cy", { ttl_seconds: 60 });
    await first.service.stop();

    const { claim, task, reasons } = await serving(undefined, first.service.dataDir, { seconds: 120 });
    expect(await task("a")).toMatchObject({ owner: "ada", lease: { expires_at: after(1800) } });
    expect((await claim("a", "bo")).body.code).toBe("task_held");
    expect((await claim("b", "bo")).body.code).toBe("claim_overlap");
    expect((await claim("c", "bo")).status).toBe(200);
    expect(await reasons()).toEqual(["expired"]);
  });
});
