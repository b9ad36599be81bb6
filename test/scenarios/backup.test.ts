import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { connect, openFixture, tamper } from "../store/fixtures.js";
import { clashingService, onFolder, refusal } from "../store/story.js";
import { tempDir } from "../support/repo.js";
import { startService } from "../support/service.js";

async function backupOf(events: number) {
  const [dataDir, file] = [tempDir(), join(tempDir(), "backup.db")];
  const { append, store } = openFixture(join(dataDir, "deconflict.db"));
  for (let count = 0; count < events; count++) append();
  expect(await onFolder(dataDir, "backup", file)).toMatchObject({ status: 0 });
  return { dataDir, file, append, store };
}

test("a backup made while serving restores the checks, tasks, scans, conflicts, blocks and chain", async () => {
  const { repo, service, gate, plan, complete } = await clashingService();
  const { check_id } = (await gate()).body;
  await plan();
  await complete();
  const paths = [`/checks/${check_id}`, "/tasks", "/scans", "/blocks", "/history/verify"];
  const read = (from) => Promise.all(paths.map(async (path) => (await from.get(path)).body));
  const before = await read(service);
  expect(before[3].items).not.toEqual([]);

  const [file, dataDir] = [join(tempDir(), "backup.db"), join(tempDir(), "new")];
  expect((await onFolder(service.dataDir, "backup", file)).out).toContain(before[4].head);
  await gate("main");
  expect(await onFolder(dataDir, "restore", file)).toMatchObject({ status: 0 });
  expect(await read(await startService({ app: repo }, { dataDir }))).toEqual(before);
});

test("neither a second service nor a restore gets a data folder that is in use", async () => {
  const { file } = await backupOf(1);
  const { dataDir } = await startService();
  await expect(startService(undefined, { dataDir })).rejects.toThrow("another Deconflict process");
  expect(await onFolder(dataDir, "restore", file, "--replace")).toMatchObject(refusal("another Deconflict process"));
});

test("a backup overwrites nothing, and needs a database", async () => {
  const { dataDir, file } = await backupOf(1);
  writeFileSync(file, "mine");
  expect(await onFolder(dataDir, "backup", file)).toMatchObject(refusal("already exists"));
  expect(readFileSync(file, "utf8")).toBe("mine");
  expect(await onFolder(tempDir(), "backup", `${file}2`)).toMatchObject(refusal("there is no database"));
});

test("a broken chain is backed up, and reported", async () => {
  const { dataDir, file } = await backupOf(3);
  tamper(join(dataDir, "deconflict.db"), "UPDATE events SET actor = 'x' WHERE seq = 2");
  expect(await onFolder(dataDir, "backup", `${file}2`)).toMatchObject(refusal("broken at 2"));
  expect(existsSync(`${file}2`)).toBe(true);
});

test("a restore replaces a database only when told to, and keeps it", async () => {
  const { dataDir, file, append, store } = await backupOf(2);
  append();
  store.close();
  expect(await onFolder(dataDir, "restore", file)).toMatchObject(refusal("--replace"));
  const { out } = await onFolder(dataDir, "restore", file, "--replace");
  const headIn = (dir) => openFixture(join(dir, "deconflict.db")).store.events.head().seq;
  expect([headIn(dataDir), headIn(/is in (.+)/.exec(out)[1])]).toEqual([2, 3]);
});

test.each([
  ["cannot read the database", (file) => writeFileSync(file, "plain text\n".repeat(100))],
  ["not a Deconflict database", (file) => writeFileSync(file, "")],
  ["malformed", (file) => writeFileSync(file, readFileSync(file).subarray(0, 20_000))],
  ["from a newer Deconflict", (file) => connect(file).pragma("user_version = 999")],
  ["broken at 2", (file) => tamper(file, "DELETE FROM events WHERE seq = 2")],
])("a restore refuses a bad file, and changes nothing: %s", async (message, spoil) => {
  const { dataDir, file, store } = await backupOf(3);
  store.close();
  spoil(file);
  expect(await onFolder(dataDir, "restore", file, "--replace")).toMatchObject(refusal(message));
  expect(readdirSync(dataDir).filter((name) => !name.includes(".lock"))).toEqual(["deconflict.db"]);
});
