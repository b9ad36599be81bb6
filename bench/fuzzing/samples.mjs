// Valid input of each kind, for the fuzzer to spoil.
import { readdirSync, readFileSync } from "node:fs";

const json = (value) => JSON.stringify(value);

/** One claim a line. */
export const GLOBS = [
  "src/**/*.{ts,tsx}\nsrc/a/b.ts\nsrc/",
  "app/[id]/page.tsx\napp/*/p?ge.*\n**/[a-c!]*.ts",
  "{src,lib/{a,b}}/**\n./lib/a/x.ts:12\n/srv/app/src/a\\*.ts",
  "*a*b*c*/**/d/**\n**/*b*/d\ndocs/{1..3}.md",
];

export const BOARD_FILES = {
  "task-2 - Tax.md":
    "---\nid: TASK-2\ntitle: 'Tax: round'\nstatus: In Progress\nassignee: [@ann]\ndependencies:\n  - TASK-1\n" +
    "priority: high\nlabels: [a]\n---\n\n## Description\n\n<!-- SECTION:DESCRIPTION:BEGIN -->\nRound up.\n" +
    "<!-- SECTION:DESCRIPTION:END -->\n\n## Acceptance Criteria\n- [ ] 1. It rounds\n",
  "03-02-PLAN.md":
    "---\nphase: 03-tax\nplan: 02\nwave: 2\ndepends_on: [01, 2-1, 01-base-03-PLAN.md]\n" +
    "files_modified: [app/[id]/page.tsx, b.ts]\n---\n\n<objective>\nTax\nRound up.\n</objective>\n",
  "tax/tasks.md":
    "# Tasks\n\n- [X] T001 a\n- [ ] T004 [P] [US1] Round in\n  `src/tax.py`, per docs/tax.md (depends on T001-T003)\n" +
    "  - Round up.\n\n```\n- [ ] T008 An example\n```\n<!--\n- [ ] T009 Not yet\n-->\n",
  "kiro/tasks.md": "# Plan\n\n- [x] 1. a\n\n- [ ] 2. b\n  - [-]* 2.1 Tax\n    - Round up.\n    - _Requirements: 1.1_\n",
  "linear.csv":
    'ID,Title,Description,Status,Priority,Assignee,Started,Blocked by\nA-2,Tax,"Round\nup",QA,Urgent,ann,2025-01-01,"A-1, A-0"\n',
  "jira.csv":
    "Summary;Issue key;Status;Status Category;Resolution;Inward issue link (Blocks);Outward issue link (Blocks)\n" +
    "a;A-1;Done;Done;Done;;A-2\nTax;A-2;Shipped;Done;Won't Do;B-1;\n",
  "issues.json": json([
    {
      id: "I_kw2",
      number: 2,
      state: "OPEN",
      stateReason: "",
      title: "Tax",
      body: "Round up.",
      assignees: [{ login: "ann" }],
      labels: [{ name: "status: in progress" }, { name: "P1" }],
      blockedBy: { nodes: [{ id: "I_kw1", number: 1 }], totalCount: 1 },
    },
  ]),
  "prd.json": json({ branchName: "tax", userStories: [{ id: "US-2", passes: true, dependsOn: ["US-1"] }] }),
  "2.json": json({ id: "2", subject: "Tax", status: "pending", blockedBy: ["1"], metadata: { files: ["a.ts"] } }),
  "issues.jsonl": `${json({ id: "a-1", status: "tombstone" })}\n${json({
    id: "a-2",
    issue_type: "task",
    pinned: true,
    priority: 1,
    defer_until: "2025-01-01T00:00:00Z",
    dependencies: [{ depends_on_id: "a-1", type: "parent-child" }],
  })}\n`,
  "tasks.json": json({ master: { tasks: [{ id: 1, status: "done", dependencies: ["13.1"], subtasks: [{ id: 1 }] }] } }),
  "plain/tasks.json": json({
    tasks: [{ id: "A", status: "in_progress", owner: "ann", branch: "a", files: "src/*.ts, b.ts", resolves: ["c"] }],
  }),
};

export const SIGNALS = [
  json({
    wp_id: "A",
    agent: "ann",
    files: ["src/a.ts", "/srv/app/b.ts"],
    timestamp: "2025-01-01T10:00:00.5+01:00",
    commit_hash: "abc1234",
    branch: "agent/a",
    base_commit: "abc1230",
    coordinated_with: ["B"],
  }),
  json({ task_id: 7, agent: "ann", files: "a.ts, b.ts", timestamp: 1735725600 }),
];

const REPORTS = new URL("../../test/verify/reports/", import.meta.url);

export const reportsEndingIn = (ending) =>
  readdirSync(REPORTS)
    .filter((name) => name.endsWith(ending))
    .sort()
    .map((name) => readFileSync(new URL(name, REPORTS), "utf8"));

export const [OURS, THEIRS, TREE] = ["a", "b", "c"].map((digit) => digit.repeat(40));

const marker = (mark) => mark.repeat(41);
const COMMIT = `tree ${TREE}\nparent ${THEIRS}\nauthor A <a@b> 1 +0000\ncommitter A <a@b> 2 +0000\n\nRound up\n`;

export const GIT_OUTPUT = {
  merge: [
    `1\0${TREE}\0\0`,
    ["0", TREE, `100644 ${OURS} 2\ta.ts`, `100644 ${THEIRS} 3\ta.ts~${THEIRS}`, ""]
      .concat(
        "1",
        "a.ts",
        "Auto-merging",
        "Auto-merging a.ts\n",
        "2",
        "a.ts",
        "b",
        "CONFLICT (contents)",
        "x\n",
        "",
        "",
      )
      .join("\0"),
  ],
  markers: [`a\n${marker("<")} ${OURS}:a\nb\n${marker("|")} base\nc\n${marker("=")}\nd\n${marker(">")} ${THEIRS}\ne\n`],
  changes: [`${THEIRS}\0:100644 100644 ${OURS} ${TREE} M\0a.ts\0:040000 000000 ${OURS} ${TREE} D\0src\0#\n`],
  patch: [`diff --git a/0 b/0\nindex 1..2 100644\n--- a/0\n+++ b/0\n@@ -2,3 +2,3 @@\n a\n-b\n+c\n d\n`],
  tree: [[`100644 blob ${OURS}\ta.ts`, `120000 blob ${THEIRS}\tsrc/\udce9 b`, ""].join("\0")],
  object: [`${OURS} commit ${COMMIT.length}\n${COMMIT}\n`, `${OURS}^{commit} missing\n`],
  commit: [COMMIT],
  errors: ["fatal: unknown repository extension found:\n\tnew\n", "error: unable to read tree\nhint: a\n"],
};
