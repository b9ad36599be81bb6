import { parse } from "smol-toml";
import { type ConfigNode, canonical, checkDepth } from "./tree.js";

type Path = (string | number)[];

export function parseToml(text: string): ConfigNode[] {
  const root = parse(text, { integersAsBigInt: "asNeeded" });
  const lines = keyLines(text);

  const convert = (value: unknown, path: Path, outerLine: number): ConfigNode => {
    checkDepth(path.length);
    const line = lines.get(JSON.stringify(path)) ?? outerLine;
    if (Array.isArray(value))
      return { kind: "list", line, items: value.map((item, index) => convert(item, [...path, index], line)) };
    if (typeof value !== "object" || value === null || value instanceof Date)
      return { kind: "scalar", line, value: canonical(value) };
    const entries = Object.entries(value).map(([key, item]): [string, ConfigNode] => [
      key,
      convert(item, [...path, key], line),
    ]);
    return { kind: "map", line, entries };
  };
  return [convert(root, [], 1)];
}

type Table = Extract<ConfigNode, { kind: "map" }>;

/** Reads TOML one statement at a time, and so keeps a repeated key or table, which the parser refuses. */
export function parseTomlWithRepeats(text: string): ConfigNode[] {
  const root: Table = { kind: "map", line: 1, entries: [] };
  let table = root;
  for (const tokens of statementsOf(text)) {
    const { text: first, line } = tokens[0] as Token;
    if (first === "[") {
      table = openTable(root, keyOf(tokens), tokens[1]?.text === "[", line);
      continue;
    }
    const equals = tokens.findIndex((token) => token.text === "=");
    const key = keyOf(tokens.slice(0, equals));
    const written = tokens.slice(equals).map((token) => token.text);
    const [[, value]] = (parseToml(`key${written.join("")}`)[0] as Table).entries as [[string, ConfigNode]];
    tableAt(table, key.slice(0, -1), line).entries.push([key.at(-1) as string, movedTo(value, line)]);
  }
  return [root];
}

function movedTo(node: ConfigNode, line: number): ConfigNode {
  if (node.kind === "scalar") return { ...node, line };
  if (node.kind === "list") return { ...node, line, items: node.items.map((item) => movedTo(item, line)) };
  return { ...node, line, entries: node.entries.map(([key, value]) => [key, movedTo(value, line)]) };
}

function tableAt(start: Table, key: string[], line: number): Table {
  return key.reduce((table, part) => {
    const found = table.entries.findLast(([name]) => name === part)?.[1];
    const inner = found?.kind === "list" ? found.items.at(-1) : found;
    if (inner?.kind === "map") return inner;
    const made: Table = { kind: "map", line, entries: [] };
    table.entries.push([part, made]);
    return made;
  }, start);
}

function openTable(root: Table, key: string[], appends: boolean, line: number): Table {
  const [{ entries }, name] = [tableAt(root, key.slice(0, -1), line), key.at(-1) as string];
  const found = entries.findLast(([each]) => each === name)?.[1];
  // A table that only the headers of its inner tables have named so far is not repeated.
  const implied = found?.kind === "map" && found.entries[0]?.[1].line === found.line;
  if (implied && !appends) return found;
  const table: Table = { kind: "map", line, entries: [] };
  if (appends && found?.kind === "list") found.items.push(table);
  else entries.push([name, appends ? { kind: "list", line, items: [table] } : table]);
  return table;
}

const TOKEN = /"""(?:\\[\s\S]|[^\\])*?"{3,5}|'''[\s\S]*?'{3,5}|"(?:\\.|[^"\\])*"|'[^']*'|#.*|[\w-]+|\n|\S/g;

interface Token {
  text: string;
  line: number;
}

/** The line of each key, table and item of a top-level array, in valid TOML. The parser keeps no positions. */
function keyLines(text: string): Map<string, number> {
  const lines = new Map<string, number>();
  const lastItem = new Map<string, number>();
  const note = (path: Path, line: number) => {
    for (let length = 1; length <= path.length; length += 1) {
      const id = JSON.stringify(path.slice(0, length));
      if (!lines.has(id)) lines.set(id, line);
    }
  };
  let table: Path = [];
  for (const tokens of statementsOf(text)) {
    const { text: first, line } = tokens[0] as Token;
    if (first === "[") {
      table = tablePath(keyOf(tokens), tokens[1]?.text === "[", lastItem);
      note(table, line);
      continue;
    }
    const equals = tokens.findIndex((token) => token.text === "=");
    const path = [...table, ...keyOf(tokens.slice(0, equals))];
    note(path, line);
    for (const [index, item] of itemLines(tokens.slice(equals + 1)).entries()) note([...path, index], item);
  }
  return lines;
}

function nesting({ text }: Token): number {
  if (text === "[" || text === "{") return 1;
  return text === "]" || text === "}" ? -1 : 0;
}

function statementsOf(text: string): Token[][] {
  const statements: Token[][] = [[]];
  let [line, depth] = [1, 0];
  for (const [written] of text.matchAll(TOKEN)) {
    const token = { text: written, line };
    line += written.split("\n").length - 1;
    depth += nesting(token);
    if (written === "\n" && depth === 0) statements.push([]);
    else if (written !== "\n" && !written.startsWith("#")) statements.at(-1)?.push(token);
  }
  return statements.filter((tokens) => tokens.length > 0);
}

function keyOf(tokens: Token[]): string[] {
  const parts = tokens.map(({ text }) => text).filter((text) => !/^[.[\]]$/.test(text));
  checkDepth(parts.length);
  return parts.map((part) => (/^["']/.test(part) ? String(parse(`key = ${part}`).key) : part));
}

/** A header names the newest item of each array of tables on its way; `[[header]]` begins a new one. */
function tablePath(key: string[], appends: boolean, lastItem: Map<string, number>): Path {
  const path: Path = [];
  for (const [index, part] of key.entries()) {
    path.push(part);
    const id = JSON.stringify(path);
    if (appends && index === key.length - 1) lastItem.set(id, (lastItem.get(id) ?? -1) + 1);
    const item = lastItem.get(id);
    if (item !== undefined) path.push(item);
  }
  return path;
}

function itemLines(value: Token[]): number[] {
  if (value[0]?.text !== "[") return [];
  const lines: number[] = [];
  let depth = 0;
  for (const [index, token] of value.entries()) {
    if (depth === 1 && (index === 1 || value[index - 1]?.text === ",")) lines.push(token.line);
    depth += nesting(token);
  }
  return lines;
}
