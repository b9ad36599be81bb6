import { join, resolve } from "node:path";

/** Where a value was written, which decides what a relative path in it means. */
export interface PathOrigin {
  dir: string;
  home: string;
}

/** Turns a string from a flag or variable, or any YAML value, into a setting. Throws with what it expected. */
export type ValueReader<T> = (value: unknown, place: PathOrigin) => T;

export function expected(what: string, value: unknown): Error {
  return new Error(`expected ${what}, got ${JSON.stringify(value) ?? "nothing"}`);
}

export function isMap(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function text(value: unknown): string {
  if (typeof value !== "string" || value.trim() === "") throw expected("some text", value);
  return value;
}

export const path: ValueReader<string> = (value, { dir, home }) => {
  const written = text(value);
  // A shell leaves `~` alone in `NAME=~/path`, and nothing expands it in a file.
  return written === "~" || written.startsWith("~/") ? join(home, written.slice(1)) : resolve(dir, written);
};

/** A bare name is left to be found on `PATH`. */
export const executable: ValueReader<string> = (value, place) =>
  /[/\\]/.test(text(value)) ? path(value, place) : text(value);

export function integer(min: number, max: number): ValueReader<number> {
  return (value) => {
    const number = typeof value === "string" && /^\s*\d+\s*$/.test(value) ? Number(value) : Number.NaN;
    if (number >= min && number <= max) return number;
    throw expected(`a whole number from ${min} to ${max}`, value);
  };
}

export function oneOf<const T extends string>(...choices: T[]): ValueReader<T> {
  return (value) => {
    const choice = choices.find((candidate) => candidate === text(value).trim().toLowerCase());
    if (choice === undefined) throw expected(`one of ${choices.join(", ")}`, value);
    return choice;
  };
}

export const logicalMode = oneOf("off", "warn", "block");

export const mergeLike = oneOf("git", "github");

const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };
const DAY_MS = 86_400_000;

/** In milliseconds. A number with no unit is seconds. */
export function duration(minMs: number): ValueReader<number> {
  return (value) => {
    const [, amount, unit = "s"] = /^(\d+(?:\.\d+)?) ?(ms|s|m|h)?$/.exec(text(value).trim()) ?? [];
    const ms = Math.round(Number(amount) * (UNIT_MS[unit] ?? Number.NaN));
    if (ms >= minMs && ms <= DAY_MS) return ms;
    throw expected(`a time from ${minMs}ms to 24h, such as 30s`, value);
  };
}

/** As `duration`, but it may also be in days, and as long as ten years. */
export const longDuration: ValueReader<number> = (value) => {
  const [, amount, unit = "s"] = /^(\d+(?:\.\d+)?) ?(ms|s|m|h|d)?$/.exec(text(value).trim()) ?? [];
  const ms = Math.round(Number(amount) * (UNIT_MS[unit] ?? DAY_MS));
  if (ms >= 1 && ms <= 3650 * DAY_MS) return ms;
  throw expected("a time from 1ms to 3650d, such as 7d", value);
};

/** Patterns of branches and worktrees. `none` stands for no pattern. */
export const watchPatterns: ValueReader<string[]> = (value) => {
  const patterns = [value].flat().map((each) => text(each).trim());
  if (patterns.includes("none") && patterns.length > 1) throw expected("`none` alone, or patterns without it", value);
  // Taken as a branch's name, `watch: true` would turn watching off.
  const isSwitch = (pattern: string) => /^(true|false|yes|no|on|off)$/i.test(pattern);
  const wrong = patterns.find(
    (pattern) => isSwitch(pattern) || !/^(?:worktree:.+|pr:(?:\*|\d+)|[^\s:~^?[\\]+)$/.test(pattern),
  );
  if (wrong !== undefined) throw expected("a branch pattern such as agent/*, a worktree: pattern, or none", wrong);
  return patterns.filter((pattern) => pattern !== "none");
};

export const boolean: ValueReader<boolean> = (value) => {
  const word = text(value).trim();
  if (/^(true|yes|on|1)$/i.test(word)) return true;
  if (/^(false|no|off|0)$/i.test(word)) return false;
  throw expected("true or false", value);
};

/** A name that is safe inside a file's name. */
export const plainName: ValueReader<string> = (value) => {
  if (/^[\p{L}\p{N}._-]{1,32}$/u.test(text(value))) return text(value);
  throw expected("up to 32 letters, digits, dots, dashes or underscores", value);
};
