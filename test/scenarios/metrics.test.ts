import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { Metrics } from "../../src/app/metrics.js";
import { Feed } from "../../src/store/feed.js";
import { openFixture, START } from "../store/fixtures.js";
import { clashingService } from "../store/story.js";
import { TestRepo, tempDir } from "../support/repo.js";
import { startService } from "../support/service.js";

function samplesIn(text: string) {
  const samples = [...text.matchAll(/^deconflict_(\S+) (\S+)$/gm)];
  return Object.fromEntries(samples.map(([, name, value]) => [name, Number(value)]));
}

test("/metrics counts verdicts, conflicts, blocks and cache hits, and each metric is in the manual", async () => {
  const { service, gate, plan, complete } = await clashingService();
  for (const base of ["main", "main", "agent/a", "missing"]) await gate(base);
  await plan();
  await complete();
  const { body, headers } = await service.get("/metrics");
  expect(headers.get("Content-Type")).toContain("text/plain; version=0.0.4");
  const samples = samplesIn(body);
  const countOf = async (path) => (await service.get(path)).body.items.length;
  expect(samples).toMatchObject({
    'verdicts_total{kind="merge_gate",outcome="clean"}': 2,
    'verdicts_total{kind="merge_gate",outcome="conflict"}': 1,
    'verdicts_total{kind="merge_gate",outcome="unknown"}': 1,
    'verdicts_total{kind="predispatch",outcome="clean"}': 0,
    'duration_seconds_count{kind="merge_gate"}': 4,
    'duration_seconds_count{kind="scan"}': await countOf("/history?type=scan.completed"),
    'open_conflicts{repo="app"}': await countOf("/conflicts"),
    'blocking_conflicts{repo="app"}': 1,
    'blocks{repo="app"}': await countOf("/blocks"),
  });
  expect(samples['cache_lookups_total{cache="git",result="hit"}']).toBeGreaterThan(0);
  const manual = readFileSync(new URL("../../docs/operations.md", import.meta.url), "utf8");
  for (const [, name] of body.matchAll(/^# TYPE deconflict_(\S+)/gm)) expect(manual).toContain(`\`${name}\``);
});

test("it counts the text that was parsed, in which a version of a YAML file is once, restart or not", async () => {
  const yaml = (above, below) => `${above}base: &base 1\n\nlint: 2\n\ntest: 3\n${below}`;
  const [above, below] = ["first: 0\n", "last: *base\n"];
  const repo = TestRepo.create({ "ci.yml": yaml("", "") });
  repo.branch("a", { "ci.yml": yaml(above, "") });
  repo.branch("b", { "ci.yml": yaml("", below) });
  const dataDir = tempDir();
  const parsedByCheck = async () => {
    const service = await startService(repo, { dataDir });
    const parsed = async () => samplesIn((await service.get("/metrics")).body).parsed_characters_total;
    const before = await parsed();
    const { body } = await service.post("/predispatch", { topic_ref: "a", in_flight_refs: ["b"] });
    expect(body).toMatchObject({ outcome: "clean", coverage: { complete: true } });
    const after = await parsed();
    await service.stop();
    return after - before;
  };
  const versions = [yaml("", ""), yaml(above, ""), yaml("", below), yaml(above, below)];
  expect([await parsedByCheck(), await parsedByCheck()]).toEqual([versions.join("").length, 0]);
  // What spared the second parse holds the file's values.
  expect(statSync(join(dataDir, "deconflict.cache")).mode & 0o777).toBe(0o600);
});

test("it shows the scans that wait and the events that are undelivered", async () => {
  const { store, append } = openFixture();
  const log = { info() {}, warn() {} };
  const feed = new Feed(store, log);
  const metrics = new Metrics({ store, feed, log, repos: ["app"], clock: () => new Date(Date.parse(START) + 90_000) });
  onTestFinished(async () => {
    metrics.stop();
    await feed.stop();
  });
  const scan = { repo: "app", received_at: START, status: "queued", attempts: 0, live: false };
  store.scans.put({ ...scan, scan_id: "waiting", due_at: 1 });
  store.scans.put({ ...scan, scan_id: "over" });
  feed.follow("down", () => Promise.reject(new Error("refused")));
  append();
  append();
  expect(samplesIn(await metrics.scrape())).toMatchObject({
    'scan_queue_depth{repo="app"}': 1,
    'scan_queue_age_seconds{repo="app"}': 90,
    'undelivered_events{reader="down"}': 2,
    history_events: 2,
  });
});
