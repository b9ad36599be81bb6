import { execFileSync } from "node:child_process";
import fc from "fast-check";
import { expect, test } from "vitest";
import { openRepository } from "../support/engine.js";
import { GIT_ENV, TestRepo } from "../support/repo.js";

// A longer hunt: HISTORIES=2000 SEED=7 npm test -- test/git/renames
// It also meets ties between two copies, which git breaks by how many paths the merge has. `docs/limits.md` names those.
const numRuns = Number(process.env.HISTORIES ?? 60);
const seed = Number(process.env.SEED ?? 1);

const PATHS = ["x", "y", "a/x", "a/p", "a/q", "b/r", "b/s", "c/t", "c/d/u", "v", "b/x", "c/x", "b/p", "c/p"];
const KINDS = "delete delete move move copy copy add edit edit rewrite restore moveFolder".split(" ");
const op = fc.tuple(fc.constantFrom(...KINDS), fc.nat(99), fc.nat(99));
const ops = fc.array(op, { minLength: 1, maxLength: 2 });
const story = fc.record({
  works: fc.array(ops, { minLength: 4, maxLength: 4 }),
  moves: fc.array(ops, { minLength: 8, maxLength: 8 }),
});

/** Files of one kin are alike enough for git to take one for another. */
const textOf = (kin, own) =>
  Array.from({ length: 12 }, (_, n) => `${n < 11 ? `kin ${kin}` : own} says ${n}\n`).join("");
const START = new Map(["x", "a/x", "a/p", "a/q", "b/s", "c/d/u"].map((path, n) => [path, textOf(n % 4, path)]));

function changed(before, steps, stamp) {
  const files = new Map(before);
  for (const [kind, n, m] of steps) {
    const [path, other] = [[...files.keys()].sort()[n % files.size], PATHS[m % PATHS.length]];
    const text = files.get(path) ?? "";
    if (kind === "delete" || kind === "move") files.delete(path);
    if (kind === "move" || kind === "copy") files.set(other, text);
    for (const [name, held] of kind === "moveFolder" ? before : []) {
      if (!name.startsWith("a/")) continue;
      files.delete(name);
      for (const folder of name === "a/x" ? "bc" : "bc"[m % 2])
        files.set(folder + name.slice(1), name === "a/x" ? `${held}${folder}\n` : held);
    }
    if (kind === "add") files.set(other, textOf(n % 8, stamp));
    if (kind === "restore") files.set(other, START.get(other) ?? textOf(stamp, stamp));
    if (kind === "edit" && path)
      files.set(path, text.replace(new RegExp(`.* says ${m % 12}\n`), `${stamp} says ${m % 12}\n`));
    if (kind === "rewrite" && path) files.set(path, textOf(m % 8, stamp));
  }
  return files;
}

function build(stories) {
  const repo = TestRepo.create();
  let stream = "";
  let mark = 0;
  const commit = (ref, files, parent) => {
    const blobs = [...files].map(([path, text]) => `M 100644 inline ${path}\ndata ${text.length}\n${text}\n`).join("");
    const head = `commit refs/heads/${ref}\nmark :${++mark}\ncommitter T <t@example.invalid> ${1_700_000_000 + mark} +0000`;
    stream += `${head}\ndata 0\n${parent ? `from :${parent.mark}\n` : ""}deleteall\n${blobs}\n`;
    return { ref, mark, files };
  };
  const built = stories.map(({ works, moves }, index) => {
    const tips = [commit(`s${index}/tip0`, START)];
    const next = (name, from, steps) => commit(`s${index}/${name}`, changed(from.files, steps, `c${mark}`), from);
    for (const steps of moves) tips.push(next(`tip${tips.length}`, tips.at(-1), steps));
    return { tips: tips.slice(1), works: works.map((steps, n) => next(`work${n}`, tips[0], steps)) };
  });
  execFileSync("git", ["fast-import", "--quiet"], { cwd: repo.path, env: GIT_ENV, input: stream });
  return { repo, built };
}

/** Markers and made-up paths name the tip that they were made on. */
function effectOf({ conflicts }, changes) {
  const isMarked = ({ path }) => conflicts.some((file) => path.startsWith(file.path));
  const files = conflicts.map(({ path, kinds, base, ours, theirs }) => [path, kinds, base, !ours, !theirs]);
  return [files, changes.map((change) => (isMarked(change) ? change.path.replace(/~.*/, "") : change))];
}

test.for([undefined, "1"])(
  "work whose files the base has moved or deleted lands as git merges it, under the rename limit %s",
  { timeout: numRuns * 2000 },
  async (limit) => {
    const { repo, built } = build(fc.sample(story, { seed, numRuns: limit ? Math.ceil(numRuns / 2) : numRuns }));
    if (limit) repo.git("config", "merge.renameLimit", limit);
    let spared = 0;
    await (await openRepository(repo)).view(async ({ engine: { projector, diffs, objects }, refs }) => {
      const commitsOf = (some) => objects.commits(some.map(({ ref }) => refs.oid(`refs/heads/${ref}`)));
      for (const { tips, works } of built) {
        const commits = await commitsOf(works);
        for (const [step, tip] of (await commitsOf([...tips, tips[4], tips[1]])).entries()) {
          const landings = await projector.land(tip, commits);
          const reaches = await projector.reaches(landings);
          for (const [n, merge] of (await projector.merges(tip, commits)).entries()) {
            const changes = await diffs.one({ from: tip.tree, to: merge.tree, trees: true });
            const where = `${works[n].ref} at step ${step}`;
            expect(effectOf(landings[n].merge, landings[n].changes), where).toEqual(effectOf(merge, changes));
            if (reaches[n].renaming?.lost.length > 0 && landings[n].merge.ours !== tip.sha) spared++;
          }
        }
      }
    });
    expect(spared).toBeGreaterThan(limit ? 0 : numRuns);
  },
);
