import { isChangelog } from "../generated.js";
import { isTestFile } from "../languages/registry.js";
import { isComment, isLiteral } from "../text/code.js";
import { tokenize } from "../text/tokens.js";

/** The lines from an opening conflict marker to its closing one. */
export interface MarkerSet {
  /** Of the first, from 1. */
  line: number;
  lines: string[];
}

const MARKER = /^(<{7,}|={7,}|>{7,}|%{7,}|\+{7,})(?: (.*))?$/;
/** Some editing tools borrow the markers for their own instructions. */
const NO_SIDE = /^(SEARCH|ORIGINAL|REPLACE|UPDATED)\b/;
const FIXTURE =
  /(^|\/)_*(test[-_]?(data|files|cases|resources)|fixtures?|snapshots?|golden)_*\/|\.(patch|diff|snap|golden|expected|rej)$/i;
const TEST_FOLDER = /(^|\/)_*(t|tests?|specs?|e2e)_*\//i;
const PROSE = /\.(md|mdx|markdown|rst|adoc|asciidoc|asc|txt|html?|tex|org|\d)$/i;
const READ_BY_TOOLS = /(^|\/)(CMakeLists|robots|[\w.-]*(requirements|constraints)([\w.-]*|\/[\w.-]+))\.txt$/i;
const MARKDOWN = /\.(md|mdx|markdown)$/i;
const CONFLICT = /conflict|konflikt|conflit|конфликт|冲突|衝突|競合|コンフリクト|충돌/i;
/** What leads to a conflict. Nearly every README says `git clone`. */
const MERGING = /\b(merg(e|es|ing)|rebas(e|ing)|cherry-pick|git (pull|stash|diff|status|am|apply|revert))\b/i;
const NEAR = 12;

/** Whole sets only: a heading's underline, or one stray marker, is none. */
export function markerSetsOf(lines: string[]): MarkerSet[] {
  const sets: MarkerSet[] = [];
  let open: { at: number; size: number; isParted: boolean } | undefined;
  for (const [at, line] of lines.entries()) {
    const [, marks, label = ""] = MARKER.exec(line) ?? [];
    if (!marks) continue;
    if (marks[0] === "<") open = NO_SIDE.test(label) ? undefined : { at, size: marks.length, isParted: false };
    else if (marks.length !== open?.size) continue;
    else if (marks[0] !== ">") open.isParted = true;
    else {
      if (open.isParted) sets.push({ line: open.at + 1, lines: lines.slice(open.at, at + 1) });
      open = undefined;
    }
  }
  return sets;
}

/** Whether a file holds these markers on purpose: as a test's input, or to teach about conflicts. */
export function isShownOnPurpose(path: string, lines: string[], set: MarkerSet): boolean {
  if (FIXTURE.test(path)) return true;
  const [above, below] = [lines.slice(0, set.line - 1), lines.slice(set.line - 1 + set.lines.length)];
  const near = [...above.slice(-NEAR), ...below.slice(0, NEAR)].join("\n");
  const speaksOfConflicts = CONFLICT.test([path, ...above, ...below].join("\n")) || MERGING.test(near);
  const mayBeExample = speaksOfConflicts || /\bmarkers?\b/i.test(near);
  if (MARKDOWN.test(path)) return isInCodeBlock(above) ? mayBeExample : CONFLICT.test(path) && /markers/i.test(near);
  if (PROSE.test(path) && !isChangelog(path) && !READ_BY_TOOLS.test(path))
    return TEST_FOLDER.test(path) || speaksOfConflicts;
  const isTest = isTestFile(path) || TEST_FOLDER.test(path) || above.some((line) => /^\s*#\[(cfg\()?test\b/.test(line));
  if (TEST_FOLDER.test(path) && /conflict/i.test(path) && !isTestFile(path)) return true;
  return (isTest || mayBeExample) && (isInHeredoc(above) || isInText(path, lines, set.line - 1));
}

/** A fence is closed only by a bare one of its kind that is at least as long. */
function isInCodeBlock(above: string[]): boolean {
  let closing: RegExp | undefined;
  for (const line of above) {
    const fence = /^\s*(?:[-*] |\d+\. )?(`{3,}(?!.*`)|~{3,})/.exec(line)?.[1];
    if (closing) closing = closing.test(line) ? undefined : closing;
    else if (fence) closing = new RegExp(`^\\s*${fence}+\\s*$`);
    else if (/^\s*(<pre\b|\{[%{]<? *highlight)/.test(line) && !line.includes("</pre>"))
      closing = /<\/pre>|(end|\/ ?)highlight/;
  }
  return closing !== undefined;
}

/** Whether a row lies within a string or a comment. */
function isInText(path: string, lines: string[], row: number): boolean {
  const { tokens, rows } = tokenize(path, lines.join("\n"));
  const first = tokens[rows.indexOf(row)] ?? "";
  return isLiteral(first) || isComment(first);
}

/** A word in lower case needs more than `<<` before it, or it may be the operand of a shift. */
const HEREDOC = /<<(?:[<~-]?\s?[\\"']?(?=[A-Z][A-Z_]+\b)|[<~-][\\"']?)([A-Za-z]\w+)/;

function isInHeredoc(above: string[]): boolean {
  let end: string | undefined;
  for (const line of above) {
    if (end === undefined) end = HEREDOC.exec(MARKER.test(line) ? "" : line)?.[1];
    else if (line.trim().replace(/[;,)]+$/, "") === end) end = undefined;
  }
  return end !== undefined;
}
