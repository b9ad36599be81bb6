import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { archive } from "../../src/store/archive.js";
import { connect, openFixture, tamper } from "../store/fixtures.js";
import { clashingService, onFolder, refusal } from "../store/story.js";
import { tempDir } from "../support/repo.js";
import { eventually } from "../support/service.js";

const LATER = "2999-01-01";

/** Event N is written N - 1 days after 1 March 2026. */
function days(count: number) {
  const dataDir = tempDir();
  const fixture = openFixture(join(dataDir, "deconflict.db"));
  fixture.store.transaction(() => {
    for (let day = 0; day < count; day++) {
      fixture.append({ task_ids: ['t"\udce9'] });
      fixture.advance(86_400);
    }
  });
  const out = join(tempDir(), "old.ndjson");
  const move = (before, to = out, ...rest) => onFolder(dataDir, "archive", "--before", before, to, ...rest);
  return { ...fixture, dataDir, out, move };
}

test("while serving, the archive and an export join into the whole chain, which still verifies", async () => {
  const { service, gate, plan } = await clashingService();
  const { check_id } = (await gate("main")).body;
  await plan();
  const whole = (await service.get("/history?format=ndjson")).body;
  const { count } = (await service.get("/history/verify")).body;
  const file = join(tempDir(), "old.ndjson");
  expect(await onFolder(service.dataDir, "archive", "--before", LATER, file)).toMatchObject({ status: 0 });
  expect(readFileSync(file, "utf8")).toBe(whole);

  await service.put("/tasks", []);
  const { items } = (await service.get("/history")).body;
  expect(items.map(({ type }) => type)).toEqual(["history.archived", "tasks.replaced"]);
  const report = { ok: true, count: 2, first_seq: count + 1, head: items[1].hash };
  expect((await service.get("/history/verify")).body).toEqual(report);
  expect((await service.get(`/checks/${check_id}`)).status).toBe(200);
});

test("each of several archives verifies by itself, and their rows are gone", async () => {
  const { move, out, dataDir, history, file } = days(10);
  await move("2026-03-04");
  await move("2026-03-08", `${out}2`);
  expect((await onFolder(dataDir, "verify-archive", `${out}2`, out)).out).toMatch(/4 to 7 verified\n.*1 to 3 verified/);
  expect(await history.verify()).toMatchObject({ ok: true, first_seq: 8, count: 5 });
  const least = (table) => connect(file).prepare(`SELECT min(seq) FROM ${table}`).pluck().get();
  expect([least("events"), least("event_tasks")]).toEqual([8, 8]);
  expect(() => connect(file).exec("DELETE FROM events WHERE seq = 8")).toThrow("append-only");
});

test.each([
  ["does not match its hash", (lines) => lines.with(1, lines[1].replace("note", "nope"))],
  ["at event 2, the event is missing", (lines) => lines.toSpliced(1, 1)],
  ["begins at event 2", (lines) => lines.slice(1)],
  ["ends at event 2", (lines) => lines.slice(0, 2)],
  ["line 3 is not an event", (lines) => lines.with(2, "{")],
  ["holds no events", () => []],
])("a changed archive is refused: %s", async (message, change) => {
  const { move, out, dataDir } = days(5);
  await move("2026-03-04");
  writeFileSync(out, change(readFileSync(out, "utf8").trim().split("\n")).join("\n"));
  expect(await onFolder(dataDir, "verify-archive", out)).toMatchObject(refusal(message));
});

test("nothing goes when the time is bad, the file exists or the chain is broken", async () => {
  const { move, out, file, history } = days(5);
  expect(await move("soon")).toMatchObject(refusal("not a date"));
  expect(await move(LATER, file)).toMatchObject(refusal("already exists"));
  tamper(file, "UPDATE events SET actor = 'x' WHERE seq = 2");
  expect(await move(LATER)).toMatchObject(refusal("at event 2"));
  expect([existsSync(out), history.list({}).items.length]).toEqual([false, 5]);
});

test("a cut that no event records breaks the chain", async () => {
  const { file, history } = days(5);
  connect(file).exec("INSERT INTO chain_cuts SELECT seq, hash FROM events WHERE seq = 2");
  expect(await history.verify()).toMatchObject({ ok: false, seq: 2 });
});

test("undelivered events stay, unless their reader is abandoned", async () => {
  const { move, out, store } = days(5);
  store.cursors.set("redis", 2);
  store.cursors.set("rejected:abc", 1);
  expect((await move(LATER)).out).toMatch(/events 1 to 2 .*\n.*'redis'/);
  expect((await move(LATER, `${out}2`)).out).toContain("No events to move");
  expect(await move(LATER, `${out}2`, "--abandon", "redi")).toMatchObject(refusal("the readers are: redis"));
  expect((await move(LATER, `${out}2`, "--abandon", "redis")).out).toContain("events 3 to 6");
});

test("an escalation stays until its conflict has ended and that is written", async () => {
  const { service, plan, complete } = await clashingService();
  await plan();
  await complete();
  const move = () => onFolder(service.dataDir, "archive", "--before", LATER, join(tempDir(), "old.ndjson"));
  const escalations = async () => (await service.get("/history?type=conflict.escalated")).body.items;
  await move();
  const [{ conflict_id }] = await escalations();
  await service.post(`/conflicts/${conflict_id}/resolve`, {
    resolution: "false_positive",
    note: "agreed",
    actor: "sam",
  });
  await eventually(async () => {
    await move();
    expect(await escalations()).toEqual([]);
  });
  expect(readFileSync(join(service.dataDir, "conflicts", `${conflict_id}.json`), "utf8")).toContain("resolved");
});

test("an export that an archive overtakes fails rather than skip events", async () => {
  const { store, history, out } = days(600);
  const events = history.stream({});
  events.next();
  await archive(store, { file: out, before: `${LATER}T00:00:00.000Z` });
  expect(() => [...events]).toThrow("archived while");
});

test("a verification that a cut overtakes starts again", async () => {
  const { store, history } = days(600);
  const report = history.verify();
  const end = store.events.inspect(500).event;
  store.cuts.add(end);
  store.events.append({ repo: "", type: "history.archived", data: { last_hash: end.hash } });
  store.cuts.purge(500);
  expect(await report).toMatchObject({ ok: true, first_seq: 501, count: 101 });
});
