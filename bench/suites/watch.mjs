import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { generateFleet } from "../support/generate.mjs";
import { GIT_ENV, git, gitOutput } from "../support/git.mjs";
import { describeTimes, median, repeat, report, timed } from "../support/measure.mjs";
import { scratchDir } from "../support/scratch.mjs";
import { withService } from "../support/service.mjs";
import { baseline as pairs } from "./predispatch-baseline.mjs";

const WORKTREES = 50;
const FILES = 5000;
const CHECKS_AT_ONCE = 10;
const IDLE_MS = 60_000;
const POLL_MS = 25;
const TIME_LIMIT_MS = 300_000;
/** Linux counts processor time in hundredths of a second. */
const TICK_MS = 10;

const CASES = { save, checks, hook, rest };
export const WATCH_CASES = Object.keys(CASES);

/** A service with default settings, which is sent nothing, beside worktrees that each have one file dirty. */
export async function watch(options) {
  const names = options.only ?? WATCH_CASES;
  const unknown = names.find((name) => !Object.hasOwn(CASES, name));
  if (unknown) throw new Error(`watch has no case '${unknown}', only ${WATCH_CASES.join(", ")}`);
  const site = await buildSite(options.fleet ?? generateFleet(0, { size: FILES + 50 }));
  const size = `${WORKTREES} worktrees of ${site.fileCount} files in ${site.folderCount} folders`;
  report("repository", `${options.fleet ?? "generated"}, ${size}`, {
    text: `at least ${FILES}`,
    met: site.fileCount >= FILES,
  });
  const baseline = await statusRounds(site, options.repetitions);
  report("baseline", `${describeTimes(baseline)} for git status in each worktree`);

  await withService(site.repo, async (service) => {
    const { ms } = await timed(() => collide(site, service, 0));
    report("first collision", `${(ms / 1000).toFixed(1)} s after the service listened`);
    await takeBack(site, service, 0);
    for (const name of names) await CASES[name](site, service, { ...options, baseline: median(baseline) });
    report("memory", `peak ${service.peakMegabytes().toFixed(0)} MB`);
  });
  if (names.includes("checks")) await checksUnwatched(site, { ...options, baseline: median(baseline) });
}

/** The clone borrows the source's objects, and takes every write. */
async function buildSite(source) {
  const [repo, folder] = [scratchDir("repo"), scratchDir("worktrees")];
  git(repo, ["clone", "--quiet", "--shared", source, "."]);
  git(repo, ["checkout", "--quiet", "-B", "main"]);
  git(repo, ["remote", "remove", "origin"]);
  const entries = gitOutput(repo, ["ls-files", "-z", "--stage"]).split("\0").slice(0, -1);
  const paths = entries.map((entry) => entry.slice(entry.indexOf("\t") + 1));
  const sources = paths.filter(
    (path, n) => entries[n].startsWith("100") && /^[\w./-]+\.(ts|js|java|go|rs|c)$/.test(path),
  );
  if (sources.length < WORKTREES) throw new Error(`${source} needs at least ${WORKTREES} source files`);
  const trees = Array.from({ length: WORKTREES }, (_, n) => {
    const tree = { path: join(folder, `agent-${n}`), file: sources[Math.floor((n * sources.length) / WORKTREES)] };
    git(repo, ["worktree", "add", "--quiet", "-b", `agent/${n}`, tree.path]);
    return tree;
  });
  const site = {
    repo,
    trees,
    fileCount: paths.length,
    folderCount: new Set(paths.map((path) => join(path, ".."))).size,
  };
  // git reads a file in full for as long as its time is that of the index.
  await sleep(1100);
  for (const tree of trees) {
    git(tree.path, ["status", "--porcelain"]);
    write(site, tree, tree.file, "// work in progress\n");
  }
  return site;
}

function write({ repo }, tree, file, firstLine) {
  writeFileSync(join(tree.path, file), firstLine + readFileSync(join(repo, file), "latin1"), "latin1");
}

/** What a poller would pay, each time, only to learn which files have changed. */
function statusRounds({ trees }, repetitions) {
  const round = () => trees.map(({ path }) => git(path, ["--no-optional-locks", "status", "--porcelain"]));
  return repeat(repetitions, async () => (await timed(round)).ms);
}

/** Each turn has a worktree that edits the file of its neighbour. */
function turnOf({ trees }, turn) {
  return { tree: trees[turn % WORKTREES], file: trees[(turn + 1) % WORKTREES].file };
}

async function until(service, file, count) {
  const deadline = performance.now() + TIME_LIMIT_MS;
  while ((await service.get(`/conflicts?${new URLSearchParams({ file })}`)).items.length !== count) {
    if (performance.now() > deadline) throw new Error(`${file} never had ${count} open conflicts`);
    await sleep(POLL_MS);
  }
}

function collide(site, service, turn) {
  const { tree, file } = turnOf(site, turn);
  write(site, tree, file, `// another idea, number ${turn}\n`);
  return until(service, file, 1);
}

function takeBack(site, service, turn) {
  const { tree, file } = turnOf(site, turn);
  write(site, tree, file, "");
  return until(service, file, 0);
}

async function save(site, service, { repetitions, baseline }) {
  const samples = await repeat(repetitions, async (index) => {
    // The pauses differ, so that saves do not fall in step with the service's own polling.
    await sleep(1000 + ((index * 370) % 1000));
    const shown = await timed(() => collide(site, service, index + 1));
    const cleared = await timed(() => takeBack(site, service, index + 1));
    return { shown: shown.ms, cleared: cleared.ms };
  });
  const shown = samples.map((sample) => sample.shown);
  report("save to conflict", `${describeTimes(shown)}: ${(median(shown) / baseline).toFixed(2)} of the baseline`, {
    text: "each under 2000 ms",
    met: Math.max(...shown) < 2000,
  });
  report("undo to cleared", describeTimes(samples.map((sample) => sample.cleared)));
}

/** One edit after another, each new. One in five collides with a neighbour, and the rest are of the worktree's own file. */
async function hook(site, service, { repetitions }) {
  const branches = site.trees.map((_, n) => `agent/${n}`);
  const pair =
    median(
      await repeat(repetitions, async () => (await timed(() => pairs({ path: site.repo, branches }, "main"))).ms),
    ) / WORKTREES;
  const times = await repeat(repetitions * 40, async (turn) => {
    const { tree, file: neighbours } = turnOf(site, turn);
    const collides = turn % 5 === 0;
    const file_path = join(tree.path, collides ? neighbours : tree.file);
    const [first] = readFileSync(file_path, "utf8").split("\n");
    const tool_input = { file_path, old_string: first, new_string: `// edit ${turn}\n${first}` };
    const input = {
      session_id: `s${turn}`,
      cwd: tree.path,
      hook_event_name: "PreToolUse",
      tool_name: "Edit",
      tool_input,
    };
    const { result, ms } = await timed(() => service.post("/hooks/claude-code", input));
    if (collides !== "hookSpecificOutput" in result)
      throw new Error(`the hook answered ${JSON.stringify(result)} in turn ${turn}`);
    return ms;
  });
  const p95 = times.toSorted((a, b) => a - b)[Math.floor(times.length * 0.95)];
  report(
    "hook before an edit",
    `${describeTimes(times)}; p95 ${p95.toFixed(0)} ms: ${(p95 / pair).toFixed(1)} baseline pairs of ${pair.toFixed(1)} ms`,
    {
      text: "at most 10",
      met: p95 <= 10 * pair,
    },
  );
}

/** Each of the first few worktrees against all the others, asked for at once. */
async function checkAtOnce({ trees }, service) {
  const check = ({ path }) =>
    service.post("/predispatch", { topic_ref: `worktree:${path}`, base_ref: "main", in_flight_refs: ["worktree:*"] });
  const { result, ms } = await timed(() => Promise.all(trees.slice(0, CHECKS_AT_ONCE).map(check)));
  const failure = result.find(({ error }) => error);
  if (failure) throw new Error(`a worktree was not checked: ${failure.error}`);
  return { ms, outcomes: result.map(({ outcome }) => outcome) };
}

async function checks(site, service, { repetitions, baseline }, name = "ten checks") {
  const shareOf = (ms) => `${(ms / baseline).toFixed(2)} of the baseline`;
  const first = await checkAtOnce(site, service);
  report(`${name}, first`, `${first.ms.toFixed(0)} ms: ${shareOf(first.ms)}`);
  const times = await repeat(repetitions, async () => (await checkAtOnce(site, service)).ms);
  report(name, `${describeTimes(times)}: ${shareOf(median(times))}`, {
    text: "under 1",
    met: median(times) < baseline,
  });

  const { tree, file } = turnOf(site, 0);
  write(site, tree, file, "// saved just before the request\n");
  const saved = await checkAtOnce(site, service);
  write(site, tree, file, "");
  const undone = await checkAtOnce(site, service);
  report(`${name}, a save`, `${saved.ms.toFixed(0)} ms: ${shareOf(saved.ms)}`, {
    text: "the save and its undoing are seen",
    met: saved.outcomes[0] === "conflict" && undone.outcomes[0] === "clean",
  });
}

/** With `watch: none` nothing reads a worktree ahead of the first request. */
async function checksUnwatched(site, options) {
  GIT_ENV.DECONFLICT_WATCH = "none";
  try {
    await withService(site.repo, (service) => checks(site, service, options, "watch none"));
  } finally {
    delete GIT_ENV.DECONFLICT_WATCH;
  }
}

async function rest(_site, service) {
  if (!existsSync("/proc/self/stat")) return report("idle", "not measured: it needs /proc");
  await sleep(3000);
  const before = processorMs(service.pid);
  const { ms } = await timed(() => sleep(IDLE_MS));
  const percent = (100 * (processorMs(service.pid) - before)) / ms;
  report("idle", `${percent.toFixed(2)}% of a core over ${IDLE_MS / 1000} s, git included`, {
    text: "under 3%",
    met: percent < 3,
  });
}

/** The time of a process and all below it. One that has ended is in its parent's figure for children. */
function processorMs(root) {
  const processes = readdirSync("/proc")
    .filter((name) => /^\d+$/.test(name))
    .flatMap(statOf);
  const total = (one) =>
    processes.filter(({ parent }) => parent === one.pid).reduce((sum, child) => sum + total(child), one.ticks);
  return total(processes.find(({ pid }) => pid === root)) * TICK_MS;
}

function statOf(pid) {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, "latin1");
    const fields = stat
      .slice(stat.lastIndexOf(")") + 2)
      .split(" ")
      .map(Number);
    return [{ pid: Number(pid), parent: fields[1], ticks: fields.slice(11, 15).reduce((a, b) => a + b) }];
  } catch {
    // It ended after the listing.
    return [];
  }
}
