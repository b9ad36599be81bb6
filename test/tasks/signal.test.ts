import { expect, test } from "vitest";
import { readSignal } from "../../src/tasks/signal.js";

const now = new Date("2026-03-01T09:00:00Z");
const read = (fields: object, at = now) =>
  readSignal({ wp_id: "7", agent: "ada", ...fields }, { roots: ["/srv/app"], now: at });

test("a signal is kept in one spelling", () => {
  const { signal, warnings } = read({
    wp_id: 7,
    agent: " ada ",
    files: ["./src\\a.ts", "/srv/app/src/a.ts", "pages/[id].tsx"],
    commit_hash: " ABC1234\n",
    base_commit: "Release/1~2",
    branch: "agent/a",
    coordinated_with: 9,
    repo: "app",
  });
  expect(signal).toEqual({
    wp_id: "7",
    agent: "ada",
    files: ["src/a.ts", "pages/[id].tsx"],
    timestamp: now.toISOString(),
    commit_hash: "abc1234",
    base_commit: "Release/1~2",
    branch: "agent/a",
    coordinated_with: ["9"],
  });
  expect(warnings).toEqual([]);
});

test("null and empty mean none", () => {
  const blank = {
    files: null,
    timestamp: null,
    commit_hash: "",
    base_commit: null,
    branch: " ",
    coordinated_with: [""],
  };
  expect(read(blank)).toStrictEqual(read({}));
});

test.each([
  ["2026-03-01T14:00:00Z", "00.000"],
  ["2026-03-01T14:00", "00.000"],
  ["2026-03-01 14:00:05.123456", "05.123"],
  ["2026-03-01T19:30:00+05:30", "00.000"],
  ["2026-03-01 06:00:00 -0800", "00.000"],
  ["2026-03-01 14:00:00 UTC", "00.000"],
  [1772373600, "00.000"],
  [1772373600.25, "00.250"],
  [" 1772373601.5", "01.500"],
  [1772373600007, "00.007"],
  ["1772373600007", "00.007"],
])("the timestamp %j is read", (timestamp, seconds) => {
  expect(read({ timestamp }).signal.timestamp).toBe(`2026-03-01T14:00:${seconds}Z`);
});

test.each([
  ["wp_id", [undefined, null, " ", {}, 2 ** 60, "x".repeat(257)]],
  ["agent", [undefined, "", true, ["ada"]]],
  ["files", [5, [["a.ts"]], "x".repeat(1025)]],
  ["timestamp", ["soon", "2026-03-01", "2026-02-30T10:00Z", "01/03/2026 14:00", 0, -5, 20260301, 1.7e15, true, []]],
  ["commit_hash", ["abc", "main", "a".repeat(65), 1234567, "--all"]],
  ["base_commit", ["--all", "a..b", "two words", "HEAD:a.ts", 1234567]],
  ["branch", [{}]],
  ["coordinated_with", [[{}]]],
])("a bad %s is named", (field, values) => {
  for (const value of values) {
    expect(() => read({ [field]: value })).toThrow(expect.objectContaining({ code: "invalid_request", field }));
  }
});

test.each([null, "7", [{ wp_id: "7", agent: "ada" }]].map((payload) => [payload]))("%j is no signal", (payload) => {
  expect(() => readSignal(payload, { roots: [], now })).toThrow("expected a signal as a JSON object");
});

test.each(["files", "coordinated_with"])("too many %s are refused", (field) => {
  const many = Array.from({ length: 5001 }, (_, index) => `n${index}`);
  expect(() => read({ [field]: many })).toThrow(expect.objectContaining({ code: "too_large", field }));
});

test("an unknown key is a warning", () => {
  expect(read({ comit_hash: "abcd" }).warnings).toEqual([
    { code: "unknown_field", message: expect.stringContaining("comit_hash") },
  ]);
});

test("identity follows what was said, and not its spelling or arrival", () => {
  const { identity } = read({ files: ["a", "b"] });
  expect(read({ wp_id: 7, files: ["./b", "a"], attempt: 2 }, new Date()).identity).toBe(identity);
  expect(read({ timestamp: 1772373600 }).identity).toBe(read({ timestamp: "2026-03-01T14:00Z" }).identity);
  for (const change of [{ files: ["a"] }, { agent: "bo" }, { timestamp: now.toISOString() }, { branch: "x" }]) {
    expect(read({ files: ["a", "b"], ...change }).identity).not.toBe(identity);
  }
});
