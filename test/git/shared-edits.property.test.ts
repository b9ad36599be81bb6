import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { changedFiles, mergeAfter, mergeDirectly, resultsOf } from "../../src/git/index.js";
import { failed } from "../../src/model/errors.js";
import { openRepository, partiesOf } from "../support/engine.js";
import { buildHistories, history } from "../support/histories.js";
import { lines, TestRepo } from "../support/repo.js";

// A longer hunt: HISTORIES=1000 SEED=7 npm test -- test/git/shared-edits
const numRuns = Number(process.env.HISTORIES ?? 40);
const seed = Number(process.env.SEED ?? 1);

/** Most steps also edit one of two files, and few merge, so that many pairs meet by edits alone. */
const crowded = history.map((steps) =>
  steps.map(({ branch, merges, back, ops }) => {
    const [[, n, m]] = ops;
    const edit = ["edit", n % 2, m % 6];
    return { branch, back, merges: m % 3 ? undefined : merges, ops: n % 3 ? [edit] : [edit, ...ops] };
  }),
);

/** Every ordered pair of the branches after the first, which is the base. */
async function sequencesOf(view, branches) {
  const { projector } = view.engine;
  const [base, ...works] = (await partiesOf(view, branches)).map(({ commit }) => commit);
  const landings = (await projector.land(base, works)).filter((landing) => !failed(landing));
  const reaches = await projector.reaches(landings);
  return landings.flatMap((own, row) =>
    landings.flatMap((landing) => (landing === own ? [] : { landing, own, later: own.work, reach: reaches[row] })),
  );
}

/** The blob of each changed file. Markers are labelled by commit, so a file that has them only counts as such. */
function filesOf(changes, ...merges) {
  const marked = merges.flatMap(({ conflicts }) => conflicts.map(({ path }) => [path, "marked"]));
  return Object.fromEntries([...changedFiles(changes).map(({ path, after }) => [path, after]), ...marked]);
}

const sidesOf = ({ path, kinds, base, theirs }) => ({ path, kinds, base, theirs });

test(
  "merging the shared files alone gives what git's merge of the whole trees does",
  async () => {
    const { repo, names } = buildHistories(fc.sample(crowded, { seed, numRuns }));
    const seen = { clean: 0, clashing: 0, stale: 0, direct: 0, acrossForks: 0 };
    await (await openRepository(repo)).view(async (view) => {
      const { engine } = view;
      for (const branches of names) {
        const sequences = await sequencesOf(view, branches);
        const [after, whole] = [await mergeAfter(engine, sequences), await engine.projector.inTurn(sequences)];
        const [direct, wholeDirect] = [
          await mergeDirectly(engine, sequences),
          await engine.projector.directly(sequences),
        ];
        for (const [index, { landing, own }] of sequences.entries()) {
          const where = `${branches[0]}: ${own.work.sha} after ${landing.work.sha}`;
          const merge = after[index];
          if (merge.only) {
            const elsewhere = own.merge.conflicts.filter(({ path }) => !merge.only.includes(path));
            expect([...merge.conflicts, ...elsewhere].map(sidesOf).toSorted(byPath), where).toEqual(
              whole[index].conflicts.map(sidesOf),
            );
            const { tip } = landing;
            const [shared, all] = await resultsOf(
              engine,
              [merge, whole[index]].map((merge) => ({ tip, merge })),
            );
            const pieced = [...landing.changes, ...own.changes, ...shared];
            expect(filesOf(pieced, merge, landing.merge, own.merge), where).toEqual(
              filesOf(all, whole[index], landing.merge, own.merge),
            );
            seen[landing.merge.conflicts.length > 0 ? "stale" : merge.conflicts.length > 0 ? "clashing" : "clean"]++;
          }
          const { only, conflicts } = direct[index];
          if (!only) continue;
          const expected = wholeDirect[index].conflicts.filter(({ path }) => only.includes(path));
          expect(conflicts.map(sidesOf), where).toEqual(expected.map(sidesOf));
          seen[`${landing.forks}` === `${own.forks}` ? "direct" : "acrossForks"]++;
        }
      }
    });
    for (const [kind, count] of Object.entries(seen)) expect(count, kind).toBeGreaterThan(numRuns / 8);
  },
  numRuns * 5000,
);

const byPath = (a, b) => (a.path < b.path ? -1 : 1);

test.for([
  { rule: "", isAlone: true, clashes: 1 },
  { rule: "a.txt merge=union", isAlone: false, clashes: 0 },
  { rule: "* merge=union\n*.txt merge=text", isAlone: false, clashes: 1 },
])("under the attributes $rule a file merges as it does by its own name", async ({ rule, isAlone, clashes }) => {
  const repo = TestRepo.create({ "a.txt": lines() });
  for (const name of ["first", "second"]) repo.branch(name, { "a.txt": lines({ 3: name }) });
  mkdirSync(join(repo.path, ".git/info"), { recursive: true });
  writeFileSync(join(repo.path, ".git/info/attributes"), rule);
  await (await openRepository(repo)).view(async (view) => {
    const [merge] = await mergeAfter(view.engine, await sequencesOf(view, ["main", "first", "second"]));
    expect([merge.only !== undefined, merge.conflicts.length]).toEqual([isAlone, clashes]);
  });
});
