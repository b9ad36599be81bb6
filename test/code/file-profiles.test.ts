import { expect, test } from "vitest";
import { FileProfiles } from "../../src/code/analysis/file-profile.js";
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
