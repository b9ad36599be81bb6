import { expect, test } from "vitest";
import { A_EDIT, collide, ORDERS, orders, rulesOf, startSwarm, TASKS, USERS } from "../support/swarm.js";

const SIDES = TASKS.slice(0, 2);
const REFUSED = { status: 409, code: "task_blocked", findings: [{ rule: "blocked", files: [USERS] }] };

async function startWith(...tasks: object[]) {
  const swarm = await startSwarm({ tasks: [...SIDES, ...tasks] });
  const claim = async (id: string, files?: string[]) =>
    (await swarm.service.post(`/tasks/${id}/claim`, { owner: "agent-c", files })).body;
  return { ...swarm, claim };
}

test("a claim that brings a blocked file is refused, however it names it, until the conflict is resolved", async () => {
  const swarm = await startWith({ id: "C" });
  const [id] = (await collide(swarm)).conflict_ids;
  for (const file of [USERS, "src/api/", "src", "**/user*.py"]) {
    expect(await swarm.claim("C", [file])).toMatchObject(REFUSED);
  }
  expect(await swarm.claim("C", [ORDERS])).toMatchObject({ status: "in_progress", blocked: false });
  expect(await swarm.claim("C", [ORDERS, USERS])).toMatchObject(REFUSED);
  await swarm.resolve(id);
  expect(await swarm.claim("C", [ORDERS, USERS])).toMatchObject({ lease: { files: expect.arrayContaining([USERS]) } });
});

test("a lease from before the conflict is renewed, and may add other files", async () => {
  const swarm = await startWith({ id: "C" });
  await swarm.claim("C", [USERS]);
  await collide(swarm);
  for (const files of [undefined, [USERS], [USERS, ORDERS]]) {
    expect(await swarm.claim("C", files)).toMatchObject({ status: "in_progress", blocked: false });
  }
});

test("a task that was in progress before the conflict may take a lease on the files that it had", async () => {
  const swarm = await startWith({ id: "C", status: "in_progress", owner: "agent-c", files: [USERS] });
  await collide(swarm);
  expect(await swarm.claim("C")).toMatchObject({ status: "in_progress", blocked: false });
});

test("a task that is created in progress, or gains the file later, is blocked by every route", async () => {
  const started = (files: string[]) => ({ status: "in_progress", files });
  const earlier = [
    { id: "before", ...started([USERS]) },
    { id: "patched", ...started([ORDERS]) },
  ];
  const swarm = await startWith(...earlier);
  await collide(swarm);
  await swarm.service.put("/tasks", [...SIDES, ...earlier, { id: "in-set", ...started(["src/"]) }]);
  expect((await swarm.service.put("/tasks/alone", started([USERS]))).body.blocked).toBe(true);
  await swarm.service.patch("/tasks/patched", { files: [ORDERS, USERS] });
  expect(await swarm.blocked()).toEqual(["alone", "in-set", "patched"]);

  await swarm.service.stop();
  const restarted = await startSwarm({ repo: swarm.repo, tasks: [], dataDir: swarm.service.dataDir });
  expect(await restarted.blocked()).toEqual(["alone", "in-set", "patched"]);
});

/** Task C depends on B, and has harmless work on `agent/c` when B collides with A. */
async function blockedWork(task: object = { branch: "agent/c" }) {
  const swarm = await startWith({ id: "C", status: "in_progress", blocked_by: ["B"], ...task });
  const sha = swarm.repo.branch("agent/c", orders(A_EDIT));
  swarm.repo.branch("free", { "notes.md": "free\n" });
  await collide(swarm);
  const ask = async (path: string, body: object) => (await swarm.service.post(path, body)).body;
  return { ...swarm, sha, ask };
}

test("the gate and the train list a block, which stops the work only under logical: block", async () => {
  const { ask } = await blockedWork();
  const findings = [{ rule: "blocked", task_ids: ["C"] }];
  const gate = (logical: string) => ask("/merge-gate", { topic_ref: "agent/c", logical });
  expect(await gate("warn")).toMatchObject({ clean: true, outcome: "clean", conflicted_files: [], findings });
  expect(await gate("block")).toMatchObject({ clean: false, outcome: "conflict", merged_tree_sha: "", findings });

  const train = (logical: string) => ask("/merge-train", { refs: ["agent/c", "free"], logical });
  expect(await train("warn")).toMatchObject({ landable: ["agent/c", "free"], findings });
  expect(await train("block")).toMatchObject({ landable: ["free"], ejected: [{ ref: "agent/c", findings }] });
});

test("the gate lists the block of a task whose branch only its completion names", async () => {
  const { ask, complete, sha, blocked } = await blockedWork({});
  await complete("C", sha, "14:20", { branch: "agent/c" });
  expect(await blocked()).toEqual(["C"]);
  expect(rulesOf(await ask("/merge-gate", { topic_ref: "agent/c" }))).toEqual(["high blocked"]);
  expect(rulesOf(await ask("/merge-train", { refs: ["agent/c"] }))).toEqual(["high blocked"]);
});

test("the gate lists the block of a task that has completed since", async () => {
  const { ask, complete, sha } = await blockedWork();
  await complete("C", sha, "14:20", { branch: "agent/c" });
  expect(rulesOf(await ask("/merge-gate", { topic_ref: "agent/c" }))).toEqual(["high blocked"]);
});

test("the gate lists the block however the work is named", async () => {
  const { ask, sha } = await blockedWork();
  const names = [{ topic_ref: "refs/heads/agent/c" }, { topic_ref: sha, task_id: "C" }, { topic_ref: sha }];
  const verdicts = await Promise.all(names.map((name) => ask("/merge-gate", name)));
  expect(verdicts.map(rulesOf)).toEqual(names.map(() => ["high blocked"]));
});

test("a claim by the owner 'deconflict' is recorded under the token's name", async () => {
  const { service } = await startSwarm({ tasks: [], args: ["--token", "agent:robot:s3cret-agent"] });
  const token = { Authorization: "Bearer s3cret-agent" };
  await service.put("/tasks/C", {}, token);
  await service.post("/tasks/C/claim", { owner: "deconflict" }, token);
  await service.post("/tasks/C/release", { owner: "deconflict" }, token);
  expect(
    (await service.get("/history", token)).body.items.filter(({ type }) => type.startsWith("task.")),
  ).toMatchObject([
    { type: "task.updated", actor: "robot" },
    { type: "task.claimed", actor: "robot" },
    { type: "task.released", actor: "robot" },
  ]);
});
