import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { lines, TestRepo } from "../support/repo.js";
import { eventually } from "../support/service.js";
import { addWorktree, watch } from "../support/watching.js";

// A longer hunt: STEPS=500 SEED=7 npm test -- test/scenarios/watching.model
const STEPS = Number(process.env.STEPS ?? 60);
const seed = Number(process.env.SEED ?? 1);

const AGENTS = 4;
const FILES = ["a.txt", "b.txt"];
const LINES = [2, 8, 14];
const LEASE_SECONDS = 600;

const step = fc.record({
  kind: fc.constantFrom(
    ...["edit", "edit", "edit", "edit", "commit", "commit", "commit", "amend", "discard", "rebase", "rebase"],
    ...["squash", "squash", "hotfix", "delete", "rename", "claim", "release", "complete", "lapse", "restart"],
  ),
  agent: fc.nat(AGENTS - 1),
  file: fc.constantFrom(...FILES),
  line: fc.constantFrom(...LINES),
});

interface Agent {
  branch: string;
  tree: TestRepo;
  task: string;
}

/** What plain git says, as the pairs of names that must have a conflict and those that may. */
class Oracle {
  readonly #answers = new Map<string, string[]>();

  constructor(private readonly repo: TestRepo) {}

  /** A worktree as committing everything in it would leave it. The agents only change tracked files. */
  standing({ tree }: Agent) {
    const [head, stash] = [tree.sha("HEAD"), tree.git("stash", "create")];
    return { head, now: stash ? this.#commit(tree.sha(`${stash}^{tree}`), head) : head };
  }

  clashes(base: string, commits: [name: string, sha: string][]) {
    const pending = commits.filter(([, sha]) => !this.#hasLanded(base, sha));
    const certain = pending
      .filter(([, sha]) => this.#merge(base, sha).files.length > 0)
      .map(([name]) => pair(name, "main"));
    const possible = [...certain];
    for (const [first, a] of pending) {
      for (const [second, b] of pending.filter(([name]) => name !== first)) {
        const { files } = this.#merge(this.#commit(this.#merge(base, a).tree, base, a), b);
        // In a file where a side already clashes with the base, git cannot say whether the other adds to that.
        const stale = [a, b].flatMap((sha) => this.#merge(base, sha).files);
        if (files.some((file) => !stale.includes(file))) certain.push(pair(first, second));
        if (files.some((file) => this.#git("diff", "--name-only", `${base}...${a}`).includes(file)))
          possible.push(pair(first, second));
      }
    }
    return { certain, possible };
  }

  /** Merging it into the base, or into a commit of the base since it forked, changes nothing. */
  #hasLanded(base: string, sha: string) {
    return [base, ...this.#git("rev-list", base, `^${sha}`)].some((commit) => {
      const { tree, files } = this.#merge(commit, sha);
      return files.length === 0 && tree === this.#git("rev-parse", `${commit}^{tree}`)[0];
    });
  }

  #merge(ours: string, theirs: string) {
    const [tree, ...files] = this.#git("merge-tree", "--write-tree", "--name-only", "--no-messages", ours, theirs);
    return { tree, files };
  }

  #commit(tree: string, ...parents: string[]) {
    return this.#git("commit-tree", "-m", "scratch", ...parents.flatMap((parent) => ["-p", parent]), tree)[0];
  }

  /** Every question names its commits by id, so each is asked once. */
  #git(...args: string[]) {
    const key = args.join();
    if (!this.#answers.has(key))
      this.#answers.set(
        key,
        this.repo
          .tryGit(...args)
          .stdout.split("\n")
          .filter(Boolean),
      );
    return this.#answers.get(key);
  }
}

const pair = (...names: string[]) => names.toSorted().join(" ");

test("the open conflicts are the clashes that plain git finds", { timeout: 60_000 + STEPS * 4000 }, async () => {
  const repo = TestRepo.create(Object.fromEntries(FILES.map((file) => [file, lines()])));
  const oracle = new Oracle(repo);
  const service = await watch(repo);
  const story: string[] = [];
  /** Every name that a branch has had, and the first of them. */
  const firstNames = new Map([["main", "main"]]);
  const name = (branch: string, first = branch) => firstNames.set(branch, first) && branch;
  const hire = (id: string): Agent => ({ branch: name(id), tree: addWorktree(repo, id), task: `task-${id}` });
  const agents = Array.from({ length: AGENTS }, (_, index) => hire(`w${index}`));
  const tasks = new Set<string>();
  const addTask = async (id: string) => tasks.has(id) || (tasks.add(id) && (await service.addTask(id)));

  async function play({ kind, agent: index, file, line }, count: number) {
    const agent = agents[index];
    const { tree, branch, task } = agent;
    const change = (where: TestRepo) => {
      const text = readFileSync(join(where.path, file), "utf8").split("\n");
      return { [file]: text.with(line - 1, `step ${count}`).join("\n") };
    };
    const isAhead = repo.git("rev-list", "--count", `main..${branch}`) !== "0";
    if (kind === "edit") tree.write(change(tree));
    if (kind === "commit") tree.commit(tree.git("status", "--porcelain") ? {} : change(tree));
    if (kind === "amend" && isAhead) {
      tree.write(change(tree));
      tree.git("commit", "-qa", "--amend", "--allow-empty", "-m", `amended in step ${count}`);
    }
    if (kind === "discard") tree.git("checkout", "-q", ".");
    if (kind === "rebase" && !tree.git("status", "--porcelain")) tree.git("rebase", "-q", "-X", "theirs", "main");
    if (kind === "squash" && isAhead) {
      if (repo.tryGit("merge", "-q", "--squash", branch).status === 0) repo.commit({}, `squash ${branch}`);
      else repo.git("reset", "-q", "--hard");
    }
    if (kind === "hotfix") repo.commit(change(repo));
    if (kind === "delete") {
      repo.git("worktree", "remove", "--force", tree.path);
      repo.git("branch", "-qD", branch);
      agents[index] = hire(`w${index}-${count}`);
    }
    if (kind === "rename") {
      agent.branch = name(`${branch}r`, firstNames.get(branch));
      tree.git("branch", "-m", agent.branch);
      await service.looked();
    }
    if (kind === "claim" && (await addTask(task))) await service.claim(task, { branch, ttl_seconds: LEASE_SECONDS });
    if (kind === "release") await service.post(`/tasks/${task}/release`, {});
    if (kind === "complete" && isAhead) await service.complete(task, { branch });
    if (kind === "lapse") service.moveClock(2 * LEASE_SECONDS * 1000);
    if (kind === "restart") await service.restart();
  }

  /** The id of each pair's conflict after the last step, and whether the commits alone showed it. */
  let before = new Map<string, { conflict_id: string; isCertain: boolean; uncommitted: boolean }>();
  for (const [count, next] of fc.sample(step, { seed, numRuns: STEPS, unbiased: true }).entries()) {
    story.push(`${count}: ${next.kind} ${agents[next.agent].branch} ${next.file}:${next.line}`);
    const isSquash = next.kind === "squash" && !agents[next.agent].tree.git("status", "--porcelain");
    const squashed = isSquash ? firstNames.get(agents[next.agent].branch) : undefined;
    await play(next, count);
    const standings = agents.map((agent) => ({ name: firstNames.get(agent.branch), ...oracle.standing(agent) }));
    const base = repo.sha("main");
    const now = oracle.clashes(
      base,
      standings.map(({ name, now }) => [name, now]),
    );
    const committed = oracle.clashes(
      base,
      standings.map(({ name, head }) => [name, head]),
    );
    // A clash between commits stays open until its fix is committed.
    const required = [...now.certain, ...committed.certain.filter((each) => before.get(each)?.uncommitted === false)];
    const allowed = [...now.possible, ...committed.possible];

    before = await eventually(async () => {
      const open = (await service.items("/conflicts"))
        .filter(({ rule }) => rule === "merge_conflict")
        .map((conflict) => ({ ...conflict, pair: pair(...conflict.refs.map((ref) => firstNames.get(ref))) }));
      const watched = open.filter(({ blocking }) => !blocking);
      // A blocking conflict keeps its two names when one side lands and the other is left to clash with the base.
      const isOpen = (wanted: string) =>
        open.some(({ pair: its, blocking, still_present }) => {
          const withBase = its.split(" ").map((side) => pair(side, "main"));
          return its === wanted || (blocking && still_present && withBase.includes(wanted));
        });
      const isRenumbered = ({ pair: its, conflict_id }) => {
        if (before.has(its))
          return now.certain.includes(its) && before.get(its).isCertain && before.get(its).conflict_id !== conflict_id;
        // A clash with the base that a squash leaves behind is one of those that the squashed work had.
        const left = its.split(" ").find((side) => side !== "main");
        const earlier = squashed && its === pair(left, "main") && before.get(pair(left, squashed));
        const wasOpen = [...before.values()].some((each) => each.conflict_id === conflict_id);
        return earlier?.isCertain && !now.possible.includes(pair(left, squashed)) && !wasOpen;
      };
      const faults = {
        missed: required.filter((each) => !isOpen(each)),
        invented: watched.map(({ pair }) => pair).filter((each) => !allowed.includes(each)),
        twins: watched
          .filter((each) => open.some((other) => other !== each && other.pair === each.pair))
          .map(({ pair }) => pair),
        renumbered: watched.filter(isRenumbered).map(({ pair }) => pair),
      };
      const listing = open.map(
        ({ conflict_id, pair, blocking }) => `${conflict_id} ${pair}${blocking ? " blocks" : ""}`,
      );
      expect(faults, [...story, ...listing].join("\n")).toEqual({
        missed: [],
        invented: [],
        twins: [],
        renumbered: [],
      });
      return new Map(
        watched.map(({ pair, conflict_id, uncommitted }) => [
          pair,
          {
            conflict_id,
            isCertain: now.certain.includes(pair),
            uncommitted: uncommitted || !committed.certain.includes(pair),
          },
        ]),
      );
    });
  }
  expect(service.problems()).toEqual([]);
});
