import { someOf } from "../base/wording.js";
import type { Evidence, Finding } from "../model/finding.js";
import { LIMITS } from "../model/limits.js";
import { taskIdsOf } from "./party.js";

/** One side of an overlap, and which of the shared files it claims or has changed. */
export interface Claimant {
  /** Its branch, else `task:ID`; empty for a candidate that is only a list of files. */
  ref: string;
  sha?: string;
  taskId?: string;
  agent?: string;
  claimed: string[];
  changed: string[];
}

export function taskRef(taskId: string): string {
  return `task:${taskId}`;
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
    refs: [first.ref, second.ref].filter(Boolean),
    task_ids: taskIdsOf(first, second),
    symbol: "",
    evidence: shown.flatMap((path) => [first, second].map((side) => evidenceOf(side, path))),
    recommendation: "Run the two one after the other, or narrow the claims so that they share no file",
  };
}

function nameOf({ ref, taskId, agent }: Claimant): string {
  const name = taskId === undefined ? ref || "the candidate" : `task ${taskId}`;
  return agent ? `${name} (${agent})` : name;
}

function evidenceOf(side: Claimant, path: string): Evidence {
  const text = side.changed.includes(path) ? "(changed this file)" : "(claims this)";
  return { ref: side.ref, sha: side.sha ?? "", path, line: 0, text };
}
