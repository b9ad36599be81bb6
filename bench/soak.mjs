// Kills the service again and again under mixed load, then looks for everything that it acknowledged.
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { parseArgs } from "node:util";
import { MixedLoad } from "./soak-load.mjs";
import { startService, tally, until } from "./soak-service.mjs";
import { seededRandom } from "./support/random.mjs";
import { scratchDir } from "./support/scratch.mjs";

const USAGE = "Usage: npm run soak -- [--kills 50] [--seed 1]";

function readOptions() {
  try {
    const options = { kills: { type: "string", default: "50" }, seed: { type: "string", default: "1" } };
    const { kills, seed } = parseArgs({ options }).values;
    if (![kills, seed].every((value) => /^[1-9]\d*$/.test(value))) throw new Error("each option is a number from 1");
    return { kills: Number(kills), seed: Number(seed) };
  } catch (error) {
    console.error(`deconflict: ${error.message}\n${USAGE}`);
    process.exit(2);
  }
}

/** A webhook receiver that notes which conflicts were escalated to it. */
async function startReceiver() {
  const escalated = new Set();
  const server = createServer(async (request, response) => {
    const event = await json(request).catch(() => undefined);
    if (event?.type === "conflict.escalated") escalated.add(event.conflict_id);
    response.end();
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return { url: `http://127.0.0.1:${server.address().port}`, escalated };
}

const indexBy = (key, items) => new Map(items.map((item) => [item[key], item]));

async function auditChecks(service, checks) {
  const stored = new Map();
  for (const id of checks.keys()) {
    stored.set(id, (await service.send("GET", `/checks/${id}`).catch(() => undefined))?.verdict.outcome);
  }
  tally("checks kept", [...checks], ([id, outcome]) => stored.get(id) === outcome);
}

async function auditClaims(service, claims) {
  const tasks = indexBy("id", await service.items("/tasks"));
  tally("claims kept", claims, (id) => tasks.get(id).status === "in_progress" && tasks.get(id).owner === `owner-${id}`);
}

async function auditSignals(service, signals) {
  await until(async () => (await service.items("/scans")).every(({ status }) => status !== "queued"));
  const scans = await service.items("/scans");
  tally("signals with exactly one scan", signals, ({ wp_id, scan_id }) => {
    const own = scans.filter(({ signal }) => signal.wp_id === wp_id);
    return own.length === 1 && own[0].scan_id === scan_id && own[0].status === "done";
  });
}

async function auditBlocks(service, { blocks, resolutions }) {
  const standing = indexBy("wp_id", await service.items("/blocks"));
  const blocked = indexBy("conflict_id", await service.items("/history?type=task.blocked"));
  const resolved = indexBy("conflict_id", await service.items("/conflicts?status=resolved"));
  tally("blocks kept, or lifted by review", [...blocks], ([task, id]) => {
    return blocked.has(id) && standing.get(task)?.blocking_conflict_id === (resolved.has(id) ? undefined : id);
  });
  tally("resolutions kept", resolutions, (id) => resolved.has(id));
}

async function auditEscalations(service, dataDir, receiver) {
  const ids = (await service.items("/conflicts?status=all")).flatMap((it) => (it.blocking ? [it.conflict_id] : []));
  const escalated = (await service.items("/history?type=conflict.escalated")).map(({ conflict_id }) => conflict_id);
  const all = [...new Set([...ids, ...escalated])];
  const isDelivered = (id) => {
    const report = join(dataDir, "conflicts", `${id}.json`);
    return (
      receiver.escalated.has(id) &&
      existsSync(report) &&
      JSON.parse(readFileSync(report, "utf8")).conflict_id === id &&
      readdirSync(join(dataDir, "inbox")).filter((name) => name.endsWith(`${id}.md`)).length === 1
    );
  };
  await until(() => all.every(isDelivered));
  tally("escalations delivered", all, isDelivered);
}

const { kills, seed } = readOptions();
const load = new MixedLoad(kills, seededRandom(seed));
const [dataDir, receiver] = [scratchDir("data"), await startReceiver()];
const webhook = ["--webhook-url", receiver.url, "--webhook-secret", "a-secret-for-the-soak"];
const start = () => startService(["--repo", load.path, "--data-dir", dataDir, ...webhook]);

const began = performance.now();
let service = await start();
await service.send("PUT", "/tasks", load.tasks);
for (let round = 0; round < kills; round++) {
  await load.runAndKill(service);
  service = await start();
}
console.log(`${kills} kills in ${((performance.now() - began) / 1000).toFixed(0)} s cut off ${load.cut} requests`);

await auditChecks(service, load.acknowledged.checks);
await auditClaims(service, load.acknowledged.claims);
await auditSignals(service, load.acknowledged.signals);
await auditBlocks(service, load.acknowledged);
await auditEscalations(service, dataDir, receiver);
const chain = await service.send("GET", "/history/verify");
tally(`chain of ${chain.count} events verified`, [chain], ({ ok }) => ok);
await service.kill("SIGTERM");
