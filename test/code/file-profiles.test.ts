import { expect, test } from "vitest";
import { FileEdits } from "../../src/code/analysis/file-edits.js";
import { FileProfiles } from "../../src/code/analysis/file-profile.js";
import { Session } from "../../src/code/analysis/session.js";
import { Listing, Snapshot } from "../../src/code/analysis/snapshot.js";
import { parseHere } from "../../src/code/parse.js";

test("files are profiled in the order given, whichever of them are known already", async () => {
  const paths = ["a.py", "b.py"];
  const textOf = (blob) => `def ${blob}():\n    price(1)\n`;
  const profiles = new FileProfiles({ text: textOf, facts: (blob, extension) => parseHere(textOf(blob), extension) });
  const before = new Snapshot(new Listing([]));
  const change = { id: "", before, after: before.with(paths.map((path) => [path, path[0]])), paths };
  await profiles.of(change, ["b.py"], ["price"]);
  expect([...(await profiles.of(change, paths, ["price"])).keys()]).toEqual(paths);
});

test.for([
  ["load", ["<./store>.load", "load", "reader"]],
  ["load_all", ["<./store>.load_all", "load_all"]],
  ["my-store", ["<./my-store>"]],
  ["größe", ["<./store>.größe", "größe"]],
  ["loa", []],
])("of a large change, the uses that spell %s as a whole name or by an alias are followed", async ([word, targets]) => {
  const text = `import { load, load_all, größe } from "./store";
    import "./my-store";
    const reader = load;
    reader(1); load_all(2); größe(3);`;
  const session = new Session({ text: () => text, facts: (_blob, extension) => parseHere(text, extension) });
  const before = new Snapshot(new Listing([]));
  const change = { id: "", before, after: before.with([["a.ts", "blob"]]), paths: ["a.ts"] };
  const found = await session.run(() => new FileEdits().targetsSpelling([word], change, "a.ts", session));
  expect(found.toSorted()).toEqual(targets);
});
