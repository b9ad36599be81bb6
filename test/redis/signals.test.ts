import { join } from "node:path";
import { expect, test } from "vitest";
import { connect } from "../store/fixtures.js";
import { describeRedis, TestRedis } from "../support/redis.js";
import { TestRepo } from "../support/repo.js";
import { eventually } from "../support/service.js";
import { drained, IN, serveWith, signal } from "./fixtures.js";

const publish = (redis, payload) => redis.client.publish(IN, JSON.stringify(payload));

describeRedis("signals from Redis", () => {
  test("come by channel and by stream, from its start, and one sent both ways counts once", async () => {
    const redis = await TestRedis.start();
    await redis.add(IN, signal("early"));
    const service = await serveWith(redis, TestRepo.create());
    await eventually(async () => expect(await publish(redis, signal("both"))).toBe(1));
    await redis.add(IN, signal("both"));
    await publish(redis, signal("channel"));
    await drained(redis);
    await eventually(async () => expect(await service.received()).toEqual(["app/both", "app/channel", "app/early"]));
  });

  test("a bad entry is rejected once, with its cause, and holds up nothing", async () => {
    const redis = await TestRedis.start();
    const service = await serveWith(redis, TestRepo.create());
    const deep = "[".repeat(100_000) + "]".repeat(100_000);
    for (const bad of ["{", { wp_id: "x" }, "null", " ".repeat(2 ** 20 + 1), deep]) await redis.add(IN, bad);
    await redis.client.xadd(IN, "*", "payload", "data");
    await redis.add(IN, signal("good"));
    await drained(redis);
    await redis.client.xgroup("DESTROY", IN, "deconflict:app");
    await drained(redis);
    expect(await service.received()).toEqual(["app/good"]);
    expect((await service.events("signal.rejected")).map(({ data }) => data.cause)).toEqual(
      ["not JSON", "agent", "object", "larger than", "nested", "no field named data"].map((part) =>
        expect.stringContaining(part),
      ),
    );
  });

  test("a signal that cannot be stored waits, without holding up the next", async () => {
    const redis = await TestRedis.start();
    const service = await serveWith(redis, TestRepo.create());
    const database = connect(join(service.dataDir, "deconflict.db"));
    database.exec(`CREATE TRIGGER fault BEFORE INSERT ON scans WHEN NEW.wp_id LIKE 'stuck%'
                   BEGIN SELECT RAISE(ABORT, 'disk is full'); END`);
    await redis.add(IN, signal("stuck-stream"));
    await redis.add(IN, signal("stream"));
    await eventually(async () => expect(await publish(redis, signal("stuck-channel"))).toBe(1));
    await publish(redis, signal("channel"));
    await eventually(async () => expect(await service.received()).toEqual(["app/channel", "app/stream"]));
    await eventually(async () => expect((await redis.client.xpending(IN, "deconflict:app"))[0]).toBe(1));

    database.exec("DROP TRIGGER fault");
    await drained(redis);
    await eventually(async () => expect(await service.received()).toHaveLength(4));
  });

  test("behind a full queue, signals wait in the stream and keep their order", async () => {
    const redis = await TestRedis.start();
    // Its scan holds the only place in the queue while it waits for this commit.
    await redis.add(IN, signal("0", { commit_hash: "1".repeat(40) }));
    for (const id of ["1", "2", "3"]) await redis.add(IN, signal(id));
    const args = ["--max-queued-scans", "1", "--commit-wait", "300ms"];
    const service = await serveWith(redis, TestRepo.create(), { args });
    await drained(redis);
    expect((await service.events("signal.received")).map(({ data }) => data.signal.wp_id)).toEqual([..."0123"]);
    expect(await service.events("signal.rejected")).toEqual([]);
  });

  test("a restart takes what was pending, and what came meanwhile", async () => {
    const [redis, repo] = [await TestRedis.start(), TestRepo.create()];
    const first = await serveWith(redis, repo);
    await redis.add(IN, signal("before"));
    await drained(redis);
    await first.stop();
    await redis.add(IN, signal("pending"));
    const deleted = await redis.add(IN, signal("deleted"));
    // What a service leaves behind when it is killed just after reading.
    await redis.client.xreadgroup("GROUP", "deconflict:app", "deconflict", "STREAMS", IN, ">");
    await redis.client.xdel(IN, deleted);
    await redis.add(IN, signal("meanwhile"));

    const second = await serveWith(redis, repo, { dataDir: first.dataDir });
    await drained(redis);
    expect(await second.received()).toEqual(["app/before", "app/meanwhile", "app/pending"]);
    expect(await second.events("signal.rejected")).toMatchObject([{ data: { cause: expect.stringMatching(deleted) } }]);
  });

  test("the group is made again when Redis has lost it", async () => {
    const redis = await TestRedis.start();
    const service = await serveWith(redis, TestRepo.create());
    await redis.client.flushall();
    await redis.add(IN, signal("after"));
    await drained(redis);
    expect(await service.received()).toEqual(["app/after"]);
    expect(service.warnings()).toEqual([]);
  });

  test("each repository takes its own, and one that is nobody's is rejected once", async () => {
    const redis = await TestRedis.start();
    const repos = { api: TestRepo.create(), web: TestRepo.create() };
    const service = await serveWith(redis, repos);
    await redis.add(IN, signal("1", { repo: "web" }));
    await redis.add(IN, signal("2", { repo: "api" }));
    await redis.add(IN, signal("3", { repo_dir: repos.web.path }));
    for (const stray of [signal("4"), signal("5", { repo: "typo" }), "{", { repo: "web" }]) await redis.add(IN, stray);
    await drained(redis);
    expect(await service.received()).toEqual(["api/2", "web/1", "web/3"]);
    expect(await service.events("signal.rejected")).toHaveLength(4);
  });

  test("two instances share one Redis, and neither rejects the other's signals", async () => {
    const redis = await TestRedis.start();
    const api = await serveWith(redis, { api: TestRepo.create() }, { args: ["--redis-shared"] });
    await redis.add(IN, signal("early", { repo: "web" }));
    await drained(redis);
    const web = await serveWith(redis, { web: TestRepo.create() });
    await redis.add(IN, signal("1", { repo: "api" }));
    await eventually(async () => expect(await publish(redis, signal("2", { repo: "api" }))).toBe(2));
    await publish(redis, signal("3", { repo: "web" }));
    await drained(redis);
    await eventually(async () => expect(await api.received()).toEqual(["api/1", "api/2"]));
    await eventually(async () => expect(await web.received()).toEqual(["web/3", "web/early"]));
    expect([...(await api.events("signal.rejected")), ...(await web.events("signal.rejected"))]).toEqual([]);
  });
});
