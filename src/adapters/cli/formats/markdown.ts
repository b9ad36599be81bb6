import { code, fenced, prose } from "../../../base/markdown.js";
import type { Evidence } from "../../../model/finding.js";
import { counted } from "../terminal.js";
import { adviceOf, type CiEntry, type CiReport } from "./report.js";

const QUOTED_PLACES = 6;
const LISTED_WARNINGS = 20;
const SENTENCE_CHARS = 2000;
/** For the line that says what was left out. */
const RESERVED_BYTES = 200;
const QUOTED_NAME = /(?<=^|\s)`([^`]+)`([,.;:]?)(?=\s|$)/;

/** As `prose`, but what the text already has in backticks stays one span. */
export function sentence(text: string): string {
  const parts = (text.length > SENTENCE_CHARS ? `${text.slice(0, SENTENCE_CHARS)}…` : text).split(QUOTED_NAME);
  const shown = parts.map((part, index) => {
    if (index % 3 === 0) return prose(part);
    return index % 3 === 1 ? code(part) + parts[index + 1] : "";
  });
  return shown.filter(Boolean).join(" ");
}

function quoteOf({ ref, path, line, text }: Evidence): string[] {
  const where = path ? `In ${code(ref)}, ${code(line ? `${path}:${line}` : path)}:` : "The verifier's output:";
  return [where, fenced(text.trimEnd())];
}

function sectionOf({ finding, level }: CiEntry): string {
  const { rule, severity, description, evidence, uncommitted } = finding;
  const rest = evidence.length - QUOTED_PLACES;
  return [
    `### ${level}: ${code(rule)} (${severity}${uncommitted ? ", uncommitted" : ""})`,
    `Found: ${sentence(description)}`,
    ...evidence.slice(0, QUOTED_PLACES).flatMap(quoteOf),
    ...(rest > 0 ? [`And ${counted(rest, "more place")}.`] : []),
    ...adviceOf(finding).flatMap(({ text, command }) => [sentence(text), ...(command ? [fenced(command, "sh")] : [])]),
  ].join("\n\n");
}

/** Findings are left out whole, the lightest first, to stay within `mostBytes`. */
export function markdownOf({ headline, coverage, entries, warnings }: CiReport, mostBytes = Infinity): string {
  const listed = warnings.slice(0, LISTED_WARNINGS).map(({ message }) => `- Warning: ${sentence(message)}`);
  if (warnings.length > listed.length)
    listed.push(`- And ${counted(warnings.length - listed.length, "more warning")}.`);
  const blocks = [`## Deconflict, ${sentence(headline)}`, `Coverage: ${sentence(coverage)}`];
  if (listed.length > 0) blocks.push(listed.join("\n"));
  let room = mostBytes - RESERVED_BYTES - Buffer.byteLength(blocks.join("\n\n"));
  for (const [index, entry] of entries.entries()) {
    const section = sectionOf(entry);
    room -= Buffer.byteLength(section) + 2;
    if (room < 0) {
      blocks.push(`And ${counted(entries.length - index, "more finding")}, which ${code("--format json")} lists.`);
      break;
    }
    blocks.push(section);
  }
  return blocks.join("\n\n");
}
