import { expect, test } from "vitest";
import { normalizePaths } from "../../src/tasks/paths.js";
import { readTaskFields } from "../../src/tasks/read-task.js";

const ROOTS = ["/srv/app", "/srv/app/.trees/one/", "C:\\code\\app"];

test.each([
  [{ note: "x" }, {}],
  [
    { state: "Needs-Review", subject: " Tidy " },
    { status: "in_review", title: "Tidy" },
  ],
  [
    { status: "To Do", priority: "High" },
    { status: "pending", priority: 1 },
  ],
  [{ owner: "ada", assignee: "bot" }, { owner: "bot" }],
  [{ owner_agent_id: 7, assignee: "" }, { owner: "7" }],
  [
    { branch: null, files: null, priority: "2" },
    { branch: null, files: [], priority: 2 },
  ],
  [{ files: [], "files-modified": "a", modified_files: ["./a", null, "b"] }, { files: ["a", "b"] }],
  [
    {
      relevantFiles: [
        { path: "a", action: "create" },
        { path: "b", action: "reference" },
      ],
    },
    { files: ["a"] },
  ],
  [
    { blockedBy: 1, depends_on: ["1", 2], resolves: "c1" },
    { blocked_by: ["1", "2"], resolves: ["c1"] },
  ],
  [
    {
      dependencies: [
        { depends_on_id: "a", type: "blocks" },
        { depends_on_id: "b", type: "parent-child" },
      ],
    },
    { blocked_by: ["a"] },
  ],
])("%j gives %j", (row, fields) => {
  expect(readTaskFields(row, [])).toStrictEqual({ fields, warnings: [] });
});

test.each(["paused", "constructor"])("the status %s is pending, with a warning that names it", (status) => {
  expect(readTaskFields({ status }, [])).toEqual({
    fields: { status: "pending" },
    warnings: [{ code: "unknown_status", message: expect.stringContaining(status) }],
  });
});

test.each([
  ["id", true],
  ["status", "deleted"],
  ["files_modified", [["a"]]],
  ["files", "x".repeat(2000)],
  ["dependencies", [{}]],
  ["priority", "soon"],
])("a bad %s is refused by name", (field, value) => {
  expect(() => readTaskFields({ [field]: value }, [])).toThrow(
    expect.objectContaining({ code: "invalid_request", field }),
  );
});

test.each([
  ...["./a/b.ts", "a//b.ts", "a\\b.ts", " `a/b.ts` ", "`a/b.ts:3-9` (new)", "`a/b.ts`:3", "c/../a/b.ts"].map(
    (typed) => [typed, "a/b.ts"],
  ),
  ...["/srv/app/a.ts", "/srv/app/.trees/one/a.ts", "C:\\code\\app\\a.ts"].map((typed) => [typed, "a.ts"]),
  ...[".", "./", "/srv/app", "/srv/app/"].map((typed) => [typed, "**"]),
  ...["app/(new)/[id].tsx", "app/(new)", "My Notes (old)", ".env", "a/{b,c}/**", "..a"].map((typed) => [typed, typed]),
  [".\\lib\\", "lib/"],
  ["nai\u0308ve.md", "na\u00efve.md"],
])("the path %j is %j", (typed, path) => {
  expect(normalizePaths(typed, ROOTS)).toEqual({ paths: [path], warnings: [] });
});

test.each(["/srv/application/a.ts", "../a.ts", "D:/a.ts"])("%s is kept, with a warning", (path) => {
  expect(normalizePaths([path], ROOTS)).toMatchObject({ paths: [path], warnings: [{ code: "path_outside_repo" }] });
});

test("a blank entry claims nothing", () => {
  expect(normalizePaths(["", " ", "``", null], ROOTS).paths).toEqual([]);
});
