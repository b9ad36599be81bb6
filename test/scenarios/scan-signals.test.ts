import { expect, test } from "vitest";
import { eventually } from "../support/service.js";
import { A_EDIT, at, B_EDIT, codesOf, ORDERS, orders, rulesOf, startSwarm, USERS, users } from "../support/swarm.js";

test("with no commit the declared files decide, and the outcome is never clean", async () => {
  const { complete, blocked } = await startSwarm();
  expect(await complete("A", undefined, "14:00", { files: [USERS] })).toMatchObject({ outcome: "unknown" });
  const scan = await complete("B", undefined, "14:15", { files: [USERS, ORDERS] });
  expect(scan).toMatchObject({ outcome: "conflict", findings: [{ rule: "concurrent_edit", files: [USERS] }] });
  expect(codesOf(scan)).toContain("lines_not_compared");
  expect(await blocked()).toEqual(["child", "grandchild"]);
});

test.each([
  ["another file", "14:15", { files: [ORDERS] }],
  ["the same agent", "14:15", { agent: "agent-a" }],
  ["a time after the window", "14:31", {}],
  ["a time before the window", "13:29", {}],
  ["coordination", "14:15", { coordinated_with: ["A"] }],
])("with no commit, %s blocks nothing", async (_name, time, rest) => {
  const { finish, complete, blocked } = await startSwarm();
  await finish("A", "agent/a", users(A_EDIT), "14:00");
  const scan = await complete("B", undefined, time, { files: [USERS], ...rest });
  expect([scan.outcome, scan.findings, await blocked()]).toEqual(["unknown", [], []]);
});

test.each([
  ["clashes", B_EDIT, ["high merge_conflict"], ["child", "grandchild"]],
  ["is harmless", { 15: "limit = 9" }, ["low same_file"], []],
])("an unreadable commit is medium, and is scanned again when it arrives and %s", async (_name, edit, rules, held) => {
  const { repo, service, finish, complete, blocked, items } = await startSwarm({ config: { commit_wait: "100ms" } });
  const elsewhere = repo.clone();
  await finish("A", "agent/a", users(A_EDIT), "14:00");
  const scan = await complete("B", elsewhere.branch("agent/b", users(edit)), "14:15", { files: [USERS] });
  expect([rulesOf(scan), scan.blocked_wp_ids]).toEqual([["medium concurrent_edit"], []]);
  expect(codesOf(scan)).toContain("commit_unreadable");

  elsewhere.git("push", "-q", "origin", "agent/b");
  await eventually(async () => {
    expect(rulesOf((await service.get(`/scans/${scan.scan_id}`)).body)).toEqual(rules);
    expect(await blocked()).toEqual(held);
    expect((await items("/conflicts")).filter(({ rule }) => rule === "concurrent_edit")).toEqual([]);
  });
});

test("a signal that waits for its commit holds up no other", async () => {
  const { repo, service, finish } = await startSwarm({ config: { commit_wait: "10m" } });
  const elsewhere = repo.clone();
  const signal = { wp_id: "B", agent: "agent-b", commit_hash: elsewhere.branch("agent/b", users(B_EDIT)) };
  const { body, status, headers } = await service.post("/completions", signal, { Prefer: "wait=1" });
  expect([status, body.status]).toEqual([202, "queued"]);
  expect((await finish("A", "agent/a", users(A_EDIT), "14:00")).findings).toEqual([]);

  elsewhere.git("push", "-q", "origin", "agent/b");
  await eventually(async () => {
    expect(rulesOf((await service.get(headers.get("Location"))).body)).toEqual(["high merge_conflict"]);
  });
});

test("the same signal again is the same scan, under a short commit id or another time too", async () => {
  const { repo, complete, events } = await startSwarm();
  const a = repo.branch("agent/a", users(A_EDIT));
  const scan = await complete("A", a.slice(0, 8), "14:00");
  expect(scan.outcome).toBe("clean");
  for (const commit of [a.slice(0, 8), a]) expect((await complete("A", commit, "14:05")).scan_id).toBe(scan.scan_id);
  expect(await events("scan.completed")).toHaveLength(1);
});

test("with no commit, only the same payload is the same signal", async () => {
  const { complete } = await startSwarm();
  const idOf = async (files) => (await complete("A", undefined, "14:00", { files, timestamp: undefined })).scan_id;
  const first = await idOf([USERS]);
  expect(await idOf([USERS])).toBe(first);
  expect(await idOf([ORDERS])).not.toBe(first);
});

test.each([
  "2026-03-04T15:15:00+01:00",
  "2026-03-04T14:15:00",
  Date.parse(at("14:15")) / 1000,
  Date.parse(at("14:15")),
])("the timestamp %s is 14:15 UTC", async (timestamp) => {
  const { complete } = await startSwarm();
  await complete("A", undefined, "14:00", { files: [USERS] });
  const scan = await complete("B", undefined, "", { files: [USERS], timestamp });
  expect([scan.signal.timestamp, scan.outcome]).toEqual(["2026-03-04T14:15:00.000Z", "conflict"]);
});

test.each([
  ["asks for base_commit", false, ["medium concurrent_edit"]],
  ["is read in full from base_commit", true, ["high concurrent_edit"]],
])("work of two commits on the base branch %s", async (_name, given, rules) => {
  const { repo, finish, complete } = await startSwarm();
  await finish("A", "main", users(A_EDIT), "14:00");
  const base_commit = given ? repo.sha("main") : undefined;
  repo.commit(users(B_EDIT));
  const scan = await complete("B", repo.commit(orders(B_EDIT)), "14:15", { files: [USERS, ORDERS], base_commit });
  expect(rulesOf(scan)).toEqual(rules);
  expect(codesOf(scan).includes("base_commit_needed")).toBe(!given);
});

const ORDERINGS = ["ABC", "ACB", "BAC", "BCA", "CAB", "CBA"];

/** Sends each of the signals twice, and waits until the conflicts that are still present are the expected ones. */
async function expectToEndIn(swarm, signals, order: string, expected: string[]) {
  for (const id of order + order) await swarm.complete(id, ...signals[id]);
  await eventually(async () => {
    const present = (await swarm.items("/conflicts")).filter((conflict) => conflict.still_present);
    const lines = present.map(({ rule, task_ids, blocking }) => `${task_ids.sort().join("")} ${rule} ${blocking}`);
    expect(lines.sort()).toEqual(expected);
  });
}

test.each(ORDERINGS)(
  "signals from branches of their own, in the order %s, end in the same conflicts",
  async (order) => {
    const swarm = await startSwarm();
    const { repo } = swarm;
    const signals = {
      A: [repo.branch("agent/a", users(A_EDIT)), "14:00"],
      B: [repo.branch("agent/b", { ...users(B_EDIT), ...orders(B_EDIT) }), "14:15"],
      C: [repo.branch("agent/c", orders(A_EDIT)), "14:20"],
    };
    await expectToEndIn(swarm, signals, order, ["AB merge_conflict true", "BC merge_conflict true"]);
  },
);

test.each(ORDERINGS)("signals from a shared branch, in the order %s, end in the same conflicts", async (order) => {
  const swarm = await startSwarm();
  const onTeam = (changes, time) => [swarm.repo.branch("team", changes), time, { branch: "team" }];
  // Until B's signal comes, C's change seems to start at A, and so to hold B's edit.
  const signals = {
    A: onTeam(users(A_EDIT), "14:00"),
    B: onTeam(users(B_EDIT), "14:15"),
    C: onTeam(orders(A_EDIT), "14:20"),
  };
  await expectToEndIn(swarm, signals, order, ["AB concurrent_edit true"]);
});

test("an older completion that arrives late does not replace the newer one", async () => {
  const { finish, blocked } = await startSwarm();
  await finish("B", "agent/b", users(B_EDIT), "14:15");
  await finish("A", "agent/a2", orders(A_EDIT), "14:10");
  expect((await finish("A", "agent/a", users(A_EDIT), "14:00")).conflict_ids).toEqual([]);
  expect(await blocked()).toEqual([]);
});

test("a completion may name its task by task_id", async () => {
  const { repo, service } = await startSwarm();
  const signal = { task_id: "A", agent: "agent-a", commit_hash: repo.branch("agent/a", { "new.txt": "new\n" }) };
  expect((await service.post("/completions", signal)).body).toMatchObject({ signal: { wp_id: "A" }, warnings: [] });
});
