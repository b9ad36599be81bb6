import { setTimeout as sleep } from "node:timers/promises";
import { commitCommand, fastImport, git, writeCommand } from "../support/git.mjs";
import { describeTimes, median, repeat, report, timed } from "../support/measure.mjs";
import { scratchDir } from "../support/scratch.mjs";
import { withService } from "../support/service.mjs";
import { generateTasks } from "./claims-tasks.mjs";

const TASKS = 10_000;
/** One task in so many waits for a side of the conflict, and as many claim its file. */
const BLOCKED_STRIDE = 100;
const ROUNDS = 10;
const SCAN_POLL_MS = 50;
const FILE = "shared.txt";
const SIDES = ["a", "b"];

function clashingRepo() {
  const dir = scratchDir("clashing");
  const commit = (branch, rest) => commitCommand({ branch, time: 1, changes: [writeCommand(FILE, branch)], ...rest });
  git(dir, ["init", "--quiet", "--bare", "--initial-branch=main"]);
  fastImport(dir, [commit("main", { mark: 1 }), ...SIDES.map((side) => commit(side, { from: ":1" }))]);
  return dir;
}

function pendingTasks() {
  return generateTasks(TASKS - SIDES.length).map(({ id, files }, n) => ({
    id,
    files: n % BLOCKED_STRIDE === 0 ? [...files, FILE] : files,
    blocked_by: n % BLOCKED_STRIDE === 1 ? [SIDES[0]] : [],
  }));
}

/** Both sides complete. Only with `clashing` do they report the commits that collide. */
async function prepare(service, repo, clashing) {
  await service.put("/tasks", JSON.stringify([...SIDES.map((id) => ({ id })), ...pendingTasks()]));
  for (const wp_id of SIDES) {
    const commit_hash = clashing || wp_id === SIDES[0] ? git(repo, ["rev-parse", wp_id]) : undefined;
    const { scan_id } = await service.post("/completions", { wp_id, agent: wp_id, commit_hash });
    while ((await service.get(`/scans/${scan_id}`)).status === "queued") await sleep(SCAN_POLL_MS);
  }
  const { items } = await service.get("/blocks?limit=1000");
  const expected = clashing ? (2 * TASKS) / BLOCKED_STRIDE : 0;
  if (items.length !== expected) throw new Error(`${items.length} tasks are blocked, not ${expected}`);
}

async function claimAndRelease(service, round) {
  const path = `/tasks/task-${(round % (TASKS / BLOCKED_STRIDE)) * BLOCKED_STRIDE + 2}`;
  await service.post(`${path}/claim`, { owner: "bench" });
  await service.post(`${path}/release`, { owner: "bench" });
}

/** A claim and its release, by turns on a service with a blocking conflict and on one with none. */
export async function blocked(_repo, { repetitions }) {
  const repo = clashingRepo();
  const rounds = await withService(repo, (free) =>
    withService(repo, async (held) => {
      await prepare(free, repo, false);
      await prepare(held, repo, true);
      const time = async (service, round) => (await timed(() => claimAndRelease(service, round))).ms;
      return repeat((repetitions + 1) * ROUNDS, async (round) => [await time(free, round), await time(held, round)]);
    }),
  );
  const [none, one] = [0, 1].map((side) => rounds.slice(ROUNDS).map((times) => times[side]));
  const ratio = median(one) / median(none);
  report("claim and release", `${describeTimes(none)} among ${TASKS} tasks`);
  report("one blocking conflict", `${describeTimes(one)}: ${ratio.toFixed(2)} times the cost`, {
    text: "under 1.5",
    met: ratio < 1.5,
  });
}
