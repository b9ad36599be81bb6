import type { Finding } from "../../model/finding.js";
import type { ClaimAnswer, Lease, TaskAnswer, TaskList, TaskSetSummary, TaskView } from "../../model/task.js";

export const rows = [
  { id: "7", status: "in_progress", owner: "agent-1", files: ["src/retry.ts"] },
  { id: "9", status: "in_progress", owner: "agent-2", files: ["src/", "docs/*.md"] },
];

export const summary: TaskSetSummary = {
  task_count: 2,
  file_conflicts: [{ task_a: "7", task_b: "9", shared_files: ["src/retry.ts"] }],
  file_conflicts_truncated: false,
  warnings: [],
};

export const task: TaskView = {
  id: "7",
  status: "in_progress",
  files: ["src/retry.ts"],
  blocked_by: [],
  owner: "agent-1",
  resolves: [],
  repo: "app",
  blocked: false,
  blocks: [],
};

export const list: TaskList = {
  items: [task, { ...task, id: "9", owner: "agent-2", files: ["src/", "docs/*.md"] }],
  next: null,
  ...summary,
};

export const answer: TaskAnswer = { ...task, warnings: [] };

const lease: Lease = {
  owner: "agent-1",
  files: task.files,
  claimed_at: "2025-03-04T09:30:00.000Z",
  expires_at: "2025-03-04T10:00:00.000Z",
};

export const claimed: ClaimAnswer = { ...answer, lease, expires_at: lease.expires_at, findings: [] };

export const released: TaskAnswer = { ...answer, status: "pending", owner: undefined };

export const claimFinding: Finding = {
  type: "claim",
  rule: "claim_overlap",
  severity: "medium",
  description: "task 9 (agent-2) claims src/retry.ts, which task 7 (agent-1) claims",
  files: ["src/retry.ts"],
  refs: ["task:7", "task:9"],
  task_ids: ["7", "9"],
  symbol: "",
  evidence: ["task:7", "task:9"].map((ref) => ({ ref, sha: "", path: "src/retry.ts", line: 0, text: "(claims this)" })),
  recommendation: "Run the two one after the other, or narrow the claims so that they share no file",
};
