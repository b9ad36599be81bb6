import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { HistoryQuery } from "../../src/model/event.js";
import { archive } from "../../src/store/archive.js";
import { Feed } from "../../src/store/feed.js";
import { tempDir } from "../support/repo.js";
import { eventually, startService } from "../support/service.js";
import { connect, openFixture, tamper } from "./fixtures.js";

/** Five events, of which the third and fourth were written while the clock was set back. */
function withEvents() {
  const fixture = openFixture();
  for (const seconds of [0, 10, -5, 1, 20]) {
    fixture.advance(seconds);
    fixture.append({ task_ids: ["a"], data: { files: ["src/a.ts"] } });
  }
  const archiveFirst = () =>
    archive(fixture.store, { file: join(tempDir(), "old.ndjson"), before: "2026-03-01T12:00:05.000Z" });
  return { ...fixture, archiveFirst };
}

test.each([
  ["DELETE FROM event_tasks WHERE seq = 3", 3],
  ["UPDATE event_tasks SET task_id = 'b' WHERE seq = 3", 3],
  ["INSERT INTO event_tasks VALUES ('b', 3)", 3],
  ["INSERT INTO event_tasks VALUES ('b', 99)", 99],
  ["DELETE FROM event_files WHERE seq = 3", 3],
  ["UPDATE event_files SET path = 'b' WHERE seq = 3", 3],
  ["INSERT INTO event_files VALUES (3, 'b')", 3],
  ["INSERT INTO event_files VALUES (0, 'b')", 0],
  ["UPDATE events SET latest_at = at WHERE seq = 3", 3],
  ["UPDATE events SET latest_at = '2030' WHERE seq >= 2", 2],
  ["UPDATE chain_head SET latest_at = '2030'", 6],
])("verification finds %s, after an archive too", async (sql, seq) => {
  const { file, history, archiveFirst } = withEvents();
  await archiveFirst();
  expect(await history.verify()).toMatchObject({ ok: true, first_seq: 2 });
  tamper(file, sql);
  expect(await history.verify()).toMatchObject({ ok: false, seq });
});

test("an archive that recorded no time verifies, though the clock was behind at its cut", async () => {
  const { store, history, append } = withEvents();
  const { event } = store.events.inspect(2);
  store.cuts.add(event);
  append({ type: "history.archived", data: { first_seq: 1, last_seq: 2, last_hash: event.hash, file: "old" } });
  expect(await history.verify()).toMatchObject({ ok: true, first_seq: 3 });
  expect(history.list({}).archived).toMatchObject({ last_seq: 2, latest_at: event.at });
});

test("a page and an export say where archived events are, when they might match", async () => {
  const { file, archiveFirst } = withEvents();
  await archiveFirst();
  const service = await startService(undefined, { dataDir: join(file, "..") });
  const archived = async (query: string) => (await service.get(`/history?${query}`)).body.archived;
  expect(await archived("until=2026-03-01T12:00:00")).toEqual({
    last_seq: 1,
    latest_at: "2026-03-01T12:00:00.000Z",
    files: [{ file: "old.ndjson", first_seq: 1, last_seq: 1 }],
  });
  expect([await archived("since=2026-03-01T12:00:01"), await archived("after=1")]).toEqual([undefined, undefined]);
  expect(Object.fromEntries((await service.get("/history?format=csv")).headers)).toMatchObject({
    "deconflict-archived-through": "1",
    "deconflict-archives": "old.ndjson",
  });
});

test.each([0, 6000])("filters by actor and by file, with %i more files in the folder", (count) => {
  const { history, append } = openFixture();
  const more = Array.from({ length: count }, (_, index) => `src/${index}`);
  append({ actor: "ada", conflict_id: "cf-1", data: { files: ["src/m0.ts", ...more] } });
  append({ actor: "bob", conflict_id: "cf-1" });
  append({ actor: "ada", task_ids: ["7"], data: { signal: { files: ["lib/m0.ts", "src0", "src.ts"] } } });
  const found = (query) => history.list(HistoryQuery.parse(query)).items.map(({ seq }) => seq);
  for (const file of ["src/m0.ts ", "./src/m0.ts:1", "src/", "src"]) expect(found({ file }), file).toEqual([1, 2]);
  expect(found({ file: "m0.ts" })).toEqual([1, 2, 3]);
  expect(found({ file: "0.ts" })).toEqual([]);
  expect(found({ actor: "ada" })).toEqual([1, 3]);
  expect(found({ actor: "bob", file: "src" })).toEqual([2]);
  expect(found({ task_id: "7", file: "m0.ts" })).toEqual([3]);
});

test("the upgrade indexes old events as new ones are indexed, and passes over a damaged one", async () => {
  const { file, append } = openFixture();
  const files = ["caf\udce9", 'a"\\\n\0%', "日本/😀", "twice", "twice", 7, ["nested"]];
  for (const key of ["signal", "conflict", "task", "request"]) append({ data: { [key]: { files }, files: "text" } });
  append({ data: { conflicted_files: files, files: { a: "b" }, task: null } });
  append({ data: { files } });
  append();
  tamper(file, "UPDATE events SET data = '{' WHERE seq = 7");
  connect(file).exec(
    "DROP TABLE event_files; DROP INDEX events_by_actor; DROP INDEX event_tasks_by_event; PRAGMA user_version = 9",
  );
  const { history } = openFixture(file);
  expect(await history.verify()).toMatchObject({ count: 6, seq: 7, reason: "the event cannot be decoded" });
  expect(history.list({ file: "caf\udce9" }).items).toHaveLength(6);
});

test.each([
  ["data", "{"],
  ["data", "null"],
  ["task_ids", "7"],
  ["actor", '"'],
])("an event whose %s is %s is marked in the list, and followers go on past it", async (field, text) => {
  const { file, store, history } = withEvents();
  tamper(file, `UPDATE events SET ${field} = '${text}' WHERE seq = 3`);
  expect(history.list({}).items[2]).toMatchObject({ seq: 3, damaged: true, data: { damaged: { [field]: text } } });

  const log = { error: vi.fn(), warn: vi.fn(), info: vi.fn(), debug: vi.fn() };
  const feed = new Feed(store, log);
  onTestFinished(() => feed.stop());
  const delivered = [];
  feed.follow("reader", ({ seq }) => void delivered.push(seq));
  await eventually(() => expect(delivered).toEqual([1, 2, 4, 5]));
  expect(log.error).toHaveBeenCalledOnce();
});
