import { discover } from "../../src/git/discover.js";
import { Repository } from "../../src/git/repository.js";
import { createGitRunner } from "../../src/git/runner.js";
import { compare } from "../../src/judge/compare.js";
import { Inspection } from "../../src/judge/inspection.js";
import { Policy } from "../../src/judge/policy.js";
import { orThrow } from "../../src/model/errors.js";
import { GIT_ENV, tempDir } from "./repo.js";

export const runGit = createGitRunner({ gitPath: "git", env: GIT_ENV });

export async function openRepository(repo, { run = runGit, ...options } = {}) {
  return new Repository(run, await discover(run, repo.path), { scratchDir: tempDir(), ...options });
}

export async function partiesOf(view, names) {
  return (await view.resolve(names.map((name) => ({ name, role: "topic" })))).map(orThrow);
}

/** A question to the judge with no tasks and no overrides. */
export function inquiryOf(view, base, logical = "off") {
  return { git: { view, base }, repo: { settings: {} }, policy: new Policy(), inspection: new Inspection(logical) };
}

export async function compareInGit(view, base, candidate, others) {
  const comparison = await compare(inquiryOf(view, base), candidate, others);
  return { ...comparison, merge: await view.engine.projector.merge(base.commit, candidate.commit) };
}
