import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { eventually } from "../support/service.js";
import { A_EDIT, B_EDIT, collide, listenTo, rulesOf, startSwarm, USERS, users } from "../support/swarm.js";

test.each([
  ["branches of their own", "agent/a", "agent/b", "merge_conflict"],
  ["one shared branch", "team", "team", "concurrent_edit"],
  ["the base branch", "main", "main", "concurrent_edit"],
])("the same lines at 14:00 and 14:15 on %s block, escalate and wait for a person", async (_name, a, b, rule) => {
  const { service, finish, blocked, items, conflict, resolve } = await startSwarm();
  const stream = await listenTo(`${service.url}/events`);

  expect(await finish("A", a, users(A_EDIT), "14:00")).toMatchObject({ outcome: "clean", findings: [] });
  const scan = await finish("B", b, users(B_EDIT), "14:15");
  expect(scan).toMatchObject({ outcome: "conflict", findings: [{ rule, severity: "high", files: [USERS] }] });
  expect(scan.findings[0].evidence).toMatchObject([
    { path: USERS, line: 5, text: A_EDIT[5] },
    { path: USERS, line: 5, text: B_EDIT[5] },
  ]);
  expect(scan.blocked_wp_ids.toSorted()).toEqual(["child", "grandchild"]);
  expect((await service.get(`/scans/${scan.scan_id}`)).body).toEqual(scan);

  const [id] = scan.conflict_ids;
  const open = await conflict(id);
  expect(open).toMatchObject({ source: "scan", status: "open", blocking: true, still_present: true });
  expect([open.task_ids.sort(), open.agents.sort()]).toEqual([
    ["A", "B"],
    ["agent-a", "agent-b"],
  ]);
  expect(await blocked()).toEqual(["child", "grandchild"]);
  expect((await service.post("/tasks/child/claim", { owner: "agent-c" })).status).toBe(409);

  const note = await eventually(() => {
    expect(readFileSync(join(service.dataDir, "conflicts", `${id}.json`), "utf8")).toContain(id);
    const day = open.first_seen.slice(0, 10).replaceAll("-", "");
    return readFileSync(join(service.dataDir, "inbox", `INB-${day}-marco-conflict-${id}.md`), "utf8");
  });
  for (const fact of ["agent-a", "agent-b", A_EDIT[5], B_EDIT[5], "grandchild", `/conflicts/${id}/resolve`]) {
    expect(note).toContain(fact);
  }

  expect((await resolve(id)).body).toMatchObject({ status: "resolved", resolved_by: "dana", blocked_wp_ids: [] });
  expect(await blocked()).toEqual([]);
  expect((await service.post("/tasks/child/claim", { owner: "agent-c" })).status).toBe(200);

  const story = await items(`/history?conflict_id=${id}`);
  expect(story.map(({ type }) => type)).toEqual([
    "conflict.detected",
    "task.blocked",
    "conflict.escalated",
    "conflict.resolved",
    "task.unblocked",
  ]);
  await eventually(() => {
    expect(stream.messages.map(({ data }) => data).filter((event) => event.conflict_id === id)).toEqual(story);
  });
  expect((await service.get("/history/verify")).body.ok).toBe(true);
});

test("a scan changes nothing in the repository", async () => {
  const { repo, complete } = await startSwarm();
  const [a, b] = [repo.branch("agent/a", users(A_EDIT)), repo.branch("agent/b", users(B_EDIT))];
  const state = () => [repo.git("count-objects", "-v"), repo.git("for-each-ref"), repo.git("status", "--porcelain")];
  const before = state();
  await complete("A", a, "14:00");
  expect(rulesOf(await complete("B", b, "14:15"))).toEqual(["high merge_conflict"]);
  expect(state()).toEqual(before);
});

test("scans, blocks and completion marks outlive a restart", async () => {
  const swarm = await startSwarm();
  const scan = await collide(swarm);
  await swarm.service.stop();

  const { service, blocked, resolve } = await startSwarm({
    repo: swarm.repo,
    dataDir: swarm.service.dataDir,
    tasks: [],
  });
  expect((await service.get(`/scans/${scan.scan_id}`)).body).toEqual(scan);
  expect((await service.get("/tasks/B")).body.status).toBe("completed");
  expect(await blocked()).toEqual(["child", "grandchild"]);
  await resolve(scan.conflict_ids[0]);
  expect(await blocked()).toEqual([]);
});
