import { expect, test } from "vitest";
import { signalEntries } from "../../src/adapters/files/signal-entries.js";

const [A, B] = ["a", "b"].map((wp_id) => ({ wp_id, agent: "ada", files: [{ path: "x.ts" }] }));
const [a, b] = [A, B].map((signal) => JSON.stringify(signal));
const read = (content) => signalEntries(Buffer.from(content)).map((entry) => entry.value ?? entry.problem);
const problem = (text: string) => expect.stringContaining(text);

test.each([
  ["one signal", JSON.stringify(A, null, 2), [A]],
  ["a list", `[${a},\n${b}]`, [A, B]],
  ["an empty list", "[]", []],
  ["lines", `${a}\r\n\r\n  ${b}`, [A, B]],
  ["a byte-order mark", `\ufeff${a}`, [A]],
  ["UTF-16", Buffer.from(`\ufeff${a}\r\n${b}\r\n`, "utf16le"), [A, B]],
  ["bad lines among good ones", `oops\n${a}\n{"wp_id":\n${b}`, [problem("line 1"), A, problem("line 3"), B]],
  ["a cut list", `[\n${a},\n${b}\n`, [problem("not JSON")]],
  ["a cut signal", '{\n  "files": [\n    {"path": "x.ts"}\n', [problem("not JSON")]],
  ["a trailing comma", '\n{\n  "wp_id": "a",\n}', [problem("at line 4, column 1")]],
  ["a deep signal in a list", `[${a}, ${"[".repeat(40)}${"]".repeat(40)}, ${b}]`, [A, problem("nested"), B]],
  ["nothing", " \n", [problem("empty")]],
  ["another encoding", Buffer.from('{"agent": "é"}', "latin1"), [problem("UTF-8")]],
  ["deep nesting", `${"[".repeat(50_000)}${"]".repeat(50_000)}`, [problem("nested")]],
])("%s", (_name, content, expected) => {
  expect(read(content)).toEqual(expected);
});
