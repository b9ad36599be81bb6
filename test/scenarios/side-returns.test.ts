import { join } from "node:path";
import { expect, test } from "vitest";
import { connect } from "../store/fixtures.js";
import { eventually } from "../support/service.js";
import { A_EDIT, B_EDIT, collide, orders, type Swarm, startSwarm, users } from "../support/swarm.js";

const BLOCKED = ["child", "grandchild"];
const config = { auto_clear: true };

const setStatus = (swarm: Swarm, status: string) => swarm.service.patch("/tasks/A", { status });
const untilBlocked = (swarm: Swarm, ids: string[]) =>
  eventually(async () => expect(await swarm.blocked()).toEqual(ids));

async function restart({ repo, service }: Swarm, meanwhile = () => {}) {
  await service.stop();
  meanwhile();
  return startSwarm({ repo, config, tasks: [], dataDir: service.dataDir });
}

/** A and B collided, and then A's task failed. */
async function afterFailure() {
  const swarm = await startSwarm({ config });
  const [id] = (await collide(swarm)).conflict_ids;
  await setStatus(swarm, "failed");
  await untilBlocked(swarm, []);
  return { swarm, id };
}

test("a failed task that is completed again brings back the conflict, its blocks and its work", async () => {
  const { swarm, id } = await afterFailure();
  await setStatus(swarm, "completed");
  await untilBlocked(swarm, BLOCKED);
  expect(await swarm.items("/conflicts?status=all")).toMatchObject([
    { conflict_id: id, status: "open", blocking: true },
  ]);
  // On a slow machine, watching sees the clash before the scan does.
  const scanned = (await swarm.events("conflict.detected")).filter(({ data }) => data.seen_by === "scan");
  expect(scanned.map(({ data }) => data.reopened)).toEqual([false, true]);
  expect((await swarm.service.post("/matrix", {})).body.refs).toEqual(["agent/a", "agent/b"]);
});

test("a branch that is made again while the service is down brings them back", async () => {
  const before = await startSwarm({ config });
  await collide(before);
  const sha = before.repo.sha("agent/a");
  before.repo.git("branch", "-D", "agent/a");
  await untilBlocked(before, []);
  await untilBlocked(await restart(before, () => void before.repo.git("branch", "agent/a", sha)), BLOCKED);
});

test("a clash on a shared branch comes back too, after a restart", async () => {
  const before = await startSwarm({ config });
  await before.finish("A", "shared", users(A_EDIT), "14:00");
  await before.finish("B", "shared", users(B_EDIT), "14:15");
  await setStatus(before, "cancelled");
  await untilBlocked(before, []);
  const swarm = await restart(before);
  await setStatus(swarm, "completed");
  await untilBlocked(swarm, BLOCKED);
});

test("a side that comes back after the other has landed is blocked for its clash with the base", async () => {
  const { swarm } = await afterFailure();
  swarm.repo.git("merge", "-q", "agent/b");
  await setStatus(swarm, "completed");
  await untilBlocked(swarm, BLOCKED);
});

test("a side that comes back mended blocks nothing", async () => {
  const { swarm, id } = await afterFailure();
  await swarm.finish("A", "agent/a", { ...users(), ...orders(A_EDIT) }, "14:30");
  await swarm.service.post("/scans");
  expect(await swarm.conflict(id)).toMatchObject({ status: "cleared" });
  expect(await swarm.blocked()).toEqual([]);
});

test("a failed task that is dropped from the task set has not come back", async () => {
  const { swarm } = await afterFailure();
  await swarm.service.delete("/tasks/A");
  await swarm.service.post("/scans");
  expect(await swarm.blocked()).toEqual([]);
});

test("a conflict that was cleared at schema 4, because a side was gone, reopens", async () => {
  const { swarm: before, id } = await afterFailure();
  const swarm = await restart(before, () => {
    connect(join(before.service.dataDir, "deconflict.db")).exec(`
      DROP TABLE event_files;
      DROP INDEX events_by_actor;
      DROP INDEX event_tasks_by_event;
      DROP INDEX conflicts_dormant;
      DROP INDEX conflicts_of_verifiers;
      DROP TABLE verifications;
      DROP TABLE work;
      DROP TABLE pull_requests;
      DROP TABLE forge_reports;
      DROP TRIGGER checks_no_delete;
      CREATE TRIGGER checks_no_delete BEFORE DELETE ON checks BEGIN SELECT RAISE(ABORT, 'append-only'); END;
      DROP TABLE archived_scans;
      DROP TABLE record_files;
      ALTER TABLE checks DROP COLUMN asked_at;
      DROP TABLE task_branches;
      DROP TABLE conflict_aliases;
      DELETE FROM conflict_terms WHERE field = 'cause_id';
      UPDATE conflicts SET life = json_remove(life, '$.sideGone');
      PRAGMA user_version = 4`);
  });
  await setStatus(swarm, "completed");
  await untilBlocked(swarm, BLOCKED);
  expect(await swarm.conflict(id)).toMatchObject({ status: "open", blocking: true });
});

test("cancelled and superseded completions are retired, and the matrix stores nothing", async () => {
  const swarm = await startSwarm();
  const { repo, service } = swarm;
  await swarm.finish("A", "agent/a", users(A_EDIT), "14:00");
  await swarm.finish("B", "agent/b", orders(A_EDIT), "14:05");
  await swarm.finish("B", "agent/b2", orders(B_EDIT), "14:10");
  await setStatus(swarm, "cancelled");
  const database = connect(join(service.dataDir, "deconflict.db"));
  const live = database.prepare("SELECT wp_id FROM scans WHERE live").pluck();
  await eventually(() => expect(live.all()).toEqual(["B"]));

  const version = database.pragma("data_version");
  repo.commit({ "notes.md": "the base moves\n" });
  expect((await service.post("/matrix", {})).body.refs).toEqual(["agent/b2"]);
  expect(database.pragma("data_version")).toEqual(version);
});
