import type { Block } from "../../model/block.js";
import type { Conflict } from "../../model/conflict.js";
import type { Handoff, Scan } from "../../model/scan.js";
import { AGENT_B, AT, conflict, coverage, predispatchVerdict } from "./examples.js";

export const signal = {
  wp_id: "9",
  agent: "agent-2",
  files: ["src/retry.ts"],
  timestamp: AT,
  commit_hash: AGENT_B,
  branch: "agent/b",
};

export const queued: Scan = {
  scan_id: "sc-3f8a61c09d2e47b5a1c6",
  status: "queued",
  repo: "app",
  signal: { ...signal, coordinated_with: [] },
  received_at: AT,
  outcome: "unknown",
  findings: [],
  conflict_ids: [],
  blocked_wp_ids: [],
  warnings: [],
  coverage: { levels: [], complete: false, gaps: [{ level: "merge", ref: "", files: [], code: "not_run" }] },
};

export const clean: Scan = { ...queued, status: "done", finished_at: AT, outcome: "clean", coverage };

export const blocking: Scan = {
  ...clean,
  outcome: "conflict",
  findings: predispatchVerdict.findings.map((finding) => ({ ...finding, task_ids: ["7", "9"] })),
  conflict_ids: [conflict.conflict_id],
  blocked_wp_ids: ["12"],
};

export const handoffRequest = { from: "7", to: "9", files: ["src/retry.ts"], note: "9 takes over the retry policy" };

export const handoff: Handoff = { handoff_id: "ho-9b04e7d2c15f38a6e0d1", repo: "app", ...handoffRequest, at: AT };

export const block: Block = {
  wp_id: "12",
  reason: "depends on task 9",
  blocking_conflict_id: conflict.conflict_id,
  timestamp: AT,
  repo: "app",
  via: "9",
};

export const resolvedConflict: Conflict = {
  ...conflict,
  status: "resolved",
  resolution: "fixed",
  resolution_note: "Kept both checks",
  resolved_by: "lead",
  resolved_at: AT,
};
