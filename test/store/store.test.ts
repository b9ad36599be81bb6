import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { canonicalJson } from "../../src/base/canonical.js";
import { migrate } from "../../src/store/migrate.js";
import { tempDir } from "../support/repo.js";
import { checkEntry, connect, openFixture } from "./fixtures.js";

const startupError = (text) => expect.objectContaining({ code: "startup", message: expect.stringContaining(text) });

describe("the store", () => {
  test("continues its chain after a restart", async () => {
    const before = openFixture();
    before.append();
    before.store.close();
    const after = openFixture(before.file);
    const { hash } = after.append();
    expect(await after.history.verify()).toEqual({ ok: true, count: 2, first_seq: 1, head: hash });
    expect(connect(before.file).pragma("journal_mode", { simple: true })).toBe("wal");
  });

  test("keeps one chain when two connections take turns", async () => {
    const one = openFixture();
    const two = openFixture(one.file);
    for (const writer of [one, two, one]) writer.append();
    expect(await two.history.verify()).toMatchObject({ ok: true, count: 3 });
  });

  test("leaves no gap in the chain when a transaction fails", async () => {
    const { store, append, history } = openFixture();
    const failing = () => {
      append({ task_ids: ["7"] });
      throw new Error("stop");
    };
    expect(() => store.transaction(failing)).toThrow("stop");
    expect(append().seq).toBe(1);
    expect(history.list({ task_id: "7" }).items).toEqual([]);
    expect(await history.verify()).toMatchObject({ ok: true, count: 1 });
  });

  test.each([
    "UPDATE events SET actor = 'x'",
    "DELETE FROM events",
    "UPDATE event_tasks SET task_id = 'x'",
    "DELETE FROM event_tasks",
    "UPDATE checks SET record = '{}'",
    "DELETE FROM checks",
  ])("refuses %s", (sql) => {
    const { file, checks } = openFixture();
    checks.save(checkEntry({ taskIds: ["7"] }));
    expect(() => connect(file).exec(sql)).toThrow("append-only");
  });

  test("answers a ping only while it is open", () => {
    const { store } = openFixture();
    store.ping();
    store.close();
    expect(() => store.ping()).toThrow("not open");
  });

  test("refuses a database from a newer version", () => {
    const { file } = openFixture();
    connect(file).pragma("user_version = 999");
    expect(() => openFixture(file)).toThrow(startupError("schema 999"));
  });

  test("names a file that is no database", () => {
    const file = join(tempDir(), "notes.db");
    writeFileSync(file, "plain text\n".repeat(100));
    expect(() => openFixture(file)).toThrow(startupError(file));
  });
});

describe("migrations", () => {
  function setUp() {
    const folder = tempDir();
    const database = connect(join(folder, "test.db"));
    const add = (name, sql) => writeFileSync(join(folder, name), sql);
    add("001_first.sql", "CREATE TABLE steps (n); INSERT INTO steps VALUES (1);");
    migrate(database, folder);
    return {
      add,
      upgrade: () => migrate(database, folder),
      steps: () => database.prepare("SELECT n FROM steps").pluck().all(),
    };
  }

  test("run once each, in order", () => {
    const { add, upgrade, steps } = setUp();
    add("003_third.sql", "INSERT INTO steps VALUES (3)");
    add("002_second.sql", "INSERT INTO steps VALUES (2)");
    upgrade();
    upgrade();
    expect(steps()).toEqual([1, 2, 3]);
  });

  test("are all undone when one fails", () => {
    const { add, upgrade, steps } = setUp();
    add("002_second.sql", "INSERT INTO steps VALUES (2)");
    add("003_third.sql", "INSERT INTO missing VALUES (3)");
    expect(upgrade).toThrow("no such table");
    expect(steps()).toEqual([1]);
  });

  test("may not skip a number", () => {
    const { add, upgrade } = setUp();
    add("003_third.sql", "INSERT INTO steps VALUES (3)");
    expect(upgrade).toThrow(startupError("003_third.sql"));
  });
});

test("canonical JSON sorts keys as text at every depth, and keeps awkward ones", () => {
  const value = { b: [{ z: 1, y: undefined }, undefined], 9: "\udce9é", 10: JSON.parse('{"__proto__":null}') };
  expect(canonicalJson(value)).toBe('{"10":{"__proto__":null},"9":"\\udce9é","b":[{"z":1},null]}');
});
