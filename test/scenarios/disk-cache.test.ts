import { chmodSync, existsSync, mkdirSync, readFileSync, rmSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import Database from "better-sqlite3";
import { expect, test } from "vitest";
import { TestRepo, tempDir } from "../support/repo.js";
import { eventually, startService } from "../support/service.js";

const users = (parameters) => ({ "app/users.py": `def get_user(${parameters}):\n    return id\n` });
const calling = (name) => ({ [`app/${name}.py`]: `from app.users import get_user\n\n${name} = get_user(123)\n` });

function withDatabase(file, use, options = {}) {
  const database = new Database(file, options);
  try {
    return use(database);
  } finally {
    database.close();
  }
}

const sql = (text) => (file) => withDatabase(file, (database) => database.exec(text));
const overwrite =
  (byte, from, to = undefined) =>
  (file) =>
    writeFileSync(file, readFileSync(file).fill(byte, from, to));

const DAMAGE = {
  deleted: (file) => rmSync(file),
  emptied: (file) => truncateSync(file),
  "cut short": (file) => truncateSync(file, 5000),
  overwritten: overwrite(0x55, 0),
  "overwritten but for its first page": overwrite(0x55, 4096),
  "made a folder": (file) => {
    rmSync(file);
    mkdirSync(join(file, "inside"), { recursive: true });
  },
  // Root may write any file, so the header is marked too: SQLite only reads a file whose write version it does not know.
  "made read-only": (file) => {
    overwrite(3, 18, 19)(file);
    chmodSync(file, 0o444);
  },
  "given another version": sql("PRAGMA user_version = 7"),
  "given another schema": sql("DROP TABLE entries; CREATE TABLE entries (other)"),
  "given the values of other keys": sql("UPDATE entries SET value = (SELECT max(value) FROM entries)"),
  "given values that are not compressed": sql("UPDATE entries SET value = 'text'"),
};

function story() {
  const repo = TestRepo.create({ "app/__init__.py": "", ...users("id") });
  repo.branch("signature", users("id, org"));
  for (const name of ["first", "second"]) repo.branch(name, calling(name));
  const dataDir = tempDir();
  const file = join(dataDir, "deconflict.cache");
  const keys = (database) => database.prepare("SELECT key FROM entries").pluck().all().join();
  return {
    file,
    /** Whether the file is sound, and has the facts of the module that a branch adds. */
    holds: (name) =>
      existsSync(file) && withDatabase(file, keys, { readonly: true }).includes(repo.sha(`${name}:app/${name}.py`)),
    async start(options = { dataDir }) {
      const service = await startService(repo, options);
      const gate = async (topic_ref) => {
        const request = { base_ref: "signature", topic_ref, logical: "block" };
        const { check_id: _id, ...verdict } = (await service.post("/merge-gate", request)).body;
        expect(verdict).toMatchObject({ findings: [{ rule: "signature_mismatch" }], coverage: { complete: true } });
        return verdict;
      };
      return { gate, stop: service.stop };
    },
  };
}

test.each(Object.keys(DAMAGE))(
  "a cache that is %s, stopped or serving, changes no verdict and recovers",
  async (how) => {
    const { file, holds, start } = story();
    const first = await start();
    const expected = await first.gate("first");
    await first.stop();
    expect(holds("first")).toBe(true);

    DAMAGE[how](file);
    const second = await start();
    expect(await second.gate("first")).toEqual(expected);
    await second.stop();
    expect(holds("first")).toBe(true);
    expect(statSync(file).mode & 0o200).not.toBe(0);

    const third = await start();
    DAMAGE[how](file);
    expect(await third.gate("first")).toEqual(expected);
    await third.gate("second");
    await eventually(() => expect(holds("second")).toBe(true));
  },
);
