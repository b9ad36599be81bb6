export const EXIT = { clean: 0, conflict: 1, unknown: 2 } as const;

/** Control characters, and the marks that reorder or break a line. */
const STEERING = /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;

const STYLES = { clean: 32, conflict: 31, unknown: 33, high: 31, medium: 33, low: 2, quiet: 2, heading: 1 };
export type Style = keyof typeof STYLES;

/** Only `render` turns lines into output, so no text reaches the terminal uncleaned. */
export type Line = string | { style: Style; text: string };

export const styled = (style: Style, text: string): Line => ({ style, text });
export const counted = (count: number, noun: string) => `${count} ${noun}${count === 1 ? "" : "s"}`;

/** Titles, paths and source lines are other people's text, and must not steer the terminal. */
export function printable(text: string): string {
  return text.replace(STEERING, " ");
}

/** For a line that a GitHub runner may read, which takes `##[` anywhere in it as the start of a command. */
export function loggable(text: string): string {
  return printable(text).replaceAll("##[", "## [");
}

/** JSON with the same value, and nothing in it that steers a terminal. */
export function jsonText(value: unknown): string {
  const escaped = (char: string) => (char === "\n" ? char : `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`);
  return JSON.stringify(value, null, 2).replace(STEERING, escaped);
}

/** Node's `hasColors` honours NO_COLOR and TERM. */
export function render(lines: Line[], colour = process.stdout.isTTY && process.stdout.hasColors()): string {
  const shown = (line: Line) => {
    const text = printable(typeof line === "string" ? line : line.text).trimEnd();
    return colour && typeof line !== "string" ? `\x1b[${STYLES[line.style]}m${text}\x1b[0m` : text;
  };
  return lines.map(shown).join("\n");
}

/** Rows with their columns lined up. */
export function table(rows: string[][]): string[] {
  const widthOf = (column: number) => rows.reduce((most, row) => Math.max(most, row[column]?.length ?? 0), 0);
  const widths = rows[0]?.map((_, column) => widthOf(column)) ?? [];
  return rows.map((row) => row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join("  "));
}

/** A reader such as `head` may leave early, which changes no verdict. Any other lost output is a failure. */
function onOutputError(error: NodeJS.ErrnoException): void {
  if (error.code === "EPIPE") process.exit();
  process.stderr.write(`deconflict: cannot write the output: ${error.message}\n`);
  process.exit(EXIT.unknown);
}

export function print(text: string): void {
  process.stdout.off("error", onOutputError).on("error", onOutputError);
  process.stdout.write(`${text}\n`);
}

export function show<Value>(value: Value, json: boolean | undefined, linesOf: (value: Value) => Line[]): void {
  print(json ? jsonText(value) : render(linesOf(value)));
}
