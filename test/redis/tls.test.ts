import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import { beforeAll, expect, test } from "vitest";
import { OPENSSL } from "../../scripts/programs.mjs";
import { RedisConnection, RedisServer } from "../../src/adapters/redis/connections.js";
import { freePort } from "../support/ports.js";
import { build, spawnService } from "../support/process.js";
import { needProgram } from "../support/programs.js";
import { describeRedis, TestRedis } from "../support/redis.js";
import { TestRepo, tempDir } from "../support/repo.js";
import { eventually } from "../support/service.js";
import { drained, IN, serveWith, signal } from "./fixtures.js";

describeRedis("a Redis behind TLS", () => {
  beforeAll(build);

  test("is used by a service that trusts its certificate, and by no other", async (context) => {
    const [dir, port, repo] = [tempDir(), await freePort(), TestRepo.create()];
    const [cert, key] = [join(dir, "cert.pem"), join(dir, "key.pem")];
    const request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -addext subjectAltName=DNS:localhost";
    const files = ["-out", cert, "-keyout", key];
    execFileSync(needProgram(context, OPENSSL), [...request.split(" "), ...files], { stdio: "pipe" });
    const settings = { "tls-port": port, "tls-cert-file": cert, "tls-key-file": key, "tls-auth-clients": "no" };
    const redis = await TestRedis.start({ settings });
    const url = `rediss://localhost:${port}`;
    await redis.add(IN, signal("a"));

    const wary = await serveWith({ url }, repo);
    await eventually(() => expect(wary.warnings()).toMatchObject([{ problem: expect.stringMatching(/self.signed/) }]));
    await wary.stop();

    // An error that escapes from a handshake cut short fails the run.
    for (let turns = 0; turns < 20; turns += 1) {
      const connection = new RedisConnection(new RedisServer(url, { info() {}, warn() {}, error() {} }));
      const starting = connection.start();
      for (let turn = 0; turn < turns; turn += 1) await nextTurn();
      await Promise.all([starting, connection.stop()]);
    }

    // Node reads this variable only as it starts.
    const service = await spawnService(["--repo", repo.path, "--redis-url", url], { NODE_EXTRA_CA_CERTS: cert });
    await drained(redis);
    expect(await service.items("/scans")).toMatchObject([{ signal: { wp_id: "a" } }]);
  });
});
