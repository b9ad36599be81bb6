import { parseHere } from "../../src/code/parse.js";
import { Analyser } from "../../src/judge/names/analyser.js";
import { BlobCache } from "../../src/judge/names/sources.js";
import { orThrow } from "../../src/model/errors.js";
import { openRepository } from "./engine.js";
import { TestRepo } from "./repo.js";

const cache = new BlobCache(parseHere);

/** The logical findings between two changes to `base`, on a real repository. In `a` and `b`, null deletes a path. */
export async function analyse({ base, a, b, settings = {} }) {
  const repo = TestRepo.create(base);
  repo.branch("a", a);
  repo.branch("b", b);
  return (await openRepository(repo)).view(async ({ engine, resolve }) => {
    const [first, second] = (await resolve(["a", "b"].map((name) => ({ name, role: "topic" })))).map(orThrow);
    const [landing] = (await engine.projector.land(first.commit, [second.commit])).map(orThrow);
    if (landing.merge.conflicts.length > 0)
      throw new Error(`the example does not merge: ${landing.merge.conflicts[0].path}`);
    return new Analyser(engine, cache, settings).withBase(landing, [first, second]);
  });
}

/** Each finding as `severity rule symbol`, sorted. */
export async function breaksOf(example) {
  const { findings } = await analyse(example);
  return findings.map(({ severity, rule, symbol }) => `${severity} ${rule} ${symbol}`).sort();
}
