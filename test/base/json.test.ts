import fc from "fast-check";
import { expect, test } from "vitest";
import { asJsonText, describeFault, type JsonShape, parseJson } from "../../src/base/json.js";
import { LIMITS } from "../../src/model/limits.js";

const everything: JsonShape = () => everything;
const FLOOD = `[${"0,".repeat(LIMITS.bodyBytes / 2)}0]`;

test("text is refused exactly when JSON.parse refuses it", () => {
  const insert = fc.constantFrom("", ...'[]{},:"\\ \n\t\u00a0-+.0eu/');
  fc.assert(
    fc.property(fc.json({ maxDepth: 4 }), fc.nat(), fc.nat(2), insert, (json, at, cut, char) => {
      const text = json.slice(0, at % json.length) + char + json.slice((at % json.length) + cut);
      let expected: object;
      try {
        expected = { value: JSON.parse(text) };
      } catch {
        expected = {
          kind: expect.stringMatching(/syntax|cut/),
          problem: expect.any(String),
          offset: expect.any(Number),
        };
      }
      expect(parseJson(text)).toEqual(expected);
    }),
    { numRuns: 5000 },
  );
});

test.each([
  ['// tasks\n{"a": 1}', "not JSON (it has a comment) at line 1, column 1"],
  ['```json\n{"a": 1}\n```', "not JSON (it has a Markdown fence) at line 1, column 1"],
  ['{\r\n  "a": 1,\r\n}', "not JSON (it has a trailing comma) at line 3, column 1"],
  ['{\r"a": NaN}', "not JSON (NaN is not a JSON value) at line 2, column 6"],
  ["{'a': 1}", "not JSON (expected a key in double quotes) at line 1, column 2"],
  ['{"a": [1\n', "not JSON (it is cut short) at line 1, column 9"],
])("the fault in %j is named and placed", (text, expected) => {
  const parsed = parseJson(text);
  expect("problem" in parsed && describeFault(text, parsed)).toBe(expected);
});

test("a shape builds the parts that it names as JSON.parse does", () => {
  const documents = `[${fc.sample(fc.json({ maxDepth: 4 }), 500)}, {"__proto__": 1, "a": 1, "a": 2}]`;
  const parsed = parseJson(`[${FLOOD}, ${documents}]`, (index) => (index === 1 ? everything : undefined));
  expect(JSON.stringify(parsed)).toBe(JSON.stringify({ value: [JSON.parse(documents)] }));
});

test("what a shape leaves out must still be JSON, and not too deep", () => {
  expect(parseJson(`[${FLOOD}, [1,]]`, () => undefined)).toMatchObject({ kind: "syntax", offset: FLOOD.length + 6 });
  expect(parseJson(`[${FLOOD}, ${"[".repeat(100_000)}`, () => undefined)).toMatchObject({ kind: "deep" });
});

test("a shape may keep a part as text", () => {
  expect(parseJson(`{"a": ${FLOOD} , "b": "c"}`, () => asJsonText)).toEqual({ value: { a: FLOOD, b: "c" } });
});

test("with no shape, a flood is refused", () => {
  expect(parseJson(FLOOD)).toMatchObject({ kind: "large", problem: expect.stringContaining(`${LIMITS.rows}`) });
});
