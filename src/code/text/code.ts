/** Tokens, and for each the row of the text that it stands on, from 0. */
export interface Tokens {
  tokens: string[];
  rows: number[];
}

export const OPENERS = new Set(["(", "[", "{", "${"]);
export const CLOSERS = new Set([")", "]", "}"]);

export const isComment = (token: string): boolean => token.startsWith("# ");
export const isLiteral = (token: string): boolean => token.startsWith('" ');
export const isWord = (token: string): boolean => /^[\p{L}\p{N}_$]/u.test(token) && token !== "${";

/** A pair of brackets, by their places in the code. */
export interface BracketPair {
  open: number;
  close: number;
  /** How many groups are around it. */
  depth: number;
  /** Whether a comma, or the word `for`, stands directly in it. */
  comma: boolean;
  loop: boolean;
}

/** The tokens that are not comments, from which optional punctuation can be dropped. Places hold until `finish`. */
export class CodeTokens {
  readonly tokens: string[] = [];
  readonly groups: BracketPair[] = [];
  /** For each token, the innermost group that holds it. A closing bracket has the group that it closes. */
  readonly around: (BracketPair | undefined)[] = [];
  readonly #places: number[] = [];
  readonly #dropped = new Set<number>();
  readonly #ended = new Set<number>();

  constructor(private readonly all: Tokens) {
    const open: BracketPair[] = [];
    for (const [place, token] of all.tokens.entries()) {
      if (isComment(token)) continue;
      const at = this.tokens.push(token) - 1;
      const inside = open.at(-1);
      this.#places.push(place);
      this.around.push(inside);
      if (OPENERS.has(token)) open.push({ open: at, close: -1, depth: open.length, comma: false, loop: false });
      else if (inside && token === ",") inside.comma = true;
      else if (inside && token === "for") inside.loop = true;
      else if (inside && CLOSERS.has(token)) {
        inside.close = at;
        this.groups.push(inside);
        open.pop();
      }
    }
  }

  /** Empty past either end. */
  at(index: number): string {
    return this.tokens[index] ?? "";
  }

  startsRow(index: number): boolean {
    const rowOf = (at: number) => this.all.rows[this.#places[at] ?? -1];
    return rowOf(index) !== rowOf(index - 1);
  }

  /** The round brackets that hold something. */
  parentheses(): BracketPair[] {
    return this.groups.filter(({ open, close }) => this.at(open) === "(" && this.at(close) === ")" && close > open + 1);
  }

  drop(...indexes: number[]): void {
    for (const index of indexes) this.#dropped.add(this.#places[index] as number);
  }

  /** Puts a semicolon in front of a token, on its row. */
  endBefore(index: number): void {
    this.#ended.add(this.#places[index] as number);
  }

  finish(): Tokens {
    const kept: Tokens = { tokens: [], rows: [] };
    for (const [place, token] of this.all.tokens.entries()) {
      const write = (text: string) => {
        kept.tokens.push(text);
        kept.rows.push(this.all.rows[place] as number);
      };
      if (this.#ended.has(place)) write(";");
      if (!this.#dropped.has(place)) write(token);
    }
    return kept;
  }
}
