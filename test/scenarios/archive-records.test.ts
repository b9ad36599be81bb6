import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { newScan } from "../../src/app/scans/intake.js";
import { sha256 } from "../../src/base/canonical.js";
import { archive } from "../../src/store/archive.js";
import { checkEntry, connect, openFixture, sighting, tamper, watchWrites } from "../store/fixtures.js";
import { onFolder, refusal } from "../store/story.js";
import { TestRepo, tempDir } from "../support/repo.js";
import { eventually, startService } from "../support/service.js";

const LATER = "2999-01-01";
const DAY = 86_400;
const linesOf = (file) => readFileSync(file, "utf8").trim().split("\n");

/** A data folder whose clock stands a week back. */
function folder() {
  const dataDir = tempDir();
  const fixture = openFixture(join(dataDir, "deconflict.db"));
  const weekAgo = new Date(Date.now() - 7 * DAY * 1000);
  fixture.advance((weekAgo.getTime() - Date.parse(fixture.append().at)) / 1000);
  const out = join(tempDir(), "old.ndjson");
  return {
    ...fixture,
    out,
    records: `${out}.records`,
    weekAgo,
    check: (topic_ref, fingerprint = "first") =>
      fixture.checks.save(checkEntry({ request: { topic_ref }, fingerprint })).checkId,
    move: (to = out, before = LATER) => onFolder(dataDir, "archive", "--before", before, to),
    verify: (...files) => onFolder(dataDir, "verify-archive", ...files),
  };
}

test("check records leave with their events, whole, and asking for one names its file", async () => {
  const { check, checks, move, verify, out, records, history, file } = folder();
  const ids = Array.from({ length: 250 }, (_, n) => check(`agent/${n % 50}\udce9\u2028`, `${n}`));
  const stored = ids.map((id) => checks.get(id));
  expect((await move()).out).toContain(records);
  const digests = linesOf(out).flatMap((line) => JSON.parse(line).data.record_digest ?? []);
  expect(linesOf(records).map(sha256)).toEqual(digests);
  expect(linesOf(records).map((line) => JSON.parse(line))).toEqual(stored);
  expect(history.list({}).items[0].data.records_digest).toBe(sha256(readFileSync(records, "utf8")));
  expect(connect(file).prepare("SELECT count(*) FROM checks").pluck().get()).toBe(0);

  const next = check("agent/0");
  await move(`${out}2`);
  expect(() => checks.get(ids[0])).toThrow("was archived to old.ndjson.records");
  expect(() => checks.get(next)).toThrow("was archived to old.ndjson2.records");
  expect(() => checks.get(`ck-${"f".repeat(20)}`)).toThrow("no check has the id");
  expect((await verify(out, `${out}2`)).out.match(/check records and scans verified/g)).toHaveLength(2);
  expect(await history.verify()).toMatchObject({ ok: true });
});

test("a check stays while polling repeats it, and goes when another replaces it", async () => {
  const { check, checks, move, advance, out, file } = folder();
  const [polled, dropped] = [check("polled"), check("dropped")];
  advance(7 * DAY);
  check("polled");
  const hasWritten = watchWrites(file);
  check("polled");
  expect(hasWritten()).toBe(false);
  await move();
  expect([check("polled"), checks.get(polled).check_id]).toEqual([polled, polled]);
  expect(check("dropped")).not.toBe(dropped);

  const newer = check("polled", "second");
  await move(`${out}2`, "2000-01-01");
  expect(() => checks.get(polled)).toThrow("was archived to old.ndjson.records");
  expect(() => connect(file).exec(`DELETE FROM checks WHERE check_id = '${newer}'`)).toThrow("append-only");
});

test.each([
  ["was changed or removed", (lines) => lines.with(1, lines[1].replace("false", "true"))],
  ["was changed or removed", (lines) => lines.slice(0, 1)],
  ["not the file that was archived", (lines) => [...lines, "{}"]],
])("changed records are refused: %s", async (message, change) => {
  const { check, move, verify, out, records } = folder();
  for (const ref of ["a", "b"]) check(ref);
  await move();
  writeFileSync(records, `${change(linesOf(records)).join("\n")}\n`);
  expect(await verify(out)).toMatchObject(refusal(message));
  rmSync(records);
  expect(await verify(out)).toMatchObject({ status: 0, out: expect.stringContaining("were not checked") });
});

test("nothing goes when a record was changed, or its file exists", async () => {
  const { check, move, out, records, file, history } = folder();
  check("a");
  writeFileSync(records, "mine");
  expect(await move()).toMatchObject(refusal("already exists"));
  rmSync(records);
  tamper(file, "UPDATE checks SET record = '{}'");
  expect(await move()).toMatchObject(refusal("was changed or removed"));
  expect([existsSync(out), existsSync(records), history.list({}).items.length]).toEqual([false, false, 2]);
});

test("an archive from 0.1.0 keeps its records in the database, and still verifies", async () => {
  const { check, checks, store, history, move, verify, out } = folder();
  const old = check("a");
  const events = history.list({}).items;
  writeFileSync(out, events.map((event) => `${JSON.stringify(event)}\n`).join(""));
  store.cuts.add(events.at(-1));
  check("a", "second");
  await move(`${out}2`);
  expect(checks.get(old).check_id).toBe(old);
  expect(await verify(out, `${out}2`)).toMatchObject({ status: 0 });
});

function withScans() {
  const fixture = folder();
  const { store, weekAgo } = fixture;
  const scan = (wp_id, fields = {}, place = { sha: sha256(wp_id), commits: [] }) => {
    const completion = wp_id
      ? { signal: { wp_id, timestamp: weekAgo.toISOString() }, identity: wp_id, place }
      : undefined;
    const record = { ...newScan("app", weekAgo, completion), status: "done", due_at: undefined, ...fields };
    store.scans.put(record);
    store.scans.setResult(record.scan_id, { outcome: "clean", finished_at: weekAgo.toISOString() });
    return record.scan_id;
  };
  return { ...fixture, scan };
}

test("only the scans that nothing needs leave", async () => {
  const { store, ledger, scan, append, advance, move, records, weekAgo } = withScans();
  const between = (a, b) => ledger.record("app", "scan", [sighting({ ref: a, task_id: a }, { ref: b, task_id: b })])[0];
  between("open", "other");
  ledger.clear(between("dormant", "other"), "gone", { sideGone: true });
  ledger.clear(between("cleared", "other"), "fixed");
  store.tasks.update("app", new Map(), new Map([["in-set", { id: "in-set" }]]));
  const going = [scan("over"), scan("over"), scan("cleared"), scan("")];
  const staying = [
    ...["open", "dormant", "in-set", "live", "beneath", "named-later"].map((id) => scan(id)),
    scan("live", { live: true }, { sha: "1", commits: [sha256("beneath")] }),
    scan("queued", { status: "queued", due_at: 1 }),
    scan("", { status: "queued", due_at: 1 }),
    scan("recent", { received_at: new Date().toISOString() }),
  ];
  const whole = going.map((id) => ({ ...store.scans.get(id), result: store.scans.result(id) }));
  advance(2 * DAY);
  append({ task_ids: ["named-later"] });
  await move(undefined, new Date(weekAgo.getTime() + DAY * 1000).toISOString());
  expect(linesOf(records).map((line) => JSON.parse(line))).toEqual(whole);
  expect(store.scans.find({}, 100).map(({ scan_id }) => scan_id)).toEqual(staying.reverse());
});

test("a scan that changes or is needed again while it is being archived stays", async () => {
  const { store, scan, out } = withScans();
  const [changed, needed, over] = ["changed", "needed", "over"].map((id) => scan(id));
  const add = store.cuts.add.bind(store.cuts);
  store.cuts.add = (end) => {
    store.scans.update(changed, {}, { abandoned: true });
    store.tasks.update("app", new Map(), new Map([["needed", { id: "needed" }]]));
    add(end);
  };
  await archive(store, { file: out, before: `${LATER}T00:00:00.000Z` });
  expect([changed, needed, over].map((id) => store.scans.get(id)?.scan_id)).toEqual([changed, needed, undefined]);
});

test("while serving, an archived scan says where it went, and its signal completes nothing again", async () => {
  const repo = TestRepo.create({ "a.txt": "a\n" });
  const commit_hash = repo.branch("agent/a", { "a.txt": "b\n" });
  const clock = () => new Date(Date.now() - 7 * DAY * 1000);
  const service = await startService({ app: repo }, { clock });
  const signal = { wp_id: "a", agent: "ann", commit_hash };
  const send = () => service.post("/completions", signal, { Prefer: "wait=10" });
  const { scan_id } = (await send()).body;
  repo.git("update-ref", "refs/heads/main", commit_hash);
  await eventually(async () => {
    await onFolder(service.dataDir, "archive", "--before", LATER, join(tempDir(), "old.ndjson"));
    const detail = expect.stringContaining("was archived to old.ndjson.records");
    expect((await service.get(`/scans/${scan_id}`)).body).toMatchObject({ status: 404, detail });
  });

  await service.put("/tasks", [{ id: "a" }]);
  expect(await send()).toMatchObject({ status: 200, body: { scan_id, warnings: [{ code: "archived" }] } });
  expect((await service.get("/tasks/a")).body.status).toBe("pending");
  expect((await service.get("/scans")).body.items).toEqual([]);
});
