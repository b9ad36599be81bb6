import { zip } from "../../base/collections.js";
import { someOf } from "../../base/wording.js";
import type { Side, Sighting } from "../../model/conflict.js";
import { higherOf } from "../../model/finding.js";
import { relate } from "../../work/relation.js";
import type { AnyWork, MeasuredWork, Work } from "../../work/work.js";
import { isMeasured, pathsOf } from "../../work/work.js";
import { compare } from "../compare.js";
import type { FileOverlap } from "../edits/edit.js";
import { overlapsInParallel, overlapsInSequence } from "../edits/overlaps.js";
import { concurrentEdit, declaredEdit, sameFile } from "../findings/edits.js";
import type { Inquiry } from "../inquiry.js";
import { conflictedFiles } from "../inquiry.js";
import type { WorkSides } from "../names/findings.js";
import type { GitScanInquiry, ScanInquiry } from "./coordination.js";
import { areConcurrent, byTwoAgents, coordination, scanSubject } from "./coordination.js";
import { lowerIfExcused } from "./excuses.js";
import { examineShared } from "./shared.js";

interface MergeReport {
  sightings: Sighting[];
  /** The files that git cannot merge, by the other side or the base. */
  conflicted: Map<AnyWork, string[]>;
}

/** Everything that stands between one piece of work and the base, or any of the others. */
export async function examine(inquiry: ScanInquiry, work: AnyWork, all: AnyWork[]): Promise<Sighting[]> {
  const others = all.filter(({ taskId }) => taskId !== work.taskId);
  const declared = examineDeclared(inquiry, work, others);
  if (!inquiry.git || !isMeasured(work)) return declared;

  const onGit = { ...inquiry, git: inquiry.git };
  const measured = others.filter(isMeasured);
  const { sightings, conflicted } = await (work.landed ? examineStranded : examineMerges)(onGit, work, measured);
  const reported = (other: Work) => conflicted.get(other.landed ? onGit.git.base : other) ?? [];
  inquiry.inspection.ran();
  return [
    ...sightings,
    ...(await examineEdits(onGit, work, measured, reported)),
    ...(await examineShared(onGit, work, measured)),
    ...declared,
  ];
}

/** Merges unlanded work with the base, and after each unlanded piece of `others`. */
async function examineMerges(
  inquiry: GitScanInquiry,
  work: MeasuredWork,
  others: MeasuredWork[],
): Promise<MergeReport> {
  const inFlight = others.filter(({ landed, commit }) => !landed && commit.sha !== work.commit.sha);
  const { withBase, withOthers } = await compare(inquiry, work, inFlight);
  const report: MergeReport = { sightings: [], conflicted: new Map() };
  for (const [pairing, other] of zip([withBase, ...withOthers], [undefined, ...inFlight])) {
    report.conflicted.set(pairing.first, conflictedFiles(pairing));
    for (const found of pairing.findings) {
      const finding = await lowerIfExcused(inquiry, { finding: found, clashes: pairing.clashes, work, other });
      report.sightings.push({ finding, subject: scanSubject(inquiry, pairing.first, work) });
    }
  }
  return report;
}

/** Completed work that cannot land because of what `landed` changed. It must show whichever signal came first. */
async function examineStranded(
  inquiry: GitScanInquiry,
  landed: MeasuredWork,
  others: MeasuredWork[],
): Promise<MergeReport> {
  const { view, base } = inquiry.git;
  const changed = new Set(pathsOf(landed));
  const waiting = others.filter((other) => !other.landed && other.signal);
  const report: MergeReport = { sightings: [], conflicted: new Map() };
  for (const other of (await relate(view.engine, landed, waiting)).diverged) {
    const { sightings, conflicted } = await examineMerges(inquiry, other, []);
    report.sightings.push(...sightings.filter(({ finding }) => finding.files.some((path) => changed.has(path))));
    report.conflicted.set(other, conflicted.get(base) ?? []);
  }
  return report;
}

/** Compares the lines and keys of the files that two agents both changed. `reported` gives those that git already could not merge. */
async function examineEdits(
  inquiry: GitScanInquiry,
  work: MeasuredWork,
  others: MeasuredWork[],
  reported: (other: Work) => string[],
): Promise<Sighting[]> {
  const { engine } = inquiry.git.view;
  const own = new Set(pathsOf(work));
  const sharing = others.filter((other) => byTwoAgents(work, other) && pathsOf(other).some((path) => own.has(path)));
  const { diverged, sequences } = await relate(engine, work, sharing);

  const sight = (pair: WorkSides, all: FileOverlap[], inSequence: boolean): Sighting[] => {
    const skipped = reported(pair[0] === work ? pair[1] : pair[0]);
    const overlaps = all.filter(({ path }) => !skipped.includes(path));
    for (const { path } of overlaps.filter(({ unread }) => unread))
      inquiry.inspection.gap("merge", "parse_error", "", [path]);
    const clashing = areConcurrent(inquiry, ...pair) ? overlaps.filter(({ clash }) => clash) : [];
    const agreed = clashing.length > 0 ? coordination(inquiry, ...pair) : () => false;
    const clashes = clashing.filter(({ path }) => !agreed(path));
    const guessed = clashes.flatMap(({ path, pastLimit }) => (pastLimit ? [path] : []));
    if (guessed.length > 0) {
      const message = `the lines of ${someOf(guessed)} are past the limits of a comparison, so any two edits clash`;
      inquiry.inspection.warn("lines_not_compared", message, "", guessed);
    }
    const harmless = overlaps.filter(({ clash }) => !clash);
    const subject = { ...scanSubject(inquiry, ...pair), inSequence };
    const findings = [
      ...(clashes.length > 0 ? [concurrentEdit(subject.sides, clashes, inSequence)] : []),
      ...(harmless.length > 0 ? [sameFile(subject.sides, harmless)] : []),
    ];
    return inquiry.policy.apply(findings).map((finding) => ({ finding, subject }));
  };

  const parallel = await overlapsInParallel(
    engine,
    diverged.map((other) => [other, work]),
  );
  const sightings = zip(diverged, parallel).flatMap(([other, overlaps]) => sight([other, work], overlaps, false));
  for (const pair of sequences) sightings.push(...sight(pair, await overlapsInSequence(engine, ...pair), true));
  return sightings;
}

/** Where git cannot show a side's change, the files that it declares decide. */
function examineDeclared(inquiry: ScanInquiry, work: AnyWork, others: AnyWork[]): Sighting[] {
  const unseenAgainst = ({ unseen = [] }: AnyWork, other: AnyWork) => {
    if (unseen.length === 0) return [];
    const declared = inquiry.tasks.indexOf([{ id: "", files: unseen }]);
    return [...declared.covering(pathsOf(other)).values(), ...declared.against(other.unseen ?? []).values()].flat();
  };
  return others.flatMap((other) => {
    if (!areConcurrent(inquiry, work, other) || !byTwoAgents(work, other)) return [];
    const shared = [...unseenAgainst(work, other), ...unseenAgainst(other, work)];
    const agreed = shared.length > 0 ? coordination(inquiry, work, other) : () => false;
    const files = [...new Set(shared)].filter((path) => !agreed(path)).sort();
    if (files.length === 0) return [];
    // A commit that was named may still turn up and show that the edits are harmless.
    const pending = [work, other].some(({ signal, unseen }) => signal?.commit_hash && unseen?.length);
    const subject = scanSubject(inquiry, other, work);
    const message = `the lines of tasks ${other.taskId} and ${work.taskId} could not be compared`;
    inquiry.inspection.warn("lines_not_compared", message, "", files);
    const findings = inquiry.policy.apply([declaredEdit(subject.sides, files, pending ? "medium" : "high")]);
    return findings.map((finding) => ({ finding, subject }));
  });
}

/**
 * A key that both sides set is seen by the comparison of edits and by the logical rules. One cause is one conflict:
 * the logical findings where they cover the edit and are as severe, and otherwise the edit.
 */
export function oncePerCause({ policy }: Inquiry, sightings: Sighting[]): Sighting[] {
  const dropped = new Set<Sighting>();
  const placesOf = ({ finding }: Sighting, sha: string) =>
    finding.evidence.filter((each) => each.sha === sha).map(({ path, line }) => `${line} ${path}`);
  for (const edit of sightings.filter(({ finding }) => finding.rule === "concurrent_edit")) {
    const waiting =
      edit.subject.sides.findLast(({ landed }) => !landed || edit.subject.inSequence) ?? edit.subject.sides[1];
    const isOfPair = ({ task_id }: Side) =>
      edit.subject.sides.some((side) => (task_id === undefined ? side.landed : side.task_id === task_id));
    const places = placesOf(edit, waiting.sha);
    const twins = sightings.filter((other) => {
      const own =
        other.finding.type === "logical" && other.subject.sides.every(isOfPair) ? placesOf(other, waiting.sha) : [];
      return own.length > 0 && own.every((place) => places.includes(place));
    });
    const { severity } = edit.finding;
    const asSevere = twins.filter(
      ({ finding }) => higherOf(finding.severity, severity) === finding.severity || policy.decisions.isExcused(finding),
    );
    const covered = new Set(asSevere.flatMap((twin) => placesOf(twin, waiting.sha)));
    if (twins.length > 0 && places.every((place) => covered.has(place))) dropped.add(edit);
    else for (const twin of twins) if (higherOf(twin.finding.severity, severity) === severity) dropped.add(twin);
  }
  return sightings.filter((sighting) => !dropped.has(sighting));
}
