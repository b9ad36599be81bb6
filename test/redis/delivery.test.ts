import { expect, test } from "vitest";
import { describeRedis, TestRedis } from "../support/redis.js";
import { TestRepo } from "../support/repo.js";
import { eventually, startService } from "../support/service.js";
import { dirtyWorktrees } from "../support/worktrees.js";
import { clash, drained, IN, serveWith, signal } from "./fixtures.js";

const OUT = ["conflicts.detected", "conflicts.blocked", "conflicts.unblocked"];

/** Runs the clash over HTTP, and returns the conflict's id. */
async function collide(service, { signals, tasks }) {
  await service.put("/tasks", tasks);
  await service.post("/completions", signals[0]);
  return (await service.post("/completions", signals[1])).body.conflict_ids[0];
}

const resolve = (service, id) => service.post(`/conflicts/${id}/resolve`, { actor: "ada", resolution: "accepted" });
const lengths = (redis) => Promise.all(OUT.map((stream) => redis.client.xlen(stream)));

describeRedis("messages to Redis", () => {
  test("a conflict, its block and its end go to each channel and stream", async () => {
    const [redis, story] = [await TestRedis.start(), clash()];
    const channels = await Promise.all(OUT.map((channel) => redis.subscribe(channel)));
    const service = await serveWith(redis, story.repo);
    await service.put("/tasks", story.tasks);
    for (const completion of story.signals) await redis.add(IN, completion);
    await eventually(() => expect(channels[1]).toHaveLength(1));
    const [{ conflict_id, description }] = (await service.get("/conflicts")).body.items;
    await resolve(service, conflict_id);
    await eventually(() => expect(channels[2]).toHaveLength(1));

    const common = { repo: "app", seq: expect.any(Number), timestamp: expect.stringMatching(/^\d{4}-.*Z$/) };
    const finding = { type: "file", severity: "high", files: ["a.txt"], agents: ["agent-a", "agent-b"], description };
    expect(channels).toEqual([
      [{ ...common, conflict_id, wp_id: "b", ...finding }],
      [{ ...common, blocked_wp_ids: ["c"], reason: expect.any(String), blocking_conflict_id: conflict_id }],
      [{ ...common, unblocked_wp_ids: ["c"], freed_wp_ids: ["c"], still_blocked_wp_ids: [], conflict_id }],
    ]);
    expect(await Promise.all(OUT.map((stream) => redis.entries(stream)))).toEqual(channels);
  });

  test("a watched conflict is published only once a scan has seen it, under the same id", async () => {
    const [redis, { repo, trees, save }] = [await TestRedis.start(), dirtyWorktrees("a", "b")];
    const service = await serveWith(redis, repo);
    await eventually(async () => expect(await service.events("conflict.detected")).toHaveLength(1));
    save("b", "another thought");
    await eventually(async () => expect(await service.events("conflict.changed")).toHaveLength(1));
    const [{ conflict_id }] = await service.events("conflict.changed");
    const signals = ["a", "b"].map((id) => ({
      wp_id: id,
      agent: id,
      branch: `agent/${id}`,
      commit_hash: trees[id].commit({}),
    }));
    expect(await lengths(redis)).toEqual([0, 0, 0]);

    await collide(service, { ...clash(), signals });
    await eventually(async () => expect(await redis.entries(OUT[1])).toHaveLength(1));
    const published = await redis.entries(OUT[0]);
    expect(new Set(published.map((message) => message.conflict_id))).toEqual(new Set([conflict_id]));
  });

  test("neither the past nor a check's conflict is published", async () => {
    const [redis, story] = [await TestRedis.start(), clash()];
    const before = await startService(story.repo);
    const id = await collide(before, story);
    await before.stop();
    const service = await serveWith(redis, story.repo, { dataDir: before.dataDir });
    for (const name of ["x", "y"]) story.repo.branch(name, { "new.txt": name });
    await service.post("/predispatch", { topic_ref: "x", in_flight_refs: ["y"] });
    expect((await service.get("/conflicts?source=predispatch")).body.items).toHaveLength(1);
    await resolve(service, id);
    await eventually(async () => expect(await lengths(redis)).toEqual([0, 0, 1]));
  });

  test("through a restart of Redis, HTTP works, the log warns once, and nothing is lost", async () => {
    const [redis, story] = [await TestRedis.start({ password: "p@ss/word" }), clash()];
    const service = await serveWith(redis, story.repo);
    await redis.kill();
    await resolve(service, await collide(service, story));
    await redis.start();
    await eventually(async () => expect(await lengths(redis)).toEqual([1, 1, 1]));
    await redis.add(IN, signal("stream"));
    await eventually(async () => expect(await redis.client.publish(IN, JSON.stringify(signal("channel")))).toBe(1));
    await eventually(async () => expect(await service.received()).toHaveLength(4));
    await eventually(() => expect(service.logs.filter((line) => line.msg === "Redis is back")).toHaveLength(1));
    expect(service.warnings()).toMatchObject([{ redis: `redis://127.0.0.1:${redis.port}` }]);
  });

  test("messages and signals outlast a restart of both", async () => {
    const [redis, story] = [await TestRedis.start(), clash()];
    await redis.add(IN, signal("waiting"));
    await redis.kill();
    const first = await serveWith(redis, story.repo);
    await collide(first, story);
    await first.stop();
    expect(first.warnings()).toMatchObject([{ problem: expect.stringContaining("ECONNREFUSED") }]);

    await redis.start();
    const second = await serveWith(redis, story.repo, { dataDir: first.dataDir });
    await eventually(async () => expect(await lengths(redis)).toEqual([1, 1, 0]));
    await drained(redis);
    expect(await second.received()).toContain("app/waiting");
  });

  test("the service stops, and starts, while Redis answers nothing", async () => {
    const [redis, story] = [await TestRedis.start(), clash()];
    const first = await serveWith(redis, story.repo);
    redis.freeze();
    await collide(first, story);
    await first.stop();
    const second = await serveWith(redis, story.repo, { dataDir: first.dataDir });
    expect((await second.get("/blocks")).body.items).toMatchObject([{ wp_id: "c" }]);

    await redis.kill();
    await redis.start();
    await eventually(async () => expect(await lengths(redis)).toEqual([1, 1, 0]));
  });

  test.each([
    ["a wrong password", (port) => `redis://:hunter3@127.0.0.1:${port}`, "WRONGPASS"],
    ["no password", (port) => `redis://127.0.0.1:${port}`, "NOAUTH"],
    ["a database that does not exist", (port) => `redis://:hunter2@127.0.0.1:${port}/99`, "out of range"],
  ])("%s is named in the log, and the password is not", async (_name, urlOf, problem) => {
    const redis = await TestRedis.start({ password: "hunter2" });
    const service = await serveWith({ url: urlOf(redis.port) }, TestRepo.create());
    await eventually(() => expect(service.warnings()).toMatchObject([{ problem: expect.stringContaining(problem) }]));
    expect(JSON.stringify(service.logs)).not.toContain("hunter");
    expect(await redis.client.dbsize()).toBe(0);
  });
});
