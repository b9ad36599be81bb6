/** A seeded generator. `below(n)` is a whole number from 0 to `n - 1`; a `skew` above 1 favours the low ones. */
export function seededRandom(seed) {
  let state = seed;
  return function below(n, skew = 1) {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) ** skew * n);
  };
}
