import { readdirSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { build, spawnService } from "../support/process.js";
import { describeRedis, TestRedis } from "../support/redis.js";
import { TestRepo, tempDir } from "../support/repo.js";
import { eventually, startService } from "../support/service.js";
import { mirrorOf } from "./remotes-support.js";

const othersOf = ({ logs }) => logs.filter(({ level }) => level === "warn").map(({ other }) => other?.url);

function expectPair(one, other) {
  return eventually(() => expect([othersOf(one), othersOf(other)]).toEqual([[other.url], [one.url]]));
}

beforeAll(build);

test("two services on one repository warn of each other, but not of a dead one, and write nothing there", async () => {
  const repo = TestRepo.create();
  const linked = new TestRepo(join(tempDir(), "linked"));
  repo.git("worktree", "add", "-q", linked.path);
  const files = readdirSync(repo.path, { recursive: true });
  await (await spawnService(["--repo", repo.path])).kill();
  await (await startService(repo)).stop();
  const stranger = await startService(TestRepo.create());
  await expectPair(await startService(repo), await startService(linked));
  expect(othersOf(stranger)).toEqual([]);
  expect(readdirSync(repo.path, { recursive: true })).toEqual(files);
});

test("two mirrors of one URL that start together warn of each other once", async () => {
  const url = `file://${TestRepo.create().path}`;
  await expectPair(...(await Promise.all([mirrorOf(url), mirrorOf(url)])));
});

describeRedis("services on one Redis", () => {
  test("warn of each other if they share a repository's name and the database", async () => {
    const redis = await TestRedis.start();
    const serve = (name, db = 0) =>
      startService({ [name]: TestRepo.create() }, { args: [`--redis-url=${redis.url}/${db}`] });
    const strangers = [await serve("web"), await serve("api", 1)];
    await expectPair(await serve("api"), await serve("api"));
    expect(strangers.flatMap(othersOf)).toEqual([]);
  });
});
