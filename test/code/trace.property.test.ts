import fc from "fast-check";
import { expect, test } from "vitest";
import { readSource } from "../../src/code/text/source.js";
import { traceLines } from "../../src/code/text/trace.js";

const read = (text) => readSource("a.ts", text);
const lost = (from, to) => [...traceLines(read(from), read(to)).at].flatMap((at, line) => (at < 0 ? [line] : []));

const gaps = fc.array(fc.constantFrom("", "", " ", "\n", "\r\n  ", "\n\n"), { minLength: 7, maxLength: 7 });
const statement = fc.record({ gaps, edited: fc.boolean() });

test("however the rest is reformatted, exactly the edited lines are lost", () => {
  const property = fc.property(fc.array(statement, { minLength: 1, maxLength: 30 }), (statements) => {
    const tokens = (line, last) => [`call${line}`, "(", '"a b"', ",", last, ")", ";"];
    const before = statements.map((_, line) => tokens(line, "old").join("")).join("\n");
    const after = statements.map(({ gaps, edited }, line) =>
      tokens(line, edited ? "next" : "old")
        .map((token, index) => token + gaps[index])
        .join(""),
    );
    expect(lost(before, after.join(""))).toEqual(statements.flatMap(({ edited }, line) => (edited ? [line] : [])));
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test("a line that is traced stands at its place, and no two share one", () => {
  const text = fc.array(fc.constantFrom("a", "b c", "}", "", "a,", "b", "c")).map((rows) => rows.join("\n"));
  const property = fc.property(text, text, (from, to) => {
    const [source, target] = [read(from), read(to)];
    const places = [...traceLines(source, target).at].flatMap((at, index) => {
      const line = source.lines[index];
      if (at < 0) return [];
      expect(target.tokens.slice(at, at + line.to - line.from)).toEqual(source.tokens.slice(line.from, line.to));
      return Array.from({ length: line.to - line.from }, (_, offset) => at + offset);
    });
    expect(new Set(places).size).toBe(places.length);
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});

test("reversing a long file loses no line", () => {
  const rows = Array.from({ length: 20_000 }, (_, row) => `value${row} = ${row % 7};`);
  expect(lost(rows.join("\n"), rows.toReversed().join("\n"))).toEqual([]);
});
