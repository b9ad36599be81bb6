import { changedFiles } from "../../git/diffs.js";
import type { Commit } from "../../git/objects.js";
import { splitLines } from "../../git/regions.js";
import { requestFor } from "../../git/resolve.js";
import type { Side, Sighting } from "../../model/conflict.js";
import { type Attempt, failed, orThrow } from "../../model/errors.js";
import type { Evidence } from "../../model/finding.js";
import { LIMITS } from "../../model/limits.js";
import { type GitContext, sideOf, type Work } from "./work.js";

/** Whether commits since the two completions have changed every quoted clash. */
export async function wasRewritten(git: GitContext, { finding, subject }: Sighting): Promise<boolean> {
  const tips = await Promise.all(subject.sides.map((side) => tipOf(git, side)));
  if (tips.every((tip, index) => tip === subject.sides[index]?.sha) || finding.evidence.length === 0) return false;
  const changed = await Promise.all(
    finding.evidence.map((quotation) => {
      // On a shared branch the later commit is where both sides' lines were last judged.
      const side = subject.inSequence || quotation.sha === subject.sides[1].sha ? 1 : 0;
      return hasChanged(git, quotation, subject.sides[side]?.sha ?? "", tips[side] ?? "");
    }),
  );
  return changed.every((_, index) => index % 2 === 1 || changed[index] || changed[index + 1]);
}

/** A piece of work together with everything that its branch has gained since. */
export async function atTip(git: GitContext, work: Work): Promise<Work> {
  const { engine } = git.view;
  const tip = work.edit && (await tipOf(git, sideOf(work)));
  if (!work.edit || !tip || tip === work.edit.party.commit.sha) return work;
  const commit = orThrow((await engine.objects.commits([tip]))[0] as Attempt<Commit>);
  const changes = changedFiles(orThrow(await engine.diffs.one({ from: work.edit.start, to: tip })));
  return { ...work, edit: { ...work.edit, party: { ...work.edit.party, commit }, changes } };
}

async function tipOf({ view, base }: GitContext, { ref, sha, landed }: Side): Promise<string> {
  if (landed) return base.commit.sha;
  const request = requestFor(view.refs, ref, "in-flight");
  const [tip] = request.fullName ? await view.resolve([request]) : [];
  return tip && !failed(tip) ? tip.commit.sha : sha;
}

async function hasChanged(
  { view }: GitContext,
  { path, line, text }: Evidence,
  then: string,
  now: string,
): Promise<boolean> {
  if (line === 0 || !then || then === now) return false;
  const squeeze = (value: string) => value.replace(/\s+/g, "");
  const blobs = await view.engine.objects.blobs([`${then}:${path}`, `${now}:${path}`], LIMITS.quotedFileBytes);
  const [before, after] = blobs.map((blob) => new Set(blob ? splitLines(blob).map(squeeze) : []));
  return text
    .split("\n")
    .map(squeeze)
    .some((quoted) => quoted !== "" && before?.has(quoted) !== after?.has(quoted));
}
