import type { Matrix, Plan, Train } from "../../model/fleet.js";
import { coverage, finding, MAIN, MERGED_TREE } from "./examples.js";

const clash = { conflicted_files: finding.files, findings: [finding] };

const frame = {
  outcome: "conflict" as const,
  base_ref: "main",
  base_sha: MAIN,
  unchecked: [],
  error: "",
  error_code: "",
  warnings: [],
  coverage,
};

export const matrix: Matrix = {
  ...frame,
  refs: ["agent/a", "agent/b", "agent/c"],
  base_conflicts: [],
  pairs: [{ ref_a: "agent/a", ref_b: "agent/b", ...clash }],
  pairs_truncated: false,
};

export const train: Train = {
  ...frame,
  landable: ["agent/a", "agent/c"],
  ejected: [{ ref: "agent/b", conflicts_with: ["agent/a"], reason: "it conflicts with agent/a", ...clash }],
  merged_tree_sha: MERGED_TREE,
  findings: [],
};

export const plan: Plan = {
  waves: [["10", "12"], ["11"]],
  waiting: [{ task_id: "9", reason: "claims src/retry.ts, which active task 7 claims too" }],
  deferred: [{ task_id: "11", wave: 1, reason: "is likely to change src/cart.ts, as task 10 is" }],
  unchecked: [],
  predicted: ["11"],
  warnings: [{ code: "no_files", message: "task '11' declares no files; 1 placed by predicted files" }],
  coverage: { levels: ["merge"], complete: false, gaps: [{ level: "merge", ref: "", files: [], code: "no_files" }] },
};
