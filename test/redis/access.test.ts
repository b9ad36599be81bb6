import { once } from "node:events";
import { createServer } from "node:tls";
import { expect, onTestFinished, test } from "vitest";
import { describeRedis, TestRedis } from "../support/redis.js";
import { eventually, startService } from "../support/service.js";
import { collide, startSwarm } from "../support/swarm.js";

test("rediss:// names the server that it wants", async () => {
  const names = [];
  const server = createServer({
    SNICallback(name, done) {
      names.push(name);
      done(new Error("no certificate"));
    },
  });
  await once(server.listen(0, "localhost"), "listening");
  onTestFinished(() => void server.close());
  await startService(undefined, { args: [`--redis-url=rediss://localhost:${server.address().port}`] });
  await eventually(() => expect(names).toContain("localhost"));
});

describeRedis("a Redis user with no channels", () => {
  test("still gets every message in the streams", async () => {
    const redis = await TestRedis.start();
    await redis.client.call("ACL", "SETUSER", "streams", "on", ">pw", "~*", "+@all", "resetchannels");
    const swarm = await startSwarm({ args: [`--redis-url=redis://streams:pw@127.0.0.1:${redis.port}`] });
    await swarm.resolve((await collide(swarm)).conflict_ids[0]);
    await eventually(async () => expect(await redis.entries("conflicts.unblocked")).toHaveLength(1));
    expect(await redis.entries("conflicts.detected")).toHaveLength(1);
  });
});
