import { append } from "../../base/collections.js";
import { filledLines } from "../../base/text.js";
import { DeconflictError, failed, messageOf } from "../../model/errors.js";
import type { Row } from "../row.js";
import type { CsvBoard } from "./board.js";
import { BOARD_LIMITS, matchesOver, overLimit } from "./limits.js";
import { csvParser } from "./parsers.js";
import { CSV_BOARDS } from "./registry.js";

const DELIMITERS = [",", ";", "\t", "|"];

interface Layout {
  board: CsvBoard;
  delimiter: string;
  line: number;
}

const plainHeading = (cell: string) => cell.toLowerCase().replace(/[\s_"-]/g, "");

/** Spreadsheets put titles above the heading row, and choose the delimiter by locale. */
function layoutOf(text: string): Layout | undefined {
  const { headingLines, headingChars } = BOARD_LIMITS;
  let tried = 0;
  for (const { line, content } of filledLines(text.slice(0, headingLines * headingChars))) {
    if (++tried > headingLines) break;
    for (const delimiter of DELIMITERS) {
      const headings = content.slice(0, headingChars).split(delimiter).map(plainHeading);
      const board = CSV_BOARDS.find((each) => each.headings.every((heading) => headings.includes(heading)));
      if (board) return { board, delimiter, line };
    }
  }
  return undefined;
}

function recordsOf(text: string, { delimiter, line: first }: Layout): { line: number; cells: string[] }[] {
  const { csvChars, csvLines, csvRows, csvSeparators } = BOARD_LIMITS;
  if (text.length > csvChars) throw overLimit("the CSV", csvChars, "characters");
  if (matchesOver(text, /\r\n?|\n/g, csvLines)) throw overLimit("the CSV", csvLines, "lines");
  if (matchesOver(text, new RegExp(`[,;${delimiter}]`, "g"), csvSeparators))
    throw overLimit("the CSV", csvSeparators, "delimiters");
  const records: { line: number; cells: string[] }[] = [];
  const keep = (cells: string[], { lines }: { lines: number }) => {
    if (records.length > csvRows) throw overLimit("the CSV", csvRows, "rows");
    records.push({ line: lines + first - 1, cells: cells.map((cell) => cell.trim()) });
    return null;
  };
  const table = text.split(/\r\n?|\n/).slice(first - 1);
  try {
    csvParser().parse(table.join("\n"), {
      delimiter,
      record_delimiter: "\n",
      ltrim: true,
      relax_quotes: true,
      relax_column_count: true,
      skip_empty_lines: true,
      on_record: keep,
    });
  } catch (error) {
    if (failed(error)) throw error;
    const cause = Object(error).code === "CSV_QUOTE_NOT_CLOSED" ? "a quote is never closed" : messageOf(error);
    const place = `after line ${records.at(-1)?.line ?? first}`;
    throw new DeconflictError("invalid_request", `the CSV cannot be read ${place}: ${cause.slice(0, 200)}`);
  }
  return records.filter(({ cells }) => cells.some((cell) => cell !== ""));
}

/** Undefined when the text has no heading row of a known board. */
export function csvRows(text: string): Row[] | undefined {
  const layout = layoutOf(text);
  if (!layout) return undefined;
  const { board } = layout;
  const [head, ...records] = recordsOf(text, layout);
  const headings = head?.cells.map(plainHeading) ?? [];
  const columns = new Map<string, number[]>();
  for (const [index, heading] of headings.entries()) append(columns, heading, index);
  // Real exports leave the last, empty cells of a row out.
  const fewest = Math.max(...board.headings.map((heading) => headings.indexOf(heading))) + 1;

  const blockers = new Map<string, string[]>();
  const read = records
    .filter(({ cells }) => !board.headings.every((name) => plainHeading(cells[headings.indexOf(name)] ?? "") === name))
    .map(({ line, cells }) => {
      if (cells.length < fewest || cells.slice(headings.length).some((cell) => cell !== ""))
        return { line, problem: `it has ${cells.length} cells, under ${headings.length} headings` };
      const task = board.read((heading) => (columns.get(heading) ?? []).flatMap((index) => cells[index] || []));
      for (const dependent of task.blocks) if (task.id) append(blockers, dependent, task.id);
      return { line, task };
    });
  if (read.length === 0) {
    throw new DeconflictError("invalid_request", "the CSV has headings and no row", {
      hint: "only an empty list, [], empties the set",
    });
  }
  return read.map(({ line, task, problem = "" }) => ({
    content: task
      ? { value: { ...task, blocked_by: task.blocked_by.concat(blockers.get(task.id ?? "") ?? []) } }
      : { problem },
    prefix: "",
    place: () => `line ${line}`,
  }));
}
