import type { Sighting } from "../../model/conflict.js";
import { examineDeclared } from "./declared.js";
import { examineEdits } from "./edits.js";
import { examineLogic } from "./logic.js";
import { examineMerges, type MergeReport } from "./merges.js";
import { relate } from "./relation.js";
import { type CommittedWork, type GitContext, isCommitted, pathsOf, type ScanContext, type Work } from "./work.js";

/** Everything that stands between one piece of work and the base, or any of the others. */
export async function examine(context: ScanContext, work: Work, all: Work[]): Promise<Sighting[]> {
  const { git } = context;
  const others = all.filter(({ taskId }) => taskId !== work.taskId);
  const declared = examineDeclared(context, work, others);
  if (!git || !isCommitted(work)) return declared;

  const committed = others.filter(isCommitted);
  const { sightings, conflicted } = work.landed
    ? await examineStranded(context, git, work, committed)
    : await examineMerges(context, git, work, committed);
  const reported = (other: Work) => conflicted.get(other.landed ? "base" : other) ?? [];
  return [
    ...sightings,
    ...(await examineEdits(context, git, work, committed, reported)),
    ...(await examineLogic(context, git, work, committed)),
    ...declared,
  ];
}

/** Completed work that cannot land because of what `landed` changed. It must show whichever signal came first. */
async function examineStranded(
  context: ScanContext,
  git: GitContext,
  landed: CommittedWork,
  others: CommittedWork[],
): Promise<MergeReport> {
  const changed = new Set(pathsOf(landed));
  const waiting = others.filter((other) => !other.landed && other.signal);
  const report: MergeReport = { sightings: [], conflicted: new Map() };
  for (const other of (await relate(git.view.engine, landed, waiting)).diverged) {
    const { sightings, conflicted } = await examineMerges(context, git, other, []);
    report.sightings.push(...sightings.filter(({ finding }) => finding.files.some((path) => changed.has(path))));
    report.conflicted.set(other, conflicted.get("base") ?? []);
  }
  return report;
}
