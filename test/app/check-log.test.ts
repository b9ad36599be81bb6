import { expect, test } from "vitest";
import { digestOf } from "../../src/base/canonical.js";
import { CheckRecord } from "../../src/model/check.js";
import { checkEntry, connect, openFixture, START, sighting, watchWrites } from "../store/fixtures.js";

test("a check is stored whole, and its event summarises it", () => {
  const { checks, history } = openFixture();
  const entry = checkEntry({ taskIds: ["7"], sightings: [sighting()] });
  entry.verdict.conflicted_files = ["caf\udce9"];
  const check_id = checks.save(entry).checkId;
  const record = checks.get(check_id);
  expect(CheckRecord.parse(record)).toEqual({
    check_id,
    kind: "merge_gate",
    repo: "app",
    at: START,
    request: entry.request,
    resolved: entry.resolved,
    git_version: "2.39.5",
    verdict: { ...entry.verdict, check_id },
  });
  const [checked, detected] = history.list({}).items;
  expect(detected).toMatchObject({ type: "conflict.detected", data: { source: "merge_gate" } });
  expect(checked).toMatchObject({
    type: "check.merge_gate",
    actor: "",
    task_ids: ["7"],
    data: {
      check_id,
      request: entry.request,
      outcome: "conflict",
      conflicted_files: ["caf\udce9"],
      error: "",
      conflict_ids: [detected.conflict_id],
      record_digest: digestOf(record),
    },
  });
  expect(checked.data).not.toHaveProperty("resolved");
});

test("a poll returns the same id and writes nothing, whatever the order of keys, also after a restart", () => {
  const { file, store, checks } = openFixture();
  const entry = checkEntry({ fingerprint: { a: 1, b: 2 }, sightings: [sighting()] });
  const id = checks.save(entry).checkId;
  store.close();
  const restarted = openFixture(file);
  const written = watchWrites(file);
  const poll = { ...entry, request: { topic_ref: "agent/a", base_ref: "main" }, fingerprint: { b: 2, a: 1 } };
  expect(restarted.checks.save(poll).checkId).toBe(id);
  expect(written()).toBe(false);
});

test.each([{ repo: "lib" }, { kind: "predispatch" }, { request: { topic_ref: "agent/b" } }])(
  "%j is another check, and does not interrupt the polling of the first",
  (change) => {
    const { checks } = openFixture();
    const id = checks.save(checkEntry()).checkId;
    expect(checks.save(checkEntry(change)).checkId).not.toBe(id);
    expect(checks.save(checkEntry()).checkId).toBe(id);
  },
);

test("an answer that changes and changes back is recorded each time", () => {
  const { checks, eventTypes } = openFixture();
  const ids = ["a", "b", "a"].map((fingerprint) => checks.save(checkEntry({ fingerprint })).checkId);
  expect(new Set(ids).size).toBe(3);
  expect(eventTypes()).toHaveLength(3);
});

test("a poll reopens a conflict that was cleared meanwhile", () => {
  const { checks, ledger, eventTypes } = openFixture();
  const entry = checkEntry({ sightings: [sighting()] });
  checks.save(entry);
  ledger.clear(ledger.open("app")[0].conflict_id, "gone");
  checks.save(entry);
  expect(eventTypes()).toEqual(["check.merge_gate", "conflict.detected", "conflict.cleared", "conflict.detected"]);
});

test("when its conflicts cannot be written, nothing of the check is", () => {
  const { file, checks } = openFixture();
  connect(file).exec("CREATE TRIGGER fault BEFORE INSERT ON conflicts BEGIN SELECT RAISE(ABORT, 'disk full'); END");
  const written = watchWrites(file);
  expect(() => checks.save(checkEntry({ sightings: [sighting()] }))).toThrow("disk full");
  expect(written()).toBe(false);
});

test("an unknown id is not found", () => {
  expect(() => openFixture().checks.get("ck-0")).toThrow(expect.objectContaining({ code: "not_found" }));
});
