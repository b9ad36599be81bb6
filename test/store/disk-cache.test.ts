import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { DiskCache } from "../../src/store/disk-cache.js";
import { tempDir } from "../support/repo.js";
import { connect } from "./fixtures.js";

function filled(file, version, entries, maxBytes = undefined) {
  const cache = new DiskCache(file, version, maxBytes);
  for (const [key, text] of entries) cache.set(key, text);
  cache.close();
}

function read(file, version, key) {
  const cache = new DiskCache(file, version);
  const text = cache.get(key);
  cache.close();
  return text;
}

test("the cache on disk outlives a restart, but not a new version of the reader", () => {
  const file = join(tempDir(), "cache.db");
  filled(file, 1, [["key", "facts"]]);
  expect([read(file, 1, "key"), read(file, 2, "key"), read(file, 1, "key")]).toEqual(["facts", undefined, undefined]);
});

test("a damaged cache gives nothing or the right text, and is made anew", () => {
  const file = join(tempDir(), "cache.db");
  const text = Array.from({ length: 2000 }, (_, n) => n * n).join();
  filled(file, 1, [["key", text]]);
  const whole = readFileSync(file);
  for (let at = 0; at < whole.length; at += 97) {
    writeFileSync(file, Buffer.from(whole).fill(0x55, at, Math.min(at + 40, whole.length)));
    expect([text, undefined]).toContain(read(file, 1, "key"));
  }
  writeFileSync(file, "not a database, and long enough to be taken for a header ".repeat(9));
  filled(file, 1, [["key", text]]);
  expect(read(file, 1, "key")).toBe(text);
});

test("a full cache drops its oldest entries", () => {
  const file = join(tempDir(), "cache.db");
  const noise = (n) => fc.sample(fc.string({ minLength: 4000, maxLength: 4000 }), { seed: n, numRuns: 1 })[0];
  const entries = Array.from({ length: 100 }, (_, n) => [`key${n}`, noise(n)]);
  filled(file, 1, entries, 200_000);
  expect([read(file, 1, "key0"), read(file, 1, "key99")]).toEqual([undefined, entries[99][1]]);
});

test("a file of another version that is copied over a running cache gives nothing", () => {
  const [file, other] = ["cache.db", "other.db"].map((name) => join(tempDir(), name));
  filled(other, 1, [["key", "old facts"]]);
  const cache = new DiskCache(file, 2);
  writeFileSync(file, readFileSync(other));
  expect(cache.get("key")).toBeUndefined();
  cache.close();
});

test("a cache that has nowhere to write gives nothing, and works again once it has", () => {
  const file = join(tempDir(), "missing", "cache.db");
  const cache = new DiskCache(file, 1);
  expect(cache.get("key")).toBeUndefined();
  mkdirSync(dirname(file));
  const later = vi.spyOn(performance, "now").mockReturnValue(performance.now() + 11_000);
  cache.set("key", "facts");
  cache.close();
  later.mockRestore();
  expect(read(file, 1, "key")).toBe("facts");
});

test("a burst of entries is written a few in each turn, long ones too", async () => {
  const file = join(tempDir(), "cache.db");
  const cache = new DiskCache(file, 1);
  const entries = Array.from({ length: 1000 }, (_, n) => [`key${n}`, `${n}`.repeat(n % 100 === 50 ? 50_000 : 5)]);
  for (const [key, text] of entries) cache.set(key, text);
  const count = connect(file).prepare("SELECT count(*) FROM entries").pluck();
  let largestStep = 0;
  for (let written = 0; written < entries.length; await nextTurn()) {
    largestStep = Math.max(largestStep, count.get() - written);
    written = count.get();
  }
  expect(largestStep).toBeLessThan(200);
  expect(entries.filter(([key, text]) => cache.get(key) !== text)).toEqual([]);
  cache.close();
});
