import { barePython } from "../migrations/revisions.js";
import type { ConfigNode } from "../settings.js";

const LITERAL = String.raw`(-?\d[\w.]*|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|[Tt]rue|[Ff]alse)`;

/** A line that gives a name a literal and nothing more. `head` captures the name. */
const declaration = (head: RegExp) =>
  new RegExp(String.raw`^${head.source}=[ \t]*${LITERAL}(?: as const)?[ \t]*;?[ \t]*$`);

const STRING_OR_COMMENT = /"""[\s\S]*?"""|`[^`]*`|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|\/\/.*|\/\*[\s\S]*?\*\//g;

/** Without comments and long strings, on the same lines. */
function bareBraces(text: string): string {
  return text.replace(STRING_OR_COMMENT, (found) => (/^(\/|`|""")/.test(found) ? found.replace(/.+/g, "") : found));
}

/** Writes each line of a `const (...)` block as a declaration of its own. */
function bareGo(text: string): string {
  const block = /^(?:const|var) \(\n(?:(?:[ \t].*)?\n)*/gm;
  return bareBraces(text).replace(block, (lines) => lines.replace(/^(\t| {2,4})(?=\w)/gm, "const "));
}

const LANGUAGES: [path: RegExp, bare: (text: string) => string, line: RegExp][] = [
  [/\.[cm]?[jt]sx?$/, bareBraces, declaration(/(?:export )?const ([\w$]+) *(?::[^=]+)?/)],
  [/\.py$/, barePython, declaration(/(_?[A-Z][A-Z\d_]*) *(?::[^=]+)?/)],
  [/\.go$/, bareGo, declaration(/(?:const|var) (\w+) *(?: [\w.]+ *)?/)],
  [/\.java$/, bareBraces, declaration(/(?:\t| {0,4})(?:[a-z]+ )?(?:static final|final static) [\w.]+ (\w+) */)],
  [/\.rs$/, bareBraces, declaration(/(?:pub(?:\(\w+\))? )?(?:const|static) (\w+) *:[^=]+/)],
];

const MAX_LINE = 1000;

export const holdsConstants = (path: string): boolean => LANGUAGES.some(([pattern]) => pattern.test(path));

function literalOf(written: string): string {
  if (/^["']/.test(written)) return JSON.stringify(written.slice(1, -1));
  return written.replaceAll("_", "").replace(/^(-?[\d.]+)(?:[LlFfDdn]|[iuf](?:\d+|size))$/, "$1");
}

/** The top-level constants of a source file whose values are literals. Read by line, so that no grammar is needed. */
export function parseConstants(path: string, text: string): ConfigNode[] {
  const [, bare, pattern] = LANGUAGES.find(([extension]) => extension.test(path)) ?? [];
  if (!bare || !pattern) return [];
  const entries = bare(text)
    .split("\n")
    .flatMap((content, index): [string, ConfigNode][] => {
      const [, name, value] = (content.length <= MAX_LINE && pattern.exec(content)) || [];
      return name && value ? [[name, { kind: "scalar", line: index + 1, value: literalOf(value) }]] : [];
    });
  return [{ kind: "map", line: 1, entries }];
}
