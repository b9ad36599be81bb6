// The same verifications in the service alone, with one worker and with two. Flags go to all, as in `--sandbox none`.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { launch, repositoryOf, startService, until } from "./soak-service.mjs";
import { describeTimes, median, report, timed } from "./support/measure.mjs";
import { startRedis } from "./support/redis.mjs";
import { scratchDir } from "./support/scratch.mjs";

const MAIN = fileURLToPath(new URL("../dist/main.js", import.meta.url));
const FLAGS = process.argv.slice(2);
const [FILES, BRANCHES, ROUNDS] = [200, 16, 3];
const SETUPS = ["the service alone", "one worker", "two workers"];
/** Workers on one machine share its cores, so the command that waits stands for workers with cores of their own. */
const COMMANDS = { waits: "sleep 0.5", computes: "awk 'BEGIN { for (i = 0; i < 15000000; i++) sum += i }'" };

async function startWorker(url, redisUrl) {
  const args = ["--url", url, "--token", "w", "--redis-url", redisUrl, "--data-dir", scratchDir("worker"), ...FLAGS];
  const worker = { runs: 0 };
  const { kill } = await launch(process.execPath, [MAIN, "worker", ...args], (line) => {
    if (line.includes('"run finished"')) worker.runs++;
    return line.includes('"working"');
  });
  return Object.assign(worker, { kill });
}

/** Verifies every branch at once. All data folders are new, so that no result and no workspace is reused. */
async function measure({ path, signals }, redisUrl, run, workerCount) {
  const config = join(scratchDir("config"), "config.yaml");
  const elsewhere = workerCount > 0 && { redis_url: redisUrl, verify_concurrency: 0 };
  const tokens = ["agent:bench:a", "worker:bench:w"];
  writeFileSync(config, JSON.stringify({ verifiers: { tests: run }, verify_after: "never", tokens, ...elsewhere }));
  const args = ["--repo", path, "--config", config, "--data-dir", scratchDir("data"), ...FLAGS];
  const service = await startService(args, { token: "a" });
  const workers = await Promise.all(Array.from({ length: workerCount }, () => startWorker(service.url, redisUrl)));

  const verify = ({ wp_id }) =>
    service.send("POST", "/verify", { topic_ref: `agent/${wp_id}` }, { Prefer: "wait=100" });
  const { result, ms } = await timed(() => Promise.all(signals.map(verify)));
  const odd = result.find(({ passed, runs }) => !passed || runs !== 1);
  if (odd) throw new Error(`a branch did not pass in one run: ${JSON.stringify(odd)}`);

  if (workerCount > 0) await until(() => workers.reduce((sum, { runs }) => sum + runs, 0) >= signals.length);
  for (const each of [...workers, service]) await each.kill("SIGTERM");
  return { ms, shares: workers.map(({ runs }) => runs).join("+") };
}

const files = Array.from({ length: FILES }, (_, index) => [`src/${index}.txt`, `line ${index}\n`.repeat(200)]);
const branches = Array.from({ length: BRANCHES }, (_, id) => ({ id, files: { [`new/${id}.txt`]: `${id}\n` } }));
const repo = repositoryOf(Object.fromEntries(files), branches);
const redis = await startRedis("--save", "");

for (const [name, run] of Object.entries(COMMANDS)) {
  console.log(`${BRANCHES} branches, and a command that ${name}: ${run}`);
  const rounds = SETUPS.map(() => []);
  for (let round = 0; round < ROUNDS; round++) {
    for (const count of SETUPS.keys()) rounds[count].push(await measure(repo, redis.url, run, count));
  }
  const times = rounds.map((results) => results.map(({ ms }) => ms));
  for (const [count, setup] of SETUPS.entries()) {
    const shares = count > 0 ? `, runs by worker ${rounds[count].map(({ shares }) => shares).join(", ")}` : "";
    report(setup, describeTimes(times[count]) + shares);
  }
  report("two against one", `${(median(times[1]) / median(times[2])).toFixed(2)} times as fast`);
}
await redis.kill();
