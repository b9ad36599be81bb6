import { type ConfigNode, canonical } from "./tree.js";

type Entries = [string, ConfigNode][];

const scalar = (value: string, line: number): ConfigNode => ({ kind: "scalar", line, value: canonical(value) });

/** Without its quotes, or else without a comment after it. */
function unquoted(written: string): string {
  const value = written.trim();
  return /^(["'`])([\s\S]*?)\1\s*(?:[#;].*)?$/.exec(value)?.[2] ?? value.replace(/\s[#;].*/g, "").trim();
}

/** Reads a `.env` file. A quoted value may span lines. */
export function parseEnv(text: string): ConfigNode[] {
  const assignment = /^[ \t]*(?:export[ \t]+)?([\w.-]+)[ \t]*=[ \t]*("(?:\\[\s\S]|[^"\\])*"|'[^']*'|.*)/gm;
  const entries: Entries = [];
  let [line, from] = [1, 0];
  for (const { 1: key = "", 2: value = "", index } of text.matchAll(assignment)) {
    line += text.slice(from, index).split("\n").length - 1;
    from = index;
    entries.push([key, scalar(unquoted(value), line)]);
  }
  return [{ kind: "map", line: 1, entries }];
}

/** Reads Java properties. Spring's `#---` begins another document. */
export function parseProperties(text: string): ConfigNode[] {
  const documents: Entries[] = [[]];
  const lines = text.split("\n");
  for (let index = 0; index < lines.length; index++) {
    const line = index + 1;
    const parts = [(lines[index] as string).trim()];
    if (/^[#!]---$/.test(parts[0] as string)) documents.push([]);
    if (/^([#!]|$)/.test(parts[0] as string)) continue;
    while (continues(parts.at(-1) as string) && index + 1 < lines.length) {
      parts.push((parts.pop() as string).slice(0, -1), (lines[++index] as string).trim());
    }
    const [, key, value = ""] = /^((?:\\.|[^\s=:\\])+)\s*[=:]?\s*(.*)$/.exec(parts.join("")) ?? [];
    if (key) documents.at(-1)?.push([key, scalar(value, line)]);
  }
  return documents.map((entries) => ({ kind: "map", line: 1, entries }));
}

const continues = (line: string): boolean => line.replaceAll("\\\\", "").endsWith("\\");

/** Reads INI. A section that is opened again goes on, and a line indented further continues the value above it. */
export function parseIni(text: string): ConfigNode[] {
  const root: Entries = [];
  const sections = new Map<string, Entries>();
  let section = root;
  let open: { node: { value: string }; indent: number } | undefined;
  for (const [index, written] of text.split("\n").entries()) {
    const [content, indent, line] = [written.trim(), written.search(/\S/), index + 1];
    if (/^([#;]|$)/.test(content)) continue;
    if (open && indent > open.indent) {
      open.node.value = `${open.node.value.slice(0, -1)}\\n${canonical(content).slice(1)}`;
      continue;
    }
    open = undefined;
    const name = /^\[(.+)\]/.exec(content)?.[1];
    const split = content.search(/[=:]/);
    if (name !== undefined) {
      section = sections.get(name) ?? [];
      if (!sections.has(name)) root.push([name, { kind: "map", line, entries: section }]);
      sections.set(name, section);
    } else if (split > 0) {
      const node = { kind: "scalar" as const, line, value: canonical(unquoted(content.slice(split + 1))) };
      section.push([content.slice(0, split).trim(), node]);
      open = { node, indent };
    }
  }
  return [{ kind: "map", line: 1, entries: root }];
}
