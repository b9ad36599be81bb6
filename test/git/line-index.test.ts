import fc from "fast-check";
import { expect, test } from "vitest";
import { LineIndex } from "../../src/git/line-index.js";

const text = (maxLength) => fc.array(fc.constantFrom("", "}", "a"), { minLength: 1, maxLength });

test("finds the place that trying each one finds", () => {
  fc.assert(
    fc.property(text(12), text(2), fc.integer({ min: -1, max: 15 }), (source, wanted, near) => {
      const places = [...source.keys()].filter((at) => wanted.every((line, offset) => source[at + offset] === line));
      const [closest] = places.sort((a, b) => Math.abs(a - near) - Math.abs(b - near));
      expect(new LineIndex(source).nearest(wanted, near)).toBe(closest);
    }),
    { seed: 1, numRuns: 500 },
  );
});
