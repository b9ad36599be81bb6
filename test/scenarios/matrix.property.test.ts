import fc from "fast-check";
import { expect, test } from "vitest";
import { buildHistories, history } from "../support/histories.js";
import { startService } from "../support/service.js";

// A longer hunt: HISTORIES=500 SEED=7 npm test -- test/scenarios/matrix.property
const numRuns = Number(process.env.HISTORIES ?? 15);
const seed = Number(process.env.SEED ?? 3);

const pairsOf = (refs) => refs.flatMap((a) => refs.filter((b) => a < b).map((b) => [a, b]));
const union = (findings) => [...new Set(findings.flatMap(({ files }) => files))].sort();

test("the matrix is plain git's, and predispatch's, on all pairs", { timeout: numRuns * 12_000 }, async () => {
  const { repo, names } = buildHistories(fc.sample(history, { seed, numRuns }));
  // Two services, so that neither answer comes from what the other cached.
  const [service, witness] = [await startService(repo), await startService(repo)];
  /** The merge commit, or undefined for a conflict. The work tree gives git the attributes of `ours`. */
  const merge = (ours, theirs) => {
    repo.git("checkout", "-q", "--force", "--detach", ours);
    const { status, stdout } = repo.tryGit("merge-tree", "--write-tree", ours, theirs);
    return status === 0
      ? repo.git("commit-tree", "-m", "merge", "-p", ours, "-p", theirs, stdout.trim()).trim()
      : undefined;
  };
  const outcomes = new Set();
  for (const [base_ref, ...refs] of names.filter((list) => list.length > 2)) {
    const { body } = await service.post("/matrix", { base_ref, refs, logical: "off" });
    const listed = (a, b) => body.pairs.find(({ ref_a, ref_b }) => ref_a === a && ref_b === b);
    const landed = new Map(refs.map((ref) => [ref, merge(base_ref, ref)]));
    const pending = body.refs.filter(
      (ref) => repo.sha(`${landed.get(ref) ?? ref}^{tree}`) !== repo.sha(`${base_ref}^{tree}`),
    );
    expect(body.base_conflicts.map(({ ref }) => ref)).toEqual(body.refs.filter((ref) => !landed.get(ref)));

    const findings = [];
    for (const topic_ref of pending) {
      const request = { base_ref, topic_ref, in_flight_refs: pending, logical: "off" };
      findings.push(...(await witness.post("/predispatch", request)).body.findings);
    }
    for (const [a, b] of pairsOf(pending)) {
      const expected = findings.filter((finding) => finding.refs.includes(a) && finding.refs.includes(b));
      expect(listed(a, b)?.conflicted_files ?? [], `${a} ${b}`).toEqual(union(expected));
      const worst = ["high", "medium"].find((level) => expected.some(({ severity }) => severity === level));
      expect(listed(a, b)?.findings[0].severity, `${a} ${b}`).toBe(worst);
      if (!landed.get(a) || !landed.get(b)) continue;
      const clean = Boolean(merge(landed.get(a), b) && merge(landed.get(b), a));
      expect(listed(a, b) === undefined, `${a} ${b}`).toBe(clean);
      outcomes.add(clean);
    }
  }
  expect(outcomes).toEqual(new Set([true, false]));
});
