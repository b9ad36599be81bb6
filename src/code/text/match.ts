import { diffArrays } from "diff";

/** Myers' algorithm costs the square of this. A stretch that differs by more is left unmatched. */
const MAX_EDITS = 200;

type Pair = [number, number];

/** For each key of `a`, its index in `b`, or -1. The matches are in order. */
export function matchKeys(a: string[], b: string[]): Int32Array {
  const match = new Int32Array(a.length).fill(-1);
  let [i, j] = [0, 0];
  for (const [x, y] of [...longestRising(uniquePairs(a, b)), [a.length, b.length] as Pair]) {
    if (x > i && y > j) for (const [p, q] of matchStretch(a.slice(i, x), b.slice(j, y))) match[i + p] = j + q;
    if (x < a.length) match[x] = y;
    [i, j] = [x + 1, y + 1];
  }
  return match;
}

function matchStretch(a: string[], b: string[]): Pair[] {
  const pairs: Pair[] = [];
  const shorter = Math.min(a.length, b.length);
  let [head, tail] = [0, 0];
  for (; head < shorter && a[head] === b[head]; head += 1) pairs.push([head, head]);
  for (; head + tail < shorter && a.at(-1 - tail) === b.at(-1 - tail); tail += 1)
    pairs.push([a.length - 1 - tail, b.length - 1 - tail]);
  const parts = diffArrays(a.slice(head, a.length - tail), b.slice(head, b.length - tail), {
    maxEditLength: MAX_EDITS,
  });
  let [i, j] = [head, head];
  for (const { added, removed, count } of parts ?? []) {
    if (!added && !removed) for (let n = 0; n < count; n += 1) pairs.push([i + n, j + n]);
    if (!added) i += count;
    if (!removed) j += count;
  }
  return pairs;
}

/** The places of the keys that stand once on each side, in the order of `a`. */
function uniquePairs(a: string[], b: string[]): Pair[] {
  const placesOf = (keys: string[]) => {
    const places = new Map<string, number>();
    for (const [index, key] of keys.entries()) places.set(key, places.has(key) ? -1 : index);
    return places;
  };
  const inB = placesOf(b);
  return [...placesOf(a)].map(([key, i]): Pair => [i, inB.get(key) ?? -1]).filter(([i, j]) => i >= 0 && j >= 0);
}

interface Chain {
  pair: Pair;
  previous?: Chain;
}

/** The longest selection in which the second places rise too, by patience sorting. */
function longestRising(pairs: Pair[]): Pair[] {
  const piles: Chain[] = [];
  const tops: number[] = [];
  for (const pair of pairs) {
    const pile = firstAtLeast(tops, pair[1]);
    tops[pile] = pair[1];
    piles[pile] = { pair, previous: piles[pile - 1] };
  }
  const rising: Pair[] = [];
  for (let chain = piles.at(-1); chain; chain = chain.previous) rising.push(chain.pair);
  return rising.reverse();
}

/** The index of the first of some sorted numbers that is not below `value`. */
export function firstAtLeast(sorted: number[], value: number): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((sorted[middle] as number) < value) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** The stretches `[from, to)` of the indexes below `length` that pass the test. */
export function runsOf(length: number, test: (index: number) => boolean): Pair[] {
  const runs: Pair[] = [];
  for (let index = 0; index < length; index += 1) {
    if (!test(index)) continue;
    const last = runs.at(-1);
    if (last?.[1] === index) last[1] += 1;
    else runs.push([index, index + 1]);
  }
  return runs;
}
