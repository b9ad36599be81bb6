import { expect, test } from "vitest";
import { lines, TestRepo } from "../support/repo.js";
import { startService } from "../support/service.js";

const running = (id, ...files) => ({ id, status: "in_progress", files });
const conflicts = async (service) => (await service.get("/conflicts")).body.items;
const LOCK_FILES = { rule: "claim_overlap", severity: "low", paths: ["**/*.lock"] };

test("an overlap that is made low is a note: it is no conflict, and stops no claim", async () => {
  const service = await startService(TestRepo.create(), { config: { rules: [LOCK_FILES] } });
  await service.put("/tasks", [running("a", "web/yarn.lock", "a.ts"), { id: "b", files: ["web/yarn.lock"] }]);
  expect((await service.post("/predispatch", { task_id: "b" })).body).toMatchObject({
    would_conflict: false,
    outcome: "clean",
    conflicted_files: [],
    findings: [{ rule: "claim_overlap", severity: "low" }],
  });
  const wider = await service.post("/tasks/b/claim", { owner: "bo", files: ["web/yarn.lock", "a.ts"] });
  expect(wider.body).toMatchObject({ status: 409, findings: [{ severity: "medium" }] });

  expect((await service.post("/tasks/b/claim", { owner: "bo" })).status).toBe(200);
  expect(await conflicts(service)).toEqual([]);
});

test("each file takes the last override that matches, and the finding the highest severity left", async () => {
  const rules = [
    { rule: "claim_overlap", severity: "off", paths: ["gen/"] },
    { rule: "claim_overlap", severity: "high", paths: ["gen/schema.sql"] },
    { rule: "merge_conflict", severity: "off" },
  ];
  const service = await startService(undefined, { config: { rules } });
  await service.put("/tasks", [running("a", "**")]);
  const findings = async (...files) => (await service.post("/predispatch", { files })).body.findings;
  expect(await findings("gen/api.ts")).toEqual([]);
  expect(await findings("gen/api.ts", "a.ts")).toMatchObject([{ severity: "medium", files: ["a.ts"] }]);
  expect(await findings("gen/schema.sql", "a.ts")).toMatchObject([
    { severity: "high", files: ["a.ts", "gen/schema.sql"] },
  ]);
});

test("a repository's own rules apply to it alone", async () => {
  const repos = [
    { name: "api", path: TestRepo.create().path, rules: [{ rule: "claim_overlap", severity: "off" }] },
    { name: "web", path: TestRepo.create().path },
  ];
  const service = await startService(undefined, { config: { repos } });
  for (const { name } of repos) await service.put(`/tasks?repo=${name}`, [running("a", "x"), running("b", "x")]);
  expect(await conflicts(service)).toMatchObject([{ repo: "web" }]);
});

test("a new override clears a stored conflict at start-up", async () => {
  const first = await startService();
  await first.put("/tasks", [running("a", "yarn.lock"), running("b", "yarn.lock")]);
  expect(await conflicts(first)).toHaveLength(1);
  await first.stop();
  const second = await startService(undefined, { dataDir: first.dataDir, config: { rules: [LOCK_FILES] } });
  expect(await conflicts(second)).toEqual([]);
});

test.each([
  ["low", [{ rule: "merge_conflict", severity: "low" }]],
  ["off", []],
])("a merge conflict that is %s lets dispatch go ahead, but the gate still refuses it", async (severity, findings) => {
  const repo = TestRepo.create({ "CHANGES.md": lines() });
  for (const name of ["one", "two"]) repo.branch(name, { "CHANGES.md": lines({ 1: name }) });
  const rules = [{ rule: "merge_conflict", severity, paths: ["CHANGES.md"] }];
  const service = await startService(repo, { config: { rules } });

  const early = await service.post("/predispatch", { topic_ref: "two", in_flight_refs: ["one"] });
  expect(early.body).toMatchObject({ would_conflict: false, findings });
  const gate = await service.post("/merge-gate", { base_ref: "one", topic_ref: "two" });
  expect(gate.body).toMatchObject({
    clean: false,
    outcome: "conflict",
    conflicted_files: ["CHANGES.md"],
    merged_tree_sha: "",
    findings,
  });
  expect(await conflicts(service)).toEqual([]);
});
