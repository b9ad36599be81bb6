import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { deconflict } from "../cli/support.js";
import { build } from "../support/process.js";
import { describeRedis, TestRedis } from "../support/redis.js";
import { tempDir } from "../support/repo.js";
import { eventually } from "../support/service.js";
import { brokenPair, NEEDS } from "../support/verifiers.js";
import { spawnWorker, startOffering, WORKER_SECRET } from "../support/workers.js";
import { SANDBOX } from "../verify/commands-fixture.js";

const UNCONFINED = ["--sandbox", "none"];

/** A verifier whose runs wait until `release`, or until the test ends. */
function heldVerifier() {
  const HOLD = join(tempDir(), "hold");
  writeFileSync(HOLD, "");
  const verifier = { run: `while [ -e "$HOLD" ]; do sleep 0.05; done\n${NEEDS}`, env: { HOLD } };
  return { verifier, release: () => rmSync(HOLD) };
}

describeRedis("workers", () => {
  beforeAll(build);

  test("two share the runs, and one that is stopped gives its run to the other", async () => {
    const [redis, { verifier, release }] = [await TestRedis.start(), heldVerifier()];
    // So long that only a run which is given back can move.
    const service = await startOffering(brokenPair(), redis, verifier, 600_000);
    const [first, second] = await Promise.all([1, 2].map(() => spawnWorker(service, redis, UNCONFINED)));
    const verdicts = await Promise.all(
      ["agent/user", "agent/remover"].map((topic_ref) => service.submit("/verify", { topic_ref })),
    );
    await Promise.all([first.logged("run taken"), second.logged("run taken")]);

    expect(await first.kill("SIGTERM")).toBe(0);
    expect(first.logs.map(({ msg }) => msg)).toEqual(["working", "run taken", "stopping", "run dropped", "stopped"]);
    release();
    for (const verdict of verdicts) expect(await verdict()).toMatchObject({ passed: true });

    const search = await (await service.submit("/verifications", { refs: ["agent/*"] }))();
    expect(search.culprits.map(({ refs }) => refs)).toEqual([["agent/remover", "agent/user"]]);
    await second.logged("run finished", 2 + search.runs);
    await eventually(async () => {
      const kinds = (await redis.client.keys("deconflict:runs-*")).map((key) => key.split(":")[2]);
      expect(kinds.filter((kind) => !["events", "id", "marker", "meta", "pc"].includes(kind))).toEqual([]);
    });
    redis.freeze();
    expect(await second.kill("SIGTERM")).toBe(0);
  });

  test("a killed worker's run is finished by the other", async () => {
    const [redis, { verifier, release }] = [await TestRedis.start(), heldVerifier()];
    const service = await startOffering(brokenPair(), redis, verifier, 2000);
    const workers = await Promise.all([1, 2].map(() => spawnWorker(service, redis, UNCONFINED)));
    const verdict = await service.submit("/verify", { topic_ref: "agent/user" });
    await eventually(() => expect(workers.some((worker) => worker.count("run taken") > 0)).toBe(true));
    const [killed, other] = workers[0].count("run taken") > 0 ? workers : workers.toReversed();
    await killed.kill();
    release();
    expect(await verdict()).toMatchObject({ passed: true, runs: 1 });
    await other.logged("run finished");
  });

  test("one outlasts restarts of Redis and the service, and drops the run that is no longer wanted", async () => {
    const [redis, { verifier, release }] = [await TestRedis.start({ password: "hunter2" }), heldVerifier()];
    const service = await startOffering(brokenPair(), redis, verifier, 5000);
    const worker = await spawnWorker(service, redis, UNCONFINED);
    await redis.kill();
    const verdict = await service.submit("/verify", { topic_ref: "agent/user" });
    await redis.start();
    await worker.logged("run taken");

    await service.restart();
    await worker.logged("run dropped");
    await worker.logged("run taken", 2);
    await redis.kill();
    release();
    expect(await verdict()).toMatchObject({ passed: true });
    expect(await worker.kill("SIGTERM")).toBe(0);
    expect(JSON.stringify(worker.logs)).not.toMatch(/hunter2|s3cret/);
  });

  test.skipIf(SANDBOX === "none")("a run sees neither the worker's home, its data folder nor its token", async () => {
    const [redis, outer] = [await TestRedis.start(), tempDir()];
    const [home, data] = [join(outer, "home"), join(outer, "data")];
    mkdirSync(home);
    for (const folder of [outer, home]) writeFileSync(join(folder, "note"), "");
    // Only a count is printed, since the secret itself would be masked.
    const run = `find ${outer} -type f; cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline | grep -ac 's3cret-worke[r]'; true`;
    const service = await startOffering(brokenPair(), redis, { run, mounts: [outer] });
    await spawnWorker(service, redis, ["--data-dir", data], home);
    const { output_tail } = await (await service.submit("/verify", { topic_ref: "agent/user" }))();
    expect(output_tail.trim().split("\n")).toEqual([join(outer, "note"), "0"]);
  });

  test("one that is set up wrongly says why, and does not start", async () => {
    const [redis, gone] = await Promise.all([TestRedis.start({ password: "hunter2" }), TestRedis.start()]);
    const service = await startOffering(brokenPair(), redis, { run: "true" });
    await gone.kill();
    const env = {
      DECONFLICT_URL: service.url,
      DECONFLICT_TOKEN_SECRET: WORKER_SECRET,
      DECONFLICT_REDIS_URL: redis.url,
      DECONFLICT_SANDBOX: "none",
    };
    const cases = {
      "the token is not known": ["--token", "s3cret-typo"],
      "needs the worker role, and this token's is agent": ["--token", "s3cret-agent"],
      "no service answers at": ["--url", `http://127.0.0.1:${gone.port}`],
      WRONGPASS: ["--redis-url", redis.url.replace("hunter2", "hunter3")],
      "the sandbox does not work": ["--sandbox", "no-such-sandbox"],
    };
    const refusals = Object.entries(cases).map(async ([message, args]) => {
      const { status, stderr } = await deconflict(["worker", ...args], tempDir(), env);
      expect([status, stderr]).toEqual([1, expect.stringContaining(message)]);
      expect(stderr).not.toMatch(/hunter|s3cret/);
    });
    await Promise.all(refusals);
  });
});
