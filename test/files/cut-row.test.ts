import { expect, test } from "vitest";
import { endsInsideRow } from "../../src/adapters/files/cut-row.js";

const ROW = JSON.stringify({ id: 1, title: 'A "}" \\', dependencies: [{ id: 2 }] });

test("a row cut anywhere is noticed", () => {
  for (let end = 1; end < ROW.length; end++) expect(endsInsideRow(`{}\n${ROW.slice(0, end)}`)).toBe(true);
});

test.each([ROW, `{"id":\r${ROW}\r\n`, `{"tasks": [\n${ROW}]}`, `{\n"tasks": []\n}`])("%j is whole", (text) => {
  expect(endsInsideRow(text)).toBe(false);
});
