import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import { runScript } from "./shell.js";

/** No user or system config, and a fixed identity. */
export const GIT_ENV = {
  PATH: process.env.PATH,
  GIT_CONFIG_NOSYSTEM: "1",
  GIT_CONFIG_GLOBAL: "/dev/null",
  GIT_AUTHOR_NAME: "Test",
  GIT_AUTHOR_EMAIL: "test@example.invalid",
  GIT_COMMITTER_NAME: "Test",
  GIT_COMMITTER_EMAIL: "test@example.invalid",
  LC_ALL: "C",
};

/** A folder that is removed when the current test ends. */
export function tempDir() {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), "deconflict-test-")));
  onTestFinished(() => rmSync(dir, { recursive: true, force: true, maxRetries: 3 }));
  return dir;
}

/** Twenty numbered lines, with the given ones (from 1) replaced. */
export function lines(edits = {}, count = 20) {
  return Array.from({ length: count }, (_, index) => `${edits[index + 1] ?? `line ${index + 1}`}\n`).join("");
}

const COMMIT = 'git add -A; git commit -q --allow-empty -m "$1"';

/** A real repository with a work tree. In `files`, null deletes a path. */
export class TestRepo {
  #tick = 0;

  constructor(public path) {}

  /** A repository whose `main` holds `files`. */
  static create(files: object = { "a.txt": lines() }, { name = "app", init = [] } = {}) {
    const repo = new TestRepo(join(tempDir(), name));
    mkdirSync(repo.path);
    repo.write(files);
    repo.#shell(
      `git init -q -b main --template= "$@"; git config maintenance.auto false; set change; ${COMMIT}`,
      ...init,
    );
    return repo;
  }

  #options() {
    const date = `${1_700_000_000 + this.#tick++} +0000`;
    const env = { ...GIT_ENV, GIT_AUTHOR_DATE: date, GIT_COMMITTER_DATE: date };
    return { cwd: this.path, env };
  }

  git(...args) {
    return this.#shell('exec git "$@"', ...args);
  }

  #shell(script, ...args) {
    const { status, stdout, stderr } = runScript(script, args, this.#options());
    if (status !== 0) throw new Error(`${script} with ${args.join(" ")} exited with ${status}: ${stderr}`);
    return stdout.trim();
  }

  /** Like `git`, but a failure is a result. */
  tryGit(...args) {
    return runScript('exec git "$@"', args, this.#options());
  }

  sha(ref) {
    return this.git("rev-parse", ref);
  }

  write(files) {
    for (const [path, content] of Object.entries(files)) {
      if (content === null) rmSync(join(this.path, path), { recursive: true });
    }
    for (const [path, content] of Object.entries(files)) {
      if (content === null) continue;
      mkdirSync(dirname(join(this.path, path)), { recursive: true });
      writeFileSync(join(this.path, path), content as string);
    }
  }

  /** Commits on the branch that is checked out, and returns the commit. */
  commit(files, message = "change") {
    this.write(files);
    return this.#shell(`${COMMIT}; git rev-parse HEAD`, message);
  }

  /** Commits on `name`, which is made from `from` if it is new, then returns to `main`. */
  branch(name, files, from = "main") {
    const script = `if git show-ref --verify -q "refs/heads/$1"; then git checkout -q "$1"; else git checkout -q -b "$1" "$2"; fi`;
    this.#shell(script, name, from);
    this.write(files);
    return this.#shell(`${COMMIT}; git rev-parse HEAD; git checkout -q main`, name);
  }

  /** Lands `name` on `main` as one new commit. */
  squash(name) {
    this.git("merge", "-q", "--squash", name);
    return this.commit({}, `squash ${name}`);
  }

  clone(...options) {
    const path = join(tempDir(), "clone");
    this.git("clone", "-q", ...options, `file://${this.path}`, path);
    return new TestRepo(path);
  }
}
