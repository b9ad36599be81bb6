import { describe, expect, test } from "vitest";
import { LIMITS } from "../../src/model/limits.js";
import { readTaskSet } from "../../src/tasks/read-set.js";

const read = (input, options = {}) => readTaskSet(input, { roots: [], ...options });
const lines = (rows, end = "\n") => rows.map((row) => (typeof row === "string" ? row : JSON.stringify(row))).join(end);
const idsOf = (input) => read(input).tasks.map((task) => task.id);
const messagesOf = (input) => read(input).warnings.map((warning) => warning.message);
const refusal = (code, text) => expect.objectContaining({ code, message: expect.stringContaining(text) });

const ROWS = [
  { id: 1, status: "doing", title: 'A "}" \\', files: "a.ts", blocked_by: null },
  { id: "2", dependencies: [1], priority: 0 },
];
const TASKS = [
  { id: "1", status: "in_progress", title: 'A "}" \\', files: ["a.ts"], blocked_by: [], resolves: [] },
  { id: "2", status: "pending", files: [], blocked_by: ["1"], priority: 0, resolves: [] },
];

describe("forms", () => {
  test.each([
    ["a parsed list", ROWS],
    ["an object", JSON.stringify({ tasks: ROWS, meta: { tasks: [] } })],
    ["a plan with an id", JSON.stringify({ id: "plan", tasks: ROWS })],
    ["a list with a mark and CRLF", `\ufeff${JSON.stringify(ROWS, null, 2).replaceAll("\n", "\r\n")}`],
    ["lines", lines(ROWS)],
    ["lines with blanks and CRLF", lines(["", ROWS[0], " \t", ROWS[1], ""], "\r\n")],
    ["lines with CR", lines(ROWS, "\r")],
    ["a beads export with a memory", lines([...ROWS, { _type: "memory", key: "k" }])],
    ["one tag", JSON.stringify({ master: { tasks: ROWS, metadata: {} }, metadata: { version: 1 } })],
  ])("%s", (_name, input) => {
    expect(read(input, { strict: true })).toEqual({ tasks: TASKS, warnings: [] });
  });

  test("a single line is one task, even with a field called tasks", () => {
    expect(idsOf('{"id": 7, "tasks": []}\n')).toEqual(["7"]);
  });

  test("several tags prefix ids and dependencies", () => {
    expect(read({ master: { tasks: ROWS }, next: { tasks: [{ id: 1 }] } }).tasks).toMatchObject([
      { id: "master/1" },
      { id: "master/2", blocked_by: ["master/1"] },
      { id: "next/1" },
    ]);
  });

  test.each(["[]", '{"tasks": []}', '{"master": {"tasks": []}}'])("%s is the empty set", (input) => {
    expect(read(input)).toEqual({ tasks: [], warnings: [] });
  });

  test.each([" \n", "{}", "null", '{"tasks": null}', "[1]", "id,status\n1,done", '{"id": 1, "status": "deleted"}'])(
    "%j is refused",
    (input) => expect(() => read(input)).toThrow(refusal("invalid_request", "")),
  );
});

describe("unreadable rows", () => {
  test.each(["\n", "\r\n", "\r"])("are named by line and cause, with %j", (end) => {
    const text = lines(['{"id": 0, "files": ["a', "", { id: 1 }, { title: "x" }, { id: 3, files: 4 }, "oops"], end);
    expect(idsOf(text)).toEqual(["1"]);
    expect(messagesOf(text)).toEqual([
      expect.stringMatching(/^line 1: .*cut short/),
      expect.stringMatching(/^line 4: id: /),
      expect.stringMatching(/^line 5: files: expected a path, got 4/),
      expect.stringMatching(/^line 6: not JSON/),
    ]);
    expect(() => read(text, { strict: true })).toThrow(refusal("invalid_request", "line 1"));
  });

  const rows = [{ id: 1, title: '",[', files: ["a", "b"], tasks: [1] }, { marker: 1 }];
  test.each([[rows], [{ other: [1, 2], tasks: rows }], [{ a: { tasks: [{ id: 1 }] }, 'b"': { x: [], tasks: rows } }]])(
    "are named by line in a document",
    (document) => {
      const text = JSON.stringify(document, null, 2);
      const line = text.split("\n").findIndex((content) => content.includes("marker"));
      expect(messagesOf(text)).toEqual([expect.stringContaining(`line ${line} (row 2`)]);
    },
  );

  test("a number too large to be exact is no id", () => {
    expect(messagesOf('[{"id": 1}, {"id": 12345678901234567891}]')).toEqual([expect.stringContaining("quotes")]);
  });

  test("a bad detail costs only that field", () => {
    const { tasks, warnings } = read([{ id: 1, files: "a", priority: "soon", assignee: {} }]);
    expect(tasks).toEqual([{ id: "1", status: "pending", files: ["a"], blocked_by: [], resolves: [] }]);
    expect(warnings.map((warning) => warning.code)).toEqual(["ignored_field", "ignored_field"]);
  });

  test.each([
    `[\n${lines(ROWS, ",\n")}\n]`,
    `{"version": 1,\n"tasks": [\n${lines(ROWS, ",\n")}\n]}`,
    `{"id": "plan", "tasks": [\n${lines(ROWS, ",\n")}\n]}`,
    `{"master": {"tasks": [\n${lines(ROWS, "\n,")}\n]}}`,
    JSON.stringify({ tasks: ROWS }, null, 1),
  ])("a document cut anywhere is refused", (text) => {
    for (let end = 0; end < text.length; end++)
      expect(() => read(text.slice(0, end))).toThrow(refusal("invalid_request", ""));
  });

  test.each(['{"id": 2 "x": 1}', '{"id": two}'])("the syntax error in %s is named by line", (row) => {
    expect(() => read(`[\n{"id": 1},\n${row},\n{"id": 3}\n]`)).toThrow(refusal("invalid_request", "line 3, column"));
  });
});

describe("repeated ids", () => {
  const row = (title, status, file) => ({ id: 1, title, status, files: [file] });
  test.each([
    ["one title", [row("a", "doing", "x"), row("a", "done", "y")], "completed", ["y"]],
    ["no title last", [row("a", "doing", "x"), row(null, "done", "y")], "completed", ["y"]],
    ["no title first", [row(null, "doing", "x"), row("a", "done", "y")], "completed", ["y"]],
    ["two running", [row("a", "doing", "x"), row("b", "doing", "y"), row("c", "done", "z")], "in_progress", ["x", "y"]],
    ["none running", [row("a", "doing", "x"), row("b", "open", "y"), row("a", "done", "z")], "completed", ["z"]],
  ])("%s", (_name, rows, status, files) => {
    expect(read(rows)).toMatchObject({ tasks: [{ status, files }], warnings: [{ code: "repeated_id" }] });
  });

  test("a tombstone removes the task that it updates, and no other", () => {
    expect(read([row("a", "doing", "x"), row("a", "tombstone", 5), { id: 2 }])).toMatchObject({
      tasks: [{ id: "2" }],
      warnings: [],
    });
    expect(read([row("a", "doing", "x"), row("b", "deleted", "y")])).toMatchObject({
      tasks: [{ title: "a" }],
      warnings: [],
    });
  });
});

describe("limits", () => {
  const many = (count, make) => Array.from({ length: count }, (_, index) => make(index));

  test("tasks and files", () => {
    expect(idsOf(many(LIMITS.tasks, (id) => ({ id })))).toHaveLength(LIMITS.tasks);
    expect(() => read(many(LIMITS.tasks + 1, (id) => ({ id })))).toThrow(refusal("too_large", "tasks"));
    const files = many(LIMITS.filesPerTask + 1, (index) => `f${index}`);
    expect(() => read([{ id: 1 }, { id: 2, files }])).toThrow(refusal("too_large", "row 2"));
  });

  test("deep nesting costs a document, but only one row of JSON Lines", () => {
    const deep = "[".repeat(200_000) + "]".repeat(200_000);
    expect(() => read(deep)).toThrow(refusal("invalid_request", "nested"));
    expect(messagesOf(`{"id": 1}\n{"id": 2, "x": ${deep}}`)).toEqual([expect.stringMatching(/^line 2: nested/)]);
  });

  test("a flood of one warning is counted, and hides no other", () => {
    const messages = messagesOf([...many(500, (id) => ({ id, status: "odd" })), {}]);
    expect(messages.slice(100)).toEqual([expect.stringContaining("row 501"), "and 400 more"]);
  });

  test("a long file of something else is given up on", () => {
    expect(() => read("text\n".repeat(1e6))).toThrow(refusal("invalid_request", "rows are unreadable"));
  });
});
