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
function inArrivalOrder(size, mayJoin, ids = fleet.branches) {
  const waves = [[]];
  for (const id of ids) {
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

/** The branches that replay a commit which `main` lacks, with its subject. One that undoes a commit would leak its files. */
function titledTasks() {
  const past = new Set(git(fleet.path, ["rev-list", "main"]).split("\n"));
  const subjectOf = (name) => Buffer.from(git(fleet.path, ["log", "-1", "--format=%s", name]), "latin1").toString();
  return fleet.branches.flatMap((id) => {
    const original = /^replay (\w+)\^\.\.\1$/.exec(subjectOf(id))?.[1];
    return original && !past.has(original) ? [{ id, status: "pending", title: subjectOf(original) }] : [];
  });
}

async function compareByTitles(service, conflicting) {
  const titled = titledTasks();
  if (titled.length === 0) return console.log("No branch replays a later commit, so none has a title.");
  const ids = titled.map(({ id }) => id);
  // A backlog of a thousand, each with a text of its own. It comes first, so that it pays for the index.
  const many = Array.from({ length: 1000 }, (_, n) => ({
    id: `t${n}`,
    status: "pending",
    title: `${titled[n % titled.length].title} (${n})`,
  }));
  const started = performance.now();
  await service.post("/plan", { tasks: many, max_parallel: 8 });
  const took = Math.round(performance.now() - started);
  const rows = [];
  for (const parallel of [4, 8, 32]) {
    const { waves, unchecked } = await service.post("/plan", { tasks: titled, max_parallel: parallel });
    rows.push({
      parallel,
      dispatch: "arrival",
      ...score(
        inArrivalOrder(parallel, () => true, ids),
        conflicting,
      ),
    });
    rows.push({ parallel, dispatch: "plan", ...score(waves, conflicting), unchecked: unchecked.length });
  }
  console.log(`${titled.length} tasks with titles alone; 1,000 such tasks were planned in ${took} ms`);
  console.table(rows);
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
  await compareByTitles(service, conflicting);
});
