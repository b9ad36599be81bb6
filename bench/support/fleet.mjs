import { commitCommand, fastImport, git, gitOutput, writeCommand } from "./git.mjs";
import { seededRandom } from "./random.mjs";
import { scratchDir } from "./scratch.mjs";

/** A private copy of a fleet. It borrows the original's objects, and takes every write. */
export class Fleet {
  #below = seededRandom(2);
  #candidates = 0;
  #unlanded;

  constructor(source) {
    this.path = scratchDir("fleet");
    this.#git("clone", "--quiet", "--bare", "--shared", source, ".");
    const names = this.#git("for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads").split("\n");
    this.branches = names.filter((name) => name.startsWith("agent/"));
    if (!names.includes("main") || this.branches.length === 0) {
      throw new Error(`${source} is no fleet: it needs main and agent/* branches`);
    }
    this.#git("symbolic-ref", "HEAD", "refs/heads/main");
    this.#unlanded = [...this.branches];
  }

  /** Makes branches whose commit, tree and one blob no check has seen, and returns their names. */
  newCandidates(count) {
    const names = Array.from({ length: count }, () => `candidate/${this.#candidates++}`);
    const commands = names.map((name) => this.#variation(this.branches[this.#below(this.branches.length)], name));
    fastImport(this.path, commands);
    return names;
  }

  newCandidate() {
    return this.newCandidates(1)[0];
  }

  deleteBranches(names) {
    git(this.path, ["update-ref", "--stdin"], names.map((name) => `delete refs/heads/${name}\n`).join(""));
  }

  /** Squashes onto `main` the next branch that merges cleanly and changes something. */
  moveBase() {
    while (this.#unlanded.length > 0) {
      const branch = this.#unlanded.shift();
      const tree = this.#mergeIntoMain(branch);
      if (!tree || tree === this.#git("rev-parse", "main^{tree}")) continue;
      this.#git("update-ref", "refs/heads/main", this.#git("commit-tree", "-p", "main", "-m", `Land ${branch}`, tree));
      return;
    }
    throw new Error("no branch is left that can land on main");
  }

  #mergeIntoMain(branch) {
    try {
      return this.#git("merge-tree", "--write-tree", "main", branch);
    } catch (error) {
      if (error.status === 1) return undefined;
      throw error;
    }
  }

  /** The change of `model` on its own fork point, with one more line in one of its files. */
  #variation(model, name) {
    const from = this.#git("merge-base", "main", model);
    const entries = [...this.#git("diff-tree", "-r", from, model).matchAll(/^:\d+ (\d+) \w+ (\w+) (\w)\t(.+)$/gm)].map(
      ([, mode, blob, status, path]) => ({ mode, blob, status, path }),
    );
    const changes = [
      ...entries.filter(({ status }) => status === "D").map(({ path }) => `D ${path}\n`),
      ...entries.filter(({ status }) => status !== "D").map(({ mode, blob, path }) => `M ${mode} ${blob} ${path}\n`),
    ];
    const files = entries.filter(({ mode }) => mode.startsWith("100"));
    const file = files[this.#below(files.length)];
    const lines = file ? gitOutput(this.path, ["cat-file", "blob", file.blob]).split("\n") : [""];
    lines.splice(this.#below(lines.length), 0, `// ${name}`);
    changes.push(writeCommand(file?.path ?? `${name}.txt`, lines.join("\n"), file?.mode));
    return commitCommand({ branch: name, from, time: Math.floor(Date.now() / 1000), changes });
  }

  #git(...args) {
    return git(this.path, args);
  }
}
