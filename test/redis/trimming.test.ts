import { expect, test } from "vitest";
import { describeRedis, TestRedis } from "../support/redis.js";
import { TestRepo } from "../support/repo.js";
import { eventually } from "../support/service.js";
import { drained, IN, serveWith, signal } from "./fixtures.js";

/** Adds signals in one transaction, so that no reader gets between them, and returns their ids. */
async function burst(redis, names: string, maxLength: number, more = {}) {
  const adding = redis.client.multi();
  for (const name of names) adding.xadd(IN, "MAXLEN", maxLength, "*", "data", JSON.stringify(signal(name, more)));
  return (await adding.exec()).map(([, id]) => id);
}

const losses = async (service) => (await service.events("signal.rejected")).map(({ data }) => data.cause);

describeRedis("a trimmed stream", () => {
  test("has each loss recorded once, with its size and range", async () => {
    const [redis, repo] = [await TestRedis.start(), TestRepo.create()];
    const first = await serveWith(redis, repo);
    const [, b] = await burst(redis, "ab", 2);
    await drained(redis);
    const [, , , f] = await burst(redis, "cdefg", 2);
    await drained(redis);
    await first.stop();
    await burst(redis, "hi", 1);

    const second = await serveWith(redis, repo, { dataDir: first.dataDir });
    await drained(redis);
    await burst(redis, "j", 1);
    await drained(redis);
    expect(await second.received()).toEqual([..."abfgij"].map((name) => `app/${name}`));
    expect(await losses(second)).toEqual([
      `3 stream entries were trimmed or deleted before the group deconflict:app could read that far (after ${b} and before ${f})`,
      expect.stringMatching(/^1 stream entry was trimmed/),
    ]);
  });

  test("is no loss before the first start, or of what was read, even once Redis has restarted", async () => {
    const [redis, repo] = [await TestRedis.start(), TestRepo.create()];
    await burst(redis, "abc", 1);
    const first = await serveWith(redis, repo);
    await drained(redis);
    const [d] = await burst(redis, "de", 2);
    await drained(redis);
    await redis.client.xdel(IN, d);
    await first.stop();
    await redis.kill();
    await redis.start();
    await burst(redis, "fg", 2);

    const second = await serveWith(redis, repo, { dataDir: first.dataDir });
    await drained(redis);
    expect(await second.received()).toHaveLength(5);
    expect([...(await losses(second)), ...first.warnings(), ...second.warnings()]).toEqual([]);
  });

  test("is a loss for each repository, though none had read anything and nothing is left", async () => {
    const [redis, repos] = [await TestRedis.start(), { api: TestRepo.create(), web: TestRepo.create() }];
    const first = await serveWith(redis, repos);
    await eventually(async () => expect(await redis.client.info("clients")).toContain("blocked_clients:2"));
    await first.stop();
    await burst(redis, "ab", 0, { repo: "web" });

    const second = await serveWith(redis, repos, { dataDir: first.dataDir });
    await eventually(async () => {
      const events = await second.events("signal.rejected");
      expect(events.map(({ repo, data }) => `${repo} ${data.cause[0]}`).sort()).toEqual(["api 2", "web 2"]);
    });
  });

  test.each(["-@scripting", "-xgroup|setid"])("is still read by a user with %s, with one warning", async (denied) => {
    const redis = await TestRedis.start();
    await redis.client.call("ACL", "SETUSER", "plain", "on", ">pw", "~*", "&*", "+@all", denied);
    const service = await serveWith({ url: `redis://plain:pw@127.0.0.1:${redis.port}` }, TestRepo.create());
    for (const name of "abc") {
      await burst(redis, name, 1);
      await drained(redis);
    }
    expect(await service.received()).toEqual(["app/a", "app/b", "app/c"]);
    expect(service.warnings()).toMatchObject([
      { problem: expect.stringMatching(/NOPERM|can't run this command|no permissions to run/) },
    ]);
  });
});
