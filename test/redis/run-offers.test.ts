import { writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { fittingBody } from "../../src/app/workers/service-link.js";
import { unframed } from "../../src/base/frames.js";
import { requireWayToWorkers } from "../../src/config.js";
import { LIMITS } from "../../src/model/limits.js";
import { describeRedis, TestRedis } from "../support/redis.js";
import { TestRepo } from "../support/repo.js";
import { eventually, startService } from "../support/service.js";
import { startOffering } from "../support/workers.js";

const VERIFIER = { run: "make check", env: { API_KEY: "hunter2-hunter2" } };
const PASSED = { exit_code: 0, failures: [], output: "fine" };

function twoBranches() {
  const repo = TestRepo.create();
  repo.branch("agent/a", { "new-a.txt": "a\n" });
  repo.branch("agent/b", { "new-b.txt": "b\n" });
  return repo;
}

/** The waiting jobs, the next first, once there are `count`. */
function jobsIn(redis: TestRedis, queue: string, count: number) {
  return eventually(async () => {
    const ids = await redis.client.zrange(`deconflict:${queue}:prioritized`, "0", "-1");
    const jobs = await Promise.all(ids.map((id) => redis.client.hgetall(`deconflict:${queue}:${id}`)));
    expect(jobs).toHaveLength(count);
    return jobs.map(({ data, priority }) => ({ priority: Number(priority), ...JSON.parse(data) }));
  });
}

describeRedis("the runs that a service offers", () => {
  test("a job holds only an id, a gate's goes first, and the jobs follow what waits", async () => {
    const [repo, redis] = [twoBranches(), await TestRedis.start()];
    const service = await startOffering(repo, redis, VERIFIER);
    const queue = await service.queue();
    await service.submit("/verifications", { refs: ["agent/*"] });
    await jobsIn(redis, queue, 1);
    await service.submit("/verify", { topic_ref: "agent/a" });
    const jobs = await jobsIn(redis, queue, 2);
    expect(jobs).toEqual([1, 2].map((priority) => ({ priority, run_id: expect.stringMatching(/^[\da-f-]{36}$/) })));

    await redis.client.flushall();
    expect(await jobsIn(redis, queue, 2)).toEqual(jobs);

    await service.restart();
    expect(await service.queue()).toBe(queue);
    await eventually(async () => {
      const fresh = await jobsIn(redis, queue, 2);
      expect(fresh.filter(({ run_id }) => JSON.stringify(jobs).includes(run_id))).toEqual([]);
    });
    expect(await redis.client.keys(`*${jobs[0].run_id}*`)).toEqual([]);
    expect((await service.asWorker("POST", `/runs/${jobs[0].run_id}/lease`)).status).toBe(404);

    expect(await (await startOffering(repo, redis, VERIFIER)).queue()).not.toBe(queue);
  });

  test("a worker reads its run's tree byte for byte, and nothing else", async () => {
    const [repo, redis] = [twoBranches(), await TestRedis.start()];
    const bytes = Buffer.from(Array.from({ length: 512 }, (_, index) => index % 256));
    // Only Linux takes a name that is not UTF-8.
    const odd = process.platform === "linux" ? [0xff] : [];
    writeFileSync(Buffer.concat([Buffer.from(`${repo.path}/odd\n`), Buffer.from(odd)]), bytes);
    repo.commit({ empty: "" });
    const service = await startOffering(repo, redis, VERIFIER);
    const verdict = await service.submit("/verify", { topic_ref: "agent/a" });
    const [{ run_id }] = await jobsIn(redis, await service.queue(), 1);
    const ask = (method, part, body?) => service.asWorker(method, `/runs/${run_id}/${part}`, body);

    expect((await ask("GET", "tree")).status).toBe(404);
    const taken = await (await ask("POST", "lease")).json();
    expect(taken).toMatchObject({ repo: "app", verifier: VERIFIER });
    expect((await ask("POST", "lease")).status).toBe(404);

    const { entries } = await (await ask("GET", "tree")).json();
    expect(entries.map(({ path }) => path)).toEqual(["a.txt", "empty", "new-a.txt", odd[0] ? "odd\n\udcff" : "odd\n"]);
    const oids = entries.slice(1).map(({ oid }) => oid);
    const answer = Buffer.from(await (await ask("POST", "blobs", { oids })).arrayBuffer());
    expect(unframed(answer, 3)).toEqual([Buffer.alloc(0), Buffer.from("a\n"), bytes]);
    expect(unframed(answer.subarray(0, -1), 3)).toBeUndefined();
    for (const other of [[repo.sha("agent/b:new-b.txt")], ["agent/b:new-b.txt"], Array(65).fill(oids[0])])
      expect((await ask("POST", "blobs", { oids: other })).status).toBe(400);

    expect((await ask("PUT", "lease")).status).toBe(200);
    for (const bad of [{}, { ...PASSED, exit_code: "0" }, { ...PASSED, exit_code: -1 }])
      expect((await ask("POST", "result", bad)).status).toBe(400);
    expect((await ask("POST", "result", PASSED)).status).toBe(200);
    expect(await verdict()).toMatchObject({ passed: true, merged_tree_sha: taken.tree_sha });
    expect((await ask("PUT", "lease")).status).toBe(404);

    const logged = service.logs.filter(({ path, status }) => status === 200 && String(path).startsWith("/runs/"));
    expect(logged.map(({ path }) => String(path).split("/").at(-1))).toEqual(["lease", "result"]);
  });

  test("a run that loses three workers blames nobody, and a late result is refused", async () => {
    const redis = await TestRedis.start();
    const service = await startOffering(twoBranches(), redis, VERIFIER, 20);
    const verdict = await service.submit("/verify", { topic_ref: "agent/a" });
    const queue = await service.queue();
    const lost: string[] = [];
    while (lost.length < 3) {
      await eventually(async () => {
        const [{ run_id }] = await jobsIn(redis, queue, 1);
        expect((await service.asWorker("POST", `/runs/${run_id}/lease`)).status).toBe(200);
        lost.push(run_id);
      });
    }
    expect((await service.asWorker("POST", `/runs/${lost[0]}/result`, PASSED)).status).toBe(404);
    expect(await verdict()).toMatchObject({ passed: false, outcome: "unknown", error_code: "verifier_crashed" });
  });

  test("a Redis that hangs keeps no run from the service's own slots", async () => {
    const redis = await TestRedis.start();
    const config = { verifiers: { tests: "true" }, sandbox: "none", redis_url: redis.url };
    const service = await startService(twoBranches(), { config });
    redis.freeze();
    const answers = await Promise.all(["a", "b"].map((id) => service.post("/verify", { topic_ref: `agent/${id}` })));
    expect(answers.map(({ body }) => body.passed)).toEqual([true, true]);
    await service.stop();
  });
});

test("a service does not start where nobody could make its runs", async () => {
  const config = { verifiers: { tests: "true" }, verify_concurrency: 0 };
  await expect(startService(undefined, { config })).rejects.toThrow("there is no Redis");
  expect(() => requireWayToWorkers("redis://redis.example", [])).toThrow("no token has their role");
});

test("a large result loses the ends of its messages first, and never a part of its list", () => {
  const resultOf = (idChars: number) => {
    const failure = { id: "i".repeat(idChars), path: "a.ts", line: 1, message: "é".repeat(1000) };
    return { exit_code: 1, failures: Array(5000).fill(failure), output: "" };
  };
  const shortened = fittingBody(resultOf(20));
  expect(shortened.failures).toHaveLength(5000);
  expect(Buffer.byteLength(JSON.stringify(shortened))).toBeLessThanOrEqual(LIMITS.bodyBytes);
  expect(fittingBody(resultOf(300))).toEqual({ exit_code: 1, failures: [], output: "" });
});
