import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { beforeAll, expect, test } from "vitest";
import { build, spawnService } from "../support/process.js";
import { lines, TestRepo, tempDir } from "../support/repo.js";
import { eventually } from "../support/service.js";

const PAIRS = 9;
const KILLS = 3;
const pairs = Array.from({ length: PAIRS }, (_, index) => index);

beforeAll(build);

/** Pairs of branches that clash in a file of their own, each with a task that waits for it. */
function fleet() {
  const repo = TestRepo.create(Object.fromEntries(pairs.map((pair) => [`${pair}.txt`, lines()])));
  const signals = pairs.flatMap((pair) =>
    [`a${pair}`, `b${pair}`].map((wp_id) => ({
      wp_id,
      agent: `agent-${wp_id}`,
      commit_hash: repo.branch(`agent/${wp_id}`, { [`${pair}.txt`]: lines({ 5: wp_id }) }),
    })),
  );
  const waiting = pairs.map((pair) => ({ id: `next${pair}`, blocked_by: [`a${pair}`] }));
  return { repo, signals, tasks: [...signals.map(({ wp_id }) => ({ id: wp_id })), ...waiting] };
}

/** Sends a burst, kills the service as its `count`th event shows, and gives the signals that were not answered. */
async function burstAndKill(service, signals, count: number) {
  const stream = await fetch(`${service.url}/events`);
  const answers = Promise.allSettled(
    signals.map((signal) => service.send("POST", "/completions", signal, { Prefer: "respond-async" })),
  );
  let seen = "";
  for await (const chunk of stream.body.pipeThrough(new TextDecoderStream())) {
    seen += chunk;
    if ((seen.match(/^id:/gm) ?? []).length >= count) break;
  }
  await service.kill();
  const results = await answers;
  return signals.filter((_, index) => results[index].status === "rejected" || results[index].value.status >= 300);
}

test.each([1, 2])("killed during a burst, it loses no accepted signal, block or escalation (%i)", async (seed) => {
  const { repo, signals, tasks } = fleet();
  const [dataDir, folder] = [tempDir(), tempDir()];
  const start = () => spawnService(["--repo", repo.path, "--data-dir", dataDir, "--completions-dir", folder]);
  let service = await start();
  await service.send("PUT", "/tasks", tasks);

  // The signals that a round sends give at least 16 events, so each of these points is reached.
  const points = fc.sample(fc.noBias(fc.integer({ min: 1, max: 16 })), { seed, numRuns: KILLS });
  let unanswered = [];
  for (const [round, point] of points.entries()) {
    const share = signals.length / KILLS;
    const [byFile, ...byHttp] = signals.slice(round * share, (round + 1) * share);
    const burst = burstAndKill(service, [...unanswered, ...byHttp], point);
    writeFileSync(join(folder, `${byFile.wp_id}.json`), JSON.stringify(byFile));
    unanswered = await burst;
    service = await start();
  }
  // Only what got no answer is sent again, so an accepted signal that was lost stays lost.
  for (const signal of unanswered) await service.send("POST", "/completions", signal);

  const ids = signals.map(({ wp_id }) => wp_id).sort();
  await eventually(async () => {
    const scans = await service.items("/scans");
    expect(scans.map((scan) => `${scan.signal.wp_id} ${scan.status}`).sort()).toEqual(ids.map((id) => `${id} done`));
  });
  const events = (type: string) => service.items(`/history?type=${type}`);
  expect((await events("scan.completed")).map(({ data }) => data.wp_id).sort()).toEqual(ids);
  expect((await service.items("/blocks")).map(({ wp_id }) => wp_id).sort()).toEqual(pairs.map((pair) => `next${pair}`));

  const escalations = (await events("conflict.escalated")).map(({ conflict_id }) => conflict_id).sort();
  expect(escalations).toEqual((await service.items("/conflicts")).map(({ conflict_id }) => conflict_id).sort());
  expect(escalations).toHaveLength(PAIRS);
  const filesIn = (name: string) =>
    readdirSync(join(dataDir, name)).map((file) => readFileSync(join(dataDir, name, file), "utf8"));
  await eventually(() => {
    expect(filesIn("conflicts").map((text) => JSON.parse(text).conflict_id)).toEqual(escalations);
    expect(
      filesIn("inbox")
        .map((text) => /^conflict_id: (.+)$[\s\S]*```\n$/m.exec(text)?.[1])
        .sort(),
    ).toEqual(escalations);
  });
  expect((await service.send("GET", "/history/verify")).body.ok).toBe(true);
});
