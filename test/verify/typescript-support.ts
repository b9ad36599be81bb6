import { afterAll } from "vitest";
import { treeOf } from "../../bench/support/trees.mjs";
import { RunResult } from "../../src/model/verifier.js";
import { TypeChecker } from "../../src/verify/typescript/checker.js";
import { TestRepo } from "../support/repo.js";

export const json = (value: unknown) => JSON.stringify(value);

/** A small library keeps each check short. */
export const config = (options = {}, rest = {}) =>
  json({ compilerOptions: { strict: true, lib: ["es2020"], ...options }, ...rest });

export const run = (checker: TypeChecker, tree, signal = new AbortController().signal) =>
  checker.run({ repo: "app", tree }, signal);

/** Each failure as `path:line code`, with a `?` when it is unsure. */
export const placesIn = ({ failures }) =>
  failures.map(({ path, line, message, unsure }) => `${path}:${line} ${message.split(":")[0]}${unsure ? "?" : ""}`);

/** One warm checker for a file of tests. */
export function sharedChecker() {
  const checker = new TypeChecker();
  afterAll(() => checker.close());
  const checkRef = async (repo: TestRepo, ref: string) => RunResult.parse(await run(checker, treeOf(repo.path, ref)));
  return {
    checkRef,
    check: (files: object) => checkRef(TestRepo.create(files), "main"),
    /** Both sides' results, and the failures that only their merge has. */
    async collide(base: object, a: object, b: object) {
      const repo = TestRepo.create(base);
      const commits = [repo.branch("a", a), repo.branch("b", b)];
      const sides = [await checkRef(repo, "a"), await checkRef(repo, "b")];
      const merged = await checkRef(repo, repo.git("merge-tree", "--write-tree", ...commits));
      const known = new Set(sides.flatMap(({ failures }) => failures.map(({ id }) => id)));
      return { sides, merged, fresh: placesIn({ failures: merged.failures.filter(({ id }) => !known.has(id)) }) };
    },
  };
}
