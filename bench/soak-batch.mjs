import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { auditLoad, startReceiver } from "./soak-audit.mjs";
import { Pulls } from "./soak-forge.mjs";
import { MixedLoad } from "./soak-load.mjs";
import { Round } from "./soak-round.mjs";
import { repositoryOf, startService } from "./soak-service.mjs";
import { VERIFIER, Verifying } from "./soak-verifying.mjs";
import { Watching } from "./soak-watching.mjs";
import { WORKER_SECRET, Worker } from "./soak-worker.mjs";
import { GIT_ENV } from "./support/git.mjs";
import { scratchDir } from "./support/scratch.mjs";

const SECRET = "the-client-of-the-soak";
/** What a kill can be aimed at, and within how many ms of that part becoming busy it falls. */
const SPREAD_MS = { load: 250, watching: 600, worker: 300, pulls: 200 };
/** Scans have the most steps to be cut between, and cost the least. */
const AIMS = ["load", "load", "watching", "worker", "pulls"];

/** Each five kills have every aim, in a random order. Some that are aimed at the worker kill it too. */
export function planKills(count, below) {
  const left = [];
  return Array.from({ length: count }, () => {
    if (left.length === 0) left.push(...AIMS);
    const [aim] = left.splice(below(left.length), 1);
    const ownSlots = aim !== "worker" && below(3) === 0 ? 1 : 0;
    return { aim, ownSlots, delayMs: below(SPREAD_MS[aim]), killsWorker: aim === "worker" && below(3) === 0 };
  });
}

/** Carries out `plan` on a new repository and data folder, then lets the service finish, and audits it. */
export async function runBatch({ name, plan, below, gitea, redis, sandbox, ledger, onKill }) {
  const load = new MixedLoad(plan.length, below);
  const watching = new Watching();
  const verifying = new Verifying(plan.length + 1);
  const pulls = new Pulls(gitea, name, plan.filter(({ aim }) => aim === "pulls").length, ledger);
  const worker = new Worker(redis.url, sandbox, ledger);
  const parts = { load, watching, worker, pulls };
  const authors = [load, watching, verifying, pulls];
  const files = Object.assign({}, ...authors.map((part) => part.files));
  const repo = repositoryOf(
    files,
    authors.flatMap((part) => part.branches),
  );
  for (const part of [load, watching, pulls]) await part.prepare(repo);

  const [dataDir, config, receiver] = [
    scratchDir("data"),
    join(scratchDir("config"), "soak.yaml"),
    await startReceiver(),
  ];
  const settings = {
    repos: [{ name, path: repo.path, forge: pulls.config }],
    data_dir: dataDir,
    watch: ["worktree:*", "watched/*"],
    fetch_interval: "1s",
    verifiers: { tests: VERIFIER },
    verify_after: "never",
    sandbox,
    redis_url: redis.url,
    tokens: [`reviewer:soak:${SECRET}`, `worker:rack:${WORKER_SECRET}`],
    webhook_url: receiver.url,
    webhook_secret: "a-secret-for-the-soak",
  };
  writeFileSync(config, JSON.stringify(settings));

  /** With no slot of its own, the service must give its runs to the worker. */
  async function start(ownSlots) {
    const options = { token: SECRET, env: { ...GIT_ENV, FORGE_TOKEN: gitea.token } };
    const service = await startService(["--config", config, "--verify-concurrency", String(ownSlots)], options);
    await worker.serve(service);
    return service;
  }

  const kills = [];
  for (const { aim, ownSlots, delayMs, killsWorker } of plan) {
    const [service] = await Promise.all([start(ownSlots), aim === "pulls" && pulls.openPair()]);
    if (kills.length === 0) await service.send("PUT", "/tasks", load.tasks);
    const round = new Round(service, below);
    const kill = async () => {
      await round.waitFor(() => parts[aim].isBusy());
      await sleep(delayMs);
      round.isOver = true;
      kills.push(Date.now());
      for (const part of [watching, worker, pulls]) part.atKill(ledger);
      await Promise.all([service.kill(), killsWorker && worker.kill()]);
    };
    await Promise.all([
      load.run(round, aim === "load"),
      watching.run(round, aim === "watching"),
      verifying.run(round, aim === "worker"),
      kill(),
    ]);
    ledger.count("requests cut off", round.cut);
    onKill();
  }

  // The worker must still take runs after all this.
  const service = await start(0);
  await verifying.run(new Round(service, below), true);
  const batch = { service, ledger, kills, dataDir, receiver };
  await auditLoad(batch, load.acknowledged);
  for (const part of [watching, verifying, worker, pulls]) await part.audit(batch);
  const chain = await service.send("GET", "/history/verify");
  ledger.check("chains of events verified", [chain], ({ ok }) => ok);
  ledger.count("events", chain.count);
  await worker.stop();
  await service.kill("SIGTERM");
  pulls.stop();
}
