import { afterEach, expect, test, vi } from "vitest";
import { ParserPool } from "../../../src/code/pool.js";
import { LIMITS } from "../../../src/model/limits.js";
import { lines } from "../../support/repo.js";
import { codesOf, rulesOf, startSwarm } from "../../support/swarm.js";
import { quoted, versionsOf } from "./support.js";

const long = (edits = {}) => lines(edits, 4000);
const settings = (port) =>
  JSON.stringify({ ...Object.fromEntries(Array.from({ length: 2000 }, (_, n) => [`key${n}`, n])), port });

afterEach(() => vi.restoreAllMocks());

test("a large file is compared in a thread, and a small one without", async () => {
  const inThread = vi.spyOn(ParserPool.prototype, "run");
  const evidence = [["a a.txt:5 mine", "b a.txt:5 yours"]];
  expect(quoted(await versionsOf("a.txt", lines(), lines({ 5: "mine" }), lines({ 5: "yours" })))).toEqual(evidence);
  expect(inThread).not.toHaveBeenCalled();
  expect(quoted(await versionsOf("a.txt", long(), long({ 5: "mine" }), long({ 5: "yours" })))).toEqual(evidence);
  expect((await versionsOf("a.json", settings(1), settings(2), settings(3))).keys).toEqual(["port"]);
  expect(inThread.mock.calls.map(([task]) => task.name)).toEqual(["lostLines", "rewrittenRows", "lostKeys"]);
});

test("a file that its thread fails on is past the limit", async () => {
  vi.spyOn(ParserPool.prototype, "run").mockRejectedValue(new Error("out of memory"));
  const overlap = await versionsOf("a.txt", long(), long({ 5: "mine" }), long({ 5: "mine", 15: "yours" }));
  expect(overlap).toMatchObject({ clash: true, pastLimit: true });
});

test("a scan says that it did not compare a file with too many tokens", async () => {
  const dense = (edits) => ({ "dense.txt": lines({ 10: ";".repeat(LIMITS.comparedTokens), ...edits }) });
  const { finish } = await startSwarm();
  await finish("A", "shared", dense({ 5: "mine" }), "14:00");
  const scan = await finish("B", "shared", dense({ 5: "mine", 15: "yours" }), "14:15");
  expect(rulesOf(scan)).toEqual(["high concurrent_edit"]);
  expect(scan.coverage.gaps).toMatchObject([{ code: "lines_not_compared", files: ["dense.txt"] }]);
  expect(codesOf(scan)).toContain("lines_not_compared");
});
