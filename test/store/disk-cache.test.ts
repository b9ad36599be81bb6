import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { DiskCache } from "../../src/store/disk-cache.js";
import { tempDir } from "../support/repo.js";

async function filled(file, version, entries, maxBytes = undefined) {
  const cache = new DiskCache(file, version, maxBytes);
  for (const [key, text] of entries) {
    cache.set(key, text);
    await vi.waitFor(() => expect(cache.get(key)).toBe(text), { interval: 1 });
  }
  cache.close();
}

function read(file, version, key) {
  const cache = new DiskCache(file, version);
  const text = cache.get(key);
  cache.close();
  return text;
}

test("the cache on disk outlives a restart, but not a new version of the reader", async () => {
  const file = join(tempDir(), "cache.db");
  await filled(file, 1, [["key", "facts"]]);
  expect([read(file, 1, "key"), read(file, 2, "key"), read(file, 1, "key")]).toEqual(["facts", undefined, undefined]);
});

test("a damaged cache gives nothing or the right text, and is made anew", async () => {
  const file = join(tempDir(), "cache.db");
  const text = Array.from({ length: 2000 }, (_, n) => n * n).join();
  await filled(file, 1, [["key", text]]);
  const whole = readFileSync(file);
  for (let at = 0; at < whole.length; at += 97) {
    writeFileSync(file, Buffer.from(whole).fill(0x55, at, Math.min(at + 40, whole.length)));
    expect([text, undefined]).toContain(read(file, 1, "key"));
  }
  writeFileSync(file, "not a database, and long enough to be taken for a header ".repeat(9));
  await filled(file, 1, [["key", text]]);
  expect(read(file, 1, "key")).toBe(text);
});

test("a full cache drops its oldest entries", async () => {
  const file = join(tempDir(), "cache.db");
  const noise = (n) => fc.sample(fc.string({ minLength: 4000, maxLength: 4000 }), { seed: n, numRuns: 1 })[0];
  const entries = Array.from({ length: 100 }, (_, n) => [`key${n}`, noise(n)]);
  await filled(file, 1, entries, 200_000);
  expect([read(file, 1, "key0"), read(file, 1, "key99")]).toEqual([undefined, entries[99][1]]);
});
