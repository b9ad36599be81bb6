import type { CheckRecord, GateVerdict, PredispatchVerdict } from "../../model/check.js";
import type { Conflict } from "../../model/conflict.js";
import type { Coverage } from "../../model/coverage.js";
import type { HistoryEvent } from "../../model/event.js";
import type { Finding } from "../../model/finding.js";
import type { RepoInfo } from "../../model/repo.js";

export const AT = "2025-03-04T09:30:00.000Z";
export const MAIN = "8c1f0b7d5e2a4c6f9b3d7e1a5c9f2b6d0e4a8c3f";
const AGENT_A = "2b7e9d4f1a6c8e3b5d0f7a2c4e9b1d6f8a3c5e70";
export const AGENT_B = "f4a1c7e3b9d5f0a6c2e8b4d1f7a3c9e5b0d6f281";
export const MERGED_TREE = "d09a3f6c1e8b5d2a7f4c0e9b6d3a8f5c2e7b1d94";
const CHECK_ID = "ck-5d41402abc4b2a76b971";

export const finding: Finding = {
  type: "file",
  rule: "merge_conflict",
  severity: "high",
  description: "agent/b conflicts with agent/a in src/retry.ts",
  files: ["src/retry.ts"],
  refs: ["agent/a", "agent/b"],
  task_ids: [],
  symbol: "",
  evidence: [
    { ref: "agent/a", sha: AGENT_A, path: "src/retry.ts", line: 3, text: "const ATTEMPTS = 5;" },
    { ref: "agent/b", sha: AGENT_B, path: "src/retry.ts", line: 3, text: "const ATTEMPTS = 10;" },
  ],
  recommendation: "Land agent/a first, then rebase agent/b",
};

export const coverage: Coverage = { levels: ["merge", "names"], complete: true, gaps: [] };

const clean: GateVerdict = {
  schema: "mac.merge_gate.v1",
  clean: true,
  base_sha: MAIN,
  topic_sha: AGENT_B,
  merged_tree_sha: MERGED_TREE,
  conflicted_files: [],
  error: "",
  check_id: CHECK_ID,
  outcome: "clean",
  error_code: "",
  findings: [],
  warnings: [],
  coverage,
};

const refused: GateVerdict = { ...clean, clean: false, merged_tree_sha: "" };

export const gateVerdicts: Record<string, GateVerdict> = {
  clean,
  conflict: {
    ...refused,
    base_sha: AGENT_A,
    outcome: "conflict",
    conflicted_files: finding.files,
    findings: [finding],
  },
  unknown: {
    ...refused,
    topic_sha: "",
    outcome: "unknown",
    error: "cannot resolve topic ref 'agent/b'",
    error_code: "unresolved_ref",
    coverage: {
      levels: [],
      complete: false,
      gaps: [{ level: "merge", ref: "agent/b", files: [], code: "unresolved_ref" }],
    },
  },
};

export const predispatchVerdict: PredispatchVerdict = {
  schema: "mac.predispatch_conflict.v1",
  would_conflict: true,
  base_ref: "main",
  topic_ref: "agent/b",
  conflicting_ref: "agent/a",
  conflicted_files: finding.files,
  advisory: true,
  error: "",
  check_id: CHECK_ID,
  outcome: "conflict",
  error_code: "",
  findings: [finding],
  warnings: [],
  coverage,
};

export const checkRecord: CheckRecord = {
  check_id: CHECK_ID,
  kind: "merge_gate",
  repo: "app",
  at: AT,
  request: { base_ref: "main", topic_ref: "agent/b", logical: "warn" },
  resolved: { main: MAIN, "agent/b": AGENT_B },
  git_version: "2.39.5",
  verdict: clean,
};

export const conflict: Conflict = {
  conflict_id: "cf-c7b9e1f04a2d68530e9a",
  repo: "app",
  ...finding,
  source: "predispatch",
  status: "open",
  cause_id: "cs-c7b9e1f04a2d68530e9a",
  revision: 1,
  uncommitted: false,
  blocking: false,
  agents: [],
  blocked_wp_ids: [],
  first_seen: AT,
  last_seen: AT,
  still_present: true,
};

const { schema: _schema, findings: _findings, warnings: _warnings, coverage: _coverage, ...summary } = clean;

export const event: HistoryEvent = {
  seq: 1,
  at: AT,
  repo: "app",
  type: "check.merge_gate",
  actor: "",
  task_ids: [],
  conflict_id: "",
  data: {
    ...summary,
    request: checkRecord.request,
    conflict_ids: [],
    record_digest: "2b7d4f9a1c6e3085d2f7a4c9e1b6d3f80a5c2e7b9d4f1a6c3e8b5d0f2a7c4e91",
  },
  hash: "6e3a9c1f7b5d20e84c6a1f9d3b7e5c08a2f4d6b1e9c7a3058f2d4b6e1a9c7f35",
};

export const repo: RepoInfo = {
  name: "app",
  path: "/srv/app",
  base_branch: "main",
  base_sha: MAIN,
  bare: false,
  shallow: false,
  object_format: "sha1",
  error: "",
};
