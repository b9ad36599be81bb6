import { firstAtLeast } from "./match.js";
import type { TokenizedText, TokenLine } from "./source.js";

/** How many places are tried for a line, each way, and how many following tokens choose between them. */
const PLACES = 32;
const LOOKAHEAD = 24;

/** Finds lines among the free tokens of a target, however they are wrapped there. Each token is given out once. */
export class LineFinder {
  readonly #free: Uint8Array;
  readonly #places = new Map<string, number[]>();

  constructor(
    private readonly target: TokenizedText,
    freeLines: TokenLine[],
  ) {
    this.#free = new Uint8Array(target.tokens.length);
    for (const { row, from } of freeLines) {
      for (let at = from; target.rows[at] === row; at += 1) {
        const token = target.tokens[at] as string;
        const places = this.#places.get(token) ?? [];
        this.#places.set(token, places);
        places.push(at);
        this.#free[at] = 1;
      }
    }
  }

  /** Whether the token is still unaccounted for. A comma alone is never new text. */
  isNew(at: number): boolean {
    return this.#free[at] === 1 && this.target.tokens[at] !== ",";
  }

  /** Takes the line's tokens within `[low, high)`, best at `next`, and returns where they start, or -1. */
  take(source: TokenizedText, line: TokenLine, next: number, low = 0, high = this.#free.length): number {
    const length = line.to - line.from;
    const fitting = this.#candidates(source, line, next).filter(
      (at) => at >= low && at + length <= high && this.#holds(source, line, at) && this.#standsAlone(source, line, at),
    );
    let [best, bestScore] = [-1, -1];
    for (const at of fitting) {
      const score = at === next || at === next + 1 ? LOOKAHEAD : this.#agreement(source, line.to, at + length);
      if (score > bestScore) [best, bestScore] = [at, score];
    }
    if (best >= 0) this.#free.fill(0, best, best + length);
    return best;
  }

  /** The places near `next` that the line's rarest token suggests. */
  #candidates(source: TokenizedText, { from, to }: TokenLine, next: number): number[] {
    let rarest: { places: number[]; offset: number } | undefined;
    for (let at = from; at < to; at += 1) {
      const places = this.#places.get(source.tokens[at] as string);
      if (!places) return [];
      if (!rarest || places.length < rarest.places.length) rarest = { places, offset: at - from };
    }
    if (!rarest) return [];
    const { places, offset } = rarest;
    const split = firstAtLeast(places, next + offset);
    const near = [...places.slice(split, split + PLACES), ...places.slice(Math.max(0, split - PLACES), split)];
    return near.map((place) => place - offset);
  }

  #holds(source: TokenizedText, { from, to }: TokenLine, at: number): boolean {
    for (let offset = 0; offset < to - from; offset += 1) {
      if (!this.#free[at + offset] || this.target.tokens[at + offset] !== source.tokens[from + offset]) return false;
    }
    return true;
  }

  /** `x = 1` is not intact in `x = 1 + 2`: each end must meet a line break, or the neighbour that it had before. */
  #standsAlone({ tokens: own }: TokenizedText, { from, to }: TokenLine, at: number): boolean {
    const { tokens, rows } = this.target;
    const breaksAt = (index: number) => rows[index - 1] !== rows[index];
    const end = at + to - from;
    if (!breaksAt(at) && tokens[at - 1] !== own[from - 1]) return false;
    if (breaksAt(end)) return true;
    if (tokens[end] !== ",") return tokens[end] === own[to];
    return breaksAt(end + 1) || own[to] === ",";
  }

  #agreement(source: TokenizedText, from: number, at: number): number {
    let count = 0;
    while (count < LOOKAHEAD - 1 && source.tokens[from + count] === this.target.tokens[at + count]) count += 1;
    return count;
  }
}
