import { createHash } from "node:crypto";
import { expect, test } from "vitest";
import type { TreeChange } from "../../src/code/analysis/change.js";
import type { Sources } from "../../src/code/analysis/session.js";
import { IN_CONFLICT, Listing, Snapshot } from "../../src/code/analysis/snapshot.js";
import { createRules } from "../../src/code/detectors.js";
import { parseHere } from "../../src/code/parse.js";

type Files = Record<string, string>;

const texts = new Map<string, string>();
const sources: Sources = {
  text: (blob) => texts.get(blob) as string,
  facts: async (blob, extension) =>
    (await parseHere(texts.get(blob) as string, extension)) ?? { unreadable: "unparsable" },
};

function blobsOf(files: Files): [string, string][] {
  return Object.entries(files).map(([path, text]) => {
    const blob = text === IN_CONFLICT ? text : createHash("sha1").update(text).digest("hex");
    texts.set(blob, text);
    return [path, blob];
  });
}

/** Compares new objects for two changes, whose ids are always the same. Gives each break with its quotes' sides. */
async function compare(rules: ReturnType<typeof createRules>, base: Files, a: Files, b: Files) {
  const before = new Snapshot(new Listing(blobsOf(base).map(([path, oid]) => ({ path, oid }))));
  const change = (id: string, files: Files): TreeChange => ({
    id,
    before,
    after: before.with(blobsOf(files)),
    paths: Object.keys(files),
  });
  const sides = [change("a", a), change("b", b)] as const;
  const { breaks } = await rules.compare(...sides, () => before.with(blobsOf({ ...a, ...b })));
  return breaks.map(({ rule, quotes }) => [rule, ...quotes.map(({ side }) => sides.indexOf(side))]);
}

const EXAMPLES: [rule: string, base: Files, a: Files, b: Files][] = [
  [
    "missing_symbol",
    { "lib.ts": "export function old() {}\n" },
    { "lib.ts": "export function renamed() {}\n" },
    { "app.ts": 'import { old } from "./lib";\n' },
  ],
  [
    "config_contradiction",
    { "a.ini": "DB_POOL_SIZE = 1\n", "b.ini": "DB_POOL_SIZE = 1\n" },
    { "a.ini": "DB_POOL_SIZE = 2\n" },
    { "b.ini": "DB_POOL_SIZE = 3\n" },
  ],
];

test.each(EXAMPLES)("%s quotes the sides that were asked about, not earlier ones", async (rule, base, a, b) => {
  const rules = createRules(sources, {});
  expect(await compare(rules, base, a, b)).toEqual([[rule, 1, 0]]);
  expect(await compare(rules, base, a, b)).toEqual([[rule, 1, 0]]);
});

test.each(EXAMPLES)("%s is found after the same trees were seen with a file in conflict", async (rule, base, a, b) => {
  const rules = createRules(sources, {});
  const conflicted = Object.fromEntries(Object.keys(b).map((path) => [path, IN_CONFLICT]));
  expect(await compare(rules, base, a, conflicted)).toEqual([]);
  expect(await compare(rules, base, a, b)).toEqual([[rule, 1, 0]]);
});
