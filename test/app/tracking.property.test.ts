import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import fc from "fast-check";
import { expect, test } from "vitest";
import { readTasks } from "../../src/tasks/input.js";
import { TaskSet } from "../../src/tasks/task-set.js";
import { ServedRepo } from "../../src/work/served-repo.js";
import { NO_COMPLETIONS } from "../../src/work/survey.js";
import { trackWork } from "../../src/work/track.js";
import { openRepository } from "../support/engine.js";
import { TestRepo, tempDir } from "../support/repo.js";

// A longer hunt: HISTORIES=100 SEED=7 npm test -- test/app/tracking
const numRuns = Number(process.env.HISTORIES ?? 4);
const seed = Number(process.env.SEED ?? 1);

const BRANCHES = ["agent/a", "agent/b", "agent/c"];
const STATUSES = ["in_progress", "completed", "failed"];
const KINDS = "commit commit squash merge undo rename delete tag task task drop worktree wait save save save".split(
  " ",
);
const moves = fc.array(fc.tuple(fc.constantFrom(...KINDS), fc.nat(2), fc.nat(11)), { minLength: 25, maxLength: 25 });

/** What git refuses to do is left undone. */
function moveInGit(repo, kind, branch, step) {
  const land = (...how) => repo.tryGit("merge", ...how, branch) && repo.tryGit("commit", "-qm", "land");
  if (kind === "squash") land("--squash");
  if (kind === "merge") land("--no-ff", "--no-commit");
  if (kind === "undo") repo.tryGit("reset", "-q", "--hard", "HEAD~");
  if (kind === "rename") repo.tryGit("branch", "-m", branch, `${branch}-${step}`);
  if (kind === "delete") repo.tryGit("branch", "-D", branch);
  if (kind === "tag") repo.tryGit("tag", branch);
  if (kind === "worktree") repo.tryGit("worktree", "add", join(tempDir(), "tree"), branch);
  if (kind !== "commit") return;
  repo.tryGit("branch", branch, "main");
  repo.tryGit("switch", "-q", branch);
  repo.commit({ [`file${step}`]: branch });
  repo.git("switch", "-q", "main");
}

test(
  "work that is taken over from an earlier check is what tracking it afresh gives",
  async () => {
    let takenOver = 0;
    for (const story of fc.sample(moves, { seed, numRuns })) {
      const repo = TestRepo.create({ file: "1" });
      for (const [index, branch] of BRANCHES.entries()) repo.branch(branch, { [`own${index}`]: "1" });
      const served = new ServedRepo({ name: "r", watch: ["agent/*"], idleAfterMs: 60_000 }, await openRepository(repo));
      const rows = new Map();
      const memory = { records: new Map(), branches: new Map(), now: Date.now() };
      let last = [];
      for (const [step, [kind, which, n]] of [["save", 0, 0], ...story].entries()) {
        const [branch, id] = [BRANCHES[which], `t${n % 4}`];
        moveInGit(repo, kind, branch, step);
        if (kind === "task") rows.set(id, { id, branch, status: STATUSES[n % 3], owner: `agent${n % 2}` });
        if (kind === "drop") rows.delete(id);
        if (kind === "wait") memory.now += 45_000;
        const tasks = new TaskSet(readTasks([...rows.values()], []).tasks, new Set());
        const survey = { repo: served, tasks, completions: NO_COMPLETIONS, memory: { ...memory } };
        const [works, afresh] = await served.view(async (view) => {
          const git = { view, base: await served.base(view) };
          return [await trackWork(survey, git), await trackWork(survey, git, { inBackground: true })];
        });
        expect(works, `step ${step} of ${JSON.stringify(story)}`).toEqual(afresh);
        takenOver += works.filter((work) => last.includes(work)).length;
        last = works;
        const keep = ({ id, record }) => [
          id,
          isDeepStrictEqual(record, memory.records.get(id)) ? memory.records.get(id) : record,
        ];
        if (kind === "save") memory.records = new Map(afresh.filter(({ record }) => record).map(keep));
      }
    }
    expect(takenOver).toBeGreaterThan(numRuns * 5);
  },
  numRuns * 30_000,
);
