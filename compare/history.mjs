import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { GIT_ENV } from "../bench/support/git.mjs";
import { EDITS } from "./edits.mjs";
import { FIRST_FILES } from "./project.mjs";

/** Each task has a branch of its own name, which may not exist yet, or any more. */
export const TASK_IDS = ["1", "2", "3", "4", "5", "6", "7", "8"];
export const branchOf = (id) => `agent/${id}`;

/** A repository in which agents work at random. One seed always gives the same commit ids. */
export class History {
  /** Every commit that an edit made, as `{branch, sha, parent, files}`, including those since rewritten. */
  commits = [];
  branches = [];
  /** The folder of each branch that has a linked worktree. */
  worktrees = new Map();
  #tag = 0;

  constructor(folder, dice) {
    this.dir = join(folder, "shop");
    this.dice = dice;
    write(this.dir, new Map(), new Map(Object.entries(FIRST_FILES)));
    this.#git(["init", "--initial-branch=main"]);
    this.#git(["add", "."]);
    this.#git(["commit", "--message=Start the shop"]);
    for (let count = 0; count < 4; count++) this.#fork();
  }

  /** Makes one random move, and says what it was. */
  move() {
    const branch = this.dice.pick(this.branches);
    if (!branch) return this.#fork();
    return this.dice.weighted([
      [5, () => this.commit(branch)],
      [3, () => this.commit("main")],
      [4, () => this.#fork()],
      [2, () => this.commit(branch, "--amend")],
      [2, () => this.#try(branch, "rebase", "-Xtheirs", "main")],
      [1, () => this.#try(branch, "merge", "-Xours", "--no-edit", "main")],
      [1, () => this.#squash(branch)],
      [1, () => this.#undo(branch)],
      [3, () => this.#land(branch)],
      [1, () => this.#delete(branch)],
      [2, () => this.#dirty(branch)],
    ])();
  }

  commit(branch, ...flags) {
    return this.#on(branch, (dir) => {
      // Amending a commit of the base would give the branch an unrelated root.
      const amend = flags.length > 0 && this.#ownCommits(branch) > 0;
      // Half of the amends take the old change back, which is how a conflict gets fixed.
      if (amend && this.dice.chance(50)) this.#git(["read-tree", "--reset", "-u", "HEAD^"], dir);
      const edits = Array.from({ length: 1 + this.dice.below(3) }, () => this.#edit(dir));
      this.#git(["add", "--all"], dir);
      this.#git(["commit", "--allow-empty", `--message=Change ${this.#tag}`, ...(amend ? flags : [])], dir);
      const [sha, parent, ...files] = this.#git(["show", "--name-only", "--format=%H %P"], dir).split(/\s+/);
      this.commits.push({ branch, sha, parent, files: files.filter((file) => file.includes(".")) });
      return `${amend ? "amend" : "commit"} ${branch} ${sha.slice(0, 7)} (${edits.flat().join(", ")})`;
    });
  }

  tip(branch) {
    return this.#git(["rev-parse", branch]);
  }

  #git(args, cwd = this.dir) {
    const date = `${1_750_000_000 + this.#tag * 60} +0000`;
    const env = { ...GIT_ENV, GIT_AUTHOR_DATE: date, GIT_COMMITTER_DATE: date };
    return execFileSync("git", args, { cwd, env, encoding: "utf8", stdio: "pipe" }).trim();
  }

  #ownCommits(branch) {
    return Number(this.#git(["rev-list", "--count", `main..${branch}`]));
  }

  /** Runs `work` in a folder that has the branch checked out. */
  #on(branch, work) {
    if (branch === "main" || this.worktrees.has(branch)) return work(this.worktrees.get(branch) ?? this.dir);
    this.#git(["switch", branch]);
    const result = work(this.dir);
    this.#git(["switch", "main"]);
    return result;
  }

  /** Returns the paths that changed. */
  #edit(dir) {
    const paths = this.#git(["ls-files", "--cached", "--others"], dir).split("\n").sort();
    const present = paths.filter((path) => existsSync(join(dir, path)));
    const before = new Map(present.map((path) => [path, readFileSync(join(dir, path), "utf8")]));
    const after = new Map(before);
    this.dice.weighted(EDITS)(after, this.dice, ++this.#tag);
    return write(dir, before, after);
  }

  #fork() {
    const branch = TASK_IDS.slice(0, 6)
      .map(branchOf)
      .find((name) => !this.branches.includes(name));
    if (!branch) return this.commit(this.dice.pick(this.branches));
    const start = (this.dice.chance(25) && this.dice.pick(this.branches)) || "main";
    this.#git(["branch", branch, start]);
    this.branches.push(branch);
    return `fork ${branch} from ${start}${this.dice.chance(92) ? `, ${this.commit(branch)}` : ""}`;
  }

  /** A merge or a rebase, which is given up if it stops. */
  #try(branch, command, ...args) {
    const what = `on ${branch}, git ${command} ${args.join(" ")}`;
    return this.#on(branch, (dir) => {
      this.#git(["reset", "--hard"], dir);
      this.#git(["clean", "--force", "-d"], dir);
      try {
        this.#git([command, ...args], dir);
        if (args.includes("--squash")) this.#git(["commit", "--allow-empty", "--message=Land a squash"], dir);
        return what;
      } catch {
        this.#git(command === "rebase" ? ["rebase", "--abort"] : ["reset", "--hard"], dir);
        return `${what}: given up`;
      }
    });
  }

  #land(branch) {
    const landing = this.#try("main", "merge", this.dice.pick(["--no-ff", "--ff", "--squash"]), "--no-edit", branch);
    return this.dice.chance(30) ? `${landing}, ${this.#delete(branch)}` : landing;
  }

  #squash(branch) {
    if (this.#ownCommits(branch) < 2) return this.commit(branch);
    this.#on(branch, (dir) => {
      this.#git(["reset", "--soft", this.#git(["merge-base", "main", branch])], dir);
      this.#git(["commit", "--allow-empty", "--message=Squash"], dir);
    });
    return `squash ${branch}`;
  }

  #undo(branch) {
    if (this.#ownCommits(branch) === 0) return this.commit(branch);
    this.#on(branch, (dir) => this.#git(["reset", "--hard", "HEAD^"], dir));
    return `drop the last commit of ${branch}`;
  }

  #delete(branch) {
    if (this.worktrees.has(branch)) this.#git(["worktree", "remove", "--force", this.worktrees.get(branch)]);
    this.worktrees.delete(branch);
    this.#git(["branch", "-D", branch]);
    this.branches = this.branches.filter((name) => name !== branch);
    return `delete ${branch}`;
  }

  #dirty(branch) {
    const dir = join(dirname(this.dir), branch.replace("/", "-"));
    if (!this.worktrees.has(branch)) this.#git(["worktree", "add", dir, branch]);
    this.worktrees.set(branch, dir);
    return `edit the worktree of ${branch} (${this.#edit(dir).join(", ")})`;
  }
}

function write(dir, before, after) {
  const changed = [...new Set([...before.keys(), ...after.keys()])].filter(
    (path) => before.get(path) !== after.get(path),
  );
  for (const path of changed) {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    if (after.has(path)) writeFileSync(join(dir, path), after.get(path));
    else rmSync(join(dir, path));
  }
  return changed;
}
