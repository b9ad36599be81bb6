// Two instances, each with its own repository, take signals from one Redis while one is killed and restarted.

import { setTimeout as sleep } from "node:timers/promises";
import { Redis } from "ioredis";
import { repositoryOf, startService, tally, until } from "./soak-service.mjs";
import { startRedis } from "./support/redis.mjs";
import { scratchDir } from "./support/scratch.mjs";

const STREAM = "completion.workpackage";
const SIGNALS_EACH = 500;

/** Every branch adds a file of its own, and stays in flight, so each scan looks at all those before it. */
function instance(name, redisUrl) {
  const ids = Array.from({ length: SIGNALS_EACH }, (_, index) => `${name}${index}`);
  const branches = ids.map((id) => ({ id, files: { [`${id}.txt`]: `${id}\n` } }));
  const { path, signals } = repositoryOf({ "README.md": `${name}\n` }, branches);
  const args = ["--repo", `${name}=${path}`, "--data-dir", scratchDir("data"), "--redis-url", redisUrl];
  return {
    name,
    signals: signals.map((signal) => ({ ...signal, repo: name })),
    async start() {
      this.service = await startService([...args, "--redis-shared"]);
    },
  };
}

/** A test of whether an instance has recorded `count` events of a type. It reads only what is new each time. */
function hasRecorded(owner, type, count) {
  let [seen, after] = [0, 0];
  return async () => {
    const { items } = await owner.service.send("GET", `/history?type=${type}&limit=1000&after=${after}`);
    seen += items.length;
    after = items.at(-1)?.seq ?? after;
    return seen >= count;
  };
}

async function audit({ name, service, signals }, client) {
  const scans = await service.items("/scans");
  const completed = await service.items("/history?type=scan.completed");
  const rejected = await service.items("/history?type=signal.rejected");
  const [pending] = await client.xpending(STREAM, `deconflict:${name}`);
  tally(`${name}: exactly one scan`, signals, ({ wp_id }) => {
    const own = scans.filter(({ signal }) => signal.wp_id === wp_id);
    const runs = completed.filter(({ data }) => data.wp_id === wp_id);
    return own.length === 1 && own[0].outcome === "clean" && runs.length === 1;
  });
  const strays = { foreign: scans.length - signals.length, rejected: rejected.length, pending };
  tally(`${name}: nothing stray or pending`, Object.entries(strays), ([, count]) => count === 0);
}

const redis = await startRedis("--appendonly", "yes");
const client = new Redis(redis.url);
const [steady, killed] = ["api", "web"].map((name) => instance(name, redis.url));
await Promise.all([steady.start(), killed.start()]);

const signals = steady.signals.flatMap((signal, index) => [signal, killed.signals[index]]);
const send = (some) => Promise.all(some.map((signal) => client.xadd(STREAM, "*", "data", JSON.stringify(signal))));
const began = performance.now();
const pace = () => {
  const seconds = (performance.now() - began) / 1000;
  return `${seconds.toFixed(1)} s, ${(signals.length / seconds).toFixed(1)} a second`;
};
const allHave = (type) => Promise.all([steady, killed].map((it) => until(hasRecorded(it, type, SIGNALS_EACH), 250)));

await send(signals.slice(0, signals.length / 2));
await until(hasRecorded(killed, "signal.received", SIGNALS_EACH / 10), 10);
await killed.service.kill();
const [pending] = await client.xpending(STREAM, `deconflict:${killed.name}`);
console.log(`${killed.name} was killed with ${pending} entries read and not acknowledged`);
await send(signals.slice(signals.length / 2));
await sleep(1000);
await killed.start();

await allHave("signal.received");
console.log(`${signals.length} signals stored in ${pace()}`);
await allHave("scan.completed");
console.log(`${signals.length} signals scanned in ${pace()}`);
for (const each of [steady, killed]) await audit(each, client);

await Promise.all([steady, killed].map(({ service }) => service.kill("SIGTERM")));
client.disconnect();
await redis.kill();
