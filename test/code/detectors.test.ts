import { setImmediate as nextTurn } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { expect, test } from "vitest";
import { Session } from "../../src/code/analysis/session.js";
import { Listing, Snapshot } from "../../src/code/analysis/snapshot.js";
import { createRules, isAnalysed } from "../../src/code/detectors.js";
import { parseHere } from "../../src/code/parse.js";

test.each([
  "app.js",
  "src/lib.rs",
  "go.mod",
  "config/app.yaml",
  ".env.production",
  "setup.cfg",
  "app.properties",
  "db/migrations/002_users.sql",
  "db/migrate/20240101120000_users.rb",
])("a logical rule reads %s", (path) => {
  expect(isAnalysed(path)).toBe(true);
});

test.each(["README.md", "logo.png", "main.swift", "queries/users.sql", "package-lock.json", "Cargo.lock"])(
  "no logical rule reads %s",
  (path) => {
    expect(isAnalysed(path)).toBe(false);
  },
);

test("neither the rules nor a change's concern keep its tree in memory", async () => {
  const texts = {
    "app.ts": 'export function list() {}\napp.get("/users", list);\nfetch("/orders");\n',
    "store.rb": "def load_items; end\n",
    "migrations/001_users.sql": "CREATE TABLE users (id INT);\n",
    "api.proto": "message User { int32 id = 1; }\n",
    "settings.yml": "request_timeout: 1\n",
  };
  const sources = { text: (blob) => texts[blob], facts: (blob, extension) => parseHere(texts[blob], extension) };
  const rules = createRules(sources, {});
  const changeOn = (listing) => {
    const [before, paths] = [new Snapshot(listing), Object.keys(texts)];
    return { id: "change", before, after: before.with(paths.map((path) => [path, path])), paths };
  };
  const concernOn = async (listing) => [await rules.concernOf(changeOn(listing)), new WeakRef(listing)];
  const [concerns, listing] = await concernOn(new Listing([]));

  setFlagsFromString("--expose-gc");
  await nextTurn();
  runInNewContext("gc")();
  expect(listing.deref()).toBeUndefined();
  const session = new Session(sources);
  expect(await session.run(() => concerns("app.ts", changeOn(new Listing([])), session))).toBe(true);
});
