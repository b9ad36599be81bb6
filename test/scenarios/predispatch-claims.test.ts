import { describe, expect, test } from "vitest";
import { lines, TestRepo } from "../support/repo.js";
import { startService } from "../support/service.js";

const running = (id, files, branch?) => ({ id, status: "in_progress", files, branch });
const codes = ({ warnings }) => warnings.map(({ code }) => code);
const CLEAN = { outcome: "clean", would_conflict: false, findings: [], error: "" };

async function serving(repo, tasks) {
  const service = await startService(repo);
  await service.put("/tasks", tasks);
  return { service, check: async (request) => (await service.post("/predispatch", request)).body };
}

describe.each([
  ["a repository", () => TestRepo.create()],
  ["no repository", () => undefined],
])("against claims, with %s", (_name, makeRepo) => {
  const TASKS = [
    running("1", ["src/"]),
    { id: "2", status: "in_review", files: ["docs/*.md"] },
    { id: "3", files: ["src/new.ts", "later.ts"] },
    { id: "4", status: "completed", files: ["done.ts"] },
    { id: "5" },
  ];

  test("files meet every active claim, and only those", async () => {
    const { service, check } = await serving(makeRepo(), TASKS);
    const verdict = await check({ files: ["./src/a.ts", "docs/a.md", "free.ts"] });
    expect(verdict).toMatchObject({ outcome: "conflict", would_conflict: true, topic_ref: "", error: "" });
    expect(verdict).toMatchObject({ conflicting_ref: "task:1", conflicted_files: ["src/a.ts"] });
    expect(verdict.findings).toMatchObject([
      { type: "claim", rule: "claim_overlap", severity: "medium", task_ids: ["1"], files: ["src/a.ts"] },
      { task_ids: ["2"], files: ["docs/a.md"] },
    ]);
    expect(await check({ files: ["later.ts", "done.ts"] })).toMatchObject(CLEAN);
    expect((await check({ files: "src/a.ts", in_flight_refs: [] })).conflicting_ref).toBe("task:1");
    expect((await service.get("/conflicts?status=all")).body.items).toEqual([]);
  });

  test("a task_id brings its claim, which never meets itself", async () => {
    const { service, check } = await serving(makeRepo(), TASKS);
    expect(await check({ task_id: 3 })).toMatchObject({ conflicting_ref: "task:1", conflicted_files: ["src/new.ts"] });
    expect(await check({ task_id: "1" })).toMatchObject(CLEAN);
    expect(await check({ task_id: "5" })).toMatchObject({ outcome: "unknown", error_code: "no_candidate" });
    expect(await check({ task_id: "ghost" })).toMatchObject({ status: 404, code: "not_found" });
    const unstored = await check({ task_id: "ghost", files: ["src/a.ts"] });
    expect([unstored.outcome, codes(unstored).includes("unknown_task")]).toEqual(["conflict", true]);

    await service.post("/tasks/5/claim", { owner: "ada", files: ["later.ts"] });
    expect((await check({ files: ["later.ts"] })).conflicting_ref).toBe("task:5");
  });

  test("tasks stand in for the stored set, for one request", async () => {
    const { service, check } = await serving(makeRepo(), TASKS);
    const tasks = [running("x", ["free.ts"]), { id: "y", files: ["free.ts", "src/a.ts"] }];
    expect((await check({ task_id: "y", tasks })).findings).toMatchObject([{ task_ids: ["x", "y"] }]);
    expect(await check({ files: ["src/a.ts"], tasks: [] })).toMatchObject(CLEAN);
    expect(await check({ files: ["free.ts"] })).toMatchObject(CLEAN);
    expect((await service.get("/tasks")).body.task_count).toBe(TASKS.length);
  });

  test("polling adds nothing, and an empty fleet is a warning", async () => {
    const { service, check } = await serving(makeRepo(), TASKS);
    const { check_id } = await check({ task_id: "3" });
    expect((await check({ task_id: "3" })).check_id).toBe(check_id);
    await service.put("/tasks", []);
    expect(codes(await check({ files: ["a.ts"] }))).toContain("nothing_in_flight");
  });
});

describe("against branches", () => {
  test("a claim meets what a branch really changed, under both paths of a rename", async () => {
    const repo = TestRepo.create({ "old/a.txt": lines(), "b.txt": "b\n" });
    repo.branch("agent/1", { "old/a.txt": null, "new/a.txt": lines() });
    repo.commit({ "b.txt": "moved on\n" });
    const { service, check } = await serving(repo, [running("1", ["declared.ts"], "agent/1")]);
    for (const [claim, file] of [
      ["old/a.txt", "old/a.txt"],
      ["new/", "new/a.txt"],
      ["new/*.txt", "new/a.txt"],
      ["declared.ts", "declared.ts"],
    ]) {
      const verdict = await check({ files: [claim] });
      expect(verdict, claim).toMatchObject({ conflicting_ref: "agent/1", conflicted_files: [file] });
      expect(verdict.findings, claim).toMatchObject([{ rule: "claim_overlap", task_ids: ["1"] }]);
    }
    expect(await check({ files: ["b.txt"] })).toMatchObject(CLEAN);
    expect(await check({ files: ["old/a.txt"], in_flight_refs: [] })).toMatchObject(CLEAN);
    expect((await service.get("/conflicts?status=all")).body.items).toEqual([]);
  });

  test("a branch that no task owns counts only when it is named", async () => {
    const repo = TestRepo.create();
    repo.branch("agent/x", { "a.txt": lines({ 2: "x" }) });
    const { check } = await serving(repo, []);
    expect(await check({ files: ["a.txt"] })).toMatchObject(CLEAN);
    expect((await check({ files: ["a.txt"], in_flight_refs: ["agent/*"] })).conflicting_ref).toBe("agent/x");
    expect(await check({ files: ["a.txt"], in_flight_refs: ["typo", "agent/x"] })).toMatchObject({
      outcome: "conflict",
      error: "cannot resolve in-flight ref 'typo'",
    });
  });

  test.each([
    ["was merged", ({ repo }) => repo.git("merge", "-q", "agent/1")],
    ["was squashed", ({ repo }) => repo.squash("agent/1")],
    ["was squashed and rewritten", ({ repo }) => repo.squash("agent/1") && repo.commit({ "a.txt": lines({ 2: "z" }) })],
    ["was cancelled", ({ service }) => service.patch("/tasks/1", { status: "cancelled" })],
  ])("work that %s is no longer in the way", async (_name, end) => {
    const repo = TestRepo.create();
    repo.branch("agent/1", { "a.txt": lines({ 2: "one" }) });
    const { service, check } = await serving(repo, [running("1", [], "agent/1")]);
    expect((await check({ files: ["a.txt"] })).outcome).toBe("conflict");
    await end({ repo, service });
    expect(await check({ files: ["a.txt"] })).toMatchObject(CLEAN);
  });

  test("a branch that does not exist yet is a warning, and the claim stands in", async () => {
    const tasks = [running("1", ["a.txt"], "agent/1"), { id: "2", files: ["b.txt"], branch: "agent/2" }];
    const { check } = await serving(TestRepo.create(), tasks);
    const verdict = await check({ files: ["a.txt"] });
    expect(verdict).toMatchObject({ outcome: "conflict", conflicting_ref: "task:1", error: "" });
    expect(codes(verdict)).toContain("branch_not_found");
    expect(await check({ task_id: "2", advisory: false })).toMatchObject(CLEAN);
  });

  test("the stored tasks say which branches are in flight, and a task never meets its own", async () => {
    const repo = TestRepo.create();
    for (const id of ["1", "2", "3"]) repo.branch(`agent/${id}`, { "a.txt": lines({ 5: id }) });
    const tasks = [running("1", [], "agent/1"), running("2", [], "agent/2"), { id: "3", branch: "agent/3" }];
    const { service, check } = await serving(repo, tasks);
    for (const candidate of [{ task_id: "2" }, { topic_ref: "agent/2" }]) {
      const verdict = await check(candidate);
      expect(verdict).toMatchObject({ topic_ref: "agent/2", conflicting_ref: "agent/1" });
      expect(verdict.findings).toMatchObject([{ rule: "merge_conflict", task_ids: ["1", "2"] }]);
    }
    expect((await service.get("/conflicts")).body.items).toMatchObject([{ rule: "merge_conflict" }]);

    await service.put("/tasks", [running("2", ["a.txt"], "agent/2")]);
    expect(await check({ task_id: "2" })).toMatchObject(CLEAN);
    expect(await check({ topic_ref: "agent/2", files: ["a.txt"] })).toMatchObject(CLEAN);
    expect(await check({ task_id: "2", in_flight_refs: ["agent/2"] })).toMatchObject(CLEAN);
  });
});
