// Takes a fleet's branches as tasks, and compares dispatching them by plan with dispatching them as they arrive.
import { Fleet } from "./support/fleet.mjs";
import { git } from "./support/git.mjs";
import { withService } from "./support/service.mjs";

const [source] = process.argv.slice(2);
if (!source) throw new Error("Usage: node bench/plan.mjs FLEET");

const fleet = new Fleet(source);
const changedBy = (branch) =>
  git(fleet.path, ["diff", "--name-only", "--no-renames", "-z", `main...${branch}`])
    .split("\0")
    .filter(Boolean);
const tasks = fleet.branches.map((id) => ({ id, status: "pending", files: changedBy(id) }));
const filesOf = new Map(tasks.map(({ id, files }) => [id, new Set(files)]));
const overlap = (a, b) => [...filesOf.get(a)].some((path) => filesOf.get(b).has(path));

/** Fills each wave in order of arrival, and starts the next at the first task that `mayJoin` refuses. */
function inArrivalOrder(size, mayJoin) {
  const waves = [[]];
  for (const id of fleet.branches) {
    if (waves.at(-1).length === size || !mayJoin(waves.at(-1), id)) waves.push([]);
    waves.at(-1).push(id);
  }
  return waves;
}

function score(waves, conflicting) {
  const pairs = waves.flatMap((wave) => wave.flatMap((a, at) => wave.slice(at + 1).map((b) => [a, b].sort())));
  return {
    waves: waves.length,
    overlapping: pairs.filter(([a, b]) => overlap(a, b)).length,
    conflicting: pairs.filter((pair) => conflicting.has(pair.join(" "))).length,
  };
}

await withService(fleet.path, async (service) => {
  const matrix = await service.post("/matrix", { refs: fleet.branches, logical: "off" });
  if (matrix.error || matrix.unchecked.length > 0 || matrix.pairs_truncated)
    throw new Error("the matrix is incomplete");
  const clashes = matrix.pairs.filter(({ conflicted_files }) => conflicted_files.length > 0);
  const conflicting = new Set(clashes.map(({ ref_a, ref_b }) => `${ref_a} ${ref_b}`));
  const rows = [];
  for (const parallel of [8, 32]) {
    const ways = {
      arrival: inArrivalOrder(parallel, () => true),
      "arrival, stopping at an overlap": inArrivalOrder(
        parallel,
        (wave, id) => !wave.some((other) => overlap(id, other)),
      ),
      plan: (await service.post("/plan", { tasks, max_parallel: parallel })).waves,
    };
    for (const [dispatch, waves] of Object.entries(ways))
      rows.push({ parallel, dispatch, ...score(waves, conflicting) });
  }
  const holders = (path) => tasks.filter(({ id }) => filesOf.get(id).has(path)).length;
  const busiest = Math.max(...tasks.flatMap(({ files }) => files.map(holders)));
  console.log(`${tasks.length} tasks, ${conflicting.size} conflicting pairs, ${busiest} tasks on the busiest file`);
  console.table(rows);
});
