import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { Feed } from "../../src/store/feed.js";
import { openStore } from "../../src/store/store.js";
import { tempDir } from "../support/repo.js";

const eventually = (assertion) => vi.waitFor(assertion, { timeout: 15_000, interval: 10 });
const range = (from, count, step = 1) => Array.from({ length: count }, (_, index) => from + index * step);

function open(file = join(tempDir(), "deconflict.db")) {
  const store = openStore(file, () => new Date());
  const log = { info: vi.fn(), warn: vi.fn(), error: vi.fn() };
  const feed = new Feed(store, log);
  async function close() {
    await feed.stop();
    store.close();
  }
  onTestFinished(close);
  const append = (...types) =>
    store.transaction(() => types.map((type) => store.events.append({ repo: "app", type, data: {} })));
  function collect(name, options = {}) {
    const seen = [];
    feed.follow(name, (event) => void seen.push(event.seq), options);
    return seen;
  }
  return { file, store, log, feed, close, append, collect };
}

describe("follow", () => {
  test("gives old and new events of its types, in order, across batches", async () => {
    const { append, collect } = open();
    append(...range(0, 600).map((index) => ["a", "other", "b", "other"][index % 4]));
    const seen = collect("reader", { types: ["b", "a"] });
    await eventually(() => expect(seen).toHaveLength(300));
    append("a");
    await eventually(() => expect(seen).toEqual(range(1, 301, 2)));
  });

  test("a start at the head is stored at once, and a restart goes on from it", async () => {
    const first = open();
    first.append("old");
    first.collect("reader", { from: "head" });
    expect(first.store.cursors.get("reader")).toBe(1);
    await first.feed.stop();
    first.append("missed");
    await first.close();

    const seen = open(first.file).collect("reader", { from: "head" });
    await eventually(() => expect(seen).toEqual([2]));
  });

  test("retries a failed event before the next, warns once, and holds up no other follower", async () => {
    const { feed, append, collect, log } = open();
    const tries = [];
    let broken = true;
    feed.follow("flaky", ({ seq }) => {
      tries.push(seq);
      if (broken) throw new Error("away");
    });
    const other = collect("other");
    append("a", "b");
    await eventually(() => expect(tries.length).toBeGreaterThan(1));
    expect(other).toEqual([1, 2]);
    expect(feed.backlog()).toEqual([
      { name: "flaky", undelivered: 2 },
      { name: "other", undelivered: 0 },
    ]);
    broken = false;
    await eventually(() => expect(tries.slice(-3)).toEqual([1, 1, 2]));
    expect(log.warn).toHaveBeenCalledExactlyOnceWith({ follower: "flaky", problem: "away" }, expect.any(String));
  });

  test("an event that a stop cut short comes again, and those before it do not", async () => {
    const first = open();
    const deliver = vi.fn(({ seq }, stopping) =>
      seq === 1 ? undefined : new Promise<void>((_, reject) => stopping.addEventListener("abort", reject)),
    );
    first.feed.follow("reader", deliver);
    first.append("a", "b", "c");
    await eventually(() => expect(deliver).toHaveBeenCalledTimes(2));
    await first.close();

    const seen = open(first.file).collect("reader");
    await eventually(() => expect(seen).toEqual([2, 3]));
  });
});

describe("tail", () => {
  const next = async (tail) => (await tail.next()).value?.map((event) => event.seq);
  const never = new AbortController().signal;

  test.each([undefined, 99])("after %s starts at the head as it was at the call", async (after) => {
    const { feed, append } = open();
    append("a");
    const tail = feed.tail(after, {}, never);
    append("b");
    expect(await next(tail)).toEqual([2]);
  });

  test("resumes, filters, and waits for more", async () => {
    const { feed, append } = open();
    append("a", "b", "a");
    const tail = feed.tail(1, { type: "a" }, never);
    expect(await next(tail)).toEqual([3]);
    const waiting = next(tail);
    append("b", "a");
    expect(await waiting).toEqual([5]);
  });

  test("ends with its signal, and for good when tails are closed", async () => {
    const { feed, append } = open();
    const leaving = new AbortController();
    const [left, stayed] = [leaving.signal, never].map((signal) => next(feed.tail(undefined, {}, signal)));
    leaving.abort();
    expect(await left).toBeUndefined();
    feed.closeTails();
    expect(await stayed).toBeUndefined();
    append("a");
    expect(await next(feed.tail(0, {}, never))).toBeUndefined();
  });
});
