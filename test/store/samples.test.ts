import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { TestRepo, tempDir } from "../support/repo.js";
import { startService } from "../support/service.js";
import { connect } from "./fixtures.js";
import { onFolder } from "./story.js";

const MIGRATIONS = readdirSync(new URL("../../migrations", import.meta.url)).sort();

/** A data folder as the version with that migration left it. Each migration needs a dump of the same name. */
function sample(name: string) {
  const dataDir = tempDir();
  const database = connect(join(dataDir, "deconflict.db"));
  database.pragma("foreign_keys = OFF");
  database.exec(readFileSync(new URL(`samples/${name}`, import.meta.url), "utf8"));
  const tables = database.prepare("SELECT name FROM sqlite_schema WHERE type = 'table'").pluck().all();
  const column = (table, field) =>
    tables.includes(table) ? database.prepare(`SELECT ${field} FROM ${table} ORDER BY 1`).pluck().all() : [];
  return { dataDir, database, column };
}

test.each(MIGRATIONS)("the stored sample of %s is served whole", async (name) => {
  const { dataDir, database, column } = sample(name);
  expect(database.pragma("user_version", { simple: true })).toBe(Number.parseInt(name, 10));
  const stored = [
    ["/history", "hash", column("events", "hash")],
    ["/conflicts?status=all", "conflict_id", column("conflicts", "conflict_id")],
    ["/scans", "scan_id", column("scans", "scan_id")],
    ["/verifications", "verification_id", column("verifications", "verification_id")],
  ];
  const [checks, tasks] = [column("checks", "record"), column("tasks", "id")];

  const service = await startService({ app: TestRepo.create({ "a.txt": "a\n" }) }, { dataDir });
  expect(database.pragma("user_version", { simple: true })).toBe(MIGRATIONS.length);
  expect((await service.get("/history/verify")).body).toMatchObject({ ok: true });
  for (const [path, key, values] of stored) {
    expect((await service.get(path)).body.items.map((item) => item[key])).toEqual(expect.arrayContaining(values));
  }
  expect(checks).not.toEqual([]);
  for (const record of checks.map((text) => JSON.parse(text))) {
    expect((await service.get(`/checks/${record.check_id}`)).body).toEqual(record);
  }
  for (const id of tasks) expect((await service.get(`/tasks/${id}`)).status).toBe(200);
});

test("a backup leaves an older database, and its copy, at their schema", async () => {
  const { dataDir, database } = sample(MIGRATIONS[0]);
  const file = join(tempDir(), "backup.db");
  expect(await onFolder(dataDir, "backup", file)).toMatchObject({ status: 0 });
  expect([database, connect(file)].map((each) => each.pragma("user_version", { simple: true }))).toEqual([1, 1]);
});
