import { declaredEdit } from "../../judge/edit-findings.js";
import type { Sighting } from "../../model/conflict.js";
import { coordination } from "./coordination.js";
import { baseSide, byTwoAgents, inWindow, pathsOf, type ScanContext, sideOf, type Work } from "./work.js";

/** Where git cannot show a side's change, the files that it declares decide. */
export function examineDeclared(context: ScanContext, work: Work, others: Work[]): Sighting[] {
  const { settings, git, repo, inspection } = context;
  return others.flatMap((other) => {
    if (work.unseen.length + other.unseen.length === 0) return [];
    if (!inWindow(work, other, settings) || !byTwoAgents(work, other)) return [];
    const shared = [...unseenAgainst(context, work, other), ...unseenAgainst(context, other, work)];
    const agreed = shared.length > 0 ? coordination(context, work, other) : () => false;
    const files = [...new Set(shared)].filter((path) => !agreed(path)).sort();
    if (files.length === 0) return [];
    // A commit that was named may still turn up and show that the edits are harmless.
    const pending = [work, other].some(({ signal, unseen }) => signal?.commit_hash && unseen.length > 0);
    const subject: Sighting["subject"] = { base: git && baseSide(git.base), sides: [sideOf(other), sideOf(work)] };
    inspection.warn(
      "lines_not_compared",
      `the lines of tasks ${other.taskId} and ${work.taskId} could not be compared`,
    );
    const findings = repo.weigh([declaredEdit(subject.sides, files, pending ? "medium" : "high")]);
    return findings.map((finding) => ({ finding, subject }));
  });
}

function unseenAgainst({ tasks }: ScanContext, work: Work, other: Work): string[] {
  if (work.unseen.length === 0) return [];
  const declared = tasks.indexOf([{ id: work.taskId, files: work.unseen }]);
  return [...declared.covering(pathsOf(other)).values(), ...declared.against(other.unseen).values()].flat();
}
