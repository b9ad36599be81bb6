import fc from "fast-check";
import { expect, test } from "vitest";
import { misfit, takesAlike } from "../../src/code/rules/fit.js";

const maybe = (...values) => fc.constantFrom(undefined, undefined, undefined, ...values);
const name = fc.constantFrom("a", "b");
const signature = fc.record({
  parameters: fc.array(fc.record({ name, optional: maybe(true), by: maybe("keyword", "either"), type: name }), {
    maxLength: 2,
  }),
  morePositional: maybe(true),
  results: maybe(1),
});
const CALLS = [0, 1, 2, 3].flatMap((positional) =>
  [[], ["a"], ["b"], ["a", "b"]].flatMap((keywords) => [1, 2].map((results) => ({ positional, keywords, results }))),
);
const fitting = (each) => CALLS.filter((call) => !misfit(call, each));

test("the same calls fit two signatures that take alike", () => {
  const signatures = fc.sample(signature, { seed: 1, numRuns: 200 });
  const alike = signatures.flatMap((one, at) =>
    signatures.slice(0, at).flatMap((two) => (takesAlike(one, two) ? [[one, two]] : [])),
  );
  expect(alike.filter(([one, two]) => JSON.stringify(one) !== JSON.stringify(two)).length).toBeGreaterThan(50);
  for (const [one, two] of alike) expect(fitting(one)).toEqual(fitting(two));
});
