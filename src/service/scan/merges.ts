import type { Pairing } from "../../detect/compare.js";
import { whitespaceOnly } from "../../detect/edits/whitespace.js";
import type { Sighting } from "../../model/conflict.js";
import type { Finding } from "../../model/finding.js";
import { judge } from "../comparison.js";
import { reportFailure } from "../in-flight.js";
import { coordination } from "./coordination.js";
import { baseSide, type CommittedWork, type GitContext, pathsOf, type ScanContext, sideOf, type Work } from "./work.js";

export interface MergeReport {
  sightings: Sighting[];
  /** The files that git cannot merge, by the other side; `base` for the base. Absent where it could not be asked. */
  conflicted: Map<Work | "base", string[]>;
}

/** Merges unlanded work with the base and after each unlanded piece of `others`. The landed ones explain clashes with the base. */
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
  const comparison = await judge(repo, view, { base, candidate, others: inFlight.map(({ edit }) => edit.party) });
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
    const agreed = other ? coordination(context, work, other) : agreedWithLanded(context, work, others);
    const sides: Sighting["subject"]["sides"] = [other ? sideOf(other) : baseSide(base), sideOf(work)];
    for (const finding of pairing.findings) {
      const softened = await soften(git, finding, pairing, agreed);
      report.sightings.push({ finding: softened, subject: { base: baseSide(base), sides } });
    }
  }
  return report;
}

function agreedWithLanded(context: ScanContext, work: Work, others: Work[]): (path: string) => boolean {
  return (path) => {
    const authors = others.filter((other) => other.landed && pathsOf(other).includes(path));
    return authors.length > 0 && authors.every((other) => coordination(context, work, other)(path));
  };
}

/** A clash that was agreed on, or is one of white space alone, is reported and does not block. */
async function soften(
  git: GitContext,
  finding: Finding,
  pairing: Pairing,
  agreed: (path: string) => boolean,
): Promise<Finding> {
  if (finding.severity !== "high") return finding;
  const certain = pairing.clashes.filter(({ file, stale }) => !stale && finding.files.includes(file.path));
  const unagreed = certain.map(({ file }) => file).filter(({ path }) => !agreed(path));
  if (!(await whitespaceOnly(git.view.engine, unagreed)).every(Boolean)) return finding;
  const why = unagreed.length === 0 ? "the work was coordinated" : "white space alone is at fault";
  return { ...finding, severity: "medium", description: `${finding.description}; ${why}` };
}
