import { expect, test } from "vitest";
import { describeRedis, TestRedis } from "../support/redis.js";
import { TestRepo } from "../support/repo.js";
import { eventually } from "../support/service.js";
import { drained, IN, serveWith, signal } from "./fixtures.js";

const SHARED = { args: ["--redis-shared"] };

describeRedis("instances that share one Redis", () => {
  test("a signal waits for an owner that has never started, and for one that is away", async () => {
    const [redis, repo] = [await TestRedis.start(), TestRepo.create()];
    const api = await serveWith(redis, { api: TestRepo.create() }, SHARED);
    await redis.add(IN, signal("unborn", { repo: "web" }));
    await drained(redis);
    const first = await serveWith(redis, { web: repo }, SHARED);
    await drained(redis);
    await first.stop();

    await redis.add(IN, signal("away", { repo: "web" }));
    await redis.add(IN, signal("own", { repo: "api" }));
    await eventually(async () => expect(await api.received()).toEqual(["api/own"]));
    const web = await serveWith(redis, { web: repo }, { ...SHARED, dataDir: first.dataDir });
    await drained(redis);
    expect(await web.received()).toEqual(["web/away", "web/unborn"]);
    expect([...(await api.events("signal.rejected")), ...(await web.events("signal.rejected"))]).toEqual([]);
  });

  test("a signal that names no repository is rejected, and not scanned by each", async () => {
    const redis = await TestRedis.start();
    const api = await serveWith(redis, { api: TestRepo.create() }, SHARED);
    const web = await serveWith(redis, { web: TestRepo.create() }, SHARED);
    await redis.add(IN, signal("whose"));
    await drained(redis);
    for (const service of [api, web]) {
      expect(await service.received()).toEqual([]);
      expect(await service.events("signal.rejected")).toMatchObject([
        { data: { cause: expect.stringContaining("repo is required"), text: expect.stringContaining("whose") } },
      ]);
    }
  });

  test("a signal that was rejected as nobody's still reaches an owner that starts later", async () => {
    const redis = await TestRedis.start();
    const api = await serveWith(redis, { api: TestRepo.create() });
    await redis.add(IN, signal("early", { repo: "web" }));
    await drained(redis);
    expect(await api.events("signal.rejected")).toHaveLength(1);
    const web = await serveWith(redis, { web: TestRepo.create() });
    await drained(redis);
    expect(await web.received()).toEqual(["web/early"]);
  });
});
