import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { signalEntries } from "../../src/adapters/files/signal-entries.js";
import { LIMITS } from "../../src/model/limits.js";
import { readTaskSet } from "../../src/tasks/read-set.js";
import { TestRepo, tempDir } from "../support/repo.js";
import { eventually, startService } from "../support/service.js";

const SIZE = 3 * LIMITS.bodyBytes;
const list = (item: string) => `[${`${item},`.repeat(SIZE / (item.length + 1))}${item}]`;
const keys = () => `{${Array.from({ length: SIZE / 12 }, (_, n) => `"k${n}":0`)}}`;
const FLOODS = { objects: () => list("{}"), lists: () => list("[]"), numbers: () => list("0"), keys };
const STATES_LIMIT = /(?:limit of|over) \d+/;

test.each(Object.entries(FLOODS))("a flood of %s is refused unbuilt, by every way in", async (_name, make) => {
  const [flood, file] = [make(), join(tempDir(), "tasks.json")];
  writeFileSync(file, flood);
  const { parse } = JSON;
  let built = 0;
  onTestFinished(() => void vi.restoreAllMocks());
  vi.spyOn(JSON, "parse").mockImplementation((text) => {
    if (text.includes(flood) && !text.startsWith('{"tasks":"') && !text.startsWith('"')) built++;
    return parse(text);
  });
  const service = await startService(TestRepo.create(), { args: ["--tasks-file", file] });
  const answers = [
    await service.put("/tasks", flood),
    await service.post("/plan", `{"tasks":${flood}}`),
    await service.post("/predispatch", { tasks: flood, files: ["a"] }),
    await service.post("/predispatch", `{"tasks":[],"files":${flood}}`),
  ];
  for (const { body } of answers) expect(body.detail).toMatch(STATES_LIMIT);
  await eventually(async () => expect((await service.get("/tasks")).body.warnings[0].message).toMatch(STATES_LIMIT));
  expect(signalEntries(Buffer.from(flood))).toMatchObject([{ problem: expect.stringMatching(STATES_LIMIT) }]);
  expect(built).toBe(0);
});

test("a body with a flood in an ignored field is read", async () => {
  const service = await startService(TestRepo.create());
  const body = `{"tasks": [{"id": "a", "files": ["x"], "junk": FLOOD}, {"id": "b", "files": ["x"]}], "max_parallel": 2}`;
  const plan = (junk: string) => service.post("/plan", body.replace("FLOOD", junk));
  const [dense, plain] = [await plan(list("{}")), await plan("0")];
  expect(dense.body.waves).toHaveLength(2);
  expect(dense.body.waves).toEqual(plain.body.waves);
});

test("a flood that is spread over long lines is refused unbuilt", () => {
  const line = `[${"{},".repeat(100_000)}{}]`;
  const parse = vi.spyOn(JSON, "parse");
  onTestFinished(() => parse.mockRestore());
  expect(() => readTaskSet(`${line}\n`.repeat(16), { roots: [] })).toThrow("line 1: expected a task");
  expect(parse.mock.calls.filter(([text]) => text.includes(line)).length).toBe(0);
});

test("a flood in a list that is read is refused", () => {
  const read = () => readTaskSet(`[{"id": 1, "files": ${list("{}")}}]`, { roots: [] });
  expect(read).toThrow(`a list in a task is over the limit of ${LIMITS.rows} entries`);
});

test("a flood of lines is refused", () => {
  const lines = "{}\n".repeat(SIZE / 3);
  expect(() => readTaskSet(lines, { roots: [] })).toThrow(STATES_LIMIT);
  for (const text of [lines, `"\n${`{"x":[${"{},".repeat(50_000)}0]}\n`.repeat(20)}`]) {
    expect(signalEntries(Buffer.from(text))).toMatchObject([{ problem: expect.stringMatching(STATES_LIMIT) }]);
  }
});

const ROWS = [
  { id: 1, subject: "a", state: "doing", assignee: "ann", branch: "b", priority: "high", resolves: ["c"] },
  { id: 2, files: { path: "a" }, relevantFiles: [{ path: "b", action: "reference" }, "c"], title: { a: 1 } },
  { id: 3, dependencies: [{ depends_on_id: 1, type: "related" }, { id: 2, dependency_type: "blocks" }, 4] },
  { id: 4, blockedBy: [{ id: 1, dep_type: "parent" }], junk: "FLOOD" },
  { id: 5, files: [["a"]] },
  { _type: "memory" },
];

test.each([
  ["a list", JSON.stringify(ROWS)],
  ["an object", JSON.stringify({ meta: "FLOOD", id: "plan", tasks: ROWS })],
  ["tags", JSON.stringify({ a: { tasks: ROWS }, status: { tasks: ROWS.slice(0, 3) } })],
  ["one task", JSON.stringify({ junk: "FLOOD", ...ROWS[1] })],
  ["lines", ROWS.map((row) => JSON.stringify(row)).join("\n")],
])("a flood in an ignored field of %s changes nothing", (_name, text) => {
  const read = (input: string) => readTaskSet(input, { roots: [] });
  for (const flood of [list("{}"), keys()]) expect(read(text.replace('"FLOOD"', flood))).toEqual(read(text));
});
