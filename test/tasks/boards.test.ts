import { describe, expect, test } from "vitest";
import { folderRows } from "../../src/tasks/boards/folder.js";
import { BOARD_LIMITS } from "../../src/tasks/boards/limits.js";
import { CSV_BOARDS, JSON_BOARDS, MARKDOWN_BOARDS } from "../../src/tasks/boards/registry.js";
import { reasonsToWait } from "../../src/tasks/plan/waiting.js";
import { readTaskSet } from "../../src/tasks/read-set.js";
import { renamesBetween } from "../../src/tasks/renames.js";
import { TaskSet } from "../../src/tasks/task-set.js";

const read = (input, format?) => readTaskSet(input, { roots: [], format });
const refusal = (code, text) => expect.objectContaining({ code, message: expect.stringContaining(text) });
const json = (value) => JSON.stringify(value, null, 1);
const readFolder = async (files: Record<string, string>) =>
  read(await folderRows(Object.entries(files).map(([path, text]) => ({ path, text }))));

const backlogTask = (id, status, more = "") =>
  `---\nid: ${id}\ntitle: 'Tax: round'\nstatus: ${status}\n${more}---\n\n## Description\n\n<!-- SECTION:DESCRIPTION:BEGIN -->\nRound up.\n<!-- SECTION:DESCRIPTION:END -->\n\n## Acceptance Criteria\n- [ ] 1. It rounds\n`;
const gsdPlan = (plan, more = "") =>
  `---\nphase: 03-tax\nplan: ${plan}\n${more}must_haves:\n  - "a" b: [\n---\n\n<objective>\nTax: round\nRound up.\n</objective>\n`;

/** For each board: a sample, and what its last task means. */
const SAMPLES: Record<string, [string, object]> = {
  "Backlog.md": [
    backlogTask("TASK-2", "In Progress", "assignee: [@ann]\ndependencies:\n  - TASK-1\npriority: high\n"),
    { id: "TASK-2", status: "in_progress", owner: "ann", blocked_by: ["TASK-1"], priority: 1 },
  ],
  GSD: [
    gsdPlan("02", "depends_on: [01, 2-1, 01-base-03-PLAN.md]\nfiles_modified: [app/[id]/page.tsx, b.ts]\n"),
    { id: "03-02", blocked_by: ["03-01", "02-01", "01-03"], files: ["app/[id]/page.tsx", "b.ts"] },
  ],
  "spec-kit": [
    "# Tasks\n\n- [X] T001 a\n- [x] T002 b\n- [ ] T003 c\n\n```\n- [ ] T008 An example\n```\n\n" +
      "- [ ] T004 [P] [US1] Tax: round in\n  `src/tax.py`, per docs/tax.md (depends on T001-T003)\n  - Round up.\n\n<!--\n- [ ] T009 Not yet\n-->\n",
    { id: "T004", status: "pending", files: ["src/tax.py"], blocked_by: ["T001", "T002", "T003"] },
  ],
  Kiro: [
    "# Plan\n\n- [x] 1. a\n\n- [ ] 2. b\n  - [-]* 2.1 Tax: round\n    - Round up.\n",
    { id: "2.1", status: "in_progress" },
  ],
  Linear: [
    'ID,Title,Description,Status,Priority,Assignee,Started,Blocked by\nA-2,Tax: round,"Round up.\n\n- [ ] 1. a, b",QA,Urgent,ann,2025-01-01,"A-1, A-0"\n',
    { id: "A-2", status: "in_progress", priority: 0, owner: "ann", blocked_by: ["A-1", "A-0"] },
  ],
  Jira: [
    "Summary,Issue key,Status,Status Category,Resolution,Description,Inward issue link (Blocks),Inward issue link (Blocks),Outward issue link (Blocks)\n" +
      "a,A-1,Done,Done,Done,,,,A-2\nTax: round,A-2,Shipped,Done,Won't Do,Round up.,B-1,B-2\n",
    { id: "A-2", status: "cancelled", blocked_by: ["B-1", "B-2", "A-1"] },
  ],
  "gh issue list --json": [
    json([
      {
        id: "I_kw2",
        number: 2,
        state: "OPEN",
        title: "Tax: round",
        body: "Round up.",
        assignees: [{ login: "ann" }],
        labels: [{ name: "status: in progress" }, { name: "P1" }],
        blockedBy: { nodes: [{ id: "I_kw1", number: 1 }], totalCount: 1 },
      },
    ]),
    { id: "2", status: "in_progress", owner: "ann", priority: 1, blocked_by: ["1"] },
  ],
  ralph: [
    json({
      branchName: "ralph/tax",
      userStories: [{ id: "US-2", title: "Tax: round", description: "Round up.", passes: true, dependsOn: ["US-1"] }],
    }),
    { id: "US-2", status: "completed", branch: "ralph/tax", blocked_by: ["US-1"] },
  ],
  "Claude Code": [
    json({ id: "2", subject: "Tax: round", description: "Round up.", blockedBy: ["1"], metadata: { files: ["a.ts"] } }),
    { id: "2", files: ["a.ts"], blocked_by: ["1"] },
  ],
  beads: [
    `${JSON.stringify({ id: "a-2", title: "Tax: round", description: "Round up.", issue_type: "task", pinned: true })}\n`,
    { id: "a-2", status: "pending", on_hold: "pinned" },
  ],
};

describe.each([...JSON_BOARDS, ...MARKDOWN_BOARDS, ...CSV_BOARDS].map(({ name }) => name))("%s", (name) => {
  const [text, last] = SAMPLES[name];

  test("gives its tasks, with their titles and descriptions", () => {
    const { tasks, warnings } = read(text);
    expect(warnings).toEqual([]);
    const told = { title: expect.stringMatching(/^Tax: round/), description: expect.stringContaining("Round up.") };
    expect(tasks.at(-1)).toMatchObject({ ...last, ...told });
  });

  test("reads the same with a mark, other line ends or a wrong label", () => {
    for (const variant of [`\ufeff${text}`, text.replaceAll("\n", "\r\n"), text.replaceAll("\n", "\r"), `\n\n${text}`])
      expect(read(variant)).toEqual(read(text));
    for (const format of ["markdown", "csv"]) expect(read(text, format)).toEqual(read(text));
  });

  test("never gives an empty set, or fails without a cause, when it is cut", () => {
    for (let end = 0; end < text.length; end += 3) {
      let count: number;
      try {
        count = read(text.slice(0, end)).tasks.length;
      } catch (error) {
        expect(error.code).toBe("invalid_request");
        continue;
      }
      expect(count).toBeGreaterThan(0);
    }
  });

  test("is named when a shape is unknown", () => {
    for (const other of ["# Notes\n\n- a\n", "---\ntitle: a\n---\n", "name,age\nann,3\n"])
      expect(() => read(other)).toThrow(refusal("invalid_request", name));
  });
});

describe("Markdown", () => {
  const example = '\n```json\n{"id": "u1"}\n```\n';

  test("an example in a plan is not the task set", () => {
    expect(read(gsdPlan("02", "wave: 1\n") + example).tasks).toMatchObject([{ id: "03-02" }]);
    for (const text of [`# Plan\n${example}`, '# Plan\n\n{"id": "u1"}\n'])
      expect(() => read(text)).toThrow(refusal("invalid_request", "known shape"));
  });

  test.each(['# tasks\n{"id": 1}\n{"id": 2}', 'Note: a, b\n{"id": 1}\n{"id": 2}', '```\n{"id": 1}\n{"id": 2}\n```'])(
    "%j is JSON Lines",
    (text) => expect(read(text).tasks).toHaveLength(2),
  );

  test.each(["[", "- ", "a: ", "? "])("front matter nested deeply with %j is plain text", (mark) => {
    const title = `${mark.repeat(5000)}a`;
    expect(read(`---\nid: 1\nstatus: Done\ntitle: ${title}\n---\n`).tasks).toMatchObject([{ id: "1", title }]);
  });

  test.each([
    ["characters", `- [ ] T001 ${"a".repeat(BOARD_LIMITS.markdownChars)}`],
    ["lines", "- [ ] T001 a\n".repeat(BOARD_LIMITS.markdownLines + 1)],
    ["dependencies", "- [ ] T1 a depends on T2, T3, T4, T5\n".repeat(9000)],
    ["lists within", `- [ ] T001 a\n${"- ".repeat(50)}a\n`],
    ["elements", `- [ ] T001 a\n${"- - - - - - a\n".repeat(9000)}`],
    ["title is over", `---\nid: 1\nstatus: a\ntitle: ${"[".repeat(BOARD_LIMITS.fieldChars)}\n---\n`],
  ])("is refused past its limit: %s", (what, text) => expect(() => read(text)).toThrow(refusal("too_large", what)));
});

describe("CSV", () => {
  test.each([
    "ID;Title;Status\nA-1;a, b;Done\n",
    "sep=;\nID;Title;Status\nA-1;a, b;Done\n;;\n",
    "My export\n\n id \tTITLE\tstatus\nA-1\ta, b\tDone",
    'ID, Title, Status\nA-1, "a, b", Done\nID,Title,Status\n',
  ])("%j is read", (text) => {
    expect(read(text)).toMatchObject({ tasks: [{ id: "A-1", title: "a, b", status: "completed" }], warnings: [] });
  });

  test("a row whose cells do not fit is named", () => {
    expect(read("ID,Title,Status\n1,a,Done\n2,a, b,Done\n3,a").warnings.map(({ message }) => message)).toEqual([
      expect.stringContaining("line 3: it has 4 cells"),
      expect.stringContaining("line 4: it has 2 cells"),
    ]);
  });

  test.each([
    ["invalid_request", "a quote is never closed", '1,"a,Done\n'],
    ["invalid_request", "no row", ""],
    ["too_large", "rows", "1,a,Done\n".repeat(BOARD_LIMITS.csvRows + 1)],
    ["too_large", "delimiters", ",".repeat(BOARD_LIMITS.csvSeparators)],
    ["too_large", "characters", "a".repeat(BOARD_LIMITS.csvChars)],
  ])("%s: %s", (code, cause, rows) => expect(() => read(`ID,Title,Status\n${rows}`)).toThrow(refusal(code, cause)));
});

describe("folders", () => {
  test("Backlog.md's ids match in any case, and a broken task is named", async () => {
    const set = await readFolder({
      "completed/task-1 - a.md": backlogTask("TASK-1", "Done"),
      "tasks/task-2 - b.md": backlogTask("TASK-2", "To Do", "dependencies: [task-01]\n"),
      "tasks/task-3 - c.md": "",
      "tasks/readme.md": "- [ ] 1. Read this",
    });
    expect(set.tasks).toMatchObject([{ id: "TASK-1" }, { blocked_by: ["TASK-1"], description: "Round up." }]);
    expect(set.warnings).toMatchObject([{ message: expect.stringContaining("tasks/task-3 - c.md") }]);
  });

  test("a GSD plan with a summary is completed", async () => {
    const [one, two] = [gsdPlan("01"), gsdPlan("02")];
    const set = await readFolder({ "a/03-01-PLAN.md": one, "a/03-01-SUMMARY.md": one, "a/03-02-PLAN.md": two });
    expect(set.tasks.map(({ id, status }) => `${id} ${status}`)).toEqual(["03-01 completed", "03-02 pending"]);
  });

  test("each feature's list has ids of its own", async () => {
    const list = "- [ ] T001 a\n- [ ] T002 b (depends on T001)\n";
    const { tasks } = await readFolder({ "tax/tasks.md": list, "cart/tasks.md": list });
    expect(tasks).toMatchObject([{ id: "tax/T001" }, { blocked_by: ["tax/T001"] }, { id: "cart/T001" }, {}]);
  });

  test("a folder with no task, or with a broken list, is refused", async () => {
    await expect(readFolder({ "config.json": "{}" })).rejects.toEqual(refusal("invalid_request", "known shape"));
    await expect(readFolder({ "tasks.json": "[\n{" })).rejects.toEqual(refusal("invalid_request", "tasks.json: line"));
  });
});

describe("words", () => {
  test.each([
    ["Canceled", "cancelled"],
    ["Duplicate", "cancelled"],
    ["Won’t Do", "cancelled"],
    ["Complete", "completed"],
    ["Resolved", "completed"],
    ["Started", "in_progress"],
    ["Code Review", "in_review"],
    ["Backlog", "pending"],
  ])("%s is %s", (word, status) => {
    expect(read([{ id: 1, status: word }])).toMatchObject({ tasks: [{ status }], warnings: [] });
  });

  test("critical and urgent come before high", () => {
    const rows = ["critical", "Urgent", "high"].map((priority, id) => ({ id, priority }));
    expect(read(rows).tasks.map(({ priority }) => priority)).toEqual([0, 0, 1]);
  });

  test("an issue that was closed as not planned is cancelled", () => {
    expect(read([{ number: 8, state: "CLOSED", stateReason: "NOT_PLANNED" }]).tasks[0].status).toBe("cancelled");
  });
});

test("beads' rules say what waits, and why", () => {
  const linked = (id, type, depends_on_id) => ({ id, dependencies: [{ depends_on_id, type }] });
  const { tasks } = read([
    { id: "busy", status: "in_progress" },
    { id: "free" },
    linked("gate", "waits-for", "busy"),
    linked("fallback", "conditional-blocks", "busy"),
    linked("epic", "blocks", "free"),
    linked("child", "parent-child", "epic"),
    linked("grandchild", "parent-child", "child"),
    linked("ready child", "parent-child", "busy"),
    { id: "iced", status: "deferred" },
    { id: "pin", status: "pinned" },
    { id: "later", defer_until: "2031-01-01T00:00:00Z" },
    { id: "due", defer_until: "2029-01-01T00:00:00Z" },
  ]);
  const reasons = reasonsToWait(new TaskSet(tasks, new Set()), () => undefined, Date.parse("2030-01-01"));
  expect(Object.fromEntries(reasons)).toEqual({
    gate: "depends on task busy (in_progress)",
    fallback: "depends on task busy (in_progress)",
    child: "its parent, task epic, depends on task free (pending)",
    grandchild: "its parent, task child, waits with its own parent",
    iced: "is deferred",
    pin: "is pinned",
    later: "is deferred until 2031-01-01T00:00:00.000Z",
  });
});

describe("Task Master", () => {
  test("a dependency on a subtask is one on its task", () => {
    const tasks = [
      { id: 13, dependencies: ["13.2"] },
      { id: 14, dependencies: ["13.1", 13.2, "9.1"] },
    ];
    expect(read({ tasks }).tasks.map(({ blocked_by }) => blocked_by)).toEqual([[], ["13", "9.1"]]);
    expect(read({ a: { tasks }, b: { tasks: [] } }).tasks[1].blocked_by).toEqual(["a/13", "a/9.1"]);
  });

  test.each([
    [{ master: "Other", tax: "Tax" }, [["1", "tax/1"]]],
    [{ copy: "Tax", master: "Tax" }, [["1", "master/1"]]],
    [{ master: "Other", next: "Else" }, []],
  ])("among the tags %j, task 1 becomes %j", (titles, renames) => {
    const byId = (input) => new Map(read(input).tasks.map((task) => [task.id, task]));
    const tags = Object.entries(titles).map(([tag, title]) => [tag, { tasks: [{ id: 1, title }] }]);
    expect([...renamesBetween(byId([{ id: 1, title: "Tax" }]), byId(Object.fromEntries(tags)))]).toEqual(renames);
  });
});
