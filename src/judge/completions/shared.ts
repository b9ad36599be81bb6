import { isDeepStrictEqual } from "node:util";
import { groupBy } from "../../base/collections.js";
import type { StakesSignature } from "../../code/analysis/signature.js";
import { isAnalysed } from "../../code/detectors.js";
import { MASK, maskSecrets } from "../../code/secrets.js";
import type { Engine, Landing } from "../../git/index.js";
import { splitLines } from "../../git/index.js";
import type { Sighting } from "../../model/conflict.js";
import { orThrow } from "../../model/errors.js";
import type { Evidence } from "../../model/finding.js";
import { LIMITS } from "../../model/limits.js";
import { tipOf } from "../../work/follow.js";
import { partAfter, relate } from "../../work/relation.js";
import type { BaseView } from "../../work/survey.js";
import type { MeasuredWork } from "../../work/work.js";
import { pathsOf } from "../../work/work.js";
import { type Analyser, eachChange } from "../names/analyser.js";
import type { Analysis } from "../names/findings.js";
import { reportUnfinished, UnreadFiles } from "../names/gaps.js";
import type { GitScanInquiry } from "./coordination.js";
import { scanSubject } from "./coordination.js";
import { lowerIfExcused } from "./excuses.js";

type Sequence = [earlier: MeasuredWork, later: MeasuredWork];

/** The gap for files in which a later completion rewrote the lines of an earlier one. */
export const ENTANGLED = "entangled_changes";

/** With more other completions than this, a cheaper test against them all comes first. */
const FEW = 3;

/** The logical rules for the pairs that no merge is ahead of: those on one shared branch, and those that have both landed. */
export async function examineShared(
  inquiry: GitScanInquiry,
  work: MeasuredWork,
  others: MeasuredWork[],
): Promise<Sighting[]> {
  const { git, repo, policy, analysers, inspection } = inquiry;
  const { engine } = git.view;
  const isOnLine = (other: MeasuredWork) => work.line !== undefined && other.line === work.line;
  const landed = others.filter((other) => !isOnLine(other) && work.landed && other.landed);
  if (landed.length === 0 && !others.some(isOnLine)) return [];
  const unread = new UnreadFiles();
  const meeting = await thoseMeeting(inquiry, work, landed, unread);
  const { diverged, sequences } = await relate(
    engine,
    work,
    others.filter((other) => isOnLine(other) || meeting.has(other)),
  );
  const found: { pair: Sequence; analysis: Analysis & { entangled?: string[] }; inSequence: boolean }[] = [];
  const error = await analysers.attempt(engine, repo.settings, async (analyser, signal) => {
    for (const pair of await worthTrying(engine, analyser, work, sequences)) {
      if (signal.aborted) return;
      found.push({
        pair,
        analysis: await analyser.inSequence(pair[0], await partAfter(engine, ...pair)),
        inSequence: true,
      });
    }
    for (const other of diverged.filter(({ landed }) => landed && work.landed)) {
      if (signal.aborted) return;
      const [landing] = (await engine.projector.land(other.commit, [work.commit])).map(orThrow);
      found.push({
        pair: [other, work],
        analysis: await analyser.withBase(landing as Landing, [other, work]),
        inSequence: false,
      });
    }
  });

  const sightings: Sighting[] = [];
  for (const { pair, analysis, inSequence } of [...found]) {
    unread.add(analysis.gaps);
    if (analysis.entangled?.length) inspection.gap("names", ENTANGLED, pair[1].name, analysis.entangled);
    const subject = { ...scanSubject(inquiry, ...pair), inSequence };
    for (const seen of policy.apply(analysis.findings)) {
      // Each commit also holds base commits that the other lacks, which are neither task's doing.
      if (!inSequence && !pair.every((side) => pathsOf(side).some((path) => seen.files.includes(path)))) continue;
      const finding = await lowerIfExcused(inquiry, { finding: seen, clashes: [], work: pair[1], other: pair[0] });
      if (inSequence || !(await wasRewritten(git, { finding, subject }))) sightings.push({ finding, subject });
    }
  }
  unread.report(inspection);
  if (error) reportUnfinished(inspection, error);
  return sightings;
}

/** The others whose own change can break that of `work`, or be broken by it. Where that cannot be told, they count. */
async function thoseMeeting(
  { git, repo, analysers }: GitScanInquiry,
  work: MeasuredWork,
  others: MeasuredWork[],
  unread: UnreadFiles,
): Promise<Set<MeasuredWork>> {
  if (others.length <= FEW) return new Set(others);
  const stakes = new Map<MeasuredWork, StakesSignature | undefined>();
  await analysers.attempt(git.view.engine, repo.settings, (analyser, signal) =>
    eachChange([work, ...others], signal, async (each) =>
      stakes.set(each, await analyser.ownStakes(git.base.commit, each)),
    ),
  );
  for (const [{ name }, each] of stakes) unread.add(each?.gaps.map((gap) => ({ ...gap, ref: name })) ?? []);
  const own = stakes.get(work);
  return new Set(others.filter((other) => !own || (stakes.get(other)?.meets(own) ?? true)));
}

/** When `work` breaks nothing in all the earlier completions taken as one, it breaks nothing in any. */
async function worthTrying(
  engine: Engine,
  analyser: Analyser,
  work: MeasuredWork,
  sequences: Sequence[],
): Promise<Sequence[]> {
  const before = sequences.filter(([, later]) => later === work).map(([earlier]) => earlier);
  if (before.length <= FEW) return sequences;
  const start = await engine.graph.commonAncestor(before.map((earlier) => earlier.start));
  const [commit] = await engine.objects.commits([work.start]);
  if (!start || !commit) return sequences;
  const all = { name: work.start, commit: orThrow(commit), start, changes: [] };
  const { findings, gaps, entangled } = await analyser.inSequence(all, work);
  // That test says nothing of the files in which `work` rewrote earlier lines, nor of those that it could not read.
  const isInDoubt = entangled.length > 0 || gaps.some(({ cause }) => cause === "too_many");
  const unread = new Set(gaps.map(({ path }) => path));
  const isSuspect = (earlier: MeasuredWork) =>
    pathsOf(earlier).some((path) => (isInDoubt && isAnalysed(path)) || unread.has(path)) ||
    (earlier === before.at(-1) && pathsOf(work).some((path) => unread.has(path)));
  return sequences.filter(([earlier, later]) => later !== work || findings.length > 0 || isSuspect(earlier));
}

/** Whether commits since the two completions have changed every quoted clash. */
export async function wasRewritten(git: BaseView, { finding, subject }: Sighting): Promise<boolean> {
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

/** A file that is too large to read is not known to have changed. */
async function hasChanged(
  { view }: BaseView,
  { path, line, text }: Evidence,
  then: string,
  now: string,
): Promise<boolean> {
  if (line === 0 || !then || then === now) return false;
  const blobs = await view.engine.objects.blobsOrSizes([`${then}:${path}`, `${now}:${path}`], LIMITS.quotedFileBytes);
  if (blobs.some((blob) => typeof blob === "number")) return false;
  const squeeze = (value: string) => value.replace(/\s+/g, "");
  const quoted = text.split("\n").map(squeeze).filter(Boolean);
  // A quotation has its secrets masked, so it stands for every line that reads the same when masked.
  const [before, after] = blobs.map((blob) => {
    const lines = blob instanceof Buffer ? splitLines(blob) : [];
    const masked = text.includes(MASK) ? maskSecrets(lines.join("\n"), path).split("\n") : lines;
    const byQuotation = groupBy(lines.keys(), (index) => squeeze(masked[index] ?? ""));
    return quoted.map((each) => [...new Set(byQuotation.get(each)?.map((index) => squeeze(lines[index] ?? "")))]);
  });
  return !isDeepStrictEqual(before, after);
}
