import type { Warning } from "../model/finding.js";

/** Counted for each code, so that a flood of one kind never hides another. */
const SHOWN_OF_A_KIND = 100;
const QUOTED_CHARS = 120;

export type Warn = (code: string, message: string) => void;

/** Collects warnings, and only counts those past the cap. */
export class WarningList {
  readonly #shown: Warning[] = [];
  readonly #counts = new Map<string, number>();
  #hidden = 0;

  /** A message that costs something to write may be a function, which is called only if it is shown. */
  readonly add = (code: string, message: string | (() => string)): void => {
    const count = (this.#counts.get(code) ?? 0) + 1;
    this.#counts.set(code, count);
    if (count > SHOWN_OF_A_KIND) this.#hidden++;
    else this.#shown.push({ code, message: typeof message === "string" ? message : message() });
  };

  get all(): Warning[] {
    if (this.#hidden === 0) return this.#shown;
    return [...this.#shown, { code: "more_warnings", message: `and ${this.#hidden} more` }];
  }
}

/** Names any JSON value in a few words, however long or deep it is. */
export function shown(value: unknown): string {
  if (typeof value === "string") return `'${value.length > QUOTED_CHARS ? `${value.slice(0, QUOTED_CHARS)}…` : value}'`;
  if (Array.isArray(value)) return "a list";
  if (value === undefined) return "nothing";
  return typeof value === "object" && value !== null ? "an object" : String(value);
}
