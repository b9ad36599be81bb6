import { setTimeout as sleep } from "node:timers/promises";
import { ClaimIndex } from "../../dist/tasks/claims/claim-index.js";
import { generateFleet } from "../support/generate.mjs";
import { describeTimes, median, repeat, report, timed } from "../support/measure.mjs";
import { withService } from "../support/service.mjs";
import { everyPair } from "./claims-baseline.mjs";
import { blocked } from "./claims-blocked.mjs";
import { generateTasks, tasksOnOneFile } from "./claims-tasks.mjs";

const FEW = 1000;
const MANY = 10_000;
/** The baseline runs for one task in so many, each against all later tasks. */
const BASELINE_STRIDE = 20;
const HEALTH_PAUSE_MS = 5;

const CASES = { put, overlap, crowd, blocked };
export const CLAIMS_CASES = Object.keys(CASES);

/** Overlaps between the claims of many tasks. */
export async function claims(options) {
  const names = options.only ?? CLAIMS_CASES;
  const unknown = names.find((name) => !CLAIMS_CASES.includes(name));
  if (unknown) throw new Error(`claims has no case '${unknown}', only ${CLAIMS_CASES.join(", ")}`);
  const repo = generateFleet(1);
  for (const name of names) await CASES[name](repo, options);
}

/** Times `PUT /tasks` into an emptied set, so that every task and every conflict is new. */
async function replaceTimes(service, tasks, repetitions) {
  const body = JSON.stringify({ tasks });
  const samples = await repeat(repetitions + 1, async () => {
    await service.put("/tasks", JSON.stringify({ tasks: [] }));
    return timed(() => service.put("/tasks", body));
  });
  const { task_count, file_conflicts, file_conflicts_truncated } = samples[0].result;
  if (task_count !== tasks.length) throw new Error(`${task_count} of ${tasks.length} tasks were stored`);
  // A list that was cut would be fast for the wrong reason.
  if (file_conflicts_truncated) throw new Error(`the pairs of ${tasks.length} tasks were cut`);
  return { times: samples.slice(1).map(({ ms }) => ms), pairs: file_conflicts.length };
}

async function put(repo, { repetitions }) {
  const medians = [];
  for (const count of [FEW, MANY]) {
    const tasks = generateTasks(count);
    const { times, pairs } = await withService(repo, (service) => replaceTimes(service, tasks, repetitions));
    report(`PUT ${count} tasks`, `${describeTimes(times)}, ${pairs} pairs`);
    medians.push(median(times));
  }
  const ratio = medians[1] / medians[0];
  report("ten times the tasks", `${ratio.toFixed(1)} times the cost`, { text: "at most 15", met: ratio <= 15 });
}

async function overlap(_repo, { repetitions }) {
  const tasks = generateTasks(MANY).sort((a, b) => (a.id < b.id ? -1 : 1));
  const ours = await repeat(repetitions, () => timed(() => new ClaimIndex(tasks).pairs(Number.POSITIVE_INFINITY)));
  const { pairs } = ours[0].result;
  const laterOverlaps = everyPair(tasks);
  const sampled = [...tasks.keys()].filter((at) => at % BASELINE_STRIDE === 0);
  const theirs = await timed(() => sampled.map(laterOverlaps));
  for (const [index, at] of sampled.entries()) {
    const found = pairs.filter(({ task_a }) => task_a === tasks[at].id).map(({ task_b }) => task_b);
    if (found.join() !== theirs.result[index].join()) throw new Error(`the baseline disagrees on ${tasks[at].id}`);
  }
  const share = sampled.reduce((sum, at) => sum + MANY - 1 - at, 0) / ((MANY * (MANY - 1)) / 2);
  const times = ours.map(({ ms }) => ms);
  const ratio = theirs.ms / share / median(times);
  report("every pair", `${(theirs.ms / share).toFixed(0)} ms, scaled from ${(share * 100).toFixed(1)}% of the pairs`);
  report(`index of ${MANY} tasks`, `${describeTimes(times)}, ${pairs.length} pairs: ${ratio.toFixed(1)} times faster`, {
    text: "at least 50",
    met: ratio >= 50,
  });
}

/** Asks for `/health` and reads the resident size, over and over, until `work` ends. */
async function watch(service, work) {
  const seen = { slowest: 0, megabytes: 0 };
  let running = true;
  const poll = async () => {
    while (running) {
      seen.slowest = Math.max(seen.slowest, (await timed(() => service.get("/health"))).ms);
      seen.megabytes = Math.max(seen.megabytes, service.residentMegabytes());
      await sleep(HEALTH_PAUSE_MS);
    }
  };
  const stop = () => {
    running = false;
  };
  const [result] = await Promise.all([work().finally(stop), poll()]);
  return { result, ...seen };
}

async function crowd(repo, { repetitions }) {
  const body = JSON.stringify({ tasks: tasksOnOneFile(FEW) });
  const samples = await repeat(repetitions, () =>
    withService(repo, async (service) => {
      await service.get("/health");
      return watch(service, () => timed(() => service.put("/tasks", body)));
    }),
  );
  const megabytes = Math.max(...samples.map((sample) => sample.megabytes));
  const slowest = Math.max(...samples.map((sample) => sample.slowest));
  const shown = samples[0].result.result.file_conflicts.length;
  report(`${FEW} on one file`, `${describeTimes(samples.map(({ result }) => result.ms))}, ${shown} pairs shown`);
  report("peak memory", `${megabytes.toFixed(0)} MB`, { text: "under 300", met: megabytes < 300 });
  report("slowest /health", `${slowest.toFixed(1)} ms`, { text: "under 1000", met: slowest < 1000 });
}
