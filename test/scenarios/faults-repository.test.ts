import { renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import type { GitCall } from "../../src/git/runner.js";
import { lines, TestRepo } from "../support/repo.js";
import { startService } from "../support/service.js";

/** What happens around each call to the real git. */
const hooks = vi.hoisted(() => ({ before: () => {}, after: () => {}, underWay: 0 }));

vi.mock("../../src/git/runner.js", async (original) => {
  const real = await original<typeof import("../../src/git/runner.js")>();
  return {
    ...real,
    createGitRunner(options) {
      const run = real.createGitRunner(options);
      return (call: GitCall) => {
        hooks.before();
        hooks.underWay++;
        return run(call).finally(() => {
          hooks.underWay--;
          hooks.after();
        });
      };
    },
  };
});

// Each point of a check gets a service of its own, and starting a parser thread for each would take most of the time.
vi.mock("../../src/code/pool.js", async () => {
  const { parseHere } = await import("../../src/code/parse.js");
  return {
    ParserPool: class {
      parse = parseHere;
      async close() {}
    },
  };
});

const users = (parameters: string) => ({ "users.py": `def get_user(${parameters}):\n    return id\n` });
const CLASHES = {
  textual: [{ "a.txt": lines({ 5: "a" }) }, { "a.txt": lines({ 5: "b" }) }],
  logical: [users("id, org"), { "report.py": "from users import get_user\n\nget_user(1)\n" }],
};

interface Fault {
  strike(repo: TestRepo): void;
  mend(repo: TestRepo): void;
  /** Mended as soon as one git call has ended. */
  brief?: boolean;
  outcomes: string[];
}

function repack(repo: TestRepo) {
  // A new object gives the pack a new name, so that the old pack is really deleted.
  repo.git("update-ref", "refs/filler", repo.git("commit-tree", "-m", "filler", "main^{tree}"));
  repo.git("repack", "-adq");
}

const removal = {
  strike: (repo: TestRepo) => renameSync(repo.path, `${repo.path}-away`),
  mend: (repo: TestRepo) => renameSync(`${repo.path}-away`, repo.path),
  outcomes: ["conflict", "unknown"],
};

const FAULTS: Record<string, Fault> = {
  repacked: { strike: repack, mend: () => {}, outcomes: ["conflict"] },
  "force-pushed and pruned": {
    strike(repo) {
      repo.git("branch", "-f", "agent/b", "main");
      rmSync(join(repo.path, ".git/logs"), { recursive: true, force: true });
      repack(repo);
    },
    mend: (repo) => repo.git("fetch", "-q", `${repo.path}/../copy`, "+agent/b:agent/b"),
    outcomes: ["conflict", "unknown"],
  },
  removed: removal,
  "removed for a moment": { ...removal, brief: true },
};

/** Checks on a fresh service, with the fault just before git call number `at`. False if there were fewer calls. */
async function survives(repo: TestRepo, fault: Fault, at: number): Promise<boolean> {
  const service = await startService(repo);
  const gate = () => service.post("/merge-gate", { base_ref: "agent/a", topic_ref: "agent/b", logical: "block" });
  let [calls, broken] = [0, false];
  const mend = () => {
    if (broken) fault.mend(repo);
    broken = false;
  };
  hooks.before = () => {
    if (calls++ !== at) return;
    fault.strike(repo);
    broken = true;
  };
  hooks.after = () => fault.brief && mend();
  const { status, body } = await gate();
  hooks.before = () => {};
  mend();
  // A read that met the fault can outlast its check, and the next check would share its failure.
  await expect.poll(() => hooks.underWay, { interval: 2, timeout: 30_000 }).toBe(0);

  const where = `at call ${at}: ${JSON.stringify(body)}`;
  expect(status, where).toBe(200);
  // A check that began after the push is about the new commit, which has nothing to clash with.
  const sawPush = body.topic_sha === repo.sha("main");
  expect(sawPush ? ["clean"] : fault.outcomes, where).toContain(body.outcome);
  if (body.outcome === "unknown") expect(body.error_code, where).not.toMatch(/^(internal)?$/);
  expect((await gate()).body, `after a fault ${where}`).toMatchObject({ outcome: "conflict", error: "" });
  await service.stop();
  return calls > at;
}

const cases = Object.keys(FAULTS).flatMap((fault) => Object.keys(CLASHES).map((clash) => [fault, clash]));

test.each(cases)("a repository %s at any point of a check never hides a %s clash", async (fault, clash) => {
  const repo = TestRepo.create({ "a.txt": lines(), ...users("id") });
  repo.branch("agent/a", CLASHES[clash][0]);
  repo.branch("agent/b", CLASHES[clash][1]);
  repo.git("clone", "-q", "--bare", "--no-local", ".", "../copy");
  repack(repo);
  let at = 0;
  while (await survives(repo, FAULTS[fault], at)) at += 1;
  expect(at).toBeGreaterThan(3);
});
