import { chmodSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { Graph } from "../../src/git/graph.js";
import { wereSquashed } from "../../src/git/landed.js";
import { Upstreams } from "../../src/git/upstreams.js";
import { openRepository, runGit } from "../support/engine.js";
import { buildHistories, history } from "../support/histories.js";
import { TestRepo } from "../support/repo.js";

// A longer hunt: HISTORIES=500 SEED=7 npm test -- test/git/moving-tip
const numRuns = Number(process.env.HISTORIES ?? 20);
const seed = Number(process.env.SEED ?? 1);

const commitsOf = (repo, branches) => repo.git("rev-list", "--topo-order", "--reverse", ...branches).split("\n");

/** Takes each commit as the tip in turn, and returns how many answers needed no diff of their own. */
async function expectUpstreamsAsGit({ diffs, objects }, shas) {
  let asked = 0;
  const counted = (spans) => {
    asked += spans.filter(({ trees }) => !trees).length;
    return diffs.many(spans);
  };
  const upstreams = new Upstreams({ many: counted });
  for (const tip of await objects.commits(shas))
    expect(await upstreams.many(shas, tip), tip.sha).toEqual(
      await diffs.many(shas.map((from) => ({ from, to: tip.sha }))),
    );
  return shas.length ** 2 - asked;
}

test(
  "what the base has changed since a fork is git's diff, however the tip moves",
  async () => {
    const { repo, names } = buildHistories(fc.sample(history, { seed, numRuns }));
    await (await openRepository(repo)).view(async ({ engine }) => {
      let spared = 0;
      for (const branches of names) spared += await expectUpstreamsAsGit(engine, commitsOf(repo, branches));
      expect(spared).toBeGreaterThan(numRuns * 20);
    });
  },
  numRuns * 5000,
);

test("folders that come, go and give way to files never cost a diff of their own", async () => {
  const paths = fc.subarray(["a", "a/b", "a/b/c", "a/b/d", "a/e", "a-z", "f/g"]);
  for (const trees of fc.sample(fc.array(paths, { minLength: 8, maxLength: 8 }), { seed, numRuns: numRuns / 4 })) {
    const repo = TestRepo.create({ kept: "1" });
    for (const [step, tree] of trees.entries()) {
      repo.git("rm", "-rq", "--ignore-unmatch", "a", "a-z", "f");
      const files = tree.filter((path) => !tree.some((other) => other.startsWith(`${path}/`)));
      repo.commit(Object.fromEntries([...files.map((path) => [path, `${step % 2}`]), ["kept", `step ${step}`]]));
    }
    await (await openRepository(repo)).view(async ({ engine }) =>
      expect(await expectUpstreamsAsGit(engine, commitsOf(repo, ["main"]))).toBe(9 * 8),
    );
  }
});

test("a file that changes its mode or type, and changes back, is told as git tells it", async () => {
  const repo = TestRepo.create({ tool: "target", other: "1" });
  const file = join(repo.path, "tool");
  const steps = [
    () => chmodSync(file, 0o755),
    () => [rmSync(file), symlinkSync("target", file)],
    () => rmSync(file),
    () => repo.write({ tool: "target" }),
  ];
  for (const step of steps) {
    step();
    repo.git("add", "-A");
    repo.git("commit", "-q", "-m", "next");
  }
  await (await openRepository(repo)).view(async ({ engine }) =>
    expect(await expectUpstreamsAsGit(engine, commitsOf(repo, ["main"]))).toBe(20),
  );
});

test(
  "how a commit hangs on the tip is the same when it is taken from an earlier tip",
  async () => {
    const { repo, names } = buildHistories(fc.sample(history, { seed, numRuns: Math.ceil(numRuns / 2) }));
    const sorted = (all) => all.map(({ roots, forks }) => [roots.toSorted(), forks.toSorted()]);
    await (await openRepository(repo)).view(async ({ engine }) => {
      for (const branches of names) {
        const shas = commitsOf(repo, branches);
        for (const tip of shas) {
          const fresh = await new Graph(engine.shadow, engine.objects).divergences(tip, shas);
          expect(sorted(await engine.graph.divergences(tip, shas)), tip).toEqual(sorted(fresh));
        }
      }
    });
  },
  numRuns * 5000,
);

test(
  "the commits since another are git's list when they are taken from an earlier tip",
  async () => {
    const { repo, names } = buildHistories(fc.sample(history, { seed, numRuns: Math.ceil(numRuns / 4) }));
    await (await openRepository(repo)).view(async ({ engine }) => {
      for (const branches of names) {
        const shas = commitsOf(repo, branches);
        for (const since of shas.slice(0, 4))
          for (const tip of shas) {
            const listed = (await engine.graph.commitsSince(since, tip)).map(({ sha }) => sha);
            expect(listed.join("\n")).toBe(commitsOf(repo, [tip, `^${since}`]).join("\n"));
          }
      }
    });
  },
  numRuns * 5000,
);

test("a base that moves on by a commit of its own costs no walk of the history", async () => {
  const repo = TestRepo.create({ file: "1" });
  repo.branch("work", { own: "1" });
  const calls = [];
  const run = (call) => calls.push(call.args) && runGit(call);
  await (await openRepository(repo, { run })).view(async ({ engine }) => {
    const [work, fork] = ["work", "main"].map((name) => repo.git("rev-parse", name));
    for (const text of ["2", "3", "4"]) {
      repo.commit({ file: text });
      const tip = repo.git("rev-parse", "main");
      expect(await engine.graph.divergences(tip, [work])).toEqual([{ roots: [work], forks: [fork] }]);
    }
  });
  expect(calls.filter((args) => args.includes("rev-list"))).toHaveLength(1);
});

test(
  "whether work was squashed is the same when only the newest base commits are searched",
  async () => {
    const { repo, names } = buildHistories(fc.sample(history, { seed, numRuns: Math.ceil(numRuns / 2) }));
    let found = 0;
    await (await openRepository(repo)).view(async ({ engine }) => {
      const { shadow, objects, projector } = engine;
      for (const branches of names) {
        const [start, ...works] = await objects.commits(branches.map((branch) => repo.sha(branch)));
        let tip = start;
        for (const work of works) {
          const [merge] = await projector.merges(tip, [work]);
          tip = shadow.commit(merge.tree ?? work.tree, [tip.sha]);
          const answers = await wereSquashed(engine, tip, works);
          // All that was searched is remembered by engine.
          expect(answers, tip.sha).toEqual(await wereSquashed({ ...engine }, tip, works));
          found += answers.filter(Boolean).length;
        }
      }
    });
    expect(found).toBeGreaterThan(numRuns);
  },
  numRuns * 5000,
);
