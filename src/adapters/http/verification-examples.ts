import type { Finding } from "../../model/finding.js";
import type { CulpritSearch, VerifyVerdict } from "../../model/verification.js";

const [BASE, A, B, TREE, MERGE] = ["1", "2", "3", "4", "5"].map((digit) => `${digit}c9e`.repeat(10)) as [
  string,
  string,
  string,
  string,
  string,
];

const running = {
  verification_id: "vf-0b9f6c1e-52d7-4a3b-9c55-7e1d20a4f8b3",
  repo: "app",
  origin: "request",
  status: "running",
  created_at: "2026-03-02T09:30:00.000Z",
  conflict_ids: [],
  runs: 0,
  reused: 0,
  doing: "tests on agent/b",
  outcome: "unknown",
  base_ref: "",
  base_sha: "",
  error: "",
  error_code: "",
  warnings: [],
  coverage: { levels: [], complete: true, gaps: [] },
} satisfies Partial<CulpritSearch>;

const done = {
  status: "done",
  finished_at: "2026-03-02T09:30:41.000Z",
  doing: "",
  base_ref: "main",
  base_sha: BASE,
  coverage: { levels: ["merge", "verify"], complete: true, gaps: [] },
} satisfies Partial<CulpritSearch>;

export const runningVerdict: VerifyVerdict = {
  schema: "mac.projected_merge_contract_gate.v1",
  passed: false,
  topic_ref: "agent/b",
  topic_sha: "",
  merged_tree_sha: "",
  projected_sha: "",
  test_command: "",
  test_returncode: -1,
  output_tail: "",
  findings: [],
  ...running,
};

export const passed: VerifyVerdict = {
  ...runningVerdict,
  ...done,
  passed: true,
  outcome: "clean",
  topic_sha: B,
  merged_tree_sha: TREE,
  projected_sha: MERGE,
  test_command: "npm test",
  test_returncode: 0,
  output_tail: "12 passed",
  runs: 1,
};

export const runningSearch: CulpritSearch = {
  verified: [],
  broken_alone: [],
  culprits: [],
  unverified: [],
  ...running,
};

const failure: Finding = {
  type: "logical",
  rule: "verification_failed",
  severity: "high",
  description: "agent/a and agent/b fail 'tests' only together: test/retry.test.js:4: expected 5 to be 3",
  files: ["src/retry.js", "test/retry.test.js"],
  refs: ["agent/a", "agent/b"],
  task_ids: [],
  symbol: "tests",
  evidence: [
    { ref: "agent/a", sha: A, path: "src/retry.js", line: 1, text: "export const TRIES = 5;" },
    { ref: "agent/b", sha: B, path: "test/retry.test.js", line: 4, text: "  expect(TRIES).toBe(3);" },
  ],
  recommendation:
    "Merge these branches on a scratch branch to see the failure, and change one of them to fit the rest.",
};

export const culprits: CulpritSearch = {
  ...runningSearch,
  ...done,
  outcome: "conflict",
  verified: ["agent/c"],
  culprits: [{ refs: failure.refs, findings: [failure] }],
  conflict_ids: ["cf-5d41402abc4b2a76b971"],
  runs: 10,
};
