import { fork } from "node:child_process";
import { once } from "node:events";
import { git } from "../support/git.mjs";
import { median, repeat, report, timed } from "../support/measure.mjs";
import { scratchDir } from "../support/scratch.mjs";
import { conflictIdOf, fill, timeOf } from "./history-fill.mjs";

export const HISTORY_CASES = ["million"];

const [SMALL, LARGE] = [100_000, 1_000_000];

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

async function pageTime(url, repetitions) {
  const read = async () => {
    const { items } = await (await fetch(url)).json();
    if (!items?.length) throw new Error(`${url} listed nothing`);
  };
  await repeat(20, read);
  return median(await repeat(repetitions * 10, async () => (await timed(read)).ms));
}

async function countLines(url) {
  let lines = 0;
  for await (const chunk of (await fetch(url)).body) {
    for (let at = chunk.indexOf(10); at >= 0; at = chunk.indexOf(10, at + 1)) lines++;
  }
  return lines;
}

async function measure(repo, dataDir, size, repetitions) {
  await fill(dataDir, size);
  const service = await serve(repo, dataDir);
  try {
    const pages = {};
    for (const [name, path] of Object.entries(pagesAt(size))) {
      pages[name] = await pageTime(service.url + path, repetitions);
    }
    const { result: lines, ms } = await timed(() => countLines(`${service.url}/history?format=ndjson`));
    if (lines !== size) throw new Error(`the export has ${lines} lines, not ${size}`);
    return { pages, seconds: ms / 1000, peak: await service.peakMegabytes() };
  } finally {
    await service.stop();
  }
}

export async function history({ repetitions }) {
  const [repo, dataDir] = [scratchDir("repo"), scratchDir("data")];
  git(repo, ["init", "--quiet"]);
  const small = await measure(repo, dataDir, SMALL, repetitions);
  const large = await measure(repo, dataDir, LARGE, repetitions);
  const compare = (name, unit, before, after, most) =>
    report(
      name,
      `${before.toFixed(1)} ${unit} at 100,000 events, ${after.toFixed(1)} ${unit} at 1,000,000`,
      most && { text: `at most ${most} times`, met: after <= before * most },
    );
  for (const name of Object.keys(small.pages)) compare(name, "ms", small.pages[name], large.pages[name], 2);
  compare("export", "s", small.seconds, large.seconds);
  compare("peak memory", "MB", small.peak, large.peak, 1.25);
}
