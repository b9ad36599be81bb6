import { existsSync, readdirSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { lines, TestRepo, tempDir } from "../support/repo.js";
import { eventually } from "../support/service.js";
import { mirrorOf } from "./remotes-support.js";

const GATE = { base_ref: "main", topic_ref: "a" };
const DAY_MS = 86_400_000;

function age(path, days) {
  const then = new Date(Date.now() - days * DAY_MS);
  const inside = statSync(path).isDirectory() ? readdirSync(path, { recursive: true }) : [""];
  for (const name of inside) utimesSync(join(path, name), then, then);
}

async function mirrored() {
  const repo = TestRepo.create();
  repo.branch("a", { "a.txt": lines({ 3: "from a" }) });
  const dropped = repo.branch("dropped", { "b.txt": "b\n" });
  const service = await mirrorOf(`file://${repo.path}`, { dataDir: tempDir() });
  await service.gate(GATE);
  const mirror = new TestRepo((await service.info()).path);
  const stamp = join(mirror.path, "deconflict-collected");
  return {
    ...service,
    repo,
    mirror,
    dropped,
    stamp,
    has: (sha) => mirror.tryGit("cat-file", "-e", sha).status === 0,
    packFiles: () => readdirSync(join(mirror.path, "objects", "pack")),
    /** Each gate fetches, and a fetch starts the collection that is due. */
    collected: () =>
      eventually(async () => {
        expect(await service.gate(GATE)).toMatchObject({ outcome: "clean" });
        expect(Date.now() - statSync(stamp).mtimeMs).toBeLessThan(DAY_MS);
      }),
  };
}

test("a mirror of many packs becomes one, while checks go on", async () => {
  const { repo, mirror, gate, collected, packFiles, stamp } = await mirrored();
  expect(existsSync(stamp)).toBe(false);
  writeFileSync(join(mirror.path, "objects", "pack", ".tmp-1-pack-half.pack"), "");
  mirror.git("config", "fetch.unpackLimit", "1");
  for (let n = 0; n < 50; n++) {
    repo.commit({ "count.txt": `${n}\n` });
    expect(await gate(GATE)).toMatchObject({ outcome: "clean", base_sha: repo.sha("main") });
  }
  await collected();
  expect(packFiles().filter((name) => name.endsWith(".pack")).length).toBeLessThan(4);
  expect(packFiles().filter((name) => name.startsWith("."))).toEqual([]);
  repo.commit({ "a.txt": lines({ 3: "from main" }) });
  expect(await gate(GATE)).toMatchObject({ outcome: "conflict" });
  expect(mirror.tryGit("fsck").status).toBe(0);
});

test("a commit whose branch has just gone stays, however old its file is", async () => {
  const { repo, mirror, dropped, has, collected, gate } = await mirrored();
  repo.git("branch", "-D", "dropped");
  await gate(GATE);
  age(mirror.path, 100);
  await collected();
  expect(mirror.git("count-objects")).toMatch(/^0 objects/);
  expect(has(dropped)).toBe(true);
});

test.each([
  [29, true],
  [31, false],
])("a commit that nothing has reached for %i days is kept: %s", async (days, isKept) => {
  const { repo, mirror, dropped, has, collected, gate, stamp } = await mirrored();
  repo.git("branch", "-D", "dropped");
  await gate(GATE);
  // As a collection on that day left it.
  age(join(mirror.path, "objects"), days);
  mirror.git("repack", "-d", "-q", "--cruft");
  writeFileSync(stamp, "");
  age(stamp, 8);
  await collected();
  expect([has(dropped), has(repo.sha("a"))]).toEqual([isKept, true]);
});
