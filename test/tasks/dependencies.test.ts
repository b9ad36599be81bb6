import fc from "fast-check";
import { expect, test } from "vitest";
import { cyclesAmong, dependencyWarnings } from "../../src/tasks/dependencies.js";

const tasksOf = (edges: number[][]) =>
  edges.map((to, id) => ({
    id: `${id}`,
    status: "pending" as const,
    files: [],
    blocked_by: to.map(String),
    resolves: [],
  }));

test("unknown ids and cycles are warnings", () => {
  expect(dependencyWarnings(tasksOf([[1], [0, 9], [2], [0]])).map((warning) => warning.message)).toEqual([
    "task '1' waits for the unknown id '9'",
    "dependency cycle: tasks '0', '1' wait for one another",
    "dependency cycle: task '2' waits for itself",
  ]);
});

test("a ring of 50,000 is one short warning", () => {
  const ring = tasksOf(Array.from({ length: 50_000 }, (_, id) => [(id + 1) % 50_000]));
  expect(dependencyWarnings(ring)).toEqual([
    { code: "dependency_cycle", message: expect.stringContaining("49980 more") },
  ]);
  expect(cyclesAmong(ring.slice(1))).toEqual([]);
});

test("a cycle is the tasks that reach one another", () => {
  const graphs = fc.array(fc.array(fc.nat(8), { maxLength: 3 }), { maxLength: 8 });
  const property = fc.property(graphs, (edges) => {
    const reach = edges.map((to) => new Set(to));
    for (const seen of reach) for (const id of seen) for (const next of edges[id] ?? []) seen.add(next);
    const groups = reach.map((seen, id) =>
      [...seen]
        .filter((other) => reach[other]?.has(id))
        .sort()
        .join(),
    );
    expect(cyclesAmong(tasksOf(edges)).map(String)).toEqual([...new Set(groups)].filter(Boolean).sort());
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
