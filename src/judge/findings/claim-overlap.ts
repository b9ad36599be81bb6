import { someOf } from "../../base/wording.js";
import type { Evidence, Finding } from "../../model/finding.js";
import { LIMITS } from "../../model/limits.js";
import type { Task } from "../../model/task.js";
import type { AnyWork } from "../../work/work.js";
import { claimOf, taskIdsOf } from "../../work/work.js";

/** One side of an overlap, and which of the shared files it claims or has changed. A bare list of files has no name. */
export type Claimant = AnyWork & { claimed: string[]; changed: string[] };

/** The overlap of two tasks' claims. */
export function sharedClaim(first: Task, second: Task, files: string[]): Finding {
  const claimant = (task: Task) => ({ ...claimOf(task), claimed: files, changed: [] });
  return claimOverlap(claimant(first), claimant(second));
}

export function claimOverlap(first: Claimant, second: Claimant): Finding {
  const files = [...new Set([...first.claimed, ...first.changed])].sort();
  const verb = ({ claimed, changed }: Claimant) =>
    changed.length === 0 ? "claims" : claimed.length === 0 ? "has changed" : "claims or has changed";
  const shown = files.slice(0, LIMITS.evidencePerFinding / 2);
  return {
    type: "claim",
    rule: "claim_overlap",
    severity: "medium",
    description: `${nameOf(second)} ${verb(second)} ${someOf(files)}, which ${nameOf(first)} ${verb(first)}`,
    files,
    refs: [first.name, second.name].filter(Boolean),
    task_ids: taskIdsOf(first, second),
    symbol: "",
    evidence: shown.flatMap((path) => [first, second].map((side) => evidenceOf(side, path))),
    recommendation: "Run the two one after the other, or narrow the claims so that they share no file",
    actions: [
      {
        ref: second.name,
        text: `Leave ${someOf(files)} alone until ${nameOf(first)} is done and has landed, or agree on a handoff`,
      },
      { ref: first.name, text: `Go on. If you do not need ${someOf(files)}, claim your task again without that` },
    ],
  };
}

function nameOf({ name, taskId, agent }: Claimant): string {
  const subject = taskId === undefined ? name || "the candidate" : `task ${taskId}`;
  return agent ? `${subject} (${agent})` : subject;
}

function evidenceOf(side: Claimant, path: string): Evidence {
  const text = side.changed.includes(path) ? "(changed this file)" : "(claims this)";
  return { ref: side.name, sha: side.commit?.sha ?? "", path, line: 0, text };
}
