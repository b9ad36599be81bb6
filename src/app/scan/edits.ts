import { zip } from "../../base/collections.js";
import { changedFiles } from "../../git/diffs.js";
import type { Engine } from "../../git/engine.js";
import { concurrentEdit, sameFile } from "../../judge/edit-findings.js";
import { type Edit, type FileOverlap, overlapsInParallel, overlapsInSequence } from "../../judge/edits/overlaps.js";
import type { Sighting } from "../../model/conflict.js";
import { orThrow } from "../../model/errors.js";
import { coordination } from "./coordination.js";
import { relate } from "./relation.js";
import {
  baseSide,
  byTwoAgents,
  type CommittedWork,
  type GitContext,
  inWindow,
  pathsOf,
  type ScanContext,
  sideOf,
} from "./work.js";

/** Compares the lines and keys of the files that two agents both changed. `reported` gives those that git already could not merge. */
export async function examineEdits(
  context: ScanContext,
  git: GitContext,
  work: CommittedWork,
  others: CommittedWork[],
  reported: (other: CommittedWork) => string[],
): Promise<Sighting[]> {
  const { engine } = git.view;
  const own = new Set(pathsOf(work));
  const sharing = others.filter((other) => byTwoAgents(work, other) && pathsOf(other).some((path) => own.has(path)));
  const { diverged, sequences } = await relate(engine, work, sharing);

  const sight = (pair: [CommittedWork, CommittedWork], all: FileOverlap[], inSequence: boolean): Sighting[] => {
    const skipped = reported(pair[0] === work ? pair[1] : pair[0]);
    const overlaps = all.filter(({ path }) => !skipped.includes(path));
    const clashing = inWindow(...pair, context.settings) ? overlaps.filter(({ clash }) => clash) : [];
    const agreed = clashing.length > 0 ? coordination(context, ...pair) : () => false;
    const clashes = clashing.filter(({ path }) => !agreed(path));
    const harmless = overlaps.filter(({ clash }) => !clash);
    const subject: Sighting["subject"] = {
      base: baseSide(git.base),
      sides: [sideOf(pair[0]), sideOf(pair[1])],
      inSequence,
    };
    const findings = [
      ...(clashes.length > 0 ? [concurrentEdit(subject.sides, clashes, inSequence)] : []),
      ...(harmless.length > 0 ? [sameFile(subject.sides, harmless)] : []),
    ];
    return context.repo.weigh(findings).map((finding) => ({ finding, subject }));
  };

  const parallel = await overlapsInParallel(
    engine,
    diverged.map((other) => [other.edit, work.edit]),
  );
  const sightings = zip(diverged, parallel).flatMap(([other, overlaps]) => sight([other, work], overlaps, false));
  for (const [earlier, later] of sequences) {
    const overlaps = await overlapsInSequence(engine, earlier.edit, await since(engine, earlier.edit, later.edit));
    sightings.push(...sight([earlier, later], overlaps, true));
  }
  return sightings;
}

/** The part of the later change that came after the earlier one. A `base_commit` may lie before both. */
export async function since(engine: Engine, earlier: Edit, later: Edit): Promise<Edit> {
  const start = earlier.party.commit.sha;
  if (later.start === start || (await engine.graph.mergeBases(later.start, start))[0] === start) return later;
  const changes = changedFiles(orThrow(await engine.diffs.one({ from: start, to: later.party.commit.sha })));
  return { ...later, start, changes };
}
