// Feeds spoilt input to the project's own parsers. A fault is any error but a DeconflictError, a case that goes over the
// cap on CPU time or on memory, or a result far larger than its input. Run `npm run build` first.
//   node bench/fuzz.mjs [TARGET_PREFIX...] [--seed 1] [--cases 2000] [--seconds 90] [--case-ms 1000] [--save FOLDER]
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { Worker } from "node:worker_threads";
import { inputOf } from "./fuzzing/mutate.mjs";
import { TARGETS } from "./fuzzing/targets.mjs";

const DEFAULTS = { seed: 1, cases: 2000, seconds: 90, "case-ms": 1000, "heap-mb": 256, "max-chars": 200_000 };
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: Object.fromEntries([...Object.keys(DEFAULTS), "save"].map((name) => [name, { type: "string" }])),
});
const [seed, cases, seconds, caseMs, heapMb, maxChars] = Object.entries(DEFAULTS).map(([name, fallback]) => {
  const value = Number(values[name] ?? fallback);
  if (!(value > 0)) throw new Error(`--${name} must be a number above 0`);
  return value;
});
const names = Object.keys(TARGETS).filter(
  (name) => positionals.length === 0 || positionals.some((prefix) => name.startsWith(prefix)),
);
if (names.length === 0) throw new Error(`The targets are ${Object.keys(TARGETS).join(", ")}`);

/** CPU time, so that a busy machine makes no fault. */
function cpuMs() {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

async function startWorker() {
  // The stack is that of a main thread, where these parsers run.
  const resourceLimits = { maxOldGenerationSizeMb: heapMb, stackSizeMb: 1 };
  const started = new Worker(new URL("fuzzing/worker.mjs", import.meta.url), { resourceLimits });
  await once(started, "message");
  return started;
}

let worker;

/** Runs cases until they end, the time does, or one takes the worker with it. */
async function runCases(name, progress, deadline, onFault) {
  worker ??= await startWorker();
  let [current, since, watch] = [progress[0], cpuMs()];
  const end = await new Promise((resolve) => {
    worker.on("message", (message) => (message.done ? resolve(message) : onFault(message)));
    worker.on("error", ({ message }) => resolve({ fault: message }));
    watch = setInterval(() => {
      const [index, now] = [Atomics.load(progress, 0), cpuMs()];
      if (index === current) return now - since > caseMs && resolve({ fault: `over ${caseMs} ms` });
      [current, since] = [index, now];
      if (now > deadline) resolve({});
    }, 20);
    worker.postMessage({ name, from: current, to: cases, seed, maxChars, progress });
  });
  clearInterval(watch);
  worker.removeAllListeners("message").removeAllListeners("error");
  if (!end.done) {
    await worker.terminate();
    worker = undefined;
  }
  if (end.fault) onFault({ index: progress[0], fault: end.fault });
  progress[0]++;
}

for (const [position, name] of names.entries()) {
  const deadline = cpuMs() + (seconds * 1000 - cpuMs()) / (names.length - position);
  /** The case that is running, and how many gave a result. */
  const progress = new Int32Array(new SharedArrayBuffer(8));
  const faults = [];
  while (progress[0] < cases && cpuMs() < deadline)
    await runCases(name, progress, deadline, (each) => faults.push(each));
  console.log(`${name}: ${progress[0]} cases, ${progress[1]} read, ${faults.length} faults`);
  for (const [at, { index, fault }] of faults.entries()) {
    process.exitCode = 1;
    if (!fault.startsWith("over") && faults.findIndex((each) => each.fault === fault) < at) continue;
    console.log(`  case ${index}: ${fault}`);
    if (!values.save) continue;
    mkdirSync(values.save, { recursive: true });
    const input = inputOf(TARGETS[name].samples, { seed, index, maxChars });
    writeFileSync(join(values.save, `${name}-${seed}-${index}.json`), JSON.stringify(input));
  }
}
await worker?.terminate();
