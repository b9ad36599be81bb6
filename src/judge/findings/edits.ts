import { someOf } from "../../base/wording.js";
import type { Side } from "../../model/conflict.js";
import type { Evidence, Finding } from "../../model/finding.js";
import { LIMITS } from "../../model/limits.js";
import type { FileOverlap } from "../edits/edit.js";
import { withinLimit } from "./evidence.js";

type Sides = [Side, Side];

export function concurrentEdit(sides: Sides, overlaps: FileOverlap[], inSequence: boolean): Finding {
  const [first, second] = sides.map(nameOf);
  const where = someOf(overlaps.map(({ path, keys }) => (keys.length > 0 ? `${path} (${someOf(keys)})` : path)));
  return {
    ...between(sides, overlaps),
    rule: "concurrent_edit",
    severity: "high",
    description: inSequence
      ? `${second} rewrote what ${first} had just written in ${where}`
      : `${first} and ${second} set the same key differently in ${where}`,
    recommendation: "Have the two agree on what these lines should say, and check that neither change was lost",
    actions: [
      {
        ref: refOf(sides[1]),
        text: `Read what ${first} wrote in ${where}, and put back what you did not mean to undo`,
      },
      { ref: refOf(sides[0]), text: `Check that ${where} still does what you needed, after the change of ${second}` },
    ],
  };
}

/** For a pair whose lines cannot be compared. */
export function declaredEdit(sides: Sides, files: string[], severity: "high" | "medium"): Finding {
  const remark = (side: Side, path: string): Evidence => {
    return { ref: refOf(side), sha: side.sha, path, line: 0, text: "(reported or made a change to this file)" };
  };
  const overlaps = files.map((path) => ({ path, evidence: [sides.map((side) => remark(side, path))] }));
  return {
    ...between(sides, overlaps),
    rule: "concurrent_edit",
    severity,
    description: `${sides.map(nameOf).join(" and ")} both changed ${someOf(files)}, and their lines could not be compared`,
    recommendation: "Compare the two changes, and send commit_hash and base_commit with each signal",
    actions: sides.map((side) => ({
      ref: refOf(side),
      text: "Report the completion again with commit_hash and base_commit",
    })),
  };
}

export function sameFile(sides: Sides, overlaps: FileOverlap[]): Finding {
  const shared = between(sides, overlaps);
  return {
    ...shared,
    rule: "same_file",
    severity: "low",
    description: `${sides.map(nameOf).join(" and ")} both changed ${someOf(shared.files)}, without a clash`,
    recommendation: "Nothing is needed",
    actions: [],
  };
}

export function undeclaredChange(side: Side, files: string[]): Finding {
  const { ref, sha } = side;
  const shown = files.slice(0, LIMITS.evidencePerFinding);
  return {
    type: "claim",
    rule: "undeclared_change",
    severity: "low",
    description: `${nameOf(side)} changed ${someOf(files)} without declaring it`,
    files,
    refs: [ref],
    task_ids: side.task_id ? [side.task_id] : [],
    symbol: "",
    evidence: shown.map((path) => ({ ref, sha, path, line: 0, text: "(changed this file)" })),
    recommendation: "Declare every file that a task changes, so that overlaps show before the work starts",
    actions: [{ ref, text: `Declare ${someOf(files)}, or take those changes out` }],
  };
}

function between(sides: Sides, overlaps: Pick<FileOverlap, "path" | "evidence">[]) {
  return {
    type: "file" as const,
    files: [...new Set(overlaps.map(({ path }) => path))].sort(),
    refs: sides.map(refOf),
    task_ids: sides.flatMap(({ task_id }) => task_id ?? []),
    symbol: "",
    evidence: withinLimit(overlaps.map(({ evidence }) => evidence)),
  };
}

function nameOf({ task_id, agent }: Side): string {
  return agent ? `task ${task_id} (${agent})` : `task ${task_id}`;
}

function refOf({ ref, task_id }: Side): string {
  return ref || `task:${task_id}`;
}
