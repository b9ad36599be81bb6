import { join } from "node:path";
import Database from "better-sqlite3";
import { expect, test } from "vitest";
import { lines, TestRepo } from "../support/repo.js";
import { startService } from "../support/service.js";

const GATE = { base_ref: "main", topic_ref: "a", task_id: "7" };

/** A service that has passed one branch at the gate, and seen another clash with it. */
async function afterTwoChecks() {
  const repo = TestRepo.create();
  repo.branch("a", { "a.txt": lines({ 3: "a" }) });
  repo.branch("b", { "a.txt": lines({ 3: "b" }) });
  const service = await startService(repo);
  const verdict = (await service.post("/merge-gate", GATE)).body;
  await service.post("/predispatch", { topic_ref: "b", in_flight_refs: ["a"] });
  const events = (await service.get("/history")).body.items;
  return { repo, service, verdict, events };
}

test("checks leave a chain of events, and a record of what was asked and answered", async () => {
  const { repo, service, verdict, events } = await afterTwoChecks();
  expect(events.map((event) => event.type)).toEqual(["check.merge_gate", "check.predispatch", "conflict.detected"]);
  expect((await service.get("/history/verify")).body).toEqual({
    ok: true,
    count: 3,
    first_seq: 1,
    head: events[2].hash,
  });

  const record = (await service.get(`/checks/${verdict.check_id}`)).body;
  expect(record).toMatchObject({ request: GATE, verdict });
  expect(Object.values(record.resolved).sort()).toEqual([repo.sha("main"), repo.sha("a")].sort());
  expect(repo.git("--version")).toContain(record.git_version);
});

test("polling adds nothing until a commit moves, even across a restart", async () => {
  const { repo, service, verdict, events } = await afterTwoChecks();
  await service.stop();
  const restarted = await startService(repo, { dataDir: service.dataDir });
  expect((await restarted.post("/merge-gate", GATE)).body.check_id).toBe(verdict.check_id);
  expect((await restarted.get("/history")).body.items).toEqual(events);

  repo.branch("a", { "new.txt": "new\n" });
  expect((await restarted.post("/merge-gate", GATE)).body.check_id).not.toBe(verdict.check_id);
  expect((await restarted.get("/history/verify")).body).toMatchObject({ ok: true, count: 4 });
});

test("history is filtered and paged", async () => {
  const { repo, service, events } = await afterTwoChecks();
  const page = async (query) => (await service.get(`/history?${new URLSearchParams(query)}`)).body;
  expect((await page({ type: "check.predispatch" })).items).toEqual([events[1]]);
  expect((await page({ task_id: "7", repo_dir: repo.path })).items).toEqual([events[0]]);
  expect((await page({ conflict_id: events[2].conflict_id })).items).toEqual([events[2]]);
  expect((await page({ until: "2000-01-01T00:00:00Z" })).items).toEqual([]);

  const first = await page({ limit: 2 });
  expect(first.items).toEqual(events.slice(0, 2));
  expect(await page({ limit: 2, after: first.next })).toEqual({ items: [events[2]], next: null });
});

test("both exports hold every match", async () => {
  const { service, events } = await afterTwoChecks();
  const ndjson = await service.get("/history?format=ndjson&limit=1");
  expect(ndjson.headers.get("Content-Type")).toBe("application/x-ndjson");
  expect(ndjson.body).toBe(events.map((event) => `${JSON.stringify(event)}\n`).join(""));
  expect((await service.get("/history?format=ndjson&type=none")).body).toBe("");

  const csv = await service.get("/history?format=csv&task_id=7");
  const [{ at, actor, data, hash }] = events;
  expect(csv.headers.get("Content-Type")).toBe("text/csv; charset=utf-8");
  expect(csv.body.split("\r\n")).toEqual([
    "seq,at,repo,type,actor,task_ids,conflict_id,data,hash",
    `1,${at},app,check.merge_gate,${actor},"[""7""]",,"${JSON.stringify(data).replaceAll('"', '""')}",${hash}`,
    "",
  ]);
});

test("an event edited in the database file is found", async () => {
  const { repo, service } = await afterTwoChecks();
  await service.stop();
  const database = new Database(join(service.dataDir, "deconflict.db"));
  const triggers = database.prepare("SELECT name FROM sqlite_master WHERE type = 'trigger'").pluck().all();
  for (const name of triggers) database.exec(`DROP TRIGGER ${name}`);
  database.exec("UPDATE events SET actor = 'someone else' WHERE seq = 2").close();

  const restarted = await startService(repo, { dataDir: service.dataDir });
  expect((await restarted.get("/history/verify")).body).toMatchObject({ ok: false, seq: 2 });
});
