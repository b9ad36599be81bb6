import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Fleet } from "../support/fleet.mjs";
import { generateFleet } from "../support/generate.mjs";
import { git } from "../support/git.mjs";
import { describeTimes, report, timed } from "../support/measure.mjs";
import { withService } from "../support/service.mjs";
import { burstBaseline } from "./scans-baseline.mjs";

export const SCANS_CASES = ["burst"];

const SCANNED_WITHIN_MS = 30_000;
const ESCALATED_WITHIN_MS = 60_000;
const GIVE_UP_MS = 300_000;
const POLL_MS = 250;
/** Every so many tasks have a dependent, which has a dependent of its own. */
const DEPENDENT_EVERY = 4;

/** Every branch of a fleet completes at once, over HTTP, while a dispatcher keeps asking about new work. */
export async function scans(options) {
  const unknown = options.only?.find((name) => !SCANS_CASES.includes(name));
  if (unknown) throw new Error(`scans has no case '${unknown}', only ${SCANS_CASES.join(", ")}`);
  const fleet = new Fleet(options.fleet ?? generateFleet(options.branches));
  report("fleet", `${options.fleet ?? "generated"}, ${fleet.branches.length} branches`);
  const run = await withService(fleet.path, (service) => burst(service, fleet));
  // The service has stopped by now, so its background work cannot slow the baseline.
  reportRun(run, await burstBaseline(fleet, options.repetitions));
}

function signalsOf(fleet) {
  return fleet.branches.map((branch, index) => ({
    wp_id: `wp-${index}`,
    agent: `agent-${index}`,
    branch,
    commit_hash: git(fleet.path, ["rev-parse", branch]),
    files: git(fleet.path, ["diff", "--name-only", "-z", `main...${branch}`])
      .split("\0")
      .filter(Boolean),
  }));
}

/** Each branch is in flight, with its files as its claim, until its signal comes. */
function tasksOf(signals) {
  return signals.flatMap(({ wp_id: id, agent: owner, branch, files }, index) => {
    const dependents = [
      { id: `${id}-next`, blocked_by: [id] },
      { id: `${id}-last`, blocked_by: [`${id}-next`] },
    ];
    return [{ id, owner, branch, files, status: "in_review" }, ...(index % DEPENDENT_EVERY === 0 ? dependents : [])];
  });
}

async function burst(service, fleet) {
  const signals = signalsOf(fleet);
  const candidates = fleet.newCandidates(20);
  await service.put("/tasks", JSON.stringify(tasksOf(signals)));

  const [start, written, checks] = [Date.now(), new Map(), []];
  let finished = false;
  const meanwhile = async (work) => {
    for (; !finished; await sleep(POLL_MS)) await work();
  };
  const [events] = await Promise.all([
    sendAndWait(service, signals, written).finally(() => (finished = true)),
    meanwhile(() => noteFiles(service.dataDir, written)),
    meanwhile(async () => checks.push(await check(service, candidates[checks.length % candidates.length]))),
  ]);
  return { ...events, start, written, checks, blocks: (await everything(service, "/blocks?")).length };
}

async function sendAndWait(service, signals, written) {
  const deadline = Date.now() + GIVE_UP_MS;
  async function until(what, holds) {
    for (; !(await holds()); await sleep(POLL_MS)) if (Date.now() > deadline) throw new Error(`${what} never came`);
  }
  const answers = await Promise.all(signals.map((signal) => service.post("/completions", signal)));
  for (let scan of answers) {
    await until(`the scan ${scan.scan_id}`, async () => {
      if (scan.status === "queued") scan = await service.get(`/scans/${scan.scan_id}`);
      return scan.status !== "queued";
    });
    // A scan that failed to inspect something would be fast for the wrong reason.
    if (scan.status !== "done" || scan.outcome === "unknown") throw new Error(`not scanned: ${JSON.stringify(scan)}`);
  }
  const escalated = await everything(service, "/history?type=conflict.escalated&");
  await until("an escalation's files", () => escalated.every(({ conflict_id }) => writtenAt(written, conflict_id)));
  return { escalated, completed: await everything(service, "/history?type=scan.completed&") };
}

async function check(service, topic_ref) {
  const { result: verdict, ms } = await timed(() => service.post("/predispatch", { topic_ref }));
  if (verdict.outcome === "unknown") throw new Error(`${topic_ref} was not checked: ${verdict.error}`);
  return ms;
}

async function everything(service, path) {
  const items = [];
  for (let after = ""; ; ) {
    const page = await service.get(`${path}limit=1000${after}`);
    items.push(...page.items);
    if (!page.next) return items;
    after = `&after=${encodeURIComponent(page.next)}`;
  }
}

/** Notes when each file is first seen. Its own time would be that of its latest refresh. */
function noteFiles(dataDir, written) {
  for (const dir of ["conflicts", "inbox"].map((name) => join(dataDir, name)).filter(existsSync)) {
    for (const name of readdirSync(dir)) {
      const key = name.replace(/^INB-.*-conflict-/, "");
      if (!written.has(key)) written.set(key, Date.now());
    }
  }
}

/** When both files were there; NaN until then. */
function writtenAt(written, id) {
  return Math.max(written.get(`${id}.json`), written.get(`${id}.md`));
}

/** All signals are sent at `start`, so every delay is counted from there. */
function reportRun({ start, completed, escalated, written, checks, blocks }, baselineMs) {
  const seconds = (ms) => `${(ms / 1000).toFixed(1)} s`;
  const delays = completed.map(({ at }) => Date.parse(at) - start);
  const total = Math.max(...delays);
  const slowest = escalated.reduce(
    (most, { conflict_id }) => Math.max(most, writtenAt(written, conflict_id) - start),
    0,
  );
  const within = (limit, ms) => ({ text: `within ${limit / 1000} s`, met: ms <= limit });
  report("all scanned", `${completed.length} scans in ${seconds(total)}`, within(SCANNED_WITHIN_MS, total));
  report("git alone, scaled up", `${seconds(baselineMs)}: ${(baselineMs / total).toFixed(1)} times as long`);
  report("one scan", describeTimes(completed.map(({ data }) => data.duration_ms)));
  report("signal to result", describeTimes(delays));
  const figure = `${escalated.length} with ${blocks} blocks, the last written after ${seconds(slowest)}`;
  report("escalations", figure, within(ESCALATED_WITHIN_MS, slowest));
  report("predispatch meanwhile", `${describeTimes(checks)}, ${checks.length} checks`);
}
