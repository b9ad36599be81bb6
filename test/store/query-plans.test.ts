import { expect, test } from "vitest";
import { Connection } from "../../src/store/connection.js";
import { Store } from "../../src/store/store.js";
import { connect, openFixture, START } from "./fixtures.js";

/** A store, and a function that gives SQLite's plan for the pages that its argument reads. */
function explaining() {
  const database = connect(openFixture().file);
  let steps = [];
  class ExplainingConnection extends Connection {
    override all(sql, bindings) {
      steps.push(...database.prepare(`EXPLAIN QUERY PLAN ${sql}`).all(bindings));
      return super.all(sql, bindings);
    }
  }
  const planOf = (read) => {
    steps = [];
    read();
    return steps.map((step) => step.detail);
  };
  return { store: new Store(new ExplainingConnection(database), () => new Date()), planOf };
}

function subsets(filters) {
  return Object.entries(filters).reduce(
    (sets, [name, value]) => sets.flatMap((set) => [set, { ...set, [name]: value }]),
    [{}],
  );
}

test("every mix of history filters seeks to its page, with no scan and no sort", () => {
  const { store, planOf } = explaining();
  const columns = { repo: "app", type: "note", task_id: "7", conflict_id: "cf-1", actor: "ada" };
  for (const filter of subsets({ ...columns, since: START, until: START })) {
    const plan = planOf(() => store.events.find(filter, { after: 0 }, 10));
    const narrowest = ["conflict_id", "task_id", "actor", "type", "repo"].find((name) => name in filter);
    expect(plan[0]).toMatch(new RegExp(`${narrowest ? `${narrowest}=\\? AND ` : ""}(rowid|seq)>\\?`));
    expect(plan.join("\n")).not.toMatch(/SCAN|TEMP B-TREE/);
  }
});

test("a loose path, or a task that may be blocked, reads no whole table of conflicts", () => {
  const { store, planOf } = explaining();
  for (const filter of subsets({ repo: "app", task: "7", path: "a" })) {
    const plan = planOf(() => store.conflicts.find({ ...filter, status: "all" }, undefined, 10));
    expect(plan.join("\n")).not.toMatch(/SCAN (t|c|conflict_terms)\b/);
  }
});

test("every mix of conflict filters seeks to its page, with no scan and no sort", () => {
  const { store, planOf } = explaining();
  const terms = { repo: "app", type: "file", severity: "high", source: "scan", task_id: "7", agent: "ann", file: "a" };
  for (const filter of subsets(terms)) {
    const plan = planOf(() => store.conflicts.find({ ...filter, status: "all", since: START }, undefined, 10));
    expect(plan[0]).toMatch(/status=\? AND first_seen>\? AND \(?first_seen.*</);
    expect(plan.join("\n")).not.toMatch(/SCAN|TEMP B-TREE/);
  }
});
