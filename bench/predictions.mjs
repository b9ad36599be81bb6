// Takes a project's latest commits as tasks, each with its subject as the title, and predicts their files from the
// base as it was before they landed.
import { isSourceFile, Predictor } from "../dist/app/predictor.js";
import { createGitRunner, discover, Repository } from "../dist/git/index.js";
import { GIT_ENV, git } from "./support/git.mjs";
import { scratchDir } from "./support/scratch.mjs";

const TASKS = 200;
const PLACES = 10;

const projects = process.argv.slice(2);
if (projects.length === 0) throw new Error("Usage: node bench/predictions.mjs REPOSITORY...");

/** The steps of the first-parent history, oldest first, with the commits that each brought in. */
function landingsOf(path) {
  const landings = [];
  let count = 0;
  for (const line of git(path, ["rev-list", "--first-parent", "--parents", "HEAD"]).split("\n")) {
    const [sha, base] = line.split(" ");
    if (!base || count >= TASKS) break;
    const log = git(path, [
      "log",
      "--no-merges",
      "--no-renames",
      "--name-status",
      "--format=%x00%s",
      `${base}..${sha}`,
    ]);
    const tasks = log.split("\0").flatMap((entry) => {
      const [title, ...lines] = Buffer.from(entry, "latin1").toString().split("\n");
      const sources = lines.map((each) => each.split("\t")).filter(([, file]) => file && isSourceFile(file));
      return sources.length > 0 && sources.length <= PLACES ? [{ title, sources }] : [];
    });
    const taken = tasks.slice(0, TASKS - count);
    count += taken.length;
    if (taken.length > 0) landings.unshift({ base, tasks: taken });
  }
  return landings;
}

async function measure(path, { engine }) {
  const predictor = new Predictor();
  const results = [];
  const times = [];
  for (const { base, tasks } of landingsOf(path)) {
    const [tip] = await engine.objects.commits([base]);
    const started = performance.now();
    const predicted = await predictor.predict(
      engine,
      tip,
      tasks.map(({ title }) => title),
    );
    times.push(performance.now() - started);
    const present = new Set((await engine.objects.files(tip.tree)).map((entry) => entry.path));
    for (const [at, { sources }] of tasks.entries()) {
      const paths = predicted[at].map((each) => each.path);
      results.push(sources.map(([, file]) => ({ found: paths.includes(file), existed: present.has(file) })));
    }
  }
  const share = (files) => files.filter(({ found }) => found).length / files.length;
  const mean = (lists) => lists.reduce((sum, files) => sum + share(files), 0) / lists.length;
  const existing = results.map((files) => files.filter(({ existed }) => existed)).filter(({ length }) => length > 0);
  const percent = (value) => Math.round(100 * value);
  return {
    files: git(path, ["ls-tree", "-r", "--name-only", "HEAD"]).split("\n").length,
    tasks: results.length,
    "all, pooled %": percent(share(results.flat())),
    "all, by task %": percent(mean(results)),
    "existing, pooled %": percent(share(existing.flat())),
    "existing, by task %": percent(mean(existing)),
    "build ms": Math.round(times[0]),
    "move ms": Math.round(times.toSorted((a, b) => a - b)[times.length >> 1]),
  };
}

const run = createGitRunner({ gitPath: "git", env: GIT_ENV });
const rows = {};
for (const path of projects) {
  const repository = new Repository(run, await discover(run, path), { scratchDir: scratchDir("shadow") });
  rows[path] = await repository.view((view) => measure(path, view));
  await repository.close();
}
console.table(rows);
