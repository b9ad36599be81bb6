import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { HistoryEvent } from "../../src/model/event.js";
import { hashEvent } from "../../src/store/chain.js";
import { allPages, checkEntry, openFixture, START, tamper } from "./fixtures.js";

const seqs = (events) => [...events].map((event) => event.seq);
const range = (count) => Array.from({ length: count }, (_, index) => index + 1);

function withEvents(count) {
  const fixture = openFixture();
  const events = fixture.store.transaction(() => range(count).map((n) => fixture.append({ data: { n } })));
  return { ...fixture, events };
}

describe("listing", () => {
  test("pages oldest first, and the last page has no next even when it is full", () => {
    const { history, events } = withEvents(4);
    expect(history.list({ limit: 2 })).toEqual({ items: events.slice(0, 2), next: "2" });
    expect(history.list({ limit: 2, after: "2" })).toEqual({ items: events.slice(2), next: null });
    expect(HistoryEvent.parse(events[0])).toMatchObject({ at: START, actor: "", task_ids: [], conflict_id: "" });
  });

  test("any mix of filters finds exactly the matches, even after the clock was set back", () => {
    const { store, history, append, advance } = openFixture();
    const [repo, type, task_id, conflict_id] = ["r", "t", "k", "c"].map((x) => fc.constantFrom(`${x}1`, `${x}2`));
    const step = fc.record({
      seconds: fc.constantFrom(-3, 0, 1, 1, 2),
      fields: fc.record({ repo, type, conflict_id, task_ids: fc.array(task_id, { maxLength: 2 }) }),
    });
    const events = store.transaction(() =>
      fc.sample(step, { seed: 1, numRuns: 120 }).map(({ seconds, fields }) => {
        advance(seconds);
        return append(fields);
      }),
    );
    const time = fc.constantFrom("2020-01-01T00:00:00.000Z", "2030-01-01T00:00:00.000Z", ...events.map(({ at }) => at));
    const filters = fc.record({ repo, type, task_id, conflict_id, since: time, until: time }, { requiredKeys: [] });
    const agrees = fc.property(filters, (filter) => {
      const expected = events
        .filter((event) => ["repo", "type", "conflict_id"].every((key) => !filter[key] || event[key] === filter[key]))
        .filter((event) => !filter.task_id || event.task_ids.includes(filter.task_id))
        .filter(({ at }) => at >= (filter.since ?? at) && at <= (filter.until ?? at));
      expect(seqs(allPages(history, { ...filter, limit: 7 }))).toEqual(seqs(expected));
    });
    fc.assert(agrees, { seed: 2, numRuns: 400 });
  });

  test.each(["caf\udce9", "007", "'; DROP TABLE events; --", 'a"\\\n\0%'])("keeps the text %j", async (text) => {
    const { history, append } = openFixture();
    const fields = { repo: text, actor: text, task_ids: [text], data: { [text]: text } };
    append(fields);
    append({ task_ids: ["caf\udce8", "caf\ufffd", "7"] });
    expect(history.list({ task_id: text }).items).toMatchObject([fields]);
    expect(history.list({ repo: text }).items).toMatchObject([fields]);
    expect(await history.verify()).toMatchObject({ ok: true, count: 2 });
  });
});

describe("streaming", () => {
  test("gives every match after the cursor, whatever the limit", () => {
    const { history } = withEvents(450);
    expect(seqs(history.stream({ limit: 5, after: "10" }))).toEqual(range(450).slice(10));
  });

  test("lets events be appended meanwhile, and leaves them out", () => {
    const { history, append } = withEvents(400);
    const stream = history.stream({});
    stream.next();
    append();
    expect(seqs(stream)).toEqual(range(400).slice(1));
  });
});

describe("verification", () => {
  test("passes an empty log", async () => {
    expect(await openFixture().history.verify()).toEqual({ ok: true, count: 0, first_seq: 0, head: "" });
  });

  test("lets other work run, which does not disturb it", async () => {
    const { history, append, events } = withEvents(450);
    setImmediate(append);
    expect(await history.verify()).toEqual({ ok: true, count: 450, first_seq: 1, head: events[449].hash });
    expect(seqs(history.stream({ after: "450" }))).toEqual([451]);
  });

  test.each([
    "at = '2020-01-01T00:00:00.000Z'",
    "repo = 'other'",
    "type = 'other'",
    "actor = 'other'",
    `task_ids = '["7"]'`,
    "conflict_id = 'other'",
    `data = '{"n":9}'`,
    "data = 'not json'",
    "hash = 'other'",
  ])("finds the event where %s was set", async (edit) => {
    const { file, history, events } = withEvents(5);
    tamper(file, `UPDATE events SET ${edit} WHERE seq = 3`);
    expect(await history.verify()).toMatchObject({ ok: false, seq: 3, count: 2, head: events[1].hash });
  });

  test.each([
    ["the first removed", "DELETE FROM events WHERE seq = 1", 1],
    ["one removed from the middle", "DELETE FROM events WHERE seq = 3", 3],
    ["the last two removed", "DELETE FROM events WHERE seq > 3", 4],
    ["all removed", "DELETE FROM events", 1],
    [
      "two swapped",
      "UPDATE events SET seq = -seq WHERE seq IN (2, 3); UPDATE events SET seq = 5 + seq WHERE seq < 0",
      2,
    ],
    ["the head moved back", "UPDATE chain_head SET (seq, hash) = (SELECT seq, hash FROM events WHERE seq = 4)", 5],
    ["one added in front", "INSERT INTO events VALUES (0, '', '', 'app', 'note', '', '[]', '', '', '{}')", 0],
  ])("finds %s", async (_name, sql, seq) => {
    const { file, history } = withEvents(5);
    tamper(file, sql);
    expect(await history.verify()).toMatchObject({ ok: false, seq });
  });

  test("still finds a removed end after more events", async () => {
    const { file, history, append } = withEvents(3);
    tamper(file, "DELETE FROM events WHERE seq = 3");
    append();
    expect(await history.verify()).toMatchObject({ ok: false, seq: 3, reason: "the event is missing" });
  });

  test("finds a last event that was edited and hashed again", async () => {
    const { file, history, events } = withEvents(2);
    const { hash: _hash, ...fields } = events[1];
    const forged = hashEvent(events[0].hash, { ...fields, actor: "other" });
    tamper(file, `UPDATE events SET actor = 'other', hash = '${forged}' WHERE seq = 2`);
    expect(await history.verify()).toMatchObject({ ok: false, seq: 2 });
  });

  test.each([`UPDATE checks SET record = replace(record, '"clean":false', '"clean":true')`, "DELETE FROM checks"])(
    "finds a check record changed by %s",
    async (sql) => {
      const { file, history, checks } = withEvents(1);
      const id = checks.save(checkEntry()).checkId;
      expect(await history.verify()).toMatchObject({ ok: true });
      tamper(file, sql);
      expect(await history.verify()).toMatchObject({ ok: false, seq: 2, reason: expect.stringContaining(id) });
    },
  );

  test("the manual's script reaches the same head from an export, and refuses an edited one", async () => {
    const { history, append, checks } = withEvents(2);
    append({ actor: "Zoë", task_ids: ["7"], data: { files: ["caf\udce9"], 9: 1, 10: null } });
    checks.save(checkEntry());
    const script = /```js\n(.*?)```/s.exec(readFileSync(new URL("../../docs/history.md", import.meta.url), "utf8"))[1];
    const audit = (input) =>
      spawnSync(process.execPath, ["--input-type=module", "-e", script], { input, encoding: "utf8" });
    const exported = [...history.stream({})].map((event) => `${JSON.stringify(event)}\n`).join("");
    expect(audit(exported).stdout.trim()).toBe((await history.verify()).head);
    expect(audit(exported.replace("Zoë", "Zoe")).stderr).toContain("broken at 3");
  });
});
