import type { Sighting } from "../../model/conflict.js";
import { judge } from "../comparison.js";
import { reportFailure } from "../in-flight.js";
import { soften } from "./soften.js";
import { baseSide, type CommittedWork, type GitContext, type ScanContext, sideOf, type Work } from "./work.js";

export interface MergeReport {
  sightings: Sighting[];
  /** The files that git cannot merge, by the other side; `base` for the base. Absent where it could not be asked. */
  conflicted: Map<Work | "base", string[]>;
}

/** Merges unlanded work with the base and after each unlanded piece of `others`. */
export async function examineMerges(
  context: ScanContext,
  git: GitContext,
  work: CommittedWork,
  others: CommittedWork[],
): Promise<MergeReport> {
  const { repo, inspection, tasks } = context;
  const { view, base } = git;
  const candidate = work.edit.party;
  const inFlight = others.filter(({ landed, edit }) => !landed && edit.party.commit.sha !== candidate.commit.sha);
  const comparison = await judge(repo, view, {
    base,
    candidate,
    others: inFlight.map(({ edit }) => edit.party),
    logical: "block",
  });
  inspection.noteAnalysis(comparison, "block");
  inspection.warnings.push(...comparison.warnings);

  const report: MergeReport = { sightings: [], conflicted: new Map() };
  for (const [index, pairing] of [comparison.withBase, ...comparison.withOthers].entries()) {
    const other = inFlight[index - 1];
    if (pairing.error) {
      const request = { name: pairing.other.name, role: "in-flight" as const };
      reportFailure(inspection, { request, task: tasks.get(other?.taskId ?? "") }, pairing.error);
      continue;
    }
    report.conflicted.set(
      other ?? "base",
      pairing.clashes.map(({ file }) => file.path),
    );
    if (pairing.findings.length === 0) continue;
    const sides: Sighting["subject"]["sides"] = [other ? sideOf(other) : baseSide(base), sideOf(work)];
    for (const finding of pairing.findings) {
      const softened = await soften(context, git, { finding, clashes: pairing.clashes, work, other });
      report.sightings.push({ finding: softened, subject: { base: baseSide(base), sides } });
    }
  }
  return report;
}
