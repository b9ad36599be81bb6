import { rmSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { Contacts } from "../../src/git/contacts.js";
import { reachOf } from "../../src/git/landing-reach.js";
import { compareInGit, openRepository, partiesOf } from "../support/engine.js";
import { buildHistories, history } from "../support/histories.js";

// A longer hunt: HISTORIES=2000 SEED=7 npm test -- test/judge
const numRuns = Number(process.env.HISTORIES ?? 25);
const seed = Number(process.env.SEED ?? 1);

const summary = ({ merge, withBase, withOthers }) => ({
  tree: merge.tree,
  pairings: [withBase, ...withOthers].map(({ findings, error }) => error?.code ?? findings),
});

test("skipping and caching never change an answer", { timeout: numRuns * 3000 }, async () => {
  const { repo, names } = buildHistories(fc.sample(history, { seed, numRuns }));
  const warm = await openRepository(repo);
  const seen = { pairs: 0, skipped: 0, conflicts: 0 };
  for (const branches of names) {
    const cold = await openRepository(repo);
    const skipNothing = vi.spyOn(Contacts.prototype, "of").mockReturnValue(new Uint8Array(branches.length).fill(1));
    const exhaustive = await cold.view(async (view) => {
      const [base, ...work] = await partiesOf(view, branches);
      const answers = [];
      for (const candidate of work) {
        answers.push(
          await compareInGit(
            view,
            base,
            candidate,
            work.filter((other) => other !== candidate),
          ).then(summary, (error) => error.code),
        );
      }
      return answers;
    });
    skipNothing.mockRestore();
    await cold.close();

    await warm.view(async (view) => {
      const [base, ...work] = await partiesOf(view, branches);
      // In the other order and twice, so that each answer is also given from other cached parts.
      for (const candidate of [...work.toReversed(), ...work]) {
        const others = work.filter((other) => other !== candidate);
        const answer = await compareInGit(view, base, candidate, others).then(summary, (error) => error.code);
        expect(answer, candidate.name).toEqual(exhaustive[work.indexOf(candidate)]);
        if (typeof answer === "string") continue;
        const landings = (
          await view.engine.projector.land(
            base.commit,
            others.map(({ commit }) => commit),
          )
        ).filter((landing) => landing.merge);
        const contact = new Contacts(landings).of(
          reachOf(await view.engine.projector.fork(base.commit, candidate.commit)),
        );
        seen.pairs += others.length / 2;
        seen.skipped += contact.filter((touches) => !touches).length / 2;
        seen.conflicts += answer.pairings.slice(1).filter((findings) => findings.length > 0).length / 2;
      }
    });
  }
  if (process.env.HISTORIES) console.log(seen);
  expect(seen.skipped).toBeGreaterThan(seen.pairs / 10);
  expect(seen.conflicts).toBeGreaterThan(seen.pairs / 20);
});

test("the answers are those of really merging in a work tree", { timeout: numRuns * 3000 }, async () => {
  const { repo, names } = buildHistories(fc.sample(history, { seed: seed + 1, numRuns }));
  const repository = await openRepository(repo);
  const reallyMerge = (ref) => {
    const clean = repo.tryGit("merge", "-q", "--no-edit", ref).status === 0;
    return clean ? repo.sha("HEAD^{tree}") : undefined;
  };
  const startFrom = (ref) => {
    // git 2.39 aborts on a few of these merges, and leaves its lock behind.
    rmSync(join(repo.path, ".git/index.lock"), { force: true });
    repo.git("checkout", "-q", "--force", "--detach", ref);
    repo.git("clean", "-qfdx");
  };
  const outcomes = new Set();
  for (const branches of names.filter((list) => list.length > 2)) {
    await repository.view(async (view) => {
      const [base, other, candidate] = await partiesOf(view, branches.slice(0, 3));
      const { merge, withOthers } = await compareInGit(view, base, candidate, [other]);
      startFrom(base.name);
      const alone = reallyMerge(candidate.name);
      expect(merge.conflicts.length === 0 ? merge.tree : undefined, candidate.name).toBe(alone);
      startFrom(base.name);
      if (!alone || !reallyMerge(other.name)) return;
      const clean = reallyMerge(candidate.name) !== undefined;
      expect(withOthers[0].findings.length === 0, candidate.name).toBe(clean);
      outcomes.add(clean);
    });
  }
  expect(outcomes).toEqual(new Set([true, false]));
});
