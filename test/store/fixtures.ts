import { join } from "node:path";
import Database from "better-sqlite3";
import { onTestFinished } from "vitest";
import { CheckLog } from "../../src/app/checks/check-log.js";
import { ConflictLedger } from "../../src/conflicts/ledger.js";
import { History } from "../../src/store/history.js";
import { openStore } from "../../src/store/store.js";
import { tempDir } from "../support/repo.js";

export const START = "2026-03-01T12:00:00.000Z";

/** A store in a real file, the services over it, and a clock that moves only when told to. */
export function openFixture(file = join(tempDir(), "deconflict.db")) {
  let now = Date.parse(START);
  const clock = () => new Date(now);
  const store = openStore(file, clock);
  onTestFinished(() => store.close());
  const ledger = new ConflictLedger(store, clock);
  const history = new History(store);
  return {
    file,
    store,
    ledger,
    history,
    checks: new CheckLog(store, ledger, clock),
    advance: (seconds) => {
      now += seconds * 1000;
    },
    append: (fields = {}) => store.events.append({ repo: "app", type: "note", data: {}, ...fields }),
    eventTypes: () => history.list({}).items.map((event) => event.type),
  };
}

/** A second connection, as an operator's SQL shell would be. */
export function connect(file) {
  const database = new Database(file);
  onTestFinished(() => void database.close());
  return database;
}

/** Runs `sql` after dropping the triggers that would refuse it. */
export function tamper(file, sql) {
  const database = connect(file);
  for (const name of database.prepare("SELECT name FROM sqlite_schema WHERE type = 'trigger'").pluck().all()) {
    database.exec(`DROP TRIGGER ${name}`);
  }
  database.exec(sql);
}

/** Returns a function that says whether anything has been committed to the file since. */
export function watchWrites(file) {
  const database = connect(file);
  const version = () => database.pragma("data_version", { simple: true });
  const before = version();
  return () => version() !== before;
}

/** A side is a ref's name, or the fields of a `Side`. */
export function sighting(first: unknown = "agent/a", second: unknown = "agent/b", finding = {}) {
  const sides = [first, second].map((side) => ({
    sha: "1".repeat(40),
    ...(typeof side === "string" ? { ref: side } : side),
  }));
  return {
    finding: {
      type: "file",
      rule: "merge_conflict",
      severity: "high",
      description: `${sides[1].ref} conflicts with ${sides[0].ref}`,
      files: ["a.txt"],
      refs: sides.map((side) => side.ref),
      task_ids: [],
      symbol: "",
      evidence: [],
      recommendation: "Rebase",
      ...finding,
    },
    subject: { base: { ref: "main", sha: "0".repeat(40) }, sides },
  };
}

export function checkEntry(fields = {}) {
  return {
    repo: "app",
    kind: "merge_gate",
    request: { base_ref: "main", topic_ref: "agent/a" },
    resolved: { main: "0".repeat(40), "agent/a": "1".repeat(40) },
    gitVersion: "2.39.5",
    fingerprint: "first",
    taskIds: [],
    verdict: {
      schema: "mac.merge_gate.v1",
      clean: false,
      base_sha: "0".repeat(40),
      topic_sha: "1".repeat(40),
      merged_tree_sha: "",
      conflicted_files: ["a.txt"],
      error: "",
      outcome: "conflict",
      error_code: "",
      findings: [],
      warnings: [],
    },
    sightings: [],
    ...fields,
  };
}

/** Every item of a list, read by following `next`. */
export function allPages(list, query) {
  const page = list.list(query);
  return page.next === null ? page.items : [...page.items, ...allPages(list, { ...query, after: page.next })];
}
