import { changedFiles } from "../../../src/git/diffs.js";
import { overlapsInParallel, overlapsInSequence } from "../../../src/judge/edits/overlaps.js";
import { orThrow } from "../../../src/model/errors.js";
import { openRepository } from "../../support/engine.js";
import { TestRepo } from "../../support/repo.js";

async function editOf(engine, name, [start, sha]) {
  const commit = orThrow((await engine.objects.commits([sha]))[0]);
  const changes = changedFiles(orThrow(await engine.diffs.one({ from: start, to: sha })));
  return { name, commit, start, changes };
}

export async function withEngine(repo, use) {
  const repository = await openRepository(repo);
  try {
    return await repository.view(({ engine }) => use(engine));
  } finally {
    await repository.close();
  }
}

/** Each span is a start and a commit. */
export function overlapsOfSpans(repo, first, second) {
  return withEngine(repo, async (engine) =>
    overlapsInSequence(engine, await editOf(engine, "a", first), await editOf(engine, "b", second)),
  );
}

/** Commits each set of files in turn on `base`, and compares the first commit with the last. */
export function inSequence(base, ...commits) {
  const repo = TestRepo.create(base);
  const shas = [repo.sha("HEAD"), ...commits.map((files) => repo.commit(files))];
  return overlapsOfSpans(repo, shas.slice(0, 2), shas.slice(-2));
}

/** The same for versions of one file. */
export async function versionsOf(path, ...texts) {
  const [base, ...commits] = texts.map((text) => ({ [path]: text }));
  const [overlap] = await inSequence(texts[0] === null ? {} : base, ...commits);
  return overlap;
}

export function inParallel(path, base, ours, theirs) {
  const repo = TestRepo.create(base === null ? {} : { [path]: base });
  const spans = [ours, theirs].map((text, side) => [repo.sha("main"), repo.branch(`side${side}`, { [path]: text })]);
  return withEngine(repo, async (engine) => {
    const pair = [await editOf(engine, "a", spans[0]), await editOf(engine, "b", spans[1])];
    return (await overlapsInParallel(engine, [pair]))[0][0];
  });
}

export function quoted({ evidence }) {
  return evidence.map((pair) => pair.map(({ ref, path, line, text }) => `${ref} ${path}:${line} ${text}`));
}
