import { filledLines } from "../../base/text.js";
import { LIMITS } from "../../model/limits.js";
import type { BoardFormat } from "../../model/task.js";
import type { Row } from "../row.js";
import { csvRows } from "./csv.js";
import { MarkdownPage } from "./markdown.js";
import { readPage, unknownShape } from "./registry.js";

const OPENS_JSON = /^(?:\{|\[\s*(?:[[\]{"]|$))/;
const FENCE = /^(?:```|~~~)/;
const MARKUP = /^(?:#{1,6}|[-*+]|\d{1,9}[.)])\s|^---\s*$/;
const MAY_HOLD_TASKS = /^(?:[-*+]|\d{1,9}[.)])\s+\[|^---\s*$/;

/** What kinds of line the text has, as far as a reader of any kind would get. */
function survey(text: string) {
  const counts = { json: 0, fences: 0, others: 0, markup: 0, mayHoldTasks: false };
  for (const { content } of filledLines(text)) {
    if (counts.json + counts.fences + counts.others > LIMITS.rows) break;
    if (OPENS_JSON.test(content)) counts.json++;
    else if (FENCE.test(content)) counts.fences++;
    else counts.others++;
    if (MARKUP.test(content)) counts.markup++;
    counts.mayHoldTasks ||= MAY_HOLD_TASKS.test(content);
  }
  return counts;
}

function markdownRows(text: string): Row[] | undefined {
  return readPage(new MarkdownPage(text))?.entries.map(({ line, task }) => ({
    content: { value: task },
    prefix: "",
    place: () => `line ${line}`,
  }));
}

/**
 * The rows of a Markdown or CSV board, or undefined for text to be read as JSON. The content decides, since clients
 * mislabel it. `label` only keeps text of no known shape from being searched for lines of JSON.
 */
export function boardRows(text: string, label?: BoardFormat): Row[] | undefined {
  const start = text.trimStart();
  if (OPENS_JSON.test(start)) return undefined;
  // A cell of a CSV may hold Markdown, but a table in Markdown is no CSV.
  const table = MARKUP.test(start.slice(0, 20).split(/[\r\n]/, 1)[0] ?? "") ? undefined : csvRows(text);
  if (table) return table;
  const { json, fences, others, markup, mayHoldTasks } = survey(text);
  const rows = (mayHoldTasks ? markdownRows(text) : undefined) ?? csvRows(text);
  if (rows) return rows;
  if (label) throw unknownShape(label === "csv" ? "CSV" : "Markdown");

  const isFencedWhole = fences === 2 && FENCE.test(start) && /(?:```|~~~)$/.test(start.trimEnd().slice(-3));
  // JSON Lines may follow a comment or a tool's notice. An example amid prose is not the task set.
  if (json > others || (json > 0 && isFencedWhole)) return undefined;
  if (markup + fences > 0) throw unknownShape("Markdown");
  if (json === 0 && /^[^\r\n,;\t]*[,;\t]/.test(start) && !start.startsWith("[")) throw unknownShape("CSV");
  return undefined;
}
