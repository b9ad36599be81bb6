import type { Landing } from "../../git/projector.js";
import type { Analyser, Analysis } from "../../judge/names/analyser.js";
import { gapWarnings } from "../../judge/names/findings.js";
import type { Sighting } from "../../model/conflict.js";
import { type Attempt, orThrow } from "../../model/errors.js";
import { since } from "./edits.js";
import { relate } from "./relation.js";
import { wasRewritten } from "./rewritten.js";
import { soften } from "./soften.js";
import { baseSide, type CommittedWork, type GitContext, pathsOf, type ScanContext, sideOf } from "./work.js";

type Pair = [CommittedWork, CommittedWork];

/** With more earlier completions than this, one test against them all comes first. */
const FEW = 3;

/** The logical rules for the pairs that no merge is ahead of: those on one shared branch, and those that have both landed. */
export async function examineLogic(
  context: ScanContext,
  git: GitContext,
  work: CommittedWork,
  others: CommittedWork[],
): Promise<Sighting[]> {
  const { engine } = git.view;
  const together = others.filter(
    (other) => (work.line !== undefined && other.line === work.line) || (work.landed && other.landed),
  );
  if (together.length === 0) return [];
  const { diverged, sequences } = await relate(engine, work, together);
  const sightings: Sighting[] = [];

  const sight = async (pair: Pair, { findings, gaps }: Analysis, inSequence: boolean) => {
    context.inspection.warnings.push(...gapWarnings(gaps));
    const subject: Sighting["subject"] = {
      base: baseSide(git.base),
      sides: [sideOf(pair[0]), sideOf(pair[1])],
      inSequence,
    };
    for (const found of context.repo.weigh(findings)) {
      // Each commit also holds base commits that the other lacks, which are neither task's doing.
      if (!inSequence && !pair.every((side) => pathsOf(side).some((path) => found.files.includes(path)))) continue;
      const finding = await soften(context, git, { finding: found, clashes: [], work: pair[1], other: pair[0] });
      if (inSequence || !(await wasRewritten(git, { finding, subject }))) sightings.push({ finding, subject });
    }
  };

  const error = await context.repo.analyse(engine, async (analyser, signal) => {
    for (const pair of await worthTrying(analyser, git, work, sequences)) {
      const [earlier, later] = pair;
      if (!signal.aborted)
        await sight(pair, await analyser.inSequence(earlier.edit, await since(engine, earlier.edit, later.edit)), true);
    }
    for (const other of diverged.filter(({ landed }) => landed && work.landed)) {
      if (signal.aborted) return;
      const [landing] = await engine.projector.land(other.edit.party.commit, [work.edit.party.commit]);
      await sight(
        [other, work],
        await analyser.withBase(orThrow(landing as Attempt<Landing>), [other.edit.party, work.edit.party]),
        false,
      );
    }
  });
  if (error) context.inspection.fail(error);
  return [...sightings];
}

/** When `work` breaks nothing in all the earlier completions taken as one, it breaks nothing in any. */
async function worthTrying(
  analyser: Analyser,
  { view }: GitContext,
  work: CommittedWork,
  sequences: Pair[],
): Promise<Pair[]> {
  const before = sequences.filter(([, later]) => later === work).map(([earlier]) => earlier.edit);
  if (before.length <= FEW) return sequences;
  const start = await view.engine.graph.commonAncestor(before.map((edit) => edit.start));
  const [commit] = await view.engine.objects.commits([work.edit.start]);
  if (!start || !commit) return sequences;
  const all = { start, party: { name: work.edit.start, commit: orThrow(commit) }, changes: [] };
  const { findings, entangled } = await analyser.inSequence(all, work.edit);
  const suspect = ([earlier, later]: Pair) =>
    later !== work || findings.length > 0 || (entangled.length > 0 && mayMeet(earlier, entangled));
  return sequences.filter(suspect);
}

/** The test against all cannot read the files in which `work` rewrote earlier lines, so their languages stay in doubt. */
function mayMeet(earlier: CommittedWork, entangled: string[]): boolean {
  const extensionOf = (path: string) => path.slice(path.lastIndexOf(".")).slice(0, 3);
  return pathsOf(earlier).some((path) => entangled.some((other) => extensionOf(other) === extensionOf(path)));
}
