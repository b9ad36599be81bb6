import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { GitHubStandIn } from "../../test/support/forges/github.mjs";
import { commitCommand, fastImport, GIT_ENV, git, writeCommand } from "../support/git.mjs";
import { report } from "../support/measure.mjs";
import { scratchDir } from "../support/scratch.mjs";
import { withService } from "../support/service.mjs";

const MINUTE_MS = 60_000;
const PUSHES_A_MINUTE = 4;
/** One pull request in ten shares a line with its neighbour. */
const fileOf = (index) => `src/${index % 20 === 1 ? index - 1 : index}.txt`;

function mostInOneMinute(times) {
  return Math.max(0, ...times.map((from) => times.filter((at) => at >= from && at < from + MINUTE_MS).length));
}

/** Counts the calls to a stand-in for GitHub, with webhooks and default settings. */
export async function forge({ branches, seconds }) {
  const github = await new GitHubStandIn().start(scratchDir("forge"));
  const commit = (branch, place, changes) => commitCommand({ branch, time: 1_700_000_000, changes, ...place });
  const indexes = Array.from({ length: branches }, (_, index) => index);
  fastImport(github.path, [
    commit(
      "main",
      { mark: 1 },
      indexes.map((index) => writeCommand(`src/${index}.txt`, "base\n")),
    ),
    ...indexes.map((index) => commit(`pr/${index}`, { from: ":1" }, [writeCommand(fileOf(index), `by ${index}\n`)])),
  ]);
  for (const index of indexes) await github.open({ head: `pr/${index}` });
  const arrivals = [];
  github.beforeAnswer = () => arrivals.push(performance.now());

  const config = join(scratchDir("config"), "config.json");
  const forge = { ...github.config, report: ["status", "comment"] };
  writeFileSync(config, JSON.stringify({ repos: [{ name: "shop", url: github.cloneUrl, forge }] }));
  const minutes = Math.max(1, Math.round(seconds / 120));

  async function phase(name, work) {
    const [from, start] = [github.calls.length, performance.now()];
    await work();
    const calls = github.calls.map((call, index) => ({ ...call, at: arrivals[index] })).slice(from);
    const writes = calls.filter(({ method }) => method !== "GET");
    const free = calls.filter(({ status }) => status === 304).length;
    const most = mostInOneMinute(writes.map(({ at }) => at));
    const counts = `${calls.length - writes.length - free} reads, ${free} free reads, ${writes.length} writes`;
    const took = Math.round((performance.now() - start) / 1000);
    report(name, `${took} s: ${counts}, at most ${most} a minute`, { text: "at most 80", met: most <= 80 });
  }

  async function measure(service) {
    await github.addWebhook(`${service.url}/forges/shop/webhook`);
    await phase("the first answers", async () => {
      const waiting = async () => (await service.get("/repos")).items[0].forge.writes_waiting;
      while (!github.calls.some(({ method }) => method !== "GET") || (await waiting()) > 0) await sleep(1000);
    });
    await phase("idle", () => sleep(minutes * MINUTE_MS));
    await phase("busy", async () => {
      for (let push = 0; push < minutes * PUSHES_A_MINUTE; push++) {
        const branch = `pr/${branches - 1 - push}`;
        const from = git(github.path, ["rev-parse", branch]);
        fastImport(github.path, [commit(branch, { from }, [writeCommand(`more/${push}.txt`, "more\n")])]);
        // Each landing breaks its neighbour.
        if (push % PUSHES_A_MINUTE === 0) await github.squash((push / PUSHES_A_MINUTE) * 20 + 1);
        await github.refresh();
        await sleep(MINUTE_MS / PUSHES_A_MINUTE);
      }
    });
  }
  await withService(undefined, measure, undefined, ["--config", config], { ...GIT_ENV, ...github.env }).finally(() =>
    github.stop(),
  );
}
