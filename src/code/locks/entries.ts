import { nameOf } from "../analysis/snapshot.js";
import { indentOf, linesOf } from "../text/line-edits.js";

/** A key of a lock file, with those that it stands under. */
export interface LockEntry {
  key: string[];
  line: number;
  text: string;
  /** The file's syntax forbids a repeat, whatever its tool does. */
  isRefused?: boolean;
}

interface LockFormat {
  entries(lines: string[]): LockEntry[];
  /** The tool that owns the file refuses a key that stands twice. Otherwise the later one wins. */
  refusesRepeats: boolean;
}

const KEY = /^\s*(?:"((?:[^"\\]|\\.)*)"|'([^']*)'|([^\s"'#-].*?)):(?:\s|$)/;

/** Tools write these files one key to a line, and a real parser would take a second over a large one. */
function byIndentation(lines: string[]): LockEntry[] {
  const entries: LockEntry[] = [];
  const outer: { indent: number; name: string }[] = [];
  for (const [at, text] of lines.entries()) {
    if (text.trim() === "") continue;
    const indent = indentOf(text);
    while ((outer.at(-1)?.indent ?? -1) >= indent) outer.pop();
    const [, double, single, plain] = KEY.exec(text) ?? [];
    const name = double ?? single ?? plain ?? (/^"[^"]*", .*:$/.test(text) ? text.slice(0, -1) : undefined);
    // The items of a list may have the same keys.
    if (name === undefined) outer.push({ indent, name: indent === 0 ? "" : ITEM });
    else {
      outer.push({ indent, name });
      const key = outer.map((each) => each.name).filter((part, depth) => part || depth > 0);
      if (!key.includes(ITEM)) entries.push({ key, line: at + 1, text });
    }
  }
  return entries;
}

const ITEM = "\0";

/** A package is its name, version and source, which follow its header. Its keys stand under it. */
function packageTables(lines: string[]): LockEntry[] {
  const entries: LockEntry[] = [];
  let name = "";
  let table: string[] | undefined;
  for (const [at, text] of lines.entries()) {
    if (text === "[[package]]") {
      name = lines
        .slice(at + 1, at + 4)
        .flatMap((line) => /^(?:name|version|source) = "?(.*?)"?$/.exec(line)?.[1] ?? [])
        .join(" ");
      table = [name];
      entries.push({ key: table, line: at + 2, text: lines[at + 1] ?? "" });
    } else if (text.startsWith("[")) {
      const inner = /^\[package\.(.+)\]$/.exec(text)?.[1];
      table = inner ? [name, inner] : undefined;
      if (table) entries.push({ key: table, line: at + 1, text, isRefused: true });
    } else {
      const key = /^("[^"]+"|[\w.-]+) = /.exec(text)?.[1];
      if (table && key) entries.push({ key: [...table, key], line: at + 1, text, isRefused: true });
    }
  }
  return entries;
}

/** Composer lists its packages, each with its name first. */
function namedItems(lines: string[]): LockEntry[] {
  return lines.flatMap((text, at) => {
    const name = /^ {12}"name": "(.+)",?$/.exec(text)?.[1];
    return name ? [{ key: [name], line: at + 1, text }] : [];
  });
}

const FORMATS = new Map<string, LockFormat>([
  ["pnpm-lock.yaml", { entries: byIndentation, refusesRepeats: true }],
  ["pubspec.lock", { entries: byIndentation, refusesRepeats: true }],
  ["Cargo.lock", { entries: packageTables, refusesRepeats: true }],
  ["uv.lock", { entries: packageTables, refusesRepeats: true }],
  ["poetry.lock", { entries: packageTables, refusesRepeats: false }],
  ["pdm.lock", { entries: packageTables, refusesRepeats: false }],
  ["composer.lock", { entries: namedItems, refusesRepeats: false }],
  ...[
    "package-lock.json",
    "npm-shrinkwrap.json",
    "yarn.lock",
    "bun.lock",
    "deno.lock",
    "Pipfile.lock",
    "flake.lock",
    "packages.lock.json",
  ].map((name): [string, LockFormat] => [name, { entries: byIndentation, refusesRepeats: false }]),
]);

export const lockFormatOf = (path: string): LockFormat | undefined => FORMATS.get(nameOf(path));

export function lockEntriesOf(path: string, text: string | undefined): LockEntry[] {
  return lockFormatOf(path)?.entries(linesOf(text ?? "").map((line) => line.trimEnd())) ?? [];
}
