import { fork } from "node:child_process";
import { once } from "node:events";
import { git } from "../support/git.mjs";
import { median, repeat, report, timed } from "../support/measure.mjs";
import { scratchDir } from "../support/scratch.mjs";
import { conflictIdOf, fill, timeOf } from "./history-fill.mjs";

export const HISTORY_CASES = ["million"];

const SIZES = [100_000, 1_000_000];

const pagesAt = (size) => ({
  "history by type": `/history?repo=app&type=task.updated&after=${size / 2}`,
  "history by task": "/history?task_id=task-7&order=desc",
  "history by conflict": `/history?conflict_id=${conflictIdOf(1000)}`,
  "history by time": `/history?type=task.claimed&since=${timeOf(size * 0.9).toISOString()}`,
  conflicts: "/conflicts",
  "conflicts by file": "/conflicts?status=all&file=src/3.ts",
});

/** A service in a process of its own, so that its peak memory is not that of filling the database. */
async function serve(repo, dataDir) {
  const child = fork(new URL("./history-service.mjs", import.meta.url), [repo, dataDir]);
  const exited = once(child, "exit");
  const died = exited.then(([code]) => [new Error(`the service exited with ${code}`)]);
  async function ask() {
    const [answer] = await Promise.race([once(child, "message"), died]);
    if (answer instanceof Error) throw answer;
    return answer;
  }
  return {
    url: await ask(),
    peakMegabytes: () => child.send("peak") && ask(),
    stop() {
      child.disconnect();
      return exited;
    },
  };
}

async function readPage(url) {
  const { items } = await (await fetch(url)).json();
  if (!items?.length) throw new Error(`${url} listed nothing`);
}

/** The median for each URL. They take turns, so that a change in the machine's load falls on all alike. */
async function pageTimes(urls, repetitions) {
  const round = () => repeat(urls.length, async (index) => (await timed(() => readPage(urls[index]))).ms);
  await repeat(20, round);
  const rounds = await repeat(repetitions * 10, round);
  return urls.map((_, index) => median(rounds.map((times) => times[index])));
}

async function countLines(url) {
  let lines = 0;
  for await (const chunk of (await fetch(url)).body) {
    for (let at = chunk.indexOf(10); at >= 0; at = chunk.indexOf(10, at + 1)) lines++;
  }
  return lines;
}

async function exportCost({ url, size, peakMegabytes }) {
  const { result: lines, ms } = await timed(() => countLines(`${url}/history?format=ndjson`));
  if (lines !== size) throw new Error(`the export has ${lines} lines, not ${size}`);
  return { seconds: ms / 1000, peak: await peakMegabytes() };
}

function compare(name, unit, [small, large], most) {
  const figure = `${small.toFixed(1)} ${unit} at 100,000 events, ${large.toFixed(1)} ${unit} at 1,000,000`;
  report(name, figure, most && { text: `at most ${most} times`, met: large <= small * most });
}

export async function history({ repetitions }) {
  const repo = scratchDir("repo");
  git(repo, ["init", "--quiet"]);
  const folders = SIZES.map(() => scratchDir("data"));
  for (const [index, size] of SIZES.entries()) await fill(folders[index], size);
  const services = await Promise.all(SIZES.map(async (size, at) => ({ size, ...(await serve(repo, folders[at])) })));
  try {
    for (const name of Object.keys(pagesAt(0))) {
      const urls = services.map(({ url, size }) => url + pagesAt(size)[name]);
      compare(name, "ms", await pageTimes(urls, repetitions), 2);
    }
    const [small, large] = await repeat(services.length, (index) => exportCost(services[index]));
    compare("export", "s", [small.seconds, large.seconds]);
    compare("peak memory", "MB", [small.peak, large.peak], 1.25);
  } finally {
    await Promise.all(services.map((service) => service.stop()));
  }
}
